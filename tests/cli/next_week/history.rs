use std::fs;

use rand::{RngExt, SeedableRng};
use serde_json::json;

use super::*;
use crate::support::{Scratch, fixture, mbox};

/// What `fixtures/stored/history-1` was made from.
fn old_mail() -> Vec<String> {
    let notices = (4..8).map(|day| {
        incoming(&format!("notice-{day}"), day, "desk@portoffice.example", "pass", "Hello")
    });
    [incoming("quote", 2, VENDOR, "pass", "Hello"), answer("quote", 3, VENDOR)]
        .into_iter()
        .chain(notices)
        .collect()
}

fn remember(scratch: &Scratch, messages: &[String]) -> Vec<u8> {
    scratch.write("old.mbox", mbox(messages));
    let run = scratch.run(&["history", "old.mbox", "-o", "h"]);
    assert_eq!(run.status, 0, "{run:?}");
    fs::read(scratch.path("h")).unwrap()
}

fn judgement(item: &Value) -> Value {
    json!([item["verdict"], item["score"], item["findings"], item["message"]["context"]])
}

/// Mail among a few parties with like names and domains, so that each bears on the others.
fn tangled_mail(seed: u64) -> Vec<String> {
    let mut random = rand_pcg::Pcg64::seed_from_u64(seed);
    let mut pick = |choices: &[&'static str]| choices[random.random_range(0..choices.len())];
    let domains = [
        "northtimber.example",
        "northtirnber.example",
        "nortimber.example",
        "norhtimber.example",
        "portoffice.example",
        "gmail.com",
    ];
    let mut party = || {
        format!(
            "{} <{}@{}>",
            pick(&["Head Sawyer", "Yard Foreman", ""]),
            pick(&["a", "b"]),
            pick(&domains)
        )
    };
    let parties: Vec<_> = (0..60).map(|_| party()).collect();
    let message = |number: usize| {
        let (id, day) = (format!("m{number}"), random.random_range(1..28));
        let other = random.random_range(0..30);
        let message = incoming(
            &id,
            day,
            &parties[number],
            ["pass", "pass", "none", "fail"][other % 4],
            "Hello",
        );
        match random.random_range(0..6) {
            0 => {
                let parent = format!("In-Reply-To: <m{other}@mail.example>\n");
                let label = if seed.is_multiple_of(2) { "X-Gmail-Labels: Sent\n" } else { "" };
                [label, &parent, &written(&id, day, OWNER, &parties[other], "Yes")].concat()
            }
            1 => format!("Reply-To: {}\n{message}", parties[30 + other]),
            2 => format!("References: <m{other}@mail.example>\n{message}"),
            _ => message,
        }
    };
    (0..30).map(message).collect()
}

#[test]
fn new_messages_are_judged_as_they_would_be_among_the_old() {
    let mut seen = String::new();
    for seed in 0..8 {
        let (scratch, mail) = (Scratch::new(), tangled_mail(seed));
        scratch.write("all.mbox", mbox(&mail));
        let expected: Vec<_> = scratch.scan(&["all.mbox"]).items().iter().map(judgement).collect();
        seen += &json!(expected).to_string();
        let judge = |messages: &[String]| -> Vec<_> {
            scratch.write("new.mbox", mbox(messages));
            scratch.scan(&["new.mbox", "--history", "h"]).items().iter().map(judgement).collect()
        };
        remember(&scratch, &mail[..15]);
        assert_eq!(judge(&mail[10..]), expected[10..], "seed {seed}, five in both");
        remember(&scratch, &mail[5..29]);
        assert_eq!(judge(&mail[29..]), expected[29..], "seed {seed}, one new");

        // Each file is a mailbox of its own, in which the history is all the context.
        remember(&scratch, &mail);
        for (number, message) in mail.iter().enumerate() {
            scratch.write(&format!("each/{number:02}/m.eml"), message);
        }
        let alone = scratch.scan(&["each", "--history", "h"]).items();
        assert_eq!(Vec::from_iter(alone.iter().map(judgement)), expected, "seed {seed}");
    }
    for note in
        ["first-time", "known correspondent", "forged", "known name", "look-alike", "owner replied"]
    {
        assert!(seen.contains(note), "{note}");
    }
}

#[test]
fn another_export_of_the_same_mail_adds_nothing() {
    let scratch = Scratch::new();
    let first = remember(&scratch, &old_mail());
    let exported =
        |message: &String| format!("X-Cribble-Verdict: benign\n{message}").replace('\n', "\r\n");
    assert_eq!(remember(&scratch, &Vec::from_iter(old_mail().iter().rev().map(exported))), first);
    let same_id = incoming("quote", 9, "sales@elsewhere.example", "pass", "Hello");
    assert_ne!(remember(&scratch, &[same_id]), first);
}

#[test]
fn the_file_spells_out_nobody_and_has_a_key_of_its_own() {
    let scratch = Scratch::new();
    let history = remember(&scratch, &old_mail());
    let text = String::from_utf8_lossy(&history).to_lowercase();
    for word in ["timber", "sales", "clerk", "harbour", "example", "quote"] {
        assert!(!text.contains(word), "{word}");
    }
    assert_ne!(remember(&Scratch::new(), &old_mail()), history);
    #[cfg(unix)]
    assert_eq!(
        std::os::unix::fs::MetadataExt::mode(&scratch.path("h").metadata().unwrap()) & 0o777,
        0o600
    );
}

#[test]
fn the_stored_history_opens_and_is_extended() {
    let scratch = Scratch::new();
    let stored = fs::read(fixture("stored/history-1")).unwrap();
    scratch.write("h", &stored);
    let notes_on = |from, dmarc| {
        scratch.write("m.eml", incoming("new", 20, from, dmarc, "Hello"));
        notes(&scratch.scan(&["m.eml", "--history", "h"]).item("m.eml")).join("; ")
    };
    assert_eq!(notes_on(VENDOR, "pass"), "known correspondent");
    assert_eq!(notes_on("desk@portoffice.example", "none"), "known address, forged");
    assert_eq!(
        notes_on("Head Sawyer <sales@northtimbre.example>", "pass"),
        "first-time sender; known name on a new address; look-alike domain: northtimbre.example for northtimber.example"
    );
    assert_eq!(remember(&scratch, &old_mail()), stored);
    remember(&scratch, &[answer("notice-4", 9, "desk@portoffice.example")]);
    assert_eq!(notes_on("desk@portoffice.example", "pass"), "known correspondent");
    assert_eq!(notes_on(VENDOR, "pass"), "known correspondent");
}

#[test]
fn a_damaged_history_is_named_and_nothing_passes_as_benign() {
    let scratch = Scratch::new();
    let history = remember(&scratch, &old_mail());
    scratch.write("m.eml", incoming("new", 20, VENDOR, "pass", "Hello"));
    let later = [&history[..16], &[2], &history[17..]].concat();
    for (content, cause) in [
        (&history[..history.len() - 1], "cut off"),
        (&later, "format 2"),
        (b"notes", "not a file from"),
    ] {
        scratch.write("h", content);
        for run in [
            scratch.scan(&["m.eml", "--history", "h"]),
            scratch.run(&["history", "m.eml", "-o", "h"]),
        ] {
            assert!(run.status == 2 && run.stderr.contains(cause), "{run:?}");
        }
        assert_eq!(fs::read(scratch.path("h")).unwrap(), content);
    }
    let mut flipped = history.clone();
    flipped[120] ^= 1;
    scratch.write("h", flipped);
    scratch.scan(&["m.eml", "--history", "h"]).assert_unread("m.eml", "damaged");
}

#[test]
fn no_output_replaces_a_history_or_an_org_file() {
    let scratch = Scratch::new();
    let history = remember(&scratch, &old_mail());
    scratch.write("org.toml", "format = 1");
    for command in [
        "scan old.mbox --history h --format jsonl -o h",
        "scan old.mbox --format jsonl -o h",
        "scan old.mbox --org org.toml --format jsonl -o org.toml",
        "history old.mbox -o old.mbox",
        "history old.mbox -o org.toml",
        "history missing.mbox -o h",
    ] {
        assert_eq!(scratch.run(&Vec::from_iter(command.split(' '))).status, 2, "{command}");
    }
    assert_eq!(fs::read(scratch.path("h")).unwrap(), history);
    assert_eq!(fs::read_to_string(scratch.path("org.toml")).unwrap(), "format = 1");
    assert_eq!(fs::read_to_string(scratch.path("old.mbox")).unwrap(), mbox(old_mail()));
    // A history may lie in the folder that it is made from.
    assert_eq!(scratch.run(&["history", ".", "-o", "h"]).status, 0);
}
