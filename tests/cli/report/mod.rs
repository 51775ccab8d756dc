//! `cribble report`, and the other commands that only print: `explain`, `completions` and `man`.

mod investigation;

use std::fs;

use crate::support::{Run, Scratch, cribble, fixture, mbox, message, records};

fn three_benign_messages() -> String {
    records::saved(&["a", "b", "c"].map(|path| records::message(path, "benign", 0.1, "Grüße")))
}

fn report(saved: impl AsRef<[u8]>) -> Run {
    let scratch = Scratch::new();
    scratch.write("scan.jsonl", saved);
    scratch.run(&["report", "scan.jsonl", "--format=jsonl"])
}

#[test]
fn a_saved_scan_renders_as_the_scan_itself_does() {
    let scan = |format| Run::of(cribble().args(["scan", "fixtures/demo", "--format", format]));
    let saved = scan("jsonl").stdout;
    // A page says when it was made, and from what.
    let made = regex::Regex::new(r#""minute":[0-9]+|"isFromSavedResults":[a-z]+"#).unwrap();
    let timeless = |output: String| made.replace_all(&output, "").into_owned();
    for format in ["table", "jsonl", "csv", "sarif", "html", "indicators"] {
        let again =
            Run::of(cribble().args(["report", "-", "--format", format]).write_stdin(&*saved));
        let first = scan(format);
        assert_eq!(
            (again.status, again.stderr, timeless(again.stdout)),
            (first.status, first.stderr, timeless(first.stdout))
        );
    }
}

#[test]
fn merged_files_equal_one_scan() {
    let scratch = Scratch::new();
    scratch.write("a/1.eml", message("Minutes", "Attached."));
    scratch.write("a/photo.jpg", b"\xff\xd8\xff");
    scratch.write("b/damaged.apk", "PK");
    let parts = ["a", "b"].map(|folder| scratch.scan(&[folder]).stdout);
    scratch.write("a.jsonl", &parts[0]);
    scratch.write("b.jsonl", &parts[1]);
    let whole = scratch.scan(&["a", "b"]);
    assert_eq!(whole.summary()["skipped"], 1);
    for merged in
        [scratch.run(&["report", "a.jsonl", "b.jsonl", "--format=jsonl"]), report(parts.concat())]
    {
        assert_eq!((merged.status, &merged.stdout, &*merged.stderr), (2, &whole.stdout, ""));
    }
    assert_eq!(scratch.run(&["report", "a.jsonl"]).status, 0);
    assert_eq!(scratch.run(&["report", "b.jsonl", "--fail-on=unknown"]).status, 1);
}

#[test]
fn line_ends_a_byte_order_mark_and_blank_lines_change_nothing() {
    let saved = three_benign_messages();
    let clean = report(&saved).stdout;
    for variant in [
        format!("\u{feff}{}", saved.replace('\n', "\r\n")),
        format!("\n{}", saved.replace('\n', "\n  \n")),
        saved.trim_end().to_owned(),
        format!("{{\"schema\":1,\"type\":\"added-later\"}}\n{saved}"),
        saved.replace(r#""kind""#, r#""added_later":[1],"kind""#),
    ] {
        let run = report(&variant);
        assert_eq!((run.status, &run.stdout, &*run.stderr), (0, &clean, ""), "{variant}");
    }
}

#[test]
fn a_file_that_is_not_whole_is_rendered_and_named() {
    let saved = three_benign_messages();
    let lines: Vec<_> = saved.split_inclusive('\n').collect();
    for (text, items, complaint) in [
        (lines[..3].concat(), 3, "no summary line"),
        (String::new(), 0, "no summary line"),
        (format!("{}{}", lines[0], &lines[1][..40]), 1, "last line (2) is cut off"),
        (format!("{}junk\n{}", lines[0], lines[2..].concat()), 2, "line 2 is damaged"),
        (lines[1..].concat(), 2, "counts 3 items, but it holds 2"),
        (saved.replace(r#""found""#, r#""interrupted":true,"found""#), 3, "scan was interrupted"),
    ] {
        let run = report(text);
        assert!(
            run.stderr.starts_with("cribble: scan.jsonl: ") && run.stderr.contains(complaint),
            "{run:?}"
        );
        assert_eq!((run.status, run.items().len()), (2, items));
        assert_eq!(run.summary()["interrupted"], true);
    }
    let table = Run::of(cribble().args(["report", "-"]).write_stdin(lines[0]));
    assert!(table.stdout.contains("These results are partial"));
}

#[test]
fn a_wrong_file_is_an_error_that_keeps_the_old_report() {
    let newer = three_benign_messages().replace(r#""schema":1"#, r#""schema":2"#);
    for (text, complaint) in [(&*newer, "schema 2"), ("path,verdict\n", "--format jsonl")] {
        let scratch = Scratch::new();
        scratch.write("scan.jsonl", text);
        let old = scratch.write("report.html", "old");
        let run = scratch.run(&["report", "scan.jsonl", "--output=report.html"]);
        assert!(
            run.stderr.starts_with("cribble: scan.jsonl: ") && run.stderr.contains(complaint),
            "{run:?}"
        );
        assert_eq!((run.status, &*fs::read_to_string(old).unwrap()), (2, "old"));
    }
}

/// The file is never written again: it stands for what users have saved.
#[test]
fn results_saved_with_schema_1_still_open() {
    let saved = fs::read_to_string(fixture("stored/results-1.jsonl")).unwrap();
    let run = report(&saved);
    assert_eq!((run.status, &*run.stderr, run.lines().len()), (1, "", saved.lines().count()));
    for (now, then) in run.lines().iter().zip(saved.lines()) {
        let then: serde_json::Value = serde_json::from_str(then).unwrap();
        for field in ["path", "verdict", "score", "unread", "verdicts"] {
            assert_eq!(now[field], then[field]);
        }
    }
}

#[test]
fn explain_describes_each_demo_item_in_80_columns() {
    let squeezed = |text: &str| text.split_whitespace().collect::<String>();
    for item in Run::of(cribble().args(["scan", "fixtures/demo", "--format=jsonl"])).items() {
        let run = Run::of(cribble().arg("explain").arg(item["path"].as_str().unwrap()));
        let (verdict, score) = (item["verdict"].as_str().unwrap(), item["score"].as_f64().unwrap());
        assert_eq!(
            run.stdout.lines().nth(1),
            Some(&*format!("{verdict}, score {}", &format!("{score:.4}")[..4])),
            "{run:?}"
        );
        let is_address = |line: &&str| line.contains("fixtures/demo");
        assert!(run.stdout.lines().all(|line| is_address(&line) || line.chars().count() <= 80));
        for (list, field) in [("findings", "id"), ("models", "name"), ("unread", "why")] {
            for entry in item[list].as_array().unwrap() {
                let wanted = squeezed(entry[field].as_str().unwrap());
                assert!(squeezed(&run.stdout).contains(&wanted), "{wanted} in {}", run.stdout);
            }
        }
    }
}

#[test]
fn explain_takes_an_address_as_the_table_shows_it() {
    let scratch = Scratch::new();
    scratch.write("in\u{202e}box", mbox([message("See\x1b[2J https://lure.invalid/", "Hello")]));
    let table = scratch.run(&["scan", ".", "--all"]).stdout;
    let address = table.split_whitespace().find(|word| word.ends_with("<U+202E>box!1")).unwrap();
    let run = scratch.run(&["explain", address]);
    assert!(run.stdout.contains("See<U+001B>[2J hxxps[://]lure[.]invalid/"), "{run:?}");
}

#[test]
fn explain_lists_a_mailbox_and_names_a_wrong_address() {
    let scratch = Scratch::new();
    scratch.write("inbox", mbox([message("First", "Hello"), message("Second", "Hello")]));
    assert!(scratch.run(&["explain", "inbox"]).stdout.contains("inbox!2  Second"));
    let run = scratch.run(&["explain", "inbox!3"]);
    assert!(run.status == 2 && run.stderr.contains("inbox!3: no such item"), "{run:?}");
}

#[test]
fn completions_and_manual_pages_cover_the_options() {
    for shell in ["bash", "zsh", "fish", "elvish", "powershell"] {
        assert!(
            Run::of(cribble().args(["completions", shell])).stdout.contains("fail-on"),
            "{shell}"
        );
    }
    assert!(Run::of(cribble().arg("man")).stdout.contains(r"cribble\-explain(1)"));
    assert!(Run::of(cribble().args(["man", "scan"])).stdout.contains(r"\-\-fail\-on"));
    assert_eq!(Run::of(cribble().args(["man", "nothing"])).status, 2);
}
