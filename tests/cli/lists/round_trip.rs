//! Cribble's own indicator CSV, read back as a list.

use std::collections::HashMap;
use std::fs;

use cribble::record::Record;
use percent_encoding::percent_decode_str;
use url::{Position, Url};

use crate::support::{Scratch, data};

const MATCH: &str = "Matches an indicator of ";

/// A value without what matching ignores: a link's scheme, port and escapes, and letter case.
fn plain(value: &str) -> String {
    let value = match Url::parse(value).ok().filter(Url::has_host) {
        Some(url) => {
            [url.host_str().unwrap().trim_end_matches('.'), &url[Position::BeforePath..]].concat()
        }
        None => value.trim_start_matches('\'').to_owned(),
    };
    percent_decode_str(&value).decode_utf8_lossy().to_lowercase()
}

/// All that a record shows in which a row may be found.
fn mentions(record: &Record) -> String {
    let message = record.message.as_ref().unwrap();
    let senders = message.sender.iter().chain(&message.reply_to);
    let hosts =
        senders.clone().map(|address| format!("http://{}", address.rsplit('@').next().unwrap()));
    let others =
        senders.chain(&message.links).cloned().chain(message.sending_ip.map(|ip| ip.to_string()));
    let values = Vec::from_iter(hosts.chain(others).map(|value| plain(&value)));
    let passed_on = values.iter().flat_map(|value| value.split("://").skip(1));
    let passed_on = Vec::from_iter(passed_on.map(|rest| plain(&format!("http://{rest}"))));
    [values, passed_on].concat().join("\n")
}

/// Exports the indicators of some mail, scans the mail with them, and returns their number.
fn assert_round_trip(mail: &str) -> usize {
    let scratch = Scratch::new();
    scratch.run(&["scan", mail, "--output", "out.indicators.csv"]);
    let mut exported = csv::Reader::from_path(scratch.path("out.indicators.csv")).unwrap();
    let rows: Vec<_> = exported.records().map(Result::unwrap).collect();
    if rows.is_empty() {
        return 0;
    }
    // Each row is named as a threat, so that a finding tells which row it comes from. Rows that
    // differ only in what matching ignores share a name, since a value keeps few threats.
    let values = Vec::from_iter(rows.iter().map(|row| plain(&row[0])));
    let names: HashMap<_, _> = values.iter().zip(0_usize..).collect();
    let mut named = csv::Writer::from_path(scratch.path("named.csv")).unwrap();
    named.write_record(exported.headers().unwrap().iter().chain(["threat"])).unwrap();
    for (row, value) in rows.iter().zip(&values) {
        named.write_record(row.iter().chain([&*names[value].to_string()])).unwrap();
    }
    named.flush().unwrap();
    let run = scratch.scan(&[mail, "--indicators", "named.csv"]);
    assert_eq!(run.stderr, "", "{mail}");

    let (mut matches, mut extra) = (vec![Vec::new(); rows.len()], Vec::new());
    for line in run.stdout.lines().filter(|line| line.contains(MATCH)) {
        let record: Record = serde_json::from_str(line).unwrap();
        let mentions = mentions(&record);
        // What a message carries has a record of its own, whose finding the carrier only repeats.
        let own = record.findings.iter().filter(|it| it.id != "carries-flagged-item");
        for name in own.filter_map(|it| it.title.strip_prefix(MATCH)) {
            let row: usize = name.parse().unwrap();
            matches[row].push(record.path.clone());
            // A long link is cut, maybe within a character.
            let value = values[row].trim_end_matches(['/', '…', '\u{fffd}']);
            // A record shows no hash of a file inside an attachment.
            if &rows[row][1] != "attachment-sha256" && !mentions.contains(value) {
                extra.push((&values[row], record.path.clone()));
            }
        }
    }
    let is_missed = |(row, value): &(&csv::StringRecord, &String)| {
        let items = &matches[names[value]];
        items.len() < row[3].parse().unwrap() || !items.iter().any(|path| *path == row[4])
    };
    let missed: Vec<_> = rows.iter().zip(&values).filter(is_missed).collect();
    assert!(missed.is_empty(), "missed: {missed:#?}");
    assert!(extra.is_empty(), "matched though not mentioned: {extra:#?}");
    println!("{mail}: all {} rows match", rows.len());
    rows.len()
}

#[test]
fn odd_links_and_senders_survive_the_round_trip() {
    let scratch = Scratch::new();
    let long = format!("https://e.example/{}", "%C3%A9".repeat(3000));
    let links = format!(
        "https://a.example/x,y;=1;-2 https://B.example:81/ä/../[1]?q='a'|b#c http://3405803785/p \
         https://c..example/a https://bücher.example./ https://u:p@d.example?x(at)y {long}"
    );
    for (number, sender) in
        ["-x@f.example", "#x@f.example", "a/b=c@g.example", "\"a;=b\"@h.example"].iter().enumerate()
    {
        let attachment = "Content-Disposition: attachment; filename=invoice.pdf.exe\n\nMZ";
        scratch.write(
            &format!("{number}.eml"),
            format!(
                "From: <{sender}>\nSubject: Invoice\nContent-Type: multipart/mixed; boundary=b\n\n\
                 --b\nContent-Type: text/plain; charset=utf-8\n\n{links}\n--b\n{attachment}\n--b--\n"
            ),
        );
    }
    assert!(assert_round_trip(scratch.path("").to_str().unwrap()) >= 15);
}

#[test]
fn an_inline_forward_survives_the_round_trip() {
    let scratch = Scratch::new();
    let report = scratch.write(
        "report.eml",
        "From: kim@ours.example\nSubject: Fwd: Invoice\nContent-Type: multipart/mixed; boundary=b\n\n\
         --b\n\nFrom: desk@lure.example\nDate: 5 January\nSubject: Invoice\n\nhttps://a.example/x\n\
         --b\nContent-Disposition: attachment; filename=invoice.pdf.exe\n\nMZ\n--b--\n",
    );
    assert_eq!(assert_round_trip(report.to_str().unwrap()), 5);
}

#[test]
#[ignore = "needs CRIBBLE_DATA"]
fn the_round_trip_is_exact_on_every_mail_corpus() {
    let corpora = fs::read_dir(data("mail")).unwrap().map(|entry| entry.unwrap().path());
    let folders = corpora.filter(|path| path.is_dir());
    assert!(
        folders.map(|corpus| assert_round_trip(corpus.to_str().unwrap())).sum::<usize>() > 1000
    );
}
