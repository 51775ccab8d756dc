//! What a record says for an investigation: who got a message, whence it came, and who answered.

use serde_json::{Value, json};

use crate::support::{Scratch, mbox};

const OWNER: &str = "dana@northwind.example";
const VENDOR: &str = "marta@freight.example";

fn mail(id: &str, from: &str, to: &str, headers: &str) -> String {
    format!("From: {from}\nTo: {to}\nSubject: Pallets\nMessage-ID: <{id}@x>\n{headers}\nNoted.\n")
}

fn incoming(id: &str, from: &str, headers: &str) -> String {
    mail(id, from, OWNER, &format!("Delivered-To: {OWNER}\n{headers}"))
}

fn answer(id: &str, to: &str, parent: &str) -> String {
    mail(id, OWNER, to, &format!("X-Gmail-Labels: Sent\nIn-Reply-To: <{parent}@x>\n"))
}

fn field_of_each(messages: &[String], field: &str) -> Vec<Value> {
    let items = Scratch::scan_file("all.mbox", mbox(messages)).items();
    items.iter().map(|item| item["message"][field].clone()).collect()
}

#[test]
fn a_benign_message_lists_its_envelope_and_links_in_every_format() {
    let scratch = Scratch::new();
    scratch.write(
        "m.eml",
        "Delivered-To: blind@northwind.example\nReturn-Path: <Bounce@freight.example>\n\
         Received: from out.freight.example (out.freight.example [93.184.216.34])\n \
         by mx.northwind.example with ESMTPS; Mon, 5 Jan 2026 09:00:00 +0000\n\
         From: marta@freight.example\nReply-To: Desk <desk@freight.example>\n\
         To: Dana <Dana@northwind.example>, undisclosed-recipients:;\n\
         Cc: lee@northwind.example, dana@northwind.example\nBcc: kim@northwind.example\n\
         Subject: Minutes\nMessage-ID: <1@x>\n\nThe minutes: https://freight.example/minutes\n",
    );
    let item = scratch.scan(&["m.eml"]).item("m.eml");
    assert_eq!(item["verdict"], "benign");
    let recipients = ["dana", "lee", "kim", "blind"].map(|it| format!("{it}@northwind.example"));
    assert_eq!(item["message"]["recipients"], json!(recipients));
    assert_eq!(item["message"]["links"], json!(["https://freight.example/minutes"]));
    let explained = scratch.run(&["explain", "m.eml"]).stdout;
    let sheet = scratch.run(&["scan", "m.eml", "--format=csv"]).stdout;
    for (field, value) in [
        ("reply_to", "desk@freight.example"),
        ("return_path", "bounce@freight.example"),
        ("sending_ip", "93.184.216.34"),
        ("thread", "573a9c468b3a3ac1"),
    ] {
        assert_eq!(item["message"][field], value);
        assert!(explained.contains(value) && sheet.contains(value), "{field}");
    }
    assert!(
        sheet.contains("sha256,recipients,reply_to,return_path,sending_ip,thread,replies,links")
    );
}

#[test]
fn a_thread_holds_together_in_any_order_even_where_a_reply_names_only_its_parent() {
    let reply = |number: usize| {
        incoming(&number.to_string(), VENDOR, &format!("In-Reply-To: <{}@x>\n", number - 1))
    };
    let mut messages: Vec<_> = (1..40).map(reply).collect();
    messages.push(incoming("0", VENDOR, ""));
    messages.push(incoming("cut", VENDOR, "References: <30@x> <missing@x>\n"));
    messages.push(incoming("other", VENDOR, ""));
    let mut threads = field_of_each(&messages, "thread");
    messages.reverse();
    assert!(field_of_each(&messages, "thread").iter().rev().eq(&threads));
    threads.dedup();
    assert!(threads.len() == 2 && threads.iter().all(Value::is_string), "{threads:?}");
}

#[test]
fn replies_that_name_each_other_share_a_thread() {
    let reply = |id, parent| incoming(id, VENDOR, &format!("In-Reply-To: <{parent}@x>\n"));
    let threads = field_of_each(&[reply("a", "b"), reply("b", "c"), reply("c", "a")], "thread");
    assert!(threads[0].is_string() && threads.iter().all(|it| *it == threads[0]), "{threads:?}");
}

#[test]
fn replies_are_the_owners_answers_and_no_forward_forgery_or_draft() {
    let messages = [
        answer("early", "pay@elsewhere.example", "lure"),
        incoming("lure", VENDOR, "Reply-To: pay@elsewhere.example\n"),
        answer("both", &format!("{VENDOR}, pay@elsewhere.example"), "lure"),
        answer("reported", "helpdesk@northwind.example", "lure"),
        mail("forged", OWNER, VENDOR, &format!("Delivered-To: {OWNER}\nIn-Reply-To: <lure@x>\n")),
        mail("draft", OWNER, VENDOR, "X-Gmail-Labels: Drafts\nIn-Reply-To: <lure@x>\n"),
    ];
    let mut replies = field_of_each(&messages, "replies");
    assert_eq!(replies.remove(1), json!(["all.mbox!1", "all.mbox!3"]));
    assert!(replies.iter().all(Value::is_null), "{replies:?}");
}

#[test]
fn a_reply_is_found_in_another_folder_of_the_mailbox() {
    let scratch = Scratch::new();
    scratch.write("dana/Inbox.mbox", mbox([incoming("lure", VENDOR, "")]));
    scratch.write("dana/Sent.mbox", mbox([mail("re", OWNER, VENDOR, "In-Reply-To: <lure@x>\n")]));
    let run = scratch.scan(&["dana"]);
    let (lure, reply) = (run.item("dana/Inbox.mbox!1"), run.item("dana/Sent.mbox!1"));
    assert_eq!(lure["message"]["replies"], json!([reply["path"]]));
    assert_eq!(lure["message"]["thread"], reply["message"]["thread"]);
    assert!(scratch.run(&["explain", "dana/Inbox.mbox!1"]).stdout.contains("dana/Sent.mbox!1"));
}
