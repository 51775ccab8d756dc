//! Every dialect of mbox, and mailboxes that are damaged.

use std::fs::{self, File};
use std::io::{Seek, SeekFrom, Write};

use serde_json::{Value, json};

use crate::support::pack::{carrying, gzip, xz};
use crate::support::{Scratch, mbox, message};

const SEPARATOR: &str = "From - Mon Jan  5 09:00:00 2026\n";

fn subjects(mailbox: impl AsRef<[u8]>) -> Vec<String> {
    Scratch::scan_file("box", mailbox).subjects()
}

fn extract_first(mailbox: &str) -> String {
    let scratch = Scratch::new();
    scratch.write("box", mailbox);
    scratch.run(&["extract", "box!1", "-o", "out"]);
    fs::read_to_string(scratch.path("out")).unwrap()
}

fn three_messages() -> String {
    mbox([message("A", "One."), carrying("notes.txt", b"Two."), message("C", "Three.")])
}

#[test]
fn a_from_line_in_a_body_does_not_split_the_message() {
    let body = "Hello,\n\nFrom Monday on we meet upstairs.\nNote: bring the keys\n\n\
                From 9:00 to 17:00 in 2026\nPlace: room 4\n\n\
                From sender@example.org Tue Jan  6 10:00:00 2026\nis what the log says.\n\n\
                From the archive:\nFrom: a@example.org\nSubject: Old\n\n\
                From 0123456789abcdef0123456789abcdef01234567 Mon Sep 17 00:00:00 2001\n\
                From: Builder <builder@example.org>\nSubject: [PATCH] Fix the build\n\n---";
    let mailbox = mbox([message("A", body), message("B", "Two.")]);
    assert_eq!(subjects(&mailbox), ["A", "B"]);
    assert_eq!(extract_first(&mailbox), message("A", body));
}

#[test]
fn every_separator_dialect_is_read_with_or_without_a_blank_line() {
    let separators = [
        "From 1844347792267117879@xxx Mon Jan 05 09:00:00 +0000 2026",
        "From 1844347792267117879@xxx",
        "From - Mon Jan  5 09:00:00 2026",
        "From -",
        "From ",
        "From MAILER-DAEMON",
        "From list at example.org  Mon Jan  5 09:00:00 2026",
        "From sender@example.org lun. 5 janv.",
        "From 0123456789abcdef0123456789abcdef01234567 Mon Sep 17 00:00:00 2001",
    ];
    for separator in separators {
        for gap in ["", "\n"] {
            let entry = |subject| format!("{separator}\n{}{gap}", message(subject, "Body."));
            assert_eq!(subjects(entry("A") + &entry("B")), ["A", "B"], "{separator:?}");
        }
    }
}

#[test]
fn one_level_of_quoting_is_removed_from_from_lines_only() {
    let stored = mbox([message("A", ">From a\n>>From b\n> From c\nx >From d")]);
    assert_eq!(extract_first(&stored), message("A", "From a\n>From b\n> From c\nx >From d"));
}

#[test]
fn content_length_is_believed_only_where_it_lands_on_a_separator() {
    let body = format!("Forwarded:\n{SEPARATOR}{}", message("Inner", "Text."));
    let with_length = |len: usize| {
        mbox([format!("Subject: A\nContent-Length: {len}\n\n{body}"), message("B", "Two.")])
    };
    let run = Scratch::scan_file("box", with_length(body.len()));
    assert_eq!(run.subjects(), ["A", "B"]);
    run.assert_unread("box!1", "looks like another message");
    for wrong in [3, body.len() - 9, body.len() + 9, 1 << 40] {
        assert_eq!(subjects(with_length(wrong)), ["A", "Inner", "B"], "{wrong}");
    }
}

#[test]
fn line_ends_change_no_result() {
    let results = |mailbox: String| -> Vec<Value> {
        let keep =
            |item: &Value| json!([item["message"], item["verdict"], item["score"], item["unread"]]);
        Scratch::scan_file("box", mailbox).items().iter().map(keep).collect()
    };
    let mailbox = three_messages();
    let expected = results(mailbox.clone());
    assert_eq!(expected.len(), 3);
    assert_eq!(results(mailbox.replace('\n', "\r")), expected);
    assert_eq!(results(format!("\u{feff}\n{}", mailbox.trim_end())), expected);
    // One line in every `period` ends in CRLF, starting from each line in turn.
    for (period, phase) in (1..=4).flat_map(|period| (0..period).map(move |phase| (period, phase)))
    {
        let end = |number| if number % period == phase { "\r\n" } else { "\n" };
        let mixed =
            mailbox.lines().enumerate().map(|(number, line)| format!("{line}{}", end(number)));
        assert_eq!(results(mixed.collect()), expected, "{phase} of {period}");
    }
}

#[test]
fn each_message_keeps_its_offset_on_any_number_of_threads() {
    let mailbox = mbox((0..600).map(|number| message("A", &"word ".repeat(number))));
    let scratch = Scratch::new();
    scratch.write("box", &mailbox);
    let run = scratch.scan(&["box", "--threads", "1"]);
    let offsets: Vec<_> = run.items().iter().map(|item| item["origin"]["offset"].clone()).collect();
    assert_eq!(offsets, mailbox.match_indices(SEPARATOR).map(|(at, _)| at).collect::<Vec<_>>());
    assert_eq!(scratch.scan(&["box", "--threads", "5"]).stdout, run.stdout);
}

#[test]
fn a_mailbox_cut_at_any_byte_accounts_for_every_message() {
    let mailbox = three_messages();
    let scratch = Scratch::new();
    for len in 1..=mailbox.len() {
        scratch.write(&format!("in/{len}.mbox"), &mailbox[..len]);
    }
    let run = scratch.scan(&["in"]);
    let (summary, paths) = (run.summary(), run.paths());
    let count = |field: &str| summary[field].as_u64().unwrap() as usize;
    assert_eq!((count("found"), count("judged") + count("unread")), (paths.len(), paths.len()));
    for len in 1..=mailbox.len() {
        let records =
            paths.iter().filter(|path| path.starts_with(&format!("in/{len}.mbox"))).count();
        let whole_separators = mailbox[..len].matches(SEPARATOR.trim_end()).count();
        assert_eq!(records, whole_separators.max(1), "cut at {len}");
    }
    for (inside, cause) in [("Subject: C", "!3"), ("The file from", "!2")] {
        let len = mailbox.find(inside).unwrap() + 4;
        run.assert_unread(&format!("in/{len}.mbox{cause}"), "cut off");
    }
}

#[test]
fn a_cut_off_compressed_mailbox_yields_what_was_read() {
    let mailbox = mbox((0..400).map(|number| message(&number.to_string(), "Body.")));
    for (name, whole) in [("gzip", gzip(mailbox.as_bytes())), ("xz", xz(mailbox.as_bytes()))] {
        let run = Scratch::scan_file("box", &whole[..whole.len() * 3 / 4]);
        assert!((100..400).contains(&run.subjects().len()), "{name}");
        run.assert_unread("box", &format!("the {name} data is cut off"));
    }
}

#[test]
fn a_mailbox_whose_start_is_lost_still_gives_its_messages() {
    let mailbox = three_messages();
    let run = Scratch::scan_file("a.mbox", &mailbox[SEPARATOR.len()..]);
    assert_eq!(run.subjects(), ["A", "As discussed", "C"]);
    let run = Scratch::scan_file("a.mbox", format!("\0\0\0 rubbish\n{mailbox}"));
    run.assert_unread("a.mbox!1", "does not start with a message");
    assert_eq!(run.subjects().len(), 3);
}

#[test]
fn an_eml_file_with_a_from_line_is_one_message() {
    let run = Scratch::scan_file("a.eml", mbox([message("A", "One.")]));
    assert_eq!((run.paths(), run.subjects()), (vec!["a.eml".to_owned()], vec!["A".to_owned()]));
}

#[test]
fn an_oversized_message_costs_one_record() {
    let scratch = Scratch::new();
    let mut file = File::create(scratch.path("box")).unwrap();
    file.write_all(mbox([message("A", "One."), message("Huge", "Two.")]).as_bytes()).unwrap();
    file.seek(SeekFrom::Current(257 << 20)).unwrap();
    write!(file, "\n{}", mbox([message("C", "Three.")])).unwrap();
    let run = scratch.scan(&["box"]);
    assert_eq!(run.subjects(), ["A", "C"]);
    run.assert_unread("box!2", "message size (256 MiB)");
}
