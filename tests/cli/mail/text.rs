//! Charsets, comments, wrappers and other forms in which the same words and files can be written.

use std::fs;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::support::{Run, Scratch, fixture, message};

fn case(name: &str) -> Vec<u8> {
    fs::read(fixture(&format!("mail-cases/{name}"))).unwrap()
}

fn facts(message: impl AsRef<[u8]>) -> Value {
    let scratch = Scratch::new();
    scratch.write("m", message);
    scratch.run(&["inspect", "m"]).lines().remove(0)
}

fn scan(message: impl AsRef<[u8]>) -> Run {
    Scratch::scan_file("m", message)
}

fn typed(content_type: &str, body: impl AsRef<[u8]>) -> Vec<u8> {
    let head = format!("Content-Type: {content_type}\n{}", message("Notice", ""));
    [head.trim_end().as_bytes(), b"\n\n", body.as_ref(), b"\n"].concat()
}

#[test]
fn text_is_read_in_the_charset_that_is_declared() {
    let cases = [
        ("utf7.eml", "zustellung verzögert die übertragung an den empfänger läuft noch"),
        ("charset-alias.eml", "会議のお知らせ 明日の会議は午前中です"),
        ("ascii-utf8.eml", "dzień dobry, wyciąg w załączniku"),
        ("meta-charset.eml", "встреча перенесена на четверг"),
        ("raw-header.eml", "протокол встречи протокол встречи"),
        ("utf16.eml", "your password expires today your account will be suspended"),
        ("msg-codepage.msg", "会议通知 会议通知"),
    ];
    for (name, text) in cases {
        let facts = facts(case(name));
        assert!(facts["text"].as_str().unwrap().contains(text), "{facts:#}");
        assert!(!facts["unread"].to_string().contains("charset"), "{name}");
    }
    assert_eq!(facts(case("msg-codepage.msg"))["attachments"][0]["name"], "会议通知.pdf");
    assert_eq!(facts(typed("text/plain; charset=CP936", b"\xbb\xe1"))["text"], "notice 会");
    assert_eq!(facts(typed("text/plain; charset=cp949", b"\xc8\xb8"))["text"], "notice 회");
    let page = b"<meta charset=koi8-r>\xe4\xe0";
    assert_eq!(facts(typed("text/html; charset=windows-1251", page))["text"], "notice да");
}

#[test]
fn raw_names_are_read_in_the_charset_of_the_text() {
    let raw = b"From: \xe4\xc1 <a@example.org>\nSubject: x\nContent-Type: multipart/mixed; boundary=b\n\n\
        --b\nContent-Type: text/plain; charset=koi8-r\n\nx\n\
        --b\nContent-Disposition: attachment; filename=\xe4\xc1.txt\n\nx\n--b--\n";
    let facts = facts(raw);
    assert_eq!(facts["from"]["name"], "Да");
    assert_eq!(facts["attachments"][0]["name"], "Да.txt");
}

#[test]
fn text_that_cannot_be_decoded_is_named_but_a_stray_byte_is_not() {
    scan(case("iso2022kr-hz.eml")).assert_unread("m", "charset");
    scan(typed("text/plain", b"\xe2\xf1\xf2\xf0\xe5\xf7\xe0")).assert_unread("m", "charset");
    assert_eq!(scan(typed("text/plain", b"See you at the caf\xe9.")).item("m")["complete"], true);
}

#[test]
fn flowed_lines_are_joined() {
    assert_eq!(
        facts(case("flowed.eml"))["links"][0]["url"],
        "https://files.lindwerk.de/projects/2026/workshop/agenda-and-reading-list.html"
    );
    let flowed = typed("text/plain; Format=Flowed; DelSp=Yes", "> pass \n> word  \nnew\n-- \nme");
    assert_eq!(facts(flowed)["text"], "notice > password new -- me");
}

#[test]
fn comments_are_no_part_of_an_address() {
    assert_eq!(facts(case("addr-comment.eml"))["from"]["address"], "mara@lindwerk.de");
    let from = |value: &str| {
        facts(format!("From: {value}\nTo: a@b.example\nSubject: x\n\nx\n"))["from"].take()
    };
    for value in
        ["a (x) @ (y) b.example", "<(x (y) z) a@b.example>", r"a@b.example (x \) (y) c@d.example)"]
    {
        assert_eq!(from(value)["address"], "a@b.example", "{value}");
    }
    let masked = from("k|m@|ee @end|ng |rom ex@mp|e@org (Kim Lee)");
    assert_eq!(masked, json!({"name": "Kim Lee", "address": null, "domain": null}));
}

#[test]
fn no_spelling_of_a_mime_header_hides_an_attachment() {
    assert_eq!(scan(case("mime-comment.eml")).item("m")["verdict"], "malware");
    let body = "--b(1)\nContent-Type: (x) application/pdf\nContent-Transfer-Encoding: (x) base64\n\
        Content-Disposition: attachment (x); filename=a (1).exe (y)\n\naW5lcnQ=\n--b(1)--";
    for content_type in [
        "multipart/mixed; boundary=\"b(1)\" (a; boundary=c)",
        "(a) multipart/(b)mixed; (c) boundary (d) = (e) \"b(1)\"",
        "multipart/mixed; boundary=b(1)",
        "multipart/mixed; boundary=\"b(1)\"; boundary=c",
        "multipart/mixed",
    ] {
        let read = cribble::mail::read(typed(content_type, body).into());
        assert_eq!(read.attachments[0].name.as_deref(), Some("a (1).exe"), "{content_type}");
        assert_eq!(read.attachments[0].content, "inert", "{content_type}");
    }
}

#[test]
fn the_finders_half_of_a_file_is_not_the_file() {
    let attachments = facts(case("appledouble.eml"))["attachments"].take();
    assert_eq!(
        [&attachments[0]["name"], &attachments[1]["name"]],
        [&Value::Null, &json!("plans.zip")]
    );
    assert!(!scan(case("appledouble.eml")).stdout.contains("part1\",\"why"));
    let posing = "--b\nContent-Type: application/applefile; name=a.js\n\ninert\n--b--";
    let facts = facts(typed("multipart/appledouble; boundary=b", posing));
    assert_eq!(facts["attachments"][0]["name"], "a.js");
}

#[test]
fn signed_mail_needs_no_key() {
    let signed = facts(case("opaque-signed.eml"));
    assert!(signed["text"].as_str().unwrap().contains("the contract is attached"));
    assert_eq!(signed["attachments"][0]["name"], "contract.pdf");

    let streamed =
        b"\x30\x80\x06\x09\x2a\x86\x48\x86\xf7\x0d\x01\x07\x02\xa0\x80\x30\x80\x02\x01\x01\x31\0\
        \x30\x80\x06\0\xa0\x80\x24\x80\x04\x03\nin\x04\x06 parts\0\0\0\0\0\0\0\0\0\0\0\0";
    let content_type = "application/x-pkcs7-mime\nContent-Transfer-Encoding: base64";
    assert_eq!(
        facts(typed(content_type, BASE64_STANDARD.encode(streamed)))["text"],
        "notice in parts"
    );
}

#[test]
fn an_rtf_body_is_read() {
    let rtf =
        r#"{\rtf1 Please {\field{\*\fldinst HYPERLINK "https://a.example/"}{\fldrslt sign in}}}"#;
    let facts = facts(typed("text/rtf", rtf));
    assert_eq!(facts["text"], "notice please sign in");
    assert_eq!(facts["links"][0]["url"], "https://a.example/");
}

#[test]
fn science_and_case_endings_are_no_salting() {
    let mixed = |text: &str| facts(message("x", text))["salt"]["mixed_words"].take();
    assert_eq!(facts(case("mixed-script-fp.eml"))["salt"]["mixed_words"], 0);
    assert_eq!(mixed("Я пользуюсь iPhoneом и работаю в Googleе уже очень давно"), 0);
    assert_eq!(mixed("Μicrosoft pαypal αmazon Applе accοunt"), 5);
}

#[test]
fn gateways_give_up_the_whole_target() {
    let url = |message| facts(message)["links"][0]["url"].take();
    assert_eq!(
        url(case("pp-v3-tokens.eml")),
        "https://login.example.net/a%2Fb#owner@nursery.example"
    );
    assert_eq!(url(case("sophos.eml")), "https://sites.google.com/view/signin");
    assert_eq!(url(case("checkpoint.eml")), "https://sites.google.com/view/signin");
    for (wrapped, target) in [
        (
            "https://urldefense.com/v3/__https:/a.example/**Ax*y__;w6Qr!!k$",
            "https://a.example/äx+y",
        ),
        (
            "https://protect.checkpoint.com/v2/r01/___https:/a.example/?b=c___.Yz",
            "https://a.example/?b=c",
        ),
        (
            "https://checkpoint.url-protection.com/v1/url?o=https%3A//a.example/b&g=Yz&h=Yz",
            "https://a.example/b",
        ),
    ] {
        assert_eq!(url(message("x", wrapped).into_bytes()), target);
    }
}

#[test]
fn a_zeroed_tnef_is_not_whole() {
    scan(case("zero-tail.tnef")).assert_unread("m", "zeros");
    let whole = fs::read(fixture("mailboxes/tnef/3-figures.tnef")).unwrap();
    for start in (6..whole.len() - 100).step_by(397) {
        let mut zeroed = whole.clone();
        zeroed[start..].fill(0);
        assert_eq!(scan(zeroed).item("m")["complete"], false, "from {start}");
    }
}

#[test]
fn pictures_in_data_uris_are_attachments() {
    let uri = |content: &str| format!("data:image/png;base64,{}", BASE64_STANDARD.encode(content));
    let long = "b".repeat(300);
    let page = format!("<img src='{}'><p style='background:url({})'>", uri("a"), uri(&long));
    let read = cribble::mail::read(typed("text/html", page.replacen(':', "&#58;", 1)).into());
    let contents: Vec<_> = read.attachments.iter().map(|it| it.content.clone()).collect();
    assert_eq!(contents, ["a", &long]);
}

#[test]
fn no_second_or_commented_boundary_hides_an_attachment() {
    let file = "Content-Type: application/pdf; name=a.exe\n\ninert";
    for (boundaries, body) in [
        ("b", format!("--b\n\nhello\n--b (next)\n{file}\n--b--")),
        ("b; boundary=c", format!("--b\n{file}\n--b--\n--c\n\nhello\n--c--")),
        (
            "b; boundary=c",
            format!("--b\nContent-Type: text/plain\n\nhi\n--b--\n--c\n{file}\n--c--"),
        ),
    ] {
        let facts = facts(typed(&format!("multipart/mixed; boundary={boundaries}"), &body));
        assert_eq!(facts["attachments"][0]["name"], "a.exe", "{body}");
    }
    let longer = format!("--b\n\nhello\n--b.alt\n{file}\n--b--");
    let read = cribble::mail::read(typed("multipart/mixed; boundary=b", longer).into());
    assert!(read.attachments.is_empty());
}

#[test]
fn a_body_of_any_text_subtype_is_read() {
    for content_type in ["text/richtext", "text/markdown", "text/x-amp-html"] {
        let facts = facts(typed(content_type, "Sign in at https://a.example/"));
        assert!(facts["text"].as_str().unwrap().contains("sign in"), "{content_type}");
        assert_eq!(facts["links"][0]["url"], "https://a.example/");
    }
}

#[test]
fn other_labels_of_a_charset_and_raw_subjects_are_read() {
    let japanese = b"\x1b$B2q5D\x1b(B";
    for (label, bytes, text) in [
        ("windows-936", &b"\xbb\xe1"[..], "会"),
        ("UHC", b"\xc8\xb8", "회"),
        ("win-1251", b"\xe4\xe0", "да"),
        ("utf7", b"+APw-", "ü"),
        ("ISO-2022-JP-2", japanese, "会議"),
    ] {
        let facts = facts(typed(&format!("text/plain; charset={label}"), bytes));
        assert_eq!(facts["text"], format!("notice {text}"), "{label}");
    }
    let subject = |raw: &[u8], rest: &str| {
        let head = b"From: a@example.org\nSubject: ";
        facts([head, raw, b"\nContent-Type: ", rest.as_bytes()].concat())["subject"].take()
    };
    assert_eq!(subject(japanese, "text/plain; charset=iso-2022-jp\n\nx\n"), "会議");
    assert_eq!(subject(b"\xe4\xc1", "text/html\n\n<meta charset=koi8-r>x\n"), "Да");
}

#[test]
fn undecoded_text_that_is_valid_utf8_is_named_and_keeps_its_links() {
    let korean = b"\x1b$)C\n\x0eH8@GH8@GH8@GH8@G\x0f https://a.example/";
    let korean = typed("text/plain; charset=iso-2022-kr", korean);
    assert_eq!(facts(&korean)["links"][0]["url"], "https://a.example/");
    let wide = BASE64_STANDARD.encode(b"\0\0\0h\0\0\0i");
    let wide = typed("text/plain; charset=utf-32\nContent-Transfer-Encoding: base64", wide);
    for message in [korean, wide, typed("text/plain", b"\x1b$B2q5D\x1b(B")] {
        scan(message).assert_unread("m", "charset");
    }
    let coloured = typed("text/plain", b"\x1b[31mfailed\x1b[0m");
    assert_eq!(scan(coloured).item("m")["complete"], true);
}

#[test]
fn an_attached_text_is_read_in_its_declared_charset() {
    let attached = |content_type: &str, content: &[u8]| {
        let head = format!("--b\n\nhello\n--b\nContent-Type: {content_type}\n\n");
        typed("multipart/mixed; boundary=b", [head.as_bytes(), content, b"\n--b--"].concat())
    };
    let file = |message| facts(message)["attachments"][0]["files"][0].take();
    for content_type in ["text/plain; name=a.txt", "text/html; name=a.html"] {
        let message = attached(&format!("{content_type}; charset=koi8-r"), b"\xe4\xc1");
        assert_eq!(scan(&message).item("m")["complete"], true);
        assert_eq!(file(message)["text"], "да");
    }
    let mislabelled = attached("text/html; name=a.html; charset=utf-16", b"sign in\xff now");
    assert!(file(mislabelled)["text"].as_str().unwrap().starts_with("sign in"));
}
