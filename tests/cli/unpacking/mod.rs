//! Where a file is carried changes nothing: every kind of payload in every container.

mod writers;

use std::fs;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use serde_json::Value;
use sha2::{Digest, Sha256};
use zip::AesMode;
use zip::write::SimpleFileOptions;

use self::writers::{bzip2, cab, iso, rar, seven_zip, zstd};
use crate::support::apk::App;
use crate::support::pack::{Entry, carrying, gzip, tar, xz, zip, zip_with};
use crate::support::{Scratch, data, finding_ids, fixture, mbox, message};

const PROGRAM: &[u8] = b"MZ\0\0 only the signature of a program";
const NOTES: &[u8] = b"The meeting moved to room 4.";

/// Packs one file, and gives the result a name.
type Container = fn(Entry) -> (String, Vec<u8>);

const CONTAINERS: [Container; 15] = [
    |file| ("a.zip".into(), zip(&[file])),
    |file| ("locked.zip".into(), locked_zip(file, "given")),
    |file| ("holiday.jpg".into(), [b"junk ".repeat(9000), zip(&[file])].concat()),
    |file| ("a.tar".into(), tar(&[file])),
    |file| ("a.tgz".into(), gzip(&tar(&[file]))),
    |file| ("a.7z".into(), seven_zip(&[file])),
    |file| ("a.rar".into(), rar(&[file])),
    |file| ("a.cab".into(), cab(&[file])),
    |file| ("a.iso".into(), iso(&[file])),
    |(name, content)| (format!("{name}.gz"), gzip(content)),
    |(name, content)| (format!("{name}.xz"), xz(content)),
    |(name, content)| (format!("{name}.bz2"), bzip2(content)),
    |(name, content)| (format!("{name}.zst"), zstd(content)),
    |file| ("deep.zip".into(), zip(&[("b.7z", &seven_zip(&[("c.rar", &rar(&[file]))]))])),
    |(name, content)| ("forwarded.eml".into(), carrying(name, content).into()),
];

fn locked_zip(file: Entry, password: &str) -> Vec<u8> {
    zip_with(&[file], SimpleFileOptions::default().with_aes_encryption(AesMode::Aes256, password))
}

fn file_names(inspected: &Value) -> Vec<&str> {
    let files = inspected["attachments"][0]["files"].as_array().unwrap();
    files.iter().map(|file| file["name"].as_str().unwrap()).collect()
}

#[test]
fn every_payload_is_judged_alike_in_every_container() {
    let app = App::named("sms-stealer").build();
    let lure = "Subject: Notice\nFrom: a@example.org\nContent-Type: text/html\n\n\
                <form><input type=password></form>";
    let payloads: [(Entry, &str); 9] = [
        (("invoice.pdf.exe", PROGRAM), "malware"),
        (("invoice.pdf.js", b"// inert"), "malware"),
        (("share.url", b"[InternetShortcut]\nURL=file://share.example/a"), "malware"),
        (("update.apk", &app), "malware"),
        (("listed.bin", b"\0 a file whose hash is listed"), "malware"),
        (("sign-in.html", b"<input type='password'>"), "phishing"),
        (("link.html", b"<a href='https://listed.example/'>Open</a>"), "phishing"),
        (("notice.eml", lure.as_bytes()), "phishing"),
        (("notes.txt", NOTES), "benign"),
    ];
    let scratch = Scratch::new();
    let hash = hex::encode(Sha256::digest(payloads[4].0.1));
    scratch.write("list.txt", format!("{hash}\nlisted.example\n"));
    let mut expected = Vec::new();
    for (payload, verdict) in payloads {
        for (name, content) in CONTAINERS.map(|pack| pack(payload)) {
            let path = format!("in/{} in {name}.eml", payload.0);
            scratch.write(&path, carrying(&name, &content));
            expected.push((path, verdict));
        }
    }
    let records = scratch.scan(&["in", "--indicators", "list.txt", "--password", "given"]).items();
    for (path, verdict) in expected {
        let record = records.iter().find(|record| record["path"] == path).unwrap();
        assert_eq!(record["verdict"], verdict, "{record:#}");
    }
}

#[test]
fn mail_and_apps_on_disk_are_read_in_every_container() {
    let (app, mailbox) = (App::named("sms-stealer").build(), mbox([message("Lunch", "At noon.")]));
    for pack in CONTAINERS {
        let scratch = Scratch::new();
        for (folder, file) in
            [("app", ("a.apk", &app[..])), ("mail", ("Inbox", mailbox.as_bytes()))]
        {
            let (name, content) = pack(file);
            scratch.write(&format!("in/{folder}/{name}"), content);
        }
        let run = scratch.scan(&["in", "--password", "given"]);
        let is_the_app = |item: &Value| item["kind"] == "apk" && item["verdict"] == "malware";
        assert!(run.items().iter().any(is_the_app), "{run:?}");
        assert!(run.subjects().contains(&"Lunch".to_owned()), "{run:?}");
    }
}

#[test]
fn extract_reaches_every_file_that_inspect_lists() {
    for (name, content) in CONTAINERS[..14].iter().map(|pack| pack(("notes.txt", NOTES))) {
        let scratch = Scratch::new();
        scratch.write("m.eml", carrying(&name, &content));
        let message = scratch.run(&["inspect", "m.eml", "--password", "given"]).lines().remove(0);
        assert_eq!(file_names(&message).last(), Some(&"notes.txt"));
        for file in message["attachments"][0]["files"].as_array().unwrap() {
            let address = format!("m.eml!{}", file["path"].as_str().unwrap());
            let run = scratch.run(&["extract", &address, "-o", "out", "--password", "given"]);
            assert_eq!(run.status, 0, "{run:?}");
            let hash = hex::encode(Sha256::digest(fs::read(scratch.path("out")).unwrap()));
            assert_eq!(file["sha256"], hash, "{address}");
        }
    }
}

#[test]
fn a_damaged_container_is_never_benign() {
    let notes = (0..3000).map(|line| format!("Point {line}\n")).collect::<String>();
    let scratch = Scratch::new();
    for (name, content) in CONTAINERS[..14].iter().map(|pack| pack(("a.txt", notes.as_bytes()))) {
        let kept = if name == "holiday.jpg" { continue } else { content.len() * 3 / 4 };
        scratch.write(&format!("in/{name}.eml"), carrying(&name, &content[..kept]));
    }
    for record in scratch.scan(&["in"]).items() {
        assert!(record["complete"] == false && record["verdict"] != "benign", "{record:#}");
    }
}

#[test]
fn no_change_of_bytes_makes_a_reader_panic_or_costs_a_message_its_record() {
    let mut chance = Pcg32::seed_from_u64(14);
    let scratch = Scratch::new();
    for (name, content) in CONTAINERS[3..14].iter().map(|pack| pack(("a.txt", NOTES))) {
        let filled: Vec<usize> = (0..content.len()).filter(|&at| content[at] != 0).collect();
        for round in 0..60 {
            let mut changed = content.clone();
            for _ in 0..=round % 3 {
                let near = filled[chance.random_range(0..filled.len())] + chance.random_range(0..3);
                changed[near.min(content.len() - 1)] = [0, 0xff, chance.random()][round % 5 % 3];
            }
            scratch.write(&format!("in/{round}{name}.eml"), carrying(&name, &changed));
        }
    }
    assert_eq!(scratch.scan(&["in"]).subjects().len(), 11 * 60);
}

#[test]
fn a_stranger_s_runnable_file_is_found_whatever_surrounds_it() {
    let padded = zip(&[("invoice.js", b"// inert"), ("a.txt", NOTES), ("b.txt", NOTES)]);
    let application = zip(&[("[Content_Types].xml", b"<Types/>"), ("a", b"<hta:application>")]);
    let on_a_list = "List-Post: <mailto:l@lists.example>\nIn-Reply-To: <a@example.org>\n";
    let messages = [
        carrying("a.zip", &padded),
        carrying("a.docx", &application),
        format!("{on_a_list}{}", carrying("invoice.js", b"// inert")),
    ];
    for message in messages {
        let record = Scratch::scan_file("m.eml", message).item("m.eml");
        assert!(finding_ids(&record).contains(&"runnable-attachment"), "{record:#}");
    }
}

#[test]
fn a_program_is_judged_by_the_name_that_gzip_keeps() {
    let mut stream = gzip(b"// inert");
    stream[3] |= 8;
    stream.splice(10..10, *b"invoice.pdf.js\0");
    let record = Scratch::scan_file("m.eml", carrying("data.gz", &stream)).item("m.eml");
    assert!(finding_ids(&record).contains(&"disguised-program"), "{record:#}");
}

#[test]
fn the_second_of_two_files_with_one_name_is_read() {
    for pack in [seven_zip, rar, cab, iso] {
        let [first, second] = ["A", "B"].map(|subject| message(subject, "Body.").into_bytes());
        let archive = pack(&[("a.eml", &first), ("a.eml", &second)]);
        assert_eq!(Scratch::scan_file("archive", archive).subjects(), ["A", "B"]);
    }
}

#[test]
fn a_password_in_the_message_opens_its_archive() {
    let filler = (1000..1100).map(|number| format!("Order {number}. ")).collect::<String>();
    let texts = [
        ("4471", "Password: 4471"),
        ("Tiger", "The password is Tiger."),
        ("a b", "The password for the archive is \"a b\""),
        ("Xy7!", "Das Kennwort lautet\n\nXy7!\n\nDanke"),
        ("ab12", "解压密码：ab12，谢谢"),
        ("77aQ", "Please use 77aQ as the passcode"),
        ("infected", "A sample for you."),
    ];
    for (password, text) in texts {
        let message = carrying("a.zip", &locked_zip(("a.exe", PROGRAM), password));
        let message = message.replace("The file from", &format!("{filler}\n{text}\nThe file from"));
        let scratch = Scratch::new();
        scratch.write("m.eml", message);
        let inspected = scratch.run(&["inspect", "m.eml"]).lines().remove(0);
        assert_eq!(inspected["attachments"][0]["files"][1]["format"], "program", "{text}");
    }
}

#[test]
fn locked_7z_and_rar_archives_open_with_the_password_and_are_unread_without() {
    for name in ["files.7z", "names.7z", "files.rar", "names.rar"] {
        let archive = fs::read(fixture(&format!("archives/locked-{name}"))).unwrap();
        let scratch = Scratch::new();
        let message = carrying(name, &archive);
        scratch.write("silent.eml", &message);
        scratch.write("telling.eml", message.replace("is attached.", "has password 4471."));
        scratch.write(name, archive);
        scratch.scan(&["silent.eml"]).assert_unread("silent.eml", "locked with a password");
        for args in [&["telling.eml"][..], &["silent.eml", "--password", "4471"]] {
            assert_eq!(scratch.scan(args).subjects(), ["As discussed", "Secret"], "{name}");
        }
        let run = scratch.scan(&[name, "--password", "wrong", "--password", "4471"]);
        assert_eq!(run.subjects(), ["Secret"]);
    }
}

#[test]
fn a_key_that_takes_too_long_to_derive_is_refused() {
    let archive = fs::read(fixture("archives/slow-key.rar")).unwrap();
    let run = Scratch::scan_file("m.eml", carrying("a.rar", &archive));
    run.assert_unread("m.eml", "key derivation rounds");
}

#[test]
fn a_zstd_stream_may_have_many_frames_and_may_not_ask_for_gigabytes() {
    let [first, second] = ["A", "B"].map(|subject| mbox([message(subject, "Body.")]).into_bytes());
    let skippable = b"\x50\x2a\x4d\x18\x02\0\0\0ab".to_vec();
    let frames = [skippable.clone(), zstd(&first), skippable, zstd(&second)].concat();
    assert_eq!(Scratch::scan_file("a.zst", frames).subjects(), ["A", "B"]);
    let greedy = b"\x28\xb5\x2f\xfd\0\xa0\x01\0\0";
    Scratch::scan_file("a.zst", greedy).assert_unread("a.zst", "decoder memory");
}

#[test]
fn a_folder_of_a_disc_image_may_not_hold_itself() {
    let mut image = iso(&[("a.eml", message("A", "Body.").as_bytes()), ("loop", b"x")]);
    let entry = memchr::memmem::find(&image, b"loop").unwrap() - 33;
    image.copy_within(18 * 2048 + 2..18 * 2048 + 26, entry + 2);
    let run = Scratch::scan_file("a.iso", image);
    assert_eq!(run.subjects(), ["A"]);
    run.assert_unread("a.iso", "damaged iso");
}

#[test]
fn a_known_format_that_is_not_read_is_named() {
    let files: [Entry; 3] = [
        ("photo.heic", b"\0\0\0\x18ftypheic"),
        ("a.slk", b"ID;PWXL;N;E\n"),
        ("a.ps", b"%!PS-Adobe-3.0\n"),
    ];
    for file in files {
        let run = Scratch::scan_file("m.eml", carrying("a.zip", &zip(&[file])));
        run.assert_unread("m.eml", &format!("a.zip!{}", file.0));
    }
    let notes = zip(&[("a.txt", NOTES), ("__MACOSX/._a.pdf", b"\0\x05\x16\x07\0\x02\0\0")]);
    assert_eq!(
        Scratch::scan_file("m.eml", carrying("a.zip", &notes)).item("m.eml")["complete"],
        true
    );
}

#[test]
fn a_link_in_an_attachment_is_a_link_of_each_message_with_its_place() {
    let page = b"<a href='https://listed-example.net/in'>Open</a>";
    let scratch = Scratch::new();
    scratch.write("in/1.eml", carrying("a.zip", &zip(&[("b.html", page)])));
    scratch.write("in/2.eml", carrying("c.html", page));
    scratch.write("list.txt", "listed-example.net\n");
    let inspected = scratch.run(&["inspect", "in"]).lines();
    let places: Vec<_> = inspected.iter().map(|it| &it["links"][0]["place"]).collect();
    assert_eq!(places, ["a.zip!b.html", "c.html"]);
    let record = scratch.scan(&["in", "--indicators", "list.txt"]).item("in/1.eml");
    assert_eq!(record["message"]["links"][0], "https://listed-example.net/in");
    let explained = scratch.run(&["explain", "in/1.eml", "--indicators", "list.txt"]).stdout;
    assert!(explained.contains("link in a.zip!b.html"), "{explained}");
    assert_eq!(record["message"]["link_places"]["https://listed-example.net/in"], "a.zip!b.html");
    let args = ["scan", "in/1.eml", "--indicators", "list.txt", "--format", "indicators"];
    let listed = scratch.run(&args).stdout;
    assert!(listed.contains("link,phishing,1,in/1.eml,a.zip!b.html"), "{listed}");
}

#[test]
fn a_named_document_is_judged_and_one_in_a_folder_is_skipped() {
    let scratch = Scratch::new();
    scratch.write("in/sign-in.html", "<html><input type='password'></html>");
    scratch.write("in/notes.html", "<html>The meeting moved to room 4.</html>");
    let run = scratch.scan(&["in/sign-in.html", "in/notes.html"]);
    assert_eq!(run.item("in/sign-in.html")["verdict"], "phishing");
    let notes = run.item("in/notes.html");
    assert_eq!((&notes["kind"], &notes["verdict"]), (&"document".into(), &"benign".into()));
    assert_eq!(scratch.scan(&["in"]).summary()["skipped"], 2);

    scratch.write("a.docx", zip(&[("[Content_Types].xml", b"<Types/>"), ("a.exe", PROGRAM)]));
    assert_eq!(scratch.scan(&["a.docx"]).item("a.docx")["verdict"], "malware");
    assert_eq!(scratch.run(&["extract", "a.docx!a.exe", "-o", "out"]).status, 0);
    assert_eq!(fs::read(scratch.path("out")).unwrap(), PROGRAM);
}

#[test]
#[ignore = "needs CRIBBLE_DATA"]
fn public_samples_give_the_members_that_other_readers_list() {
    for line in fs::read_to_string(data("formats/archives/expected.jsonl")).unwrap().lines() {
        let sample: Value = serde_json::from_str(line).unwrap();
        let path = data("formats/archives").join(sample["file"].as_str().unwrap());
        let scratch = Scratch::new();
        scratch.write("m.eml", carrying("sample", &fs::read(path).unwrap()));
        let password = sample["password"].as_str().unwrap_or("none");
        let message = scratch.run(&["inspect", "m.eml", "--password", password]).lines().remove(0);
        let files = message["attachments"][0]["files"].as_array().unwrap();
        let is_read =
            |name: &Value| files.iter().any(|it| it["name"] == *name && it["sha256"].is_string());
        assert!(sample["members"].as_array().unwrap().iter().all(is_read), "{sample} {message:#}");
        if let Some(hash) = sample.get("content_sha256") {
            assert!(files.iter().any(|file| file["sha256"] == *hash), "{sample} {message:#}");
        }
    }
}
