//! Which files are mail, which are skipped, and which are reported as unreadable.

use std::io::{Cursor, Write};

use crate::support::apk::App;
use crate::support::pack::{carrying, gzip, zip};
use crate::support::{Scratch, fixture, mbox, message};

fn word_document() -> Vec<u8> {
    zip(&[("[Content_Types].xml", b"<Types/>"), ("word/document.xml", b"<document/>")])
}

fn old_word_document() -> Vec<u8> {
    let mut file = cfb::CompoundFile::create(Cursor::new(Vec::new())).unwrap();
    file.create_stream("WordDocument").unwrap().write_all(b"text").unwrap();
    file.into_inner().into_inner()
}

#[test]
fn sparse_or_oddly_opened_messages_are_recognised() {
    let full = message("Found", "Body.");
    let messages = [
        "Subject: Found\n\nBody.\n".to_owned(),
        "Subject: Found".to_owned(),
        format!("\u{feff}{full}"),
        format!("\r\n\r\n{full}"),
        format!("Microsoft Mail Internet Headers Version 2.0\n{full}"),
        format!("EHLO a.example\nMAIL FROM:<a@a.example>\nRCPT TO:<b@b.example>\nDATA\n{full}"),
        format!("X-Filter: {}\n{full}", "long ".repeat(4000)),
        format!("X-Filter: {}ustar  \0\n{full}", "x".repeat(247)),
        full.replace("From:", "from:").replace("To:", "to:").replace("Subject:", "subject:"),
        full.replace('\n', "\r"),
    ];
    let scratch = Scratch::new();
    for (number, message) in messages.iter().enumerate() {
        scratch.write(&format!("in/{number}"), message);
    }
    assert_eq!(scratch.scan(&["in"]).subjects(), vec!["Found"; messages.len()]);
}

#[test]
fn other_files_are_skipped_without_an_error() {
    let files: [(&str, &[u8]); 15] = [
        ("notes.txt", b"From the start it was clear.\nNote: bring the keys\n"),
        ("hours.txt", b"From 9:00 to 17:00 in 2026\nPlace: room 4\n"),
        ("send.py", b"import smtplib\nTEXT = \"\"\"\nFrom: a@example.org\nSubject: x\n\"\"\"\n"),
        ("mailer.yaml", b"subject: Welcome\nfrom: a@example.org\ntemplate: welcome.html\n"),
        ("reply.log", b"HTTP/1.1 200 OK\r\nDate: Mon, 5 Jan 2026\r\nMime-Version: 1.0\r\n\r\n"),
        ("Dockerfile", b"From debian:stable\nRUN make\n"),
        ("Inbox.msf", b"// <!-- <mdb:mork:z v=\"1.4\"/> -->\n< <(a=c)> (80=subject)>\n"),
        ("msgFilterRules.dat", b"version=\"9\"\nlogging=\"no\"\n"),
        ("dovecot-uidlist", b"3 V1700000000 N2\n1 :1700000000.M1P1.host\n"),
        ("dovecot.index.cache", b"\x01\x08\0\0\nSubject: x\nMessage-ID: <a@example.org>\n"),
        ("._note.eml", b"\0\x05\x16\x07"),
        ("scan.pdf", b"%PDF-1.7\n"),
        ("letter.docx", &word_document()),
        ("letter.doc", &old_word_document()),
        ("tool.jar", &zip(&[("META-INF/MANIFEST.MF", b"Manifest-Version: 1.0\n")])),
    ];
    let scratch = Scratch::new();
    for (name, content) in files {
        scratch.write(&format!("in/{name}"), content);
    }
    let run = scratch.scan(&["in"]);
    assert_eq!(run.paths(), [""; 0]);
    assert_eq!((run.status, &run.summary()["skipped"]), (0, &files.len().into()));
}

#[test]
fn an_attached_document_is_read_with_its_message_and_named_if_it_has_no_text() {
    for (name, content) in [("a.docx", word_document()), ("a.doc", old_word_document())] {
        let run = Scratch::scan_file("m.eml", carrying(name, &content));
        assert_eq!(run.paths(), ["m.eml"]);
        assert_eq!(run.item("m.eml")["unread"][0]["what"], name);
    }
}

#[test]
fn dressing_an_archive_as_a_document_hides_nothing() {
    let hidden = message("Hidden", "Body.");
    let archive = zip(&[("[Content_Types].xml", b"<Types/>"), ("part.bin", hidden.as_bytes())]);
    assert_eq!(Scratch::scan_file("letter.docx", archive).subjects(), ["Hidden"]);
}

#[test]
fn an_archive_that_cannot_be_opened_is_unread_also_as_an_attachment() {
    let archives: [(&str, &[u8]); 3] =
        [("lz4", b"\x04\x22\x4d\x18"), ("wim", b"MSWIM\0\0\0"), ("vhdx", b"vhdxfile")];
    for (kind, content) in archives {
        let run = Scratch::scan_file("m.eml", carrying("data", content));
        run.assert_unread("m.eml!data", &format!("the {kind} format is not supported"));
        assert_eq!(run.item("m.eml")["complete"], false);
    }
}

#[test]
fn a_name_claims_its_kind_in_any_case_and_through_compression() {
    let scratch = Scratch::new();
    scratch.write("in/A.EML", b"\x89PNG");
    scratch.write("in/b.Mbox.GZ", gzip(b"no mail here\n"));
    scratch.write("in/c.log.gz", gzip(b"no mail here\n"));
    let run = scratch.scan(&["in"]);
    assert_eq!(run.paths(), ["in/A.EML", "in/b.Mbox.GZ"]);
    run.assert_unread("in/b.Mbox.GZ", "no message was found");
}

#[test]
fn mail_saved_as_utf16_is_recognised() {
    let mailbox = mbox(["A", "B"].map(|subject| message(subject, "Body.")));
    for encode in [u16::to_le_bytes, u16::to_be_bytes] {
        let utf16 = |text: &str| -> Vec<u8> {
            [0xfeff].into_iter().chain(text.encode_utf16()).flat_map(encode).collect()
        };
        assert_eq!(Scratch::scan_file("saved", utf16(&mailbox)).subjects(), ["A", "B"]);
        assert_eq!(Scratch::scan_file("saved", utf16(&message("A", "Body."))).subjects(), ["A"]);
    }
}

#[test]
fn a_dovecot_file_gives_each_message_with_its_folder() {
    let record = |stored: &[u8]| {
        let header = format!("\x01\x02N          {:016X}\n", stored.len());
        [header.as_bytes(), stored, b"\n\x01\x03\nR6b3bbc73\nBJunk\n\n"].concat()
    };
    let [a, b, c] = ["A", "B", "C"].map(|subject| message(subject, "Body.").into_bytes());
    let file = [b"2 M1e C6b3bbc73\n".to_vec(), record(&a), record(&gzip(&b)), record(&c)].concat();
    let run = Scratch::scan_file("m.1", &file);
    assert_eq!(run.subjects(), ["A", "B", "C"]);
    assert_eq!(run.item("m.1!3")["origin"]["folder"], "Junk");
    Scratch::scan_file("m.1", &file[..file.len() - 30]).assert_unread("m.1!3", "cut off");
}

#[test]
fn a_dex_file_that_names_an_app_s_entries_is_no_zip() {
    let code = std::fs::read(fixture("archives/mentions-classes-dex.dex")).unwrap();
    let record = Scratch::scan_file("a.dex", code).item("a.dex");
    assert_eq!((&record["kind"], &record["complete"]), (&"dex".into(), &true.into()));
}

#[test]
fn an_apex_payload_is_named_as_unread() {
    let module = App::named("notes").zip().with("apex_payload.img", vec![0; 4096]).build();
    Scratch::scan_file("a.apex", module).assert_unread("a.apex", "apex_payload.img");
}

#[test]
fn a_name_in_an_attached_zip_is_read_from_its_unicode_field() {
    let run = Scratch::new()
        .run(&["inspect", fixture("archives/zip-unicode-path.eml").to_str().unwrap()]);
    assert_eq!(run.lines()[0]["attachments"][0]["files"][1]["name"], "Договор.pdf");
}
