//! Which `Authentication-Results` are believed, in the layouts that real receivers write.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Scratch, finding_ids, fixture};

const PASS: &str = "dkim=pass header.d=mail.example.org; dmarc=pass header.from=example.org";
const ENTRY: &str = "Received: from a.example (a.example [192.0.2.1]) by mx.example.com; date\n";

fn inspect(message: impl AsRef<[u8]>) -> Value {
    let scratch = Scratch::new();
    scratch.write("m.eml", message);
    scratch.run(&["inspect", "m.eml"]).lines().remove(0)["authentication"].take()
}

/// The results for a message with these headers above and below the sender's own.
fn between(above: &str, below: &str) -> Value {
    inspect(format!("{above}From: desk@example.org\nSubject: x\nTo: a@example.com\n{below}\nx\n"))
}

fn header(server: &str, results: &str) -> String {
    format!("Authentication-Results: {server}; {results}\n")
}

fn case(name: &str) -> Vec<u8> {
    fs::read(fixture(&format!("mail-cases/{name}.eml"))).unwrap()
}

#[test]
fn a_pass_counts_from_the_server_that_received_the_message() {
    let microsoft = "Received: from a.prod.outlook.com (2603:10b6::1) by b.outlook.office365.com\n\
        Authentication-Results: spf=pass (sender IP is 192.0.2.1) smtp.mailfrom=example.org;\n\
        Received: from b.outlook.com (192.0.2.1) by c.mail.protection.outlook.com (10.0.0.1)\n";
    let ses = "Received: from a.example ([192.0.2.1]) by inbound-smtp.us-east-1.amazonaws.com\n\
        Authentication-Results: amazonses.com; spf=pass (spfCheck: x) client-ip=192.0.2.1;\n \
        envelope-from=desk@example.org; helo=a.example;\n";
    let exim = "Received: from [192.0.2.1] (helo=[10.0.0.1]) by mx.example.com with esmtp\n";
    let filter = "Received: from localhost (localhost [127.0.0.1]) by store.internal\n";
    let layouts = [
        header("mx.example.com", PASS) + ENTRY,
        ENTRY.to_owned() + &header("mx2.example.com", PASS),
        format!("Received: by 2002:a05::1 with SMTP\n{filter}{exim}")
            + &header("example.com", PASS),
        microsoft.to_owned(),
        ses.to_owned(),
    ];
    for layout in layouts {
        let found = between(&layout, "");
        assert_eq!(found["sender"], "pass", "{layout}");
        assert_eq!(found["domains"], json!(["example.org"]), "{layout}");
        assert_eq!(found["sending_ip"], "192.0.2.1", "{layout}");
    }
    assert_eq!(inspect(case("sibling-authserv"))["sender"], "pass");
    assert_eq!(inspect(case("sibling-authserv"))["server"], "icloud.com");
}

#[test]
fn a_pass_that_the_sender_could_have_written_counts_for_nothing() {
    let invented = "Received: from b.example ([198.51.100.1]) by mx.forger.example\n";
    let posing = "Received: from mx.example.com ([192.0.2.1]) by mx.example.com\n";
    let own = header("mx.example.com", "spf=pass smtp.mailfrom=example.net");
    let layouts = [
        ENTRY.to_owned() + &header("mx.forger.example", PASS),
        format!("{ENTRY}Authentication-Results: {PASS}\n"),
        format!("{ENTRY}{invented}") + &header("mx.forger.example", PASS),
        format!("{ENTRY}{invented}") + &header("mx.example.com", PASS),
        format!("{posing}{invented}") + &header("mx.forger.example", PASS),
        format!("{ENTRY}{own}") + &header("dkim.example.com", PASS),
        format!("{own}{ENTRY}") + &header("mx.example.com", PASS),
    ];
    for layout in layouts {
        let found = between(&layout, "");
        assert_ne!(found["sender"], "pass", "{layout}");
        assert!(!found["domains"].to_string().contains("example.org"), "{layout}");
        assert_eq!(found["sending_ip"], "192.0.2.1", "{layout}");
    }
    assert_eq!(between(ENTRY, &header("mx.example.com", PASS))["sender"], "unknown");
}

#[test]
fn the_envelope_sender_can_neither_add_a_result_nor_hide_one() {
    assert_eq!(inspect(case("ar-encoded-word"))["dmarc"], "fail");
    for local in [r#""a;dmarc=pass;""#, r#""a);arc=pass;(""#, r#""a\";arc=pass;\"""#, "a(", "a\""] {
        let results = format!(
            "spf=none (domain of {local}@x.example) smtp.mailfrom={local}@x.example; dmarc=fail header.from=example.org"
        );
        assert_eq!(between(&header("mx", &results), "")["sender"], "fail", "{local}");
    }
}

#[test]
fn a_failure_is_believed_wherever_it_stands() {
    assert_eq!(inspect(case("ar-appended-rspamd"))["dmarc"], "fail");
    let forged = ENTRY.to_owned() + &header("mx.example.com", &format!("arc=pass; {PASS}"));
    let failure = |domain| header("mx.example.com", &format!("dmarc=fail header.from={domain}"));
    assert_eq!(between(&forged, &failure("example.org"))["sender"], "fail");
    assert_eq!(between(&forged, &failure("author-of-a-list-post.example"))["sender"], "pass");
}

#[test]
fn mail_behind_a_gateway_or_forwarder_is_neither_forged_nor_proven() {
    for name in ["ar-honest-behind-gateway", "arc-forward"] {
        assert_eq!(inspect(case(name))["sender"], "unknown", "{name}");
        let record = Scratch::scan_file("m.eml", case(name)).item("m.eml");
        assert!(!finding_ids(&record).contains(&"forged-sender"), "{name}");
        assert_eq!(record["verdict"], "benign", "{name}");
    }
    let overruled = header("mx", "arc=pass; dmarc=fail; compauth=fail reason=000");
    assert_eq!(between(&overruled, "")["sender"], "fail");
}
