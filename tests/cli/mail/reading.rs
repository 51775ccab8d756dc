//! Messages that mail programs show and strict parsers refuse or misread.

use std::fs;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::support::{Scratch, fixture, message};

/// What `inspect` says of a message.
fn facts(message: impl AsRef<[u8]>) -> Value {
    let scratch = Scratch::new();
    scratch.write("m.eml", message);
    scratch.run(&["inspect", "m.eml"]).lines().remove(0)
}

fn record(message: impl AsRef<[u8]>) -> Value {
    let scratch = Scratch::new();
    scratch.write("m.eml", message);
    scratch.scan(&["m.eml"]).item("m.eml")
}

fn quirk(name: &str) -> Value {
    facts(fs::read(fixture(&format!("mail/{name}.eml"))).unwrap())
}

fn column<'a>(list: &'a Value, field: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|it| it[field].as_str().unwrap_or("")).collect()
}

fn typed(content_type: &str, body: &str) -> String {
    format!("Content-Type: {content_type}\n{}", message("Notice", body))
}

#[test]
fn a_preamble_is_skipped() {
    for name in ["preamble-bom", "preamble-banner", "preamble-smtp"] {
        let facts = quirk(name);
        assert_eq!(facts["from"]["address"], "facilities@example.org", "{name}");
        assert_eq!(facts["text"], "after a preamble the lift is working again.", "{name}");
    }
}

#[test]
fn a_broken_header_line_costs_only_itself() {
    let facts = quirk("broken-headers");
    assert_eq!(facts["from"]["name"], "Facilities");
    assert_eq!(facts["from"]["address"], "facilities@example.org");
    assert_eq!(column(&facts["recipients"], "name"), ["Desk, Front", "Stores, Basement"]);
    assert_eq!(facts["text"], "first subject café closed");
    assert_eq!(facts["repairs"], json!(["skipped a broken header line"]));
}

#[test]
fn headers_need_no_body() {
    let facts = quirk("headers-only");
    assert_eq!(facts["subject"], "Nothing follows");
    assert_eq!(facts["unread"], json!([]));
}

#[test]
fn encoded_words_are_joined_before_decoding_and_cannot_forge_an_address() {
    let facts = quirk("encoded-words");
    assert_eq!(facts["subject"], "Grüße and 会議 café");
    assert_eq!(facts["from"]["name"], "Desk <desk@example.org>,");
    assert_eq!(facts["from"]["address"], "other@example.net");
}

#[test]
fn attachment_names_are_read_in_every_form() {
    assert_eq!(
        column(&quirk("attachment-names")["attachments"], "name"),
        ["Grüße.txt", "menü.txt", "type only.txt", "real.txt", "../unclosed.txt"]
    );
}

#[test]
fn only_the_receivers_authentication_results_count() {
    assert_eq!(
        quirk("authentication-microsoft")["authentication"],
        json!({"spf": "fail", "dkim": "neutral", "dmarc": "fail", "composite": "fail", "sender": "fail", "server": "outlook.com"})
    );
    let sender = |above: &str, below: &str| {
        let text =
            format!("{above}From: desk@example.org\n{below}Subject: x\nTo: a@example.org\n\nx\n");
        facts(text)["authentication"]["sender"].take()
    };
    let header = |server, result| format!("Authentication-Results: {server}; {result}\n");
    let (aligned, other) =
        ("dkim=pass header.d=mail.example.org", "spf=pass smtp.mailfrom=example.net");
    assert_eq!(sender(&header("mx", aligned), ""), "pass");
    assert_eq!(sender(&header("mx", other), ""), "neutral");
    assert_eq!(sender(&(header("mx", other) + &header("mx", aligned)), ""), "pass");
    assert_eq!(sender(&(header("mx", other) + &header("forger", aligned)), ""), "neutral");
    assert_eq!(sender(&header("mx", "dmarc=fail; compauth=pass reason=130"), ""), "unknown");
    assert_eq!(sender("", &header("mx", aligned)), "unknown");
}

#[test]
fn odd_charsets_still_give_text() {
    assert_eq!(quirk("charsets")["text"], "charsets 5 € “net” 회의 שלום still \u{fffd} readable");
}

#[test]
fn damaged_encodings_still_give_their_content() {
    let raw = fs::read(fixture("mail/damaged-encodings.eml")).unwrap();
    let facts = facts(&raw);
    assert_eq!(facts["text"], "damage 2+2=four, softbreak, 100%");
    assert_eq!(
        facts["repairs"],
        json!(["decoded damaged quoted-printable", "decoded damaged base64"])
    );
    let hashes = cribble::mail::read(raw.into()).summary(true).attachment_hashes;
    assert_eq!(hashes, vec![hex::encode(Sha256::digest("The same inert content")); 4]);
}

#[test]
fn boundaries_are_whole_lines_and_may_be_missing() {
    let unclosed = quirk("boundary-unclosed");
    assert_eq!(
        unclosed["text"],
        "unclosed a line with --part in it --part of a sentence and the last part."
    );
    assert_eq!(unclosed["repairs"], json!(["a closing boundary is missing"]));
    assert_eq!(unclosed["unread"], json!([]));
    assert_eq!(quirk("boundary-absent")["text"], "absent no boundary ever comes.");
}

#[test]
fn html_is_read_as_it_is_shown() {
    let facts = quirk("hidden-text");
    assert_eq!(facts["text"], "hidden password reset, payment, bold narrow layout open 👩🔧 میروم");
    assert_eq!(facts["hidden_chars"], "aabbccdd".len());
    assert_eq!(facts["salt"], json!({"invisible": 1, "styled": 4, "mixed_words": 1}));
    assert_eq!(column(&facts["links"], "url"), ["https://example.net/unquoted?a=1&b=2"]);
    assert_eq!(column(&facts["links"], "text"), ["open"]);
}

#[test]
fn line_ends_change_nothing() {
    let scratch = Scratch::new();
    for entry in fs::read_dir(fixture("mail")).unwrap() {
        let entry = entry.unwrap();
        let text = fs::read_to_string(entry.path()).unwrap();
        let mut ends = ["\n", "\r\n"].into_iter().cycle();
        let mixed: String = text
            .split_inclusive('\n')
            .map(|line| line.replace('\n', ends.next().unwrap()))
            .collect();
        let forms = [text.replace('\n', "\r\n"), text.replace('\n', "\r"), mixed, text];
        for (number, form) in forms.iter().enumerate() {
            scratch.write(&format!("all/{}.{number}.eml", entry.file_name().display()), form);
        }
    }
    let mut lines = scratch.run(&["inspect", "all"]).lines();
    assert_eq!(lines.len(), 4 * fs::read_dir(fixture("mail")).unwrap().count());
    for forms in lines.chunks_mut(4) {
        for form in forms.iter_mut() {
            (form["path"], form["sha256"]) = (Value::Null, Value::Null);
        }
        forms.iter().for_each(|form| assert_eq!(form, &forms[3]));
    }
}

#[test]
fn links_are_unwrapped_and_their_hosts_read_as_a_browser_would() {
    let cases = [
        (
            "https://eur01.safelinks.protection.outlook.com/?url=https%3A%2F%2Fa.example%2F&d=1",
            "a.example",
        ),
        ("https://urldefense.proofpoint.com/v2/url?u=https-3A__b-2Db.example_x&d=1", "b-b.example"),
        ("https://urldefense.com/v3/__https://c.example/x__;!!token$", "c.example"),
        ("https://www.google.co.uk/url?q=https://www.google.com/amp/s/d.example/x", "d.example"),
        ("https://protect-eu.mimecast.com/s/token?domain=g.example", "g.example"),
        ("https://google.example/url?q=https://example.org/", "google.example"),
        ("https://example.org@E.example:8080/", "e.example"),
        ("https://f.example\\@example.org/", "f.example"),
        ("http://0xC0000201/", "192.0.2.1"),
        ("https://bücher.example/", "xn--bcher-kva.example"),
    ];
    let page: String = cases.iter().map(|(url, _)| format!("<a href=\"{url}\">x</a>")).collect();
    assert_eq!(column(&facts(typed("text/html", &page))["links"], "host"), cases.map(|it| it.1));

    let plain = facts(message("Links", "See (https://shop.example.co.uk/a), or www.example.net."));
    assert_eq!(column(&plain["links"], "url"), ["https://shop.example.co.uk/a", "www.example.net"]);
    assert_eq!(column(&plain["links"], "domain"), ["example.co.uk", "example.net"]);
}

#[test]
fn html_takes_the_place_of_its_plain_alternative_but_not_of_its_links() {
    let body =
        "--b\n\nplain https://example.net/\n--b\nContent-Type: text/html\n\n<b>rich</b>\n--b--";
    let facts = facts(typed("multipart/alternative; boundary=b", body));
    assert_eq!(facts["text"], "notice rich");
    assert_eq!(column(&facts["links"], "host"), ["example.net"]);
}

#[test]
fn a_uuencoded_file_is_an_attachment() {
    let raw = message("Old style", "begin 644 note.txt\n%:6YE<G0`\n`\nend");
    assert_eq!(cribble::mail::read(raw.into()).attachments[0].content, "inert");
}

#[test]
fn what_cannot_be_read_is_never_benign() {
    let attachment = format!(
        "--b\nContent-Type: application/pdf; name=a.pdf\nContent-Transfer-Encoding: base64\n\n{0}\n{0}",
        "QUJD".repeat(19)
    );
    let multipart = |body: &str| typed("multipart/mixed; boundary=b", body);
    let links: String = (0..20_001).map(|n| format!("http://example.org/{n} ")).collect();
    let cases = [
        (typed("application/pkcs7-mime; smime-type=enveloped-data", "AAAA"), "S/MIME"),
        (message("Secret", "-----BEGIN PGP MESSAGE-----\n\nAAAA"), "OpenPGP"),
        (multipart(&attachment), "cut off"),
        (multipart("--b\n\nhalf a sen").trim_end().to_owned(), "cut off"),
        (multipart(&("--b\n\nx\n".repeat(10_001) + "--b--")), "message parts"),
        (message(&"x".repeat(1 << 20), "Hello"), "header size"),
        (message("Links", &links), "links in a message"),
    ];
    for (message, cause) in cases {
        let record = record(message);
        assert!(column(&record["unread"], "why").concat().contains(cause), "{cause}");
        assert_eq!(record["complete"], false, "{cause}");
        assert_ne!(record["verdict"], "benign", "{cause}");
    }
}

/// Each input would take minutes if its cost were quadratic.
#[test]
fn padding_hides_no_link() {
    const LINK: &str = "https://example.net/last";
    let html = |padding: String| typed("text/html", &format!("{padding}<a href={LINK}>x</a>"));
    let nested: String = (0..9_000)
        .map(|n| format!("--{n}\nContent-Type: multipart/mixed; boundary={}\n\n", n + 1))
        .collect();
    let padded = [
        html("<div>".repeat(200_000) + &"</span>".repeat(200_000)),
        html(format!("<p {}>", "a=b ".repeat(300_000))),
        html(format!(
            "<style>{}</style>",
            ".a,".repeat(200_000) + &"{display:none}".repeat(50_000)
        )),
        typed(
            "multipart/mixed; boundary=0",
            &format!("{nested}--9000\n\n{}{LINK}", "--x\n".repeat(300_000)),
        ),
        message("Padding", &format!("{} {LINK}", "http://a](".repeat(200_000))),
        message(&"=?a?q?".repeat(100_000), LINK),
        message(&format!("Padding\nCc: \"{}", "\\\",".repeat(200_000)), LINK),
        message("Padding", LINK).replacen("Date:", &("X-Pad: x\n".repeat(300_000) + "Date:"), 1),
    ];
    for (number, message) in padded.iter().enumerate() {
        assert!(column(&facts(message)["links"], "url").contains(&LINK), "input {number}");
    }
}
