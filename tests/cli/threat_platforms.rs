//! Indicators as STIX and MISP.

use assert_cmd::Command;
use serde_json::json;

use crate::support::{Run, Scratch, finding_ids, mbox, message};

const EXPORTS: [&str; 3] = ["out.indicators.csv", "out.stix2", "out.misp.json"];
const LINKS: [&str; 2] = ["https://bit.ly/it's,[a]?b=\\c|d", "http://203.0.113.9/p"];

fn with_file(from: &str, body: &str, name: &str, content: &str) -> String {
    format!(
        "From: {from}\nSubject: Invoice\nContent-Type: multipart/mixed; boundary=b\n\n--b\n\n{body}\n\
         --b\nContent-Disposition: attachment; filename={name}\n\n{content}\n--b--\n"
    )
}

fn exported(mail: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("a.eml", mail);
    for name in EXPORTS {
        assert_eq!(scratch.run(&["scan", "a.eml", "--output", name]).stderr, "");
    }
    scratch
}

fn lure() -> String {
    with_file("o'neil@lure.example", &LINKS.join(" "), "invoice.pdf.exe", "payload")
}

#[test]
fn each_format_reads_back_as_the_same_list() {
    let scratch = exported(&lure());
    let links = LINKS.into_iter().chain(["https://www.lure.example/", "https://bit.ly/other"]);
    let probes = links.map(|link| message("Notes", link));
    let renamed = with_file("al@x.example", "Notes", "notes.txt", "payload");
    scratch.write("new", mbox([renamed].into_iter().chain(probes)));
    for name in EXPORTS {
        let run = scratch.scan(&["new", "--indicators", name]);
        assert_eq!(run.stderr, "", "{name}");
        let is_listed = |item| finding_ids(item).iter().any(|id| id.starts_with("indicator-"));
        let items = run.items();
        assert_eq!(Vec::from_iter(items.iter().map(is_listed)), [true, true, true, true, false]);
    }
}

#[test]
fn an_earlier_export_in_the_scanned_folder_is_replaced() {
    let scratch = exported(&lure());
    for name in EXPORTS {
        assert_eq!(scratch.run(&["scan", ".", "--output", name]).stderr, "", "{name}");
    }
}

#[test]
#[ignore = "needs the Python packages stix2 and pymisp"]
fn stix2_and_pymisp_load_the_indicators_of_the_block_list() {
    let load = |scratch: &Scratch| {
        let script = include_str!("threat_platforms/load.py");
        let mut python = Command::new("python3");
        let run =
            Run::of(python.current_dir(scratch.path("")).args(["-c", script]).args(&EXPORTS[1..]));
        assert_eq!(run.status, 0, "{}", run.stderr);
        run.lines().remove(0)
    };
    let scratch = exported(&lure());
    let rows = csv::Reader::from_path(scratch.path(EXPORTS[0])).unwrap().into_records();
    let values: Vec<_> = rows.map(|row| row.unwrap()[0].to_owned()).collect();
    let loaded = load(&scratch);
    assert_eq!(loaded["misp"], json!(values));
    assert_eq!(
        loaded["stix"],
        json!([
            format!("[file:hashes.'SHA-256' = '{}']", values[0]),
            "[ipv4-addr:value = '203.0.113.9']",
            "[domain-name:value = 'lure.example']",
            "[url:value = 'http://203.0.113.9/p']",
            r"[url:value = 'https://bit.ly/it\'s,[a]?b=\\c|d']",
            r"[email-addr:value = 'o\'neil@lure.example']",
        ])
    );
    assert_eq!(load(&exported(&message("Notes", "Hello"))), json!({"stix": [], "misp": []}));
}
