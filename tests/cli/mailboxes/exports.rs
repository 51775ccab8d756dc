//! What mail programs export: Takeout, Thunderbird, Maildir and Apple Mail, and all forms compared.

use std::fs;

use serde_json::{Value, json};

use crate::support::pack::{Entry, carrying, emlx, gzip, tar, xz, zip};
use crate::support::{Run, Scratch, cribble, data, fixture, mbox, message};

const MESSAGES: [&str; 4] = ["1-minutes", "2-lure", "3-figures", "4-report"];
const PARTIAL: &str = "Inbox.mbox/Data/Messages/7.partial.emlx";
const OUTSIDE: &str = "Inbox.mbox/Data/Attachments/7/2/note.eml";

/// A message whose one attachment is a stub.
fn partial_message() -> String {
    emlx(&carrying("note.eml", b"").replace("base64\n", "base64\nX-Apple-Content-Length: 200\n"))
}

/// What must not depend on the form, for every message of a scan.
fn results(run: &Run) -> Vec<Value> {
    let keep = |mut item: Value| {
        // The bytes of an attached message differ with its line ends and its store.
        item["message"]["attachment_hashes"] = Value::Null;
        let fields = ["message", "verdict", "score", "findings", "models", "unread"];
        json!(fields.map(|field| &item[field]))
    };
    run.items().into_iter().map(keep).collect()
}

#[test]
fn one_set_of_messages_gives_the_same_results_in_every_form() {
    let read = |name| fs::read_to_string(fixture(&format!("mailboxes/eml/{name}.eml"))).unwrap();
    let messages = MESSAGES.map(read);
    let files: Vec<Entry> =
        MESSAGES.into_iter().zip(messages.iter().map(String::as_bytes)).collect();
    let quote =
        |text: &String| text.replace("\n>From ", "\n>>From ").replace("\nFrom ", "\n>From ");
    let mailbox = mbox(messages.iter().map(quote));
    let takeout = [("Takeout/Mail/All mail.mbox", mailbox.as_bytes())];

    let scratch = Scratch::new();
    let single_files = [
        ("mbox", mailbox.clone().into_bytes()),
        ("crlf", mailbox.replace('\n', "\r\n").into_bytes()),
        ("gzip", gzip(mailbox.as_bytes())),
        ("xz", xz(mailbox.as_bytes())),
        ("takeout-zip", zip(&takeout)),
        ("takeout-tgz", gzip(&tar(&takeout))),
        ("zip", zip(&files)),
        ("tar", tar(&files)),
    ];
    let mut forms: Vec<_> =
        single_files.iter().map(|(name, bytes)| scratch.write(name, bytes)).collect();
    for (number, text) in messages.iter().enumerate() {
        scratch.write(&format!("maildir/cur/{number}.host:2,S"), text);
        scratch.write(&format!("apple/Inbox.mbox/Messages/{number}.emlx"), emlx(text));
    }
    forms.extend(["maildir", "apple"].map(|name| scratch.path(name)));
    forms
        .extend(["msg", "msg-rtf", "tnef", "mail.pst"].map(|name| fixture("mailboxes").join(name)));

    let scan = |path| results(&Run::of(cribble().args(["scan", "--format", "jsonl"]).arg(path)));
    let expected = scan(fixture("mailboxes/eml"));
    assert_eq!(expected.len(), MESSAGES.len() + 1);
    assert_eq!([&expected[0][1], &expected[1][1]], ["benign", "phishing"]);
    for form in forms {
        assert_eq!(scan(form.clone()), expected, "{}", form.display());
    }
}

#[test]
fn an_app_deep_inside_a_takeout_flags_the_outer_message() {
    let app = fs::read(fixture("apps/banker.apk")).unwrap();
    let inner = carrying("update.zip", &zip(&[("update.apk", &app)]));
    let mailbox = mbox([message("A", "One."), carrying("fw.eml", inner.as_bytes())]);
    let scratch = Scratch::new();
    scratch.write("takeout.zip", zip(&[("Takeout/Mail/All.mbox", mailbox.as_bytes())]));
    let run = scratch.scan(&["takeout.zip"]);
    let outer = "takeout.zip!Takeout/Mail/All.mbox!2";
    let address = format!("{outer}!fw.eml!update.zip!update.apk");
    assert_eq!([&run.item(&address)["verdict"], &run.item(outer)["verdict"]], ["malware"; 2]);
    scratch.run(&["extract", &address, "-o", "out"]);
    assert_eq!(fs::read(scratch.path("out")).unwrap(), app);
}

#[test]
fn takeout_keeps_labels_and_chats_without_a_subject() {
    let separator = "From 1844347792267117879@xxx Mon Jan 05 09:00:00 +0000 2026\r\n";
    let mailbox = format!(
        "{separator}X-GM-THRID: 1\r\nX-Gmail-Labels: Posteingang,=?UTF-8?Q?Ge=C3=B6ffnet?=\r\n{}\r\n\
         {separator}X-GM-THRID: 2\r\nX-Gmail-Labels: Chat\r\n\r\nSee you at noon.\r\n",
        message("A", "One.")
    );
    let entries =
        [("Takeout/index.html", &b"<html>"[..]), ("Takeout/Alle.mbox", mailbox.as_bytes())];
    let items = Scratch::scan_file("takeout.zip", zip(&entries)).items();
    let labels: Vec<_> = items.iter().map(|item| &item["origin"]["labels"]).collect();
    assert_eq!(labels, [&json!(["Posteingang", "Geöffnet"]), &json!(["Chat"])]);
}

#[test]
fn a_thunderbird_profile_gives_folders_and_deleted_mail() {
    let marked = |status| format!("X-Mozilla-Status: {status}\n{}", message("A", "One."));
    let scratch = Scratch::new();
    scratch.write("p/Work", mbox([marked("0001"), marked("0009")]));
    scratch.write("p/Work.msf", "// <!-- <mdb:mork:z v=\"1.4\"/> -->\n");
    scratch.write("p/Work.sbd/2026", mbox([marked("0001")]));
    scratch.write("p/Trash", "");
    let run = scratch.scan(&["p"]);
    assert_eq!(run.items().len(), 3);
    assert_eq!(run.item("p/Work!1")["origin"], json!({"offset": 0, "folder": "Work"}));
    assert_eq!(run.item("p/Work!2")["origin"]["deleted"], true);
    assert_eq!(run.item("p/Work.sbd/2026!1")["origin"]["folder"], "Work/2026");
}

#[test]
fn maildir_names_and_dot_folders_hide_nothing() {
    let files = [
        ("m/cur/1.host:2,S", "Inbox"),
        ("m/cur/2.host;2,S", "Inbox"),
        ("m/cur/3.host!2,S", "Inbox"),
        ("m/cur/4.host:5:2,S", "Inbox"),
        ("m/.Junk/new/5.host", "Junk"),
    ];
    let scratch = Scratch::new();
    for (path, _) in files {
        scratch.write(path, message("A", "One."));
    }
    let run = scratch.scan(&["m"]);
    for (path, folder) in files {
        assert_eq!(run.item(path)["origin"]["folder"], folder);
    }
}

#[test]
fn an_emlx_count_is_honoured_unless_it_is_stale() {
    let stored = emlx(&carrying("a.txt", b"Text."));
    let [lf, crlf] = [&stored, &stored.replace('\n', "\r\n")]
        .map(|stored| results(&Scratch::scan_file("1.emlx", stored)));
    assert_eq!((&lf, &lf[0][5]), (&crlf, &json!([])));
    Scratch::scan_file("1.emlx", &stored[..150]).assert_unread("1.emlx", "cut off");
}

#[test]
fn a_large_attachment_beside_a_partial_message_is_no_bomb() {
    let scratch = Scratch::new();
    scratch.write(PARTIAL, partial_message());
    scratch.write(OUTSIDE, message("Outside", &"A long letter.\n".repeat(1_300_000)));
    let run = scratch.scan(&[PARTIAL]);
    assert_eq!((run.items().len(), &run.summary()["incomplete"]), (2, &json!(0)));
}

#[test]
fn a_partial_message_is_joined_on_disk_and_in_archives() {
    let (partial, note) = (partial_message(), message("Outside", "One."));
    let entries = [(PARTIAL, partial.as_bytes()), (OUTSIDE, note.as_bytes())];
    let scratch = Scratch::new();
    for (path, content) in entries {
        scratch.write(path, content);
    }
    scratch.write("a.zip", zip(&entries));
    scratch.write("a.tgz", gzip(&tar(&[entries[1], entries[0]])));
    for (input, prefix) in [(PARTIAL, ""), ("a.zip", "a.zip!"), ("a.tgz", "a.tgz!")] {
        let run = scratch.scan(&[input]);
        assert_eq!(run.item(&format!("{prefix}{PARTIAL}"))["origin"]["folder"], "Inbox");
        assert_eq!(
            run.item(&format!("{prefix}{PARTIAL}!note.eml"))["message"]["subject"],
            "Outside"
        );
        assert_eq!((run.items().len(), &run.summary()["incomplete"]), (2, &json!(0)));
    }
}

#[test]
fn an_absent_outside_attachment_is_unread() {
    Scratch::scan_file(PARTIAL, partial_message()).assert_unread(PARTIAL, "outside the message");
}

#[cfg(unix)]
#[test]
fn no_link_is_followed_to_an_outside_attachment() {
    let depth = OUTSIDE.matches('/').count();
    for link in std::path::Path::new(OUTSIDE).ancestors().take(depth - 1) {
        let scratch = Scratch::new();
        scratch.write(PARTIAL, partial_message());
        scratch.write(OUTSIDE, message("Private", "One."));
        let link = scratch.path(link.to_str().unwrap());
        fs::rename(&link, scratch.path("elsewhere")).unwrap();
        std::os::unix::fs::symlink(scratch.path("elsewhere"), &link).unwrap();
        let run = scratch.scan(&[PARTIAL]);
        assert_eq!(run.subjects(), ["As discussed"], "{}", link.display());
        assert_eq!(run.item(PARTIAL)["complete"], false);
    }
}

#[test]
#[ignore = "needs CRIBBLE_DATA"]
fn a_real_apple_mail_folder_lacks_only_what_is_not_there() {
    let mut command = cribble();
    command.current_dir(data("formats/apple-mail")).args(["scan", "--format", "jsonl", "."]);
    let mut items = Run::of(&mut command).items();
    items.retain(|item| item["parent"].is_null());
    let incomplete =
        items.iter().filter(|item| item["complete"] == false).map(|item| &item["path"]);
    let absent = ["./Messages/114893.partial.emlx", "./Messages/114895.partial.emlx"];
    assert_eq!((items.len(), incomplete.collect::<Vec<_>>() == absent), (10, true), "{items:#?}");
}
