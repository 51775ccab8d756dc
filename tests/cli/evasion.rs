//! Content that is padded, disguised or misfiled is judged or reported, and never passes as benign.

use std::fs;

use crate::support::apk::App;
use crate::support::apk::zip::Zip;
use crate::support::{Run, Scratch, fixture, mbox, message, pack};

fn stealer() -> Vec<u8> {
    App::named("sms-stealer").build()
}

fn scan(name: &str, content: impl AsRef<[u8]>) -> Run {
    let scratch = Scratch::new();
    scratch.write(name, content);
    scratch.scan(&[name])
}

fn holds_malware(run: &Run) -> bool {
    run.items().iter().any(|item| item["kind"] == "apk" && item["verdict"] == "malware")
}

#[test]
fn resources_padded_past_a_limit_are_unread() {
    for (app, entry, size) in [
        ("ransomware", "resources.arsc", 257 << 20),
        ("screen-driver", "res/xml/helper.xml", 33 << 20),
    ] {
        let mut zip = App::named(app).zip().deflated();
        zip.entry(entry).declared_size = Some(size);
        let record = scan("a.apk", zip.build()).item("a.apk");
        assert_ne!(record["verdict"], "benign");
        assert_eq!(record["unread"][0]["what"], entry);
    }
}

#[test]
fn an_app_with_a_tar_signature_is_an_app() {
    let mut padding = vec![0; 512];
    padding[257 - 31..][..5].copy_from_slice(b"ustar");
    let mut zip = Zip::default().with("x", padding);
    zip.entries.extend(App::named("sms-stealer").zip().entries);
    let bytes = zip.build();
    assert_eq!(&bytes[257..263], b"ustar\0");
    assert!(holds_malware(&scan("a.apk", bytes)));
}

#[test]
fn an_attached_message_is_opened_whatever_its_headers() {
    let inner = format!("{}{}", "X-Pad: pad\n".repeat(4000), pack::carrying("a.apk", &stealer()));
    assert!(holds_malware(&scan(
        "m.eml",
        format!("Subject: Fwd\nContent-Type: message/rfc822\n\n{inner}")
    )));
}

#[test]
fn a_page_behind_a_file_signature_is_read() {
    let scratch = Scratch::new();
    scratch.write(
        "m.eml",
        "Subject: Hi\nContent-Type: text/html\n\n%PDF-1.4<a href=\"https://a.example/\">x</a>\n",
    );
    assert_eq!(
        scratch.run(&["inspect", "m.eml"]).lines()[0]["links"][0]["url"],
        "https://a.example/"
    );
}

#[test]
fn an_allowed_signer_does_not_cover_the_rest_of_a_bundle() {
    let scratch = Scratch::new();
    let signed = fs::read(fixture("apps/signed/v2-v3-ec.apk")).unwrap();
    let bundle = Zip::default().with("manifest.json", *b"{}").with("base.apk", signed);
    scratch.write("clean.xapk", bundle.build());
    scratch.write("extra.xapk", bundle.with("extra.apk", stealer()).build());
    let signer = &scratch.scan(&["clean.xapk"]).item("clean.xapk")["apk"]["signers"][0];
    scratch.write("good.txt", signer.as_str().unwrap());
    let run = scratch.scan(&["clean.xapk", "extra.xapk", "--allow", "good.txt"]);
    assert_eq!(run.item("clean.xapk")["findings"][0]["id"], "allowed");
    assert_eq!(run.item("extra.xapk")["verdict"], "malware");
}

#[test]
fn a_case_folder_is_no_bundle() {
    let zip = Zip::default().with("info.json", *b"{}").with("a.apk", stealer());
    let run = scan("case.zip", zip.with("m.eml", message("Lunch", "At noon.")).build());
    assert_eq!(run.paths(), ["case.zip!a.apk", "case.zip!m.eml"]);
}

#[test]
fn a_zip_entry_after_the_listed_ones_is_judged() {
    let mut zip =
        Zip::default().with("m.eml", message("Lunch", "At noon.")).with("a.apk", stealer()).build();
    let end_record = zip.len() - 22;
    (zip[end_record + 8], zip[end_record + 10]) = (1, 1);
    assert!(holds_malware(&scan("a.zip", zip)));
}

#[test]
fn a_zip_behind_mail_text_is_opened() {
    let zip = Zip::default().with("a.apk", stealer()).build();
    assert!(holds_malware(&scan(
        "a.zip",
        [message("Lunch", "At noon.").into_bytes(), zip].concat()
    )));
}

#[test]
fn archives_nested_too_deep_in_an_app_are_unread() {
    let nested = (0..6).fold(stealer(), |inner, _| Zip::default().with("a", inner).build());
    let record =
        scan("a.apk", App::named("notes").zip().with("assets/a", nested).build()).item("a.apk");
    assert_eq!(record["verdict"], "unknown");
}

#[test]
fn damaged_files_in_a_mail_program_s_folders_are_not_skipped() {
    let scratch = Scratch::new();
    scratch.write("in/Inbox", format!("\0\0\0\0\n{}", mbox([message("Lunch", "At noon.")])));
    scratch.write("in/Inbox.msf", "");
    scratch.write("in/mail/cur/1.host:2,S", [0; 64]);
    scratch.write("in/mail/new/.keep", "");
    let run = scratch.scan(&["in"]);
    assert!(run.items().iter().any(|item| item["message"]["subject"] == "Lunch"), "{run:?}");
    assert_eq!(run.item("in/mail/cur/1.host:2,S")["verdict"], "unknown");
}

#[test]
fn a_report_never_replaces_a_mailbox_in_a_scanned_folder() {
    let (scratch, mailbox) = (Scratch::new(), mbox([message("Lunch", "At noon.")]));
    let path = scratch.write("in/Inbox", &mailbox);
    assert_eq!(scratch.run(&["scan", "in", "-o", "in/Inbox"]).status, 2);
    assert_eq!(fs::read_to_string(path).unwrap(), mailbox);
}

#[test]
fn inspect_cannot_steer_a_terminal() {
    let scratch = Scratch::new();
    scratch.write("m.eml", message("a\u{9b}b\u{202e}c", "At noon."));
    assert!(scratch.run(&["inspect", "m.eml"]).stdout.contains(r"a\u009bb\u202ec"));
}
