//! Other projects' PDFs and photographs of QR codes, against what independent readers found in them.

use std::collections::HashMap;
use std::fs;

use serde_json::Value;
use unicode_normalization::UnicodeNormalization;

use super::{Attached, strings};
use crate::support::pack::carrying;
use crate::support::{Scratch, data};

/// Each file's content, with what is expected of it.
fn files(folder: &str) -> Vec<(Vec<u8>, Value)> {
    let folder = data("formats").join(folder);
    let lines = fs::read_to_string(folder.join("expected.jsonl")).unwrap();
    let rows = lines.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    rows.map(|row| (fs::read(folder.join(row["file"].as_str().unwrap())).unwrap(), row)).collect()
}

fn words(text: &str) -> HashMap<String, usize> {
    let text = text.nfkc().collect::<String>().to_lowercase();
    let mut counts = HashMap::new();
    for word in text.split(|it: char| !it.is_alphanumeric()).filter(|word| !word.is_empty()) {
        *counts.entry(word.to_owned()).or_default() += 1;
    }
    counts
}

#[test]
#[ignore = "needs CRIBBLE_DATA"]
fn pdfs_give_their_links_locks_files_and_words() {
    let (mut read, mut all, mut missing) = (0, 0, Vec::new());
    for (pdf, expected) in files("pdf") {
        let name = &expected["file"];
        let mut found = Attached::new("a.pdf", &pdf);
        assert_eq!(found.traits().contains(&"encrypted"), expected["is_encrypted"], "{name}");
        if let Some(password) = expected["password"].as_str() {
            found.assert_unread("locked");
            found = Attached::with_options("a.pdf", &pdf, &["--password", password]);
        }
        assert!(found.unread().iter().all(|why| why.contains("without text")), "{name}: {found:?}");
        let links = strings(&expected["uris"], "").into_iter();
        let is_found = |link: &str| match link.split_once(':') {
            Some(("tel" | "mailto", contact)) => found.text().contains(&contact.to_lowercase()),
            _ => found.urls().iter().any(|url| url.ends_with(link.trim())),
        };
        missing.extend(links.filter(|link| !is_found(link)).map(|link| format!("{name}: {link}")));
        for file in strings(&expected["embedded_files"], "") {
            assert!(found.files().iter().any(|it| it["name"] == file), "{name}: {file}");
        }
        let ours = words(found.text());
        for (word, count) in words(expected["text_pdftotext"].as_str().unwrap()) {
            read += count.min(ours.get(&word).copied().unwrap_or(0));
            all += count;
        }
    }
    println!("{read} of pdftotext's {all} words");
    assert_eq!(missing, [""; 0]);
    assert!(100 * read >= 95 * all);
}

#[test]
#[ignore = "needs CRIBBLE_DATA"]
fn a_colleagues_pdf_is_not_flagged() {
    let (scratch, pdfs) = (Scratch::new(), files("pdf"));
    for (number, (pdf, _)) in pdfs.iter().enumerate() {
        scratch.write(&format!("in/{number}.eml"), carrying("notes.pdf", pdf));
    }
    let items = scratch.scan(&["in"]).items();
    let is_flagged = |item: &&Value| item["verdict"] != "benign" && item["verdict"] != "unknown";
    assert_eq!(items.len(), pdfs.len());
    assert_eq!(items.iter().filter(is_flagged).collect::<Vec<_>>(), Vec::<&Value>::new());
}

#[test]
#[ignore = "needs CRIBBLE_DATA"]
fn as_many_codes_are_read_as_by_zbar() {
    let (mut ours, mut zbars) = (0, 0);
    for (picture, expected) in files("qr") {
        let found = Attached::new("a.png", &picture);
        let payload = expected["payload"].as_str().unwrap().replace("\\:", ":");
        let is_right =
            found.urls().iter().all(|url| payload.contains(url.trim_start_matches("http://")))
                && (!payload.contains("http://") || !found.urls().is_empty());
        ours += usize::from(found.traits() == ["qr code"] && is_right);
        zbars += usize::from(expected["zbar"] == "same");
    }
    println!("{ours} codes, and zbar {zbars}");
    assert!(ours >= zbars);
}
