//! What a mailbox says about its messages, and which of them form a campaign.

use std::collections::BTreeMap;

use rand::SeedableRng;
use rand::seq::SliceRandom;
use serde_json::{Value, json};

use crate::support::{Scratch, finding_ids, mbox, message};

const OWNER: &str = "Estate Manager <manager@example.org>";
const GARDENER: &str = "Head Gardener <gardener@nursery.example>";

/// A message that no server has handled. Its id is also its subject.
fn written(id: &str, from: &str, to: &str, body: &str) -> String {
    format!("From: {from}\nTo: {to}\nSubject: {id}\nMessage-ID: <{id}@example.org>\n\n{body}\n")
}

fn delivered(dmarc: &str, message: String) -> String {
    format!(
        "Received: from relay.example by mx.example.org with ESMTPS\n\
         Authentication-Results: mx.example.org; dmarc={dmarc}\n{message}"
    )
}

fn incoming(id: &str, from: &str) -> String {
    delivered("pass", written(id, from, OWNER, "Hello"))
}

fn messages() -> Vec<String> {
    let answer = written("answer", OWNER, GARDENER, "Yes");
    let fraud = "Please use our new bank details.";
    vec![
        incoming("question", GARDENER),
        format!("In-Reply-To: <question@example.org>\n{answer}"),
        incoming("later", GARDENER),
        incoming("same firm", "Head Gardener <head@mail.nursery.example>"),
        incoming("stranger", "visitor@example.net"),
        incoming("namesake", "\"GARDENER, Head\" <gardener@elsewhere.example>"),
        delivered("pass", written("look-alike", "accounts@nursrey.example", OWNER, fraud)),
        delivered("fail", written("forged", GARDENER, OWNER, "Hello")),
        format!(
            "Received: from relay.example\n{}",
            written("unverified", GARDENER, OWNER, "Hello")
        ),
        // A forger writes "from the owner" to an accomplice, with a blind copy to the mailbox.
        delivered("none", written("planted", OWNER, "friend@accomplice.example", "Hello")),
        incoming("accomplice", "friend@accomplice.example"),
    ]
}

fn by_subject(scratch: &Scratch, path: &str) -> BTreeMap<String, Value> {
    let subject = |item: &Value| item["message"]["subject"].as_str().unwrap().to_owned();
    scratch.scan(&[path]).items().into_iter().map(|item| (subject(&item), item)).collect()
}

fn scan(messages: &[String]) -> BTreeMap<String, Value> {
    let scratch = Scratch::new();
    scratch.write("all.mbox", mbox(messages));
    by_subject(&scratch, "all.mbox")
}

#[test]
fn the_mailbox_tells_correspondents_from_their_doubles() {
    let records = scan(&messages());
    let context = |subject: &str| &records[subject]["message"]["context"];
    assert_eq!(context("question"), &json!(["known correspondent", "owner replied"]));
    assert_eq!(context("later"), &json!(["known correspondent"]));
    assert_eq!(context("same firm"), &json!(["first-time sender"]));
    assert_eq!(context("stranger"), &json!(["first-time sender"]));
    assert_eq!(context("namesake"), &json!(["first-time sender", "known name on a new address"]));
    assert_eq!(context("look-alike")[1], "look-alike domain: nursrey.example for nursery.example");
    assert_eq!(finding_ids(&records["later"]), ["known-correspondent"]);
    assert_eq!(finding_ids(&records["look-alike"])[0], "payment-fraud");
    assert_eq!(records["look-alike"]["verdict"], "phishing");
}

#[test]
fn a_forged_from_neither_borrows_standing_nor_gives_it() {
    let records = scan(&messages());
    let context = |subject: &str| &records[subject]["message"]["context"];
    assert_eq!(context("forged"), &json!(["known address, forged"]));
    assert_eq!(finding_ids(&records["forged"]), ["forged-sender"]);
    assert_eq!(context("unverified"), &json!(["known address, not verified"]));
    assert!(finding_ids(&records["unverified"]).is_empty());
    assert_eq!(context("accomplice"), &json!(["first-time sender"]));
}

#[test]
fn the_order_of_messages_changes_nothing() {
    let judged = |messages: &[String]| -> Vec<_> {
        let fields = |mut it: Value| {
            // A reply's path is its position.
            it["message"]["replies"] = json!(it["message"]["replies"].as_array().map(Vec::len));
            json!([it["verdict"], it["score"], it["findings"], it["message"]])
        };
        scan(messages).into_values().map(fields).collect()
    };
    let mut messages = messages();
    let expected = judged(&messages);
    let mut random = rand_pcg::Pcg64::seed_from_u64(1);
    for _ in 0..8 {
        messages.shuffle(&mut random);
        assert_eq!(judged(&messages), expected);
    }
}

#[test]
fn sent_mail_names_the_owner_by_its_folder_or_its_label() {
    // The address that the owner writes from receives nothing, so only the Sent folder gives it away.
    let sent = written("sent", "alias@example.net", GARDENER, "Hello");
    let planted = written("planted", "alias@example.net", "friend@accomplice.example", "Hello");
    let inbox = [incoming("known", GARDENER), incoming("unknown", "friend@accomplice.example")];
    let scratch = Scratch::new();
    scratch.write("maildir/.Sent/cur/1:2,S", &sent);
    for (number, message) in inbox.iter().chain([&planted]).enumerate() {
        scratch.write(&format!("maildir/cur/{number}:2,S"), message);
    }
    // Gmail labels as sent whatever bears the owner's address, forged or not.
    let labelled =
        [sent, delivered("none", planted)].map(|it| format!("X-Gmail-Labels: Sent\n{it}"));
    scratch.write("takeout.mbox", mbox(labelled.iter().chain(&inbox)));

    for path in ["maildir", "takeout.mbox"] {
        let records = by_subject(&scratch, path);
        assert_eq!(
            records["known"]["message"]["context"],
            json!(["known correspondent"]),
            "{path}"
        );
        assert_eq!(records["unknown"]["message"]["context"], Value::Null, "{path}");
    }
}

#[test]
fn answering_an_impostor_once_does_not_clear_it() {
    let impostor = "Head Gardener <gardener@nursrey.example>";
    let mut messages = vec![written("honest", OWNER, GARDENER, "Hello"); 3];
    messages.extend(vec![incoming("real", GARDENER); 4]);
    messages.extend([incoming("false", impostor), written("fooled", OWNER, impostor, "Done")]);
    let records = scan(&messages);
    assert_eq!(finding_ids(&records["false"]), ["look-alike-sender", "known-name-new-address"]);
    assert_eq!(finding_ids(&records["real"]), ["known-correspondent"]);
}

#[test]
fn copies_that_differ_in_numbers_addresses_and_links_share_a_campaign() {
    let copy = |n: u32| {
        let body = format!(
            "Dear user{n}@example.org, parcel {n}{n} is waiting at our depot because the shipping \
             charge remains unpaid. Settle within {n} hours: https://h{n}.example/x"
        );
        message(&format!("Parcel #{n}"), &body)
    };
    let other = "Minutes of the garden committee: roses moved, hedges trimmed, budget agreed.";
    let records = scan(&[copy(1), copy(22), message("Minutes", other), message("Hi", "Thanks")]);
    let campaign = |subject: &str| &records[subject]["message"]["campaign"];
    assert!(campaign("Parcel #1").is_string() && campaign("Minutes").is_string());
    assert_eq!(campaign("Parcel #1"), campaign("Parcel #22"));
    assert_ne!(campaign("Parcel #1"), campaign("Minutes"));
    assert_eq!(campaign("Hi"), &Value::Null);
}
