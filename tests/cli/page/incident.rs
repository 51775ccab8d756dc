//! The saved scan of a mailbox in which something happened.

use serde_json::{Value, json};

use crate::support::records;

pub const LURE: &str = "https://pay.lure.example/invoice";

fn message(number: usize, verdict: &str, subject: &str, date: &str) -> Value {
    let mut record = records::message(&format!("all  mail.mbox!{number}"), verdict, 0.5, subject);
    record["message"]["date"] = json!(date);
    record["message"]["from"] = json!("Marta <marta@freight.example>");
    record
}

/// | Numbers | Messages |
/// |---|---|
/// | 1 to 41 | A campaign, the newest first. Three are phishing, and five hold [`LURE`] |
/// | 42, 43 | A payment fraud, and the owner's reply |
/// | 44 to 46 | A spam campaign, one of it with no valid date |
/// | The rest | In turn phishing, suspicious, unread for one of seven causes, and benign |
pub fn scan(messages: usize) -> Vec<Value> {
    let mut all: Vec<_> = (1..=41).map(invoice).collect();
    let mut fraud = message(42, "phishing", "New bank  details", "2026-03-10T08:30:00Z");
    fraud["score"] = json!(0.99);
    fraud["message"]["reply_to"] = json!("marta@frelght.example");
    fraud["message"]["recipients"] = json!(["dana@northwind.example"]);
    fraud["message"]["replies"] = json!(["all  mail.mbox!43"]);
    fraud["models"] = json!([{
        "name": "mail", "score": 0.95, "thresholds": {"suspicious": 0.5, "malicious": 0.9},
        "reasons": ["replies go elsewhere"],
    }]);
    let mut reply =
        message(43, "benign", "Paid, details changed at the bank", "2026-03-10T11:00:00Z");
    for record in [&mut fraud, &mut reply] {
        record["message"]["thread"] = json!("7ead");
    }
    all.extend([fraud, reply]);
    let dates = ["2026-02-01T00:00:00Z", "2026-02-03T00:00:00Z", "02-08-2024"];
    for (number, date) in (44..).zip(dates) {
        all.push(message(number, "spam", "Offer", date));
        all[number - 1]["message"]["campaign"] = json!("0ffe");
    }
    all.extend((47..=messages).map(other));
    all
}

fn invoice(number: usize) -> Value {
    let verdict = if number <= 3 { "phishing" } else { "benign" };
    let date = format!("2026-03-02T09:{:02}:00Z", 50 - number);
    let mut record = message(number, verdict, &format!("Invoice {number}"), &date);
    record["message"]["campaign"] = json!("c0de");
    record["message"]["recipients"] = json!([format!("clerk{number}@northwind.example")]);
    if number <= 5 {
        record["message"]["links"] = json!([LURE]);
    }
    record
}

fn other(number: usize) -> Value {
    let verdict = ["phishing", "suspicious", "unknown", "benign"][number % 4];
    let mut record = message(number, verdict, &format!("Notice {number}"), "2026-03-20T12:00:00Z");
    if verdict == "unknown" {
        record["complete"] = json!(false);
        record["unread"] = json!([{"what": "body", "why": format!("cause {}", number % 7)}]);
    }
    record
}
