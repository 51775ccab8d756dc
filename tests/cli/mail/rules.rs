//! The mail rules on whole messages: each fraud beside the honest mail that it resembles.

use std::io::{Cursor, Write};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::Value;
use zip::write::SimpleFileOptions;

use crate::support::{Scratch, finding_ids, fixture};

const PROGRAM: &[u8] = b"MZ\0\0 only the signature of a program";

/// An HTML message for which the receiver recorded this DMARC result.
fn mail(from: &str, dmarc: &str, page: &str) -> String {
    format!(
        "Authentication-Results: mx.example.org; dmarc={dmarc}\nFrom: {from}\n\
         To: owner@example.org\nSubject: Notice\nContent-Type: text/html; charset=utf-8\n\n{page}\n"
    )
}

fn from_stranger(page: &str) -> String {
    mail("desk@sender.example", "pass", page)
}

fn with_file(name: &str, content: impl AsRef<[u8]>) -> String {
    let parts = format!(
        "--b\n\nThe password is 1234.\n--b\nContent-Disposition: attachment; filename=\"{name}\"\n\
         Content-Transfer-Encoding: base64\n\n{}\n--b--",
        STANDARD.encode(content)
    );
    from_stranger(&parts).replace("text/html; charset=utf-8", "multipart/mixed; boundary=b")
}

fn zipped(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in files {
        zip.start_file(*name, SimpleFileOptions::default()).unwrap();
        zip.write_all(content).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn scan(message: &str) -> Value {
    let scratch = Scratch::new();
    scratch.write("m.eml", message);
    scratch.scan(&["m.eml"]).item("m.eml")
}

/// Checks that each message trips its rule and, where one is given, gets that verdict.
fn assert_found<const N: usize>(cases: [(&str, Option<&str>, String); N]) {
    for (rule, verdict, message) in cases {
        let record = scan(&message);
        assert!(finding_ids(&record).contains(&rule), "{rule}: {record:#}");
        assert!(verdict.is_none_or(|verdict| record["verdict"] == verdict), "{rule}: {record:#}");
    }
}

fn lure(target: &str, text: &str) -> String {
    format!("Please verify your account. <a href=\"{target}\">{text}</a>")
}

#[test]
fn false_senders() {
    let page = lure("https://elsewhere.example/", "Sign in");
    assert_found([
        (
            "brand-impersonation",
            Some("phishing"),
            mail("PayPal Support <a@x.example>", "pass", &page),
        ),
        ("brand-in-name", None, mail("\"P.a.y.P.a.I\" <a@x.example>", "pass", "Hello")),
        ("brand-in-name", None, mail("Micrоsoft <a@x.onmicrosoft.com>", "pass", "Hello")),
        ("address-in-name", None, mail("\"it@example.org\" <a@x.example>", "pass", &page)),
        ("look-alike-sender", None, mail("a@rnicrosoft.example", "pass", "Hello")),
        ("look-alike-sender", None, mail("a@examp1e.org", "pass", "Hello")),
        ("forged-sender-with-lure", Some("phishing"), mail("it@example.org", "fail", &page)),
        ("impossible-sender", None, mail("a@host-17", "none", &page)),
    ]);
}

#[test]
fn deceptive_links() {
    let link = |target, text| from_stranger(&lure(target, text));
    assert_found([
        ("mixed-script-host", Some("phishing"), link("https://exаmple.example/", "Go")),
        ("look-alike-link", None, link("https://paypal.com.x.example/", "Go")),
        ("false-sign-in-link", None, link("https://x.example/", "https://www.paypal.com/")),
        ("disguised-host", None, link("https://example.org@x.example/", "Go")),
        ("lure-at-bare-address", None, link("http://192.0.2.1/", "Go")),
        ("lure-on-rented-host", None, link("https://example.pages.dev/", "Go")),
        ("recipient-in-link", None, link("https://x.example/#b3duZXJAZXhhbXBsZS5vcmc=", "Go")),
        ("link-to-app", None, link("https://x.example/parcel.apk", "Go")),
        ("password-form", Some("phishing"), from_stranger("<form><input type=PASSWORD></form>")),
    ]);
}

#[test]
fn harmful_attachments() {
    let smuggler = "<html><script>new Blob([atob('aW5lcnQ=')])</script></html>";
    let svg = "<svg xmlns='http://www.w3.org/2000/svg'><script>location.replace('')</script></svg>";
    let macros = zipped(&[("[Content_Types].xml", b""), ("word/vbaProject.bin", b"")]);
    let mut locked = zipped(&[("a.txt", b"inert")]);
    let directory = locked.windows(4).position(|bytes| bytes == b"PK\x01\x02").unwrap();
    locked[6] |= 1;
    locked[directory + 8] |= 1;
    assert_found([
        ("program-attached", Some("malware"), with_file("a.zip", zipped(&[("data", PROGRAM)]))),
        ("disguised-program", Some("malware"), with_file("invoice.pdf", PROGRAM)),
        ("disguised-program", Some("malware"), with_file("invoice.pdf.js", "// inert")),
        ("disguised-program", Some("malware"), with_file("invoice\u{202e}fdp.bat", "rem")),
        ("script-in-archive", Some("malware"), with_file("a.zip", zipped(&[("a.vbs", b"'")]))),
        ("html-smuggling", Some("phishing"), with_file("scan.htm", smuggler)),
        ("html-smuggling", None, with_file("a.zip", zipped(&[("a.html", smuggler.as_bytes())]))),
        ("svg-smuggling", Some("phishing"), with_file("voicemail.svg", svg)),
        ("sign-in-page-attached", None, with_file("a.html", "<input type = 'password'>")),
        ("active-document", None, with_file("a.docx", macros)),
        (
            "active-document",
            None,
            with_file("a.pdf", "%PDF-1.4 1 0 obj<</OpenAction<</S/JavaScript/JS(go)>>>>"),
        ),
        ("disk-image-attached", None, with_file("order.iso", "inert")),
        ("locked-file-with-password", None, with_file("a.zip", locked)),
        ("shortcut-to-share", None, with_file("a.url", "URL=file://share.example/a")),
    ]);
}

#[test]
fn frauds_in_words() {
    let callback = "Your Norton plan has been renewed. To cancel, call (202) 555-0100.";
    let fortune = from_stranger("Sie sind Begünstigter einer Erbschaft.");
    assert_found([
        ("callback-lure", None, from_stranger(callback)),
        ("advance-fee", None, format!("Reply-To: example@gmail.com\n{fortune}")),
        ("paste-and-run", Some("phishing"), from_stranger("Captcha: press Win+R and Ctrl+V.")),
        ("salted-text", None, from_stranger(&"pa&#8203;ss&#8203;word ".repeat(5))),
        ("hidden-filler", None, from_stranger(&format!("<p hidden>{}", "filler ".repeat(300)))),
    ]);
}

#[test]
fn honest_mail_trips_nothing_weighty() {
    let tracked = "<img src=logo.png><a href='https://click.mailer.example/1'>www.shop.example</a> \
                   <a href='https://click.mailer.example/2'>facebook.com/shop</a>";
    let shop = |text: &str| mail("Shop <news@shop.example>", "pass", &format!("{text} {tracked}"));
    let sources = zipped(&[("a/README", b"x"), ("a/index.js", b"x"), ("a/index.css", b"x")]);
    let report = format!("<html><script>new Blob([atob('')])</script>{}", "<p>A result".repeat(50));
    let honest = [
        shop(
            "Your order has been charged to PayPal and sent by DHL. To cancel, call 202-555-0100.",
        ),
        shop("Please verify your account to finish signing up."),
        shop(&format!("<div style='display:none'>Sale{}</div>", "&zwnj;&nbsp;".repeat(900))),
        mail("PayPal <service@paypal.de>", "pass", &lure("https://www.paypal.com/", "paypal.com")),
        mail("Intuit Mailchimp <desk@mailchimp.com>", "pass", "Hello"),
        mail("Chase Keeper <keeper@zoo.example>", "pass", "Lunch?"),
        mail(
            "Finance <desk@finance.example>",
            "pass",
            "<a href='http://10.0.0.5/'>Payment failed</a>",
        ),
        format!(
            "Return-Path: <l-bounces@lists.example>\nList-Post: <mailto:l@lists.example>\n{}",
            mail("a@x.example", "fail", "A patch")
        ),
        mail("[removed]", "none", "Hello"),
        with_file("sources.zip", sources),
        with_file("report.html", report),
        with_file("logo.svg", "<svg xmlns='http://www.w3.org/2000/svg'><path d='M0 0'/></svg>"),
        with_file("photo.jpg", b"\x89PNG\r\n\x1a\n\0"),
    ];
    for message in honest {
        let record = scan(&message);
        let mut findings = record["findings"].as_array().unwrap().iter();
        assert!(
            findings.all(|it| it["strength"] == "weak" || it["suggests"] == "benign"),
            "{record:#}"
        );
    }
}

#[test]
fn the_demo_mailbox_shows_each_verdict() {
    let items = Scratch::new().scan(&[fixture("demo/inbox.mbox").to_str().unwrap()]).items();
    let verdicts: Vec<_> = items.iter().map(|item| &item["verdict"]).collect();
    assert_eq!(verdicts, ["benign", "benign", "suspicious", "spam", "phishing"]);
}
