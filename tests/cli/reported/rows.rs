//! A report is one row, and counts once.

use serde_json::json;

use super::*;
use crate::support::mbox;

fn csv_rows(scratch: &Scratch, args: &[&str]) -> Vec<String> {
    let run = scratch.run(&[args, &["--format", "csv"]].concat());
    assert_eq!(run.stderr, "");
    let mut reader = csv::Reader::from_reader(run.stdout.as_bytes());
    let reporter = reader.headers().unwrap().iter().position(|it| it == "reporter").unwrap();
    let row = |row: csv::StringRecord| [&row[0], &row[2], &row[reporter]].join(" ");
    reader.records().map(|it| row(it.unwrap()).replace("[.]", ".").replace("[@]", "@")).collect()
}

#[test]
fn each_report_is_one_row_with_its_reporter() {
    let scratch = Scratch::new();
    let harmless = inline("Al <al@x.example>", "See you at lunch.");
    let reports = [inline(LURE_FROM, LURE), attached(&[LURE]), harmless, attached(&[LURE, LURE])];
    scratch.write("m", mbox(reports));
    let rows =
        ["m!1 phishing", "m!2 phishing", "m!3 benign", "m!4!part1 phishing", "m!4!part2 phishing"]
            .map(|row| format!("{row} {REPORTER}"));
    assert_eq!(csv_rows(&scratch, &["scan", "m"]), rows);

    let run = scratch.scan(&["m"]);
    assert_eq!(run.summary()["verdicts"], json!({"benign": 1, "phishing": 4}));
    assert_eq!(run.item("m!1")["message"]["forwarded_from"], LURE_FROM);
    assert_eq!(run.item("m!1!forwarded")["counted_with"], "m!1");
    let campaign = |path| run.item(path)["message"]["campaign"].as_str().unwrap().to_owned();
    assert_eq!(campaign("m!1"), campaign("m!2"));

    scratch.write("saved.jsonl", &run.stdout);
    assert_eq!(csv_rows(&scratch, &["report", "saved.jsonl"]), rows);
    let table = scratch.run(&["scan", "m"]).stdout;
    assert_eq!(table.matches("Reported by kim").count(), 4, "{table}");
    assert!(table.contains("\n5 messages\n"), "{table}");
}
