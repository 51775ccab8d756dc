//! Reads the messages under a path for training, keeping only what is learnt from.

use std::ops::ControlFlow;
use std::path::Path;

use foldhash::HashMap;

use crate::evidence::mail::MailEvidence;
use crate::features::mail::{Term, Terms};
use crate::record::Record;
use crate::scan::{Inputs, ItemFacts, Options, Scanner, Settings};
use crate::training::TrainingError;
use crate::training::error::unusable;

/// Reads mail as a scan with the built-in rules does.
pub(super) fn scanner(options: &Options) -> Scanner {
    let settings = Settings { options: options.clone(), ..Settings::default() };
    Scanner::new(settings).expect("only a user's rules can fail here")
}

/// Passes `keep` what `digest` makes of each message and its record, in order, and returns how many
/// items could not be read. An attached message is part of the one that carries it.
pub(super) fn read<T: Send>(
    scanner: &Scanner,
    path: &Path,
    digest: impl Fn(&MailEvidence, &Record) -> T + Sync,
    mut keep: impl FnMut(T),
) -> Result<usize, TrainingError> {
    let (mut messages, mut faults) = (0, Vec::new());
    let _ = scanner.scan_items(
        &Inputs::from_iter([path]),
        |item, context, record| match &item.facts {
            _ if item.is_document => None,
            ItemFacts::Message(mail) => Some(Ok(digest(&MailEvidence::new(mail, context), record))),
            ItemFacts::Unreadable => item.unread.first().map(|unread| Err(unread.why.clone())),
            ItemFacts::App(_) => None,
        },
        |digested| {
            match digested {
                Some(Ok(message)) => {
                    messages += 1;
                    keep(message);
                }
                Some(Err(why)) => faults.push(why),
                None => {}
            }
            ControlFlow::Continue(())
        },
    );
    match (messages, faults.first()) {
        (0, Some(why)) => Err(unusable(path, why)),
        (0, None) => Err(unusable(path, "it holds no messages")),
        _ => Ok(faults.len()),
    }
}

/// An even sample of a stream of unknown length: every second item goes each time it is full.
pub(super) struct Sample<T> {
    pub(super) items: Vec<T>,
    pub(super) seen: usize,
    stride: usize,
    most: usize,
}

impl<T> Sample<T> {
    pub(super) fn of_at_most(most: usize) -> Self {
        Self { items: Vec::new(), seen: 0, stride: 1, most: most.max(1) }
    }

    pub(super) fn offer(&mut self, item: T) {
        if self.seen.is_multiple_of(self.stride) {
            self.items.push(item);
        }
        self.seen += 1;
        if self.items.len() > self.most {
            self.items = std::mem::take(&mut self.items).into_iter().step_by(2).collect();
            self.stride *= 2;
        }
    }
}

/// Each term with the share of the texts that hold it, in the order of the terms.
pub(super) fn shares<'a>(texts: impl ExactSizeIterator<Item = &'a Terms>) -> Vec<(Term, f64)> {
    let total = texts.len() as f64;
    let mut counts = HashMap::<Term, (usize, u32)>::default();
    for (number, text) in texts.enumerate() {
        for &term in &text.0 {
            let (last_seen_in, count) = counts.entry(term).or_insert((usize::MAX, 0));
            *count += u32::from(*last_seen_in != number);
            *last_seen_in = number;
        }
    }
    let mut shares: Vec<_> =
        counts.into_iter().map(|(term, (_, count))| (term, f64::from(count) / total)).collect();
    shares.sort_unstable_by_key(|share| share.0);
    shares
}
