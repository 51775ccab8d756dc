//! Whom the indicators of an abuse mailbox name.

use serde_json::json;

use super::*;
use crate::support::{mbox, records};

fn listed(scratch: &Scratch, command: &str) -> Vec<String> {
    let run = scratch.run(&[command, "input", "--format", "indicators"]);
    let rows = csv::Reader::from_reader(run.stdout.as_bytes()).into_records();
    rows.map(Result::unwrap).map(|row| format!("{} {}", &row[0], &row[3])).collect()
}

fn block_list(messages: &[String]) -> Vec<String> {
    let scratch = Scratch::new();
    scratch.write("input", mbox(messages));
    listed(&scratch, "scan")
}

#[test]
fn only_the_original_is_listed_and_once_for_each_report() {
    let lure = format!(
        "{LURE} https://portal.harbour-freight.example/a https://www.paypal.com/help \
         https://en.wikipedia.org/wiki/Phishing https://www.ox.ac.uk/about"
    );
    assert_eq!(
        block_list(&[inline(LURE_FROM, &lure), attached(&[&lure])]),
        [
            "login.lure.example 2",
            "pay-notices.example 2",
            "https://login.lure.example/verify 2",
            "billing@pay-notices.example 2"
        ]
    );
}

#[test]
fn a_lure_in_the_reporters_own_name_lists_its_link_alone() {
    assert_eq!(
        block_list(&[inline("PayPal <kim@harbour-freight.example>", LURE)
            .replace(&format!("To: <{REPORTER}>"), "To: Kim")]),
        ["login.lure.example 1", "https://login.lure.example/verify 1"]
    );
}

#[test]
fn a_hostile_sender_is_no_reporter_and_frames_nobody() {
    let body = format!("{LURE}\n\n{}", quotation("PayPal <al@framed.example>", LURE));
    let list = block_list(&[format!("From: {LURE_FROM}\nSubject: Fwd: Notice\n\n{body}\n")]);
    assert!(list.contains(&"billing@pay-notices.example 1".into()), "{list:?}");
    assert!(!list.concat().contains("framed"), "{list:?}");
}

#[test]
fn a_forms_target_is_listed_even_on_an_established_site() {
    let form = "<form action='https://www.paypal.com/collect/7'><input type=password></form>\
                <a href='https://www.paypal.com/help'>Help</a>";
    let list =
        block_list(&[format!("From: {LURE_FROM}\nContent-Type: text/html\n\n{LURE} {form}")]);
    let on_the_site: Vec<_> = list.iter().filter(|row| row.contains("paypal")).collect();
    assert_eq!(on_the_site, ["https://www.paypal.com/collect/7 1"]);
}

#[test]
fn the_attacked_domain_is_spared_and_the_attacker_whom_it_answered_is_not() {
    let mail = |path, from, to: &str| {
        let mut record = records::message(path, "phishing", 0.9, "Invoice");
        record["message"]["sender"] = json!(from);
        record["message"]["recipients"] = json!([to, "boss@lure.example"]);
        record["message"]["links"] = json!(["https://sso.ours.example/a"]);
        record
    };
    let mut lure = mail("in!1", "desk@lure.example", "kim@ours.example");
    lure["message"]["replies"] = json!(["sent!1"]);
    let answer = mail("sent!1", "kim@ours.example", "desk@lure.example");
    let scratch = Scratch::new();
    scratch.write("input", records::saved(&[answer, lure]));
    assert_eq!(listed(&scratch, "report"), ["lure.example 1", "desk@lure.example 1"]);
}
