use super::*;
use crate::support::{Scratch, finding_ids};

fn scan(list: &str, message: &str, more: &[&str]) -> Value {
    let scratch = Scratch::new();
    scratch.write("good.txt", list);
    scratch.write("bad.txt", "192.0.2.7");
    scratch.write("m.eml", message);
    scratch.scan(&[&["m.eml", "--allow", "good.txt"], more].concat()).item("m.eml")
}

fn with_attachment(headers: &str, content: &str) -> String {
    let body = format!("--b\n\nSee this.\n--b\n{headers}\n\n{content}\n--b--");
    let message = incoming("m", 1, VENDOR, "pass", &body);
    format!("Content-Type: multipart/mixed; boundary=b\n{message}")
}

#[test]
fn a_sender_is_allowed_only_when_it_authenticates() {
    let prize = |from, dmarc| incoming("m", 1, from, dmarc, PRIZE);
    for list in
        ["Sales@NorthTimber.example", VENDOR, "northtimber.example", "*@northtimber.example"]
    {
        let item = scan(list, &prize(VENDOR, "pass"), &[]);
        assert_eq!(
            (item["verdict"].as_str(), finding_ids(&item)[0]),
            (Some("benign"), "allowed"),
            "{list}"
        );
    }
    let list = "northtimber.example";
    assert_eq!(scan(list, &prize("a@mail.northtimber.example", "pass"), &[])["verdict"], "benign");
    let own_results =
        prize(VENDOR, "pass").replace("Results: mx.harbourworks", "Results: mx.other");
    for message in [
        prize(VENDOR, "fail"),
        prize(VENDOR, "none"),
        written("m", 1, VENDOR, OWNER, PRIZE),
        own_results,
        prize("sales@truenorthtimber.example", "pass"),
        prize(VENDOR, "pass").replace("To:", "From: other@example.net\nTo:"),
    ] {
        assert_ne!(scan(list, &message, &[])["verdict"], "benign", "{message}");
    }
}

#[test]
fn an_allowed_sender_vouches_for_no_indicator_malware_or_attached_message() {
    let list = "northtimber.example";
    let prize = incoming("m", 1, VENDOR, "pass", PRIZE);
    assert_eq!(scan(list, &prize, &["--indicators", "bad.txt"])["verdict"], "phishing");
    assert_ne!(
        scan(list, &with_attachment("Content-Type: message/rfc822", &prize), &[])["verdict"],
        "benign"
    );
    let named = |name| format!("Content-Disposition: attachment; filename={name}");
    assert_ne!(
        scan(list, &with_attachment(&named("invoice.pdf.js"), "run()"), &[])["verdict"],
        "benign"
    );
    assert_eq!(
        scan(list, &with_attachment(&named("a.zip"), "PK\x03\x04 cut"), &[])["verdict"],
        "unknown"
    );
}

#[test]
fn a_domain_that_anyone_can_write_from_is_refused() {
    let scratch = Scratch::new();
    scratch.write("m.eml", incoming("m", 1, VENDOR, "pass", "Hello"));
    for entry in ["gmail.com", "co.uk", "com.example.app"] {
        scratch.write("good.txt", format!("someone@gmail.com\n{entry}"));
        let run = scratch.scan(&["m.eml", "--allow", "good.txt"]);
        assert!(
            run.status == 2 && run.stderr.contains(&format!("good.txt:2: `{entry}`")),
            "{run:?}"
        );
    }
}
