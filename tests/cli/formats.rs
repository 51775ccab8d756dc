//! The formats: what each lists, and that scanned text stays text in it.

use std::collections::BTreeMap;
use std::fs;

use cribble::report::{self, Format};
use serde_json::{Value, json};

use crate::support::records::{self, HOSTILE};
use crate::support::{Run, Scratch, cribble, fixture, mbox, message};

fn demo(args: &[&str]) -> Run {
    Run::of(cribble().args(["scan", "fixtures/demo"]).args(args))
}

fn rendered(records: &[Value], format: &str) -> String {
    let scratch = Scratch::new();
    scratch.write("scan.jsonl", records::saved(records));
    scratch.run(&["report", "scan.jsonl", "--format", format]).stdout
}

fn rows(text: &str) -> Vec<BTreeMap<String, String>> {
    csv::Reader::from_reader(text.as_bytes()).deserialize().map(Result::unwrap).collect()
}

fn needs_attention(item: &Value) -> bool {
    item["verdict"] != "benign" || item["complete"] == false
}

/// Forbids the fields that the schema does not name, which it allows for the sake of later releases.
fn close(schema: &mut Value) {
    if schema["type"] == "object" && schema["properties"].is_object() {
        schema["additionalProperties"] = json!(false);
    }
    match schema {
        Value::Object(fields) => fields.values_mut().for_each(close),
        Value::Array(values) => values.iter_mut().for_each(close),
        _ => {}
    }
}

#[test]
fn every_line_of_a_scan_follows_the_schema() {
    let mut schema = serde_json::from_str(include_str!("../../docs/record.schema.json")).unwrap();
    close(&mut schema);
    let (mut compiler, mut schemas) = (boon::Compiler::new(), boon::Schemas::new());
    compiler.add_resource("urn:cribble:record", schema).unwrap();
    let index = compiler.compile("urn:cribble:record", &mut schemas).unwrap();

    let mut lines =
        Run::of(cribble().args(["scan", "--format=jsonl", "fixtures", "missing"])).lines();
    assert!(lines.len() > 10);
    for line in &lines {
        schemas.validate(line, index).unwrap_or_else(|error| panic!("{line}: {error:#}"));
    }
    lines[0]["undocumented"] = json!(1);
    assert!(schemas.validate(&lines[0], index).is_err());
}

#[test]
fn no_format_lets_a_control_or_direction_character_through() {
    for format in ["table", "jsonl", "csv", "sarif", "html", "indicators"] {
        let text = rendered(&[records::hostile()], format).replace("\r\n", "\n");
        assert!(
            !text.contains(|c: char| c != '\n' && c.is_control() || c == '\u{202e}'),
            "{format}"
        );
        // A block list has no use for an address that is not well formed.
        assert_eq!(text.to_lowercase().contains("202e"), format != "indicators", "{format}");
        let is_for_programs = ["jsonl", "indicators"].contains(&format);
        assert_eq!(text.contains("https://lure"), is_for_programs, "{format}");
    }
}

#[test]
fn jsonl_keeps_hostile_text_as_it_was() {
    let text = rendered(&[records::hostile()], "jsonl");
    let record: Value = serde_json::from_str(text.lines().next().unwrap()).unwrap();
    assert_eq!(record["message"]["subject"], HOSTILE);
}

#[test]
fn the_table_lists_what_needs_attention_and_with_all_everything() {
    let (table, all) = (demo(&[]).stdout, demo(&["--all"]).stdout);
    for item in demo(&["--format=jsonl"]).items() {
        let is_its_row = |line: &str| {
            line.starts_with(item["verdict"].as_str().unwrap())
                && line.split("  ").any(|cell| cell == item["path"])
        };
        assert_eq!(table.lines().any(is_its_row), needs_attention(&item), "{item}");
        assert!(all.lines().any(is_its_row), "{item}");
    }
    assert!(!table.contains('\x1b'));
}

#[test]
fn a_narrow_table_shortens_everything_but_addresses() {
    let address = format!("{}.mbox!7", "folder/".repeat(12));
    let long = records::message(&address, "spam", 0.9, "Offer");
    let mut text = Vec::new();
    let options = report::Options { width: Some(60), ..Default::default() };
    let mut table = report::renderer(Format::Table, Box::new(&mut text), options).unwrap();
    for record in [records::hostile(), long] {
        table.item(&serde_json::from_value(record).unwrap()).unwrap();
    }
    drop(table);
    let text = String::from_utf8(text).unwrap();
    let too_wide: Vec<_> = text.lines().filter(|line| line.chars().count() > 60).collect();
    assert_eq!(too_wide, [format!("spam         0.90  {address}")]);
}

#[test]
fn csv_has_a_row_for_each_item() {
    let text = demo(&["--format=csv"]).stdout;
    assert!(text.starts_with("\u{feff}path,") && text.ends_with("\r\n"));
    let (rows, items) = (rows(&text), demo(&["--format=jsonl"]).items());
    assert_eq!(rows.len(), items.len());
    for (row, item) in rows.iter().zip(&items) {
        assert_eq!([&item["path"], &item["verdict"]], [&row["path"], &row["verdict"]]);
        assert!(!(needs_attention(item) && row["reason"].is_empty()), "{item}");
    }
}

#[test]
fn csv_cells_are_no_formulas_and_fit_a_spreadsheet() {
    let (long, accents) = ("x".repeat(40_000), "\u{301}".repeat(40_000));
    for (subject, cell) in [
        ("=1+1", "'=1+1"),
        ("  @SUM(1)", "'  @SUM(1)"),
        ("-2", "'-2"),
        ("\t+1", "<U+0009>+1"),
        ("a;=1+1", "a;'=1+1"),
        ("Grüße, \"all\" - 1+1", "Grüße, \"all\" - 1+1"),
        (&long, &format!("{}…", &long[..15_999])),
        (&accents, &format!("{}…", &accents[..2 * 15_999])),
    ] {
        let text = rendered(&[records::message("a.eml", "benign", 0.0, subject)], "csv");
        assert_eq!(rows(&text)[0]["subject"], cell);
    }
}

#[test]
fn sarif_has_a_result_with_a_declared_rule_for_all_that_needs_attention() {
    let log: Value = serde_json::from_str(&demo(&["--format=sarif"]).stdout).unwrap();
    let run = &log["runs"][0];
    let (results, rules) = (run["results"].as_array().unwrap(), &run["tool"]["driver"]["rules"]);
    let items: Vec<_> =
        demo(&["--format=jsonl"]).items().into_iter().filter(needs_attention).collect();
    assert_eq!((&log["version"], results.len()), (&json!("2.1.0"), items.len()));
    for (result, item) in results.iter().zip(&items) {
        let location = &result["locations"][0];
        assert_eq!(location["logicalLocations"][0]["fullyQualifiedName"], item["path"]);
        let uri = location["physicalLocation"]["artifactLocation"]["uri"].as_str().unwrap();
        assert!(fixture("..").join(uri).is_file(), "{uri}");
        assert!(rules.as_array().unwrap().iter().any(|rule| rule["id"] == result["ruleId"]));
        let is_mild = item["verdict"] == "suspicious" || item["verdict"] == "unknown";
        assert_eq!(result["level"], if is_mild { "warning" } else { "error" });
    }
    assert!(results.iter().any(|result| result["ruleId"] == "not-read"));
}

#[test]
fn sarif_keeps_the_most_severe_results_that_github_accepts() {
    let mut records = vec![records::message("a.mbox!1", "suspicious", 0.6, "Offer"); 25_001];
    records.push(records::hostile());
    let log: Value = serde_json::from_str(&rendered(&records, "sarif")).unwrap();
    let (run, results) = (&log["runs"][0], log["runs"][0]["results"].as_array().unwrap());
    assert_eq!((results.len(), &results[24_999]["ruleId"]), (25_000, &json!("lure")));
    assert!(run["invocations"].to_string().contains("25,000 most severe of 25,002"));
    let rules = run["tool"]["driver"]["rules"].as_array().unwrap().iter();
    let severities: Vec<_> = rules.map(|rule| &rule["properties"]["security-severity"]).collect();
    assert_eq!(severities, ["5.0", "8.0"]);
}

#[test]
fn sarif_fingerprints_follow_a_message_that_moves_and_tell_copies_apart() {
    let fingerprints = |hashes: &[&str]| -> Vec<Value> {
        let record = |(place, hash)| {
            let mut record = records::message(&format!("a.mbox!{place}"), "spam", 0.9, "Offer");
            record["sha256"] = json!(hash);
            record
        };
        let records: Vec<_> = (1..).zip(hashes).map(record).collect();
        let log: Value = serde_json::from_str(&rendered(&records, "sarif")).unwrap();
        let results = log["runs"][0]["results"].as_array().unwrap().iter();
        results.map(|one| one["partialFingerprints"]["primaryLocationLineHash"].clone()).collect()
    };
    let (before, after) = (fingerprints(&["a", "b", "b"]), fingerprints(&["b", "b"]));
    assert!(before[1..] == after && after[0] != after[1]);
}

#[test]
fn sarif_messages_hold_no_links_or_placeholders() {
    let log: Value = serde_json::from_str(&rendered(&[records::hostile()], "sarif")).unwrap();
    let result = &log["runs"][0]["results"][0];
    assert!(result["message"]["text"].as_str().unwrap().contains("[here] (0) {{0}}"));
    assert_eq!(
        result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"],
        "in%20box.mbox"
    );

    let empty: Value = serde_json::from_str(&rendered(&[], "sarif")).unwrap();
    assert_eq!(empty["runs"][0]["results"], json!([]));
}

#[test]
fn indicators_leave_out_what_others_depend_on() {
    let mail = |verdict, sender, links: &[&str]| {
        let mut record = records::message("a.eml", verdict, 0.9, "Notice");
        record["message"]["sender"] = json!(sender);
        record["message"]["links"] = json!(links);
        record
    };
    let links = [
        "https://login.lure.example/a#staff@example.org",
        "https://www.paypal.com/privacy",
        "https://bit.ly/",
        "https://bit.ly/lure-example",
        "https://docs.google.com/forms/lure-example",
        "https://lure-example.pages.dev/",
        "https://partner.example/logo",
        "http://192.168.0.1/",
    ];
    let mut forged = mail("phishing", "news@victim.example", &[]);
    forged["findings"] = records::hostile()["findings"].take();
    forged["findings"][0]["doubts_sender"] = json!(true);
    let mut saved_without_the_field = mail("phishing", "news@other-victim.example", &[]);
    saved_without_the_field["findings"] = records::hostile()["findings"].take();
    saved_without_the_field["findings"][0]["attack"] = json!(["T1672"]);
    let records = [
        forged,
        saved_without_the_field,
        mail("spam", "Desk@Lure.example", &links[..1]),
        mail("phishing", "lure.example@gmail.com", &links),
        mail("phishing", "service@paypal.com", &[]),
        mail("phishing", "office@partner.example", &[]),
        mail("benign", "billing@partner.example", &[]),
    ];
    let rows = rows(&rendered(&records, "indicators"));
    let listed =
        rows.iter().map(|r| ["type", "indicator", "verdict", "items"].map(|c| &*r[c]).join(" "));
    assert_eq!(
        listed.collect::<Vec<_>>(),
        [
            "domain login.lure.example phishing 2",
            "domain lure-example.pages.dev phishing 1",
            "domain lure.example spam 1",
            "link https://bit.ly/lure-example phishing 1",
            "link https://docs.google.com/forms/lure-example phishing 1",
            "link https://login.lure.example/a phishing 2",
            "link https://lure-example.pages.dev/ phishing 1",
            "sender desk@lure.example spam 1",
            "sender lure.example@gmail.com phishing 1",
        ]
    );
}

#[test]
fn indicators_do_not_repeat_a_long_address_whole() {
    let mut record = records::message(&"x".repeat(100_000), "spam", 0.9, "Offer");
    record["message"]["links"] = json!(["https://lure.invalid/a"]);
    let rows = rows(&rendered(&[record], "indicators"));
    assert_eq!(rows[0]["example"], "x".repeat(999) + "…");
}

#[test]
fn a_scan_reads_its_own_indicators_back() {
    let scratch = Scratch::new();
    scratch.write("old.jsonl", records::saved(&[records::hostile()]));
    scratch.write("new.eml", message("Minutes", "See https://lure.invalid/other"));
    scratch.run(&["report", "old.jsonl", "--output", "old.indicators.csv"]);
    let run = scratch.scan(&["new.eml", "--indicators", "old.indicators.csv"]);
    assert_eq!(run.item("new.eml")["verdict"], "phishing");
}

#[test]
fn the_extension_picks_the_format() {
    let scratch = Scratch::new();
    scratch.write("a.eml", message("Minutes", "Attached."));
    for (name, start) in [
        ("r.HTML", "<!doctype html>"),
        ("r.csv", "\u{feff}path,"),
        ("r.indicators.csv", "indicator,"),
        ("r.sarif", r#"{"version""#),
        ("r.sarif.json", r#"{"version""#),
        ("r.jsonl", r#"{"schema""#),
        ("r.txt", "1 message"),
    ] {
        scratch.run(&["scan", "a.eml", "--output", name]);
        assert!(fs::read_to_string(scratch.path(name)).unwrap().starts_with(start), "{name}");
    }
    let run = scratch.run(&["scan", "a.eml", "--output", "r.xlsx"]);
    assert!(run.status == 2 && run.stderr.contains("--format") && !scratch.path("r.xlsx").exists());
}

#[test]
fn each_scanned_file_gets_its_own_report() {
    let scratch = Scratch::new();
    let note = message("Minutes", "Attached.");
    scratch.write("in/a/inbox", mbox([&note, &note]));
    scratch.write("in/b/inbox", mbox([&note]));
    scratch.write("in/c!1.eml", &note);
    scratch.write("in/c!2.eml", &note);
    scratch.run(&["scan", "in", "--format=jsonl", "--output-dir=out"]);
    let mut found: Vec<_> = fs::read_dir(scratch.path("out"))
        .unwrap()
        .map(|entry| {
            scratch.run(&["report", "--format=jsonl", entry.unwrap().path().to_str().unwrap()])
        })
        .inspect(|run| assert_eq!(run.stderr, ""))
        .map(|run| run.paths().join(" "))
        .collect();
    found.sort();
    assert_eq!(found, ["in/a/inbox!1 in/a/inbox!2", "in/b/inbox!1", "in/c!1.eml", "in/c!2.eml"]);
}

#[test]
fn report_names_are_safe_and_never_collide() {
    let scratch = Scratch::new();
    let long = "x".repeat(5000);
    let paths = ["../up.eml", "..", "a", "A", "-rf", "a", "con\u{202e}\n", &long];
    let records = paths.map(|path| records::message(path, "benign", 0.0, "Minutes"));
    scratch.write("scan.jsonl", records::saved(&records));
    assert_eq!(scratch.run(&["report", "scan.jsonl", "--output-dir", "out/reports"]).status, 0);
    let names =
        fs::read_dir(scratch.path("out/reports")).unwrap().map(|entry| entry.unwrap().file_name());
    let names: Vec<_> = names.map(|name| name.into_string().unwrap()).collect();
    assert_eq!(names.len(), paths.len());
    let safe = regex::Regex::new(r"^[A-Za-z0-9_][A-Za-z0-9_-]{1,100}\.html$").unwrap();
    assert!(names.iter().all(|name| safe.is_match(name)), "{names:?}");
}
