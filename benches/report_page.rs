//! Times the HTML report of a large mailbox in headless Chromium: `cargo bench --bench report_page`.
//!
//! The records are those of the demo folder's messages, repeated with their own subject, sender,
//! recipient, date, id, thread, hash and links.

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
const LINKS: usize = 3;
const CRIBBLE: &str = env!("CARGO_BIN_EXE_cribble");

fn main() {
    let folder = tempfile::tempdir().unwrap();
    let (saved, page) = (folder.path().join("scan.jsonl"), folder.path().join("report.html"));
    save_records(&saved);
    let start = Instant::now();
    let mut report = Command::new(CRIBBLE);
    report.args(["report", "--fail-on=none", "--output"]).arg(&page).arg(&saved);
    assert!(report.status().unwrap().success());
    let megabytes = page.metadata().unwrap().len() / 1_000_000;
    println!("wrote {megabytes} MB in {} ms", start.elapsed().as_millis());

    let mut browser = Browser::start();
    browser.call("Performance.enable", json!({}));
    println!("{:30} {:>8} {:>8}  listed", "", "wall ms", "CPU ms");
    timed(&mut browser, "open the page", |browser| browser.open(&page));
    let painted = browser.evaluate("performance.getEntriesByName('overview')[0].startTime");
    println!("{:30} {:8.0}", "  of which until the overview", painted.as_f64().unwrap());
    timed(&mut browser, "list the items", |browser| click(browser, "#to-list"));
    for query in ["e", "password", "sender4242@", "no such words"] {
        timed(&mut browser, &format!("search for {query:?}"), |browser| browser.search(query));
    }
    for (action, control) in [
        ("clear the search", "#reset"),
        ("group by campaign", "#grouped"),
        ("filter by verdict", ".toggle.phishing"),
    ] {
        timed(&mut browser, action, |browser| click(browser, control));
    }
}

fn click(browser: &mut Browser, control: &str) {
    browser.evaluate(&format!("document.querySelector('{control}').click()"));
}

/// Times an action up to the next paint.
fn timed(browser: &mut Browser, action: &str, run: impl FnOnce(&mut Browser)) {
    let (cpu_before, start) = (cpu_seconds(browser), Instant::now());
    run(browser);
    browser.await_paint();
    let (wall, cpu) = (start.elapsed().as_millis(), (cpu_seconds(browser) - cpu_before) * 1000.0);
    let listed = browser.evaluate("document.getElementById('count').value");
    println!("{action:30} {wall:8} {cpu:8.0}  {}", listed.as_str().unwrap());
}

/// The CPU time of the process that runs the page, over all its threads.
fn cpu_seconds(browser: &mut Browser) -> f64 {
    let reply = browser.call("Performance.getMetrics", json!({}));
    let mut metrics = reply["metrics"].as_array().unwrap().iter();
    metrics.find(|metric| metric["name"] == "ProcessTime").unwrap()["value"].as_f64().unwrap()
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
        message["thread"] = json!(hash[..16]);
        message["recipients"] = json!([format!("staff{}@example.com", number % 500)]);
        let link = |page| format!("https://news.example.org/{page}?id={hash}");
        message["links"] = (0..LINKS).map(link).collect();
        writeln!(out, "{record}").unwrap();
    }
    writeln!(out, "{}", json!({"schema": 1, "type": "summary", "found": MESSAGES})).unwrap();
}
