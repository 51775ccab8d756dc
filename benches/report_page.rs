//! Times the HTML report of a large mailbox in headless Chromium: `cargo bench --bench report_page`.
//!
//! The records are those of the demo folder's messages, repeated with their own subject, sender,
//! date, id, hash and links.

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../tests/cli/support/browser.rs"]
mod browser;

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use browser::Browser;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

const MESSAGES: usize = 100_000;
const CRIBBLE: &str = env!("CARGO_BIN_EXE_cribble");

fn main() {
    let folder = tempfile::tempdir().unwrap();
    let (saved, page) = (folder.path().join("scan.jsonl"), folder.path().join("report.html"));
    save_records(&saved);
    timed("write the page", || {
        let mut report = Command::new(CRIBBLE);
        report.args(["report", "--fail-on=none", "--output"]).arg(&page).arg(&saved);
        report.status().unwrap();
        format!("{} MB", page.metadata().unwrap().len() / 1_000_000)
    });

    let mut browser = Browser::start();
    let shown = |browser: &mut Browser| {
        browser.await_paint();
        browser.evaluate("document.getElementById('count').value").to_string()
    };
    timed("open it", || {
        browser.open(&page);
        shown(&mut browser)
    });
    for query in ["e", "account", "sender4242@", "no such words"] {
        timed(&format!("search for {query:?}"), || {
            browser.search(query);
            shown(&mut browser)
        });
    }
    for (action, control) in [
        ("clear the search", "#reset"),
        ("group by campaign", "#grouped"),
        ("filter by verdict", ".tile.phishing"),
    ] {
        timed(action, || {
            browser.evaluate(&format!("document.querySelector('{control}').click()"));
            shown(&mut browser)
        });
    }
}

fn timed(action: &str, run: impl FnOnce() -> String) {
    let start = Instant::now();
    let outcome = run();
    println!("{action:30} {:6} ms  {outcome}", start.elapsed().as_millis());
}

fn save_records(path: &Path) {
    let demo = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/demo");
    let scan = Command::new(CRIBBLE).args(["scan", "--format=jsonl"]).arg(demo).output().unwrap();
    let lines = serde_json::Deserializer::from_slice(&scan.stdout).into_iter::<Value>();
    let messages: Vec<_> = lines.map(Result::unwrap).filter(|r| r["kind"] == "message").collect();
    let mut out = BufWriter::new(File::create(path).unwrap());
    for (number, mut record) in (1..=MESSAGES).zip(messages.into_iter().cycle()) {
        let hash = hex::encode(Sha256::digest(number.to_string()));
        record["path"] = json!(format!("archive.mbox!{number}"));
        record["origin"] = json!({"offset": number * 9000});
        record["sha256"] = json!(hash);
        let message = &mut record["message"];
        message["subject"] =
            json!(format!("{} {number}", message["subject"].as_str().unwrap_or("")));
        message["from"] = json!(format!("Sender <sender{}@example.org>", number % 5000));
        message["id"] = json!(format!("{}@mail.example.org", &hash[..24]));
        message["date"] =
            json!(jiff::Timestamp::from_second(number as i64 * 9000).unwrap().to_string());
        message["campaign"] = json!(format!("{:012x}", number % 20_000));
        for link in message["links"].as_array_mut().into_iter().flatten() {
            *link = json!(format!("{}?id={hash}", link.as_str().unwrap()));
        }
        writeln!(out, "{record}").unwrap();
    }
    writeln!(out, "{}", json!({"schema": 1, "type": "summary", "found": MESSAGES})).unwrap();
}
