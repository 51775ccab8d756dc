//! Cribble's MIME reader beside the `mail-parser` crate, on a fifth of every corpus of the outside data.

use std::collections::BTreeMap;
use std::io::Read;

use mail_parser::mailbox::mbox::MessageIterator;
use mail_parser::{Message, MessageParser, PartType};

use crate::support::data;

/// The first thing that the oracle reads and Cribble does not, or reads otherwise.
fn difference(ours: &cribble::mail::MailFacts, theirs: &Message) -> Option<&'static str> {
    let squeezed = |text: &str| text.split_whitespace().collect::<String>();
    let is_decoded = |text: &&str| !text.contains('\u{fffd}');
    if let Some(subject) = theirs.subject().filter(is_decoded)
        && squeezed(subject) != squeezed(ours.subject.as_deref().unwrap_or_default())
    {
        return Some("subject");
    }
    let sender = theirs.from().and_then(|from| from.first()?.address());
    let is_plain = |it: &&str| {
        it.contains('@')
            && it.bytes().all(|it| it.is_ascii_alphanumeric() || b"@.-_+".contains(&it))
    };
    let our_sender = ours.from.as_ref().and_then(|from| from.address.as_deref());
    if sender.filter(is_plain).is_some_and(|it| Some(&*it.to_lowercase()) != our_sender) {
        return Some("sender");
    }
    let is_found = |content: &[u8]| {
        ours.attachments.iter().any(|it| it.content.trim_ascii() == content.trim_ascii())
    };
    for part in &theirs.parts {
        match &part.body {
            PartType::Binary(content) | PartType::InlineBinary(content) if !is_found(content) => {
                return Some("attachment");
            }
            PartType::Text(text)
                if theirs.parts.len() == 1 && ours.attachments.is_empty() && !ours.is_html =>
            {
                let is_word = |word: &&str| word.bytes().all(|it| it.is_ascii_lowercase());
                let mut rest = ours.text.as_str();
                let mut follows = |word| rest.split_once(word).map(|it| rest = it.1).is_some();
                if !text.split_ascii_whitespace().filter(is_word).take(200).all(&mut follows) {
                    return Some("text");
                }
            }
            _ => {}
        }
    }
    None
}

#[test]
#[ignore = "needs CRIBBLE_DATA"]
fn the_mime_reader_finds_what_mail_parser_finds() {
    let (mut messages, mut differences) = (0, BTreeMap::<_, usize>::new());
    let mut left_encoded = 0;
    for entry in walkdir::WalkDir::new(data("mail")).sort_by_file_name() {
        let path = entry.unwrap().into_path();
        let file = || std::fs::File::open(&path).unwrap();
        let mbox: Box<dyn Read> = match path.extension().and_then(|it| it.to_str()) {
            Some("gz") => Box::new(flate2::read::GzDecoder::new(file())),
            Some("xz") => Box::new(liblzma::read::XzDecoder::new(file())),
            _ => continue,
        };
        for stored in MessageIterator::new(std::io::BufReader::new(mbox)).step_by(5) {
            let raw = stored.unwrap().unwrap_contents();
            let Some(theirs) = MessageParser::default().parse(&raw) else { continue };
            let ours = cribble::mail::read(raw.clone().into());
            messages += 1;
            left_encoded += usize::from(theirs.parts.iter().any(|it| it.is_encoding_problem));
            if let Some(what) = difference(&ours, &theirs) {
                *differences.entry(what).or_default() += 1;
            }
        }
    }
    println!(
        "{messages} messages; {differences:?}; mail-parser gave up on a part of {left_encoded}"
    );
    assert!(messages > 10_000);
    assert!(differences.values().sum::<usize>() * 1000 < messages, "{differences:?}");
}
