//! Finds all the `contains` and `words` phrases of one fact in a single pass.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use foldhash::HashMap;

/// A DFA searches several times faster but takes milliseconds to build, which pays from about here.
const DFA_PAYS_AFTER_BYTES: usize = 1 << 20;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) struct Phrase {
    pub text: String,
    pub whole_words: bool,
}

impl AsRef<[u8]> for Phrase {
    fn as_ref(&self) -> &[u8] {
        self.text.as_bytes()
    }
}

#[derive(Debug, Default)]
pub(super) struct Phrases {
    phrases: Vec<Phrase>,
    ids: HashMap<Phrase, usize>,
    searched: AtomicUsize,
    nfa: OnceLock<AhoCorasick>,
    dfa: OnceLock<AhoCorasick>,
}

impl Phrases {
    /// Returns the phrase's id.
    pub fn add(&mut self, phrase: Phrase) -> usize {
        *self.ids.entry(phrase).or_insert_with_key(|phrase| {
            self.phrases.push(phrase.clone());
            self.phrases.len() - 1
        })
    }

    pub fn len(&self) -> usize {
        self.phrases.len()
    }

    /// Passes the id and the span of each phrase in `value` to `found`.
    pub fn search(&self, value: &[u8], mut found: impl FnMut(usize, std::ops::Range<usize>)) {
        for hit in self.automaton(value.len()).find_overlapping_iter(value) {
            let id = hit.pattern().as_usize();
            if !self.phrases[id].whole_words
                || !(splits_word(value, hit.start()) || splits_word(value, hit.end()))
            {
                found(id, hit.range());
            }
        }
    }

    fn automaton(&self, bytes: usize) -> &AhoCorasick {
        let (slot, kind) = if self.dfa.get().is_some()
            || self.searched.fetch_add(bytes, Ordering::Relaxed) > DFA_PAYS_AFTER_BYTES
        {
            (&self.dfa, AhoCorasickKind::DFA)
        } else {
            (&self.nfa, AhoCorasickKind::ContiguousNFA)
        };
        slot.get_or_init(|| {
            let build = |kind| AhoCorasick::builder().kind(kind).build(&self.phrases);
            build(Some(kind)).or_else(|_| build(None)).expect("phrases fit in 32-bit state ids")
        })
    }
}

/// Whether the characters on both sides of `at` belong to one word. Scripts without letter case
/// mostly do without spaces too, so they never join.
fn splits_word(text: &[u8], at: usize) -> bool {
    let joins = |c: char| c.is_lowercase() || c.is_uppercase() || c.is_ascii_digit();
    let before = text[at.saturating_sub(4)..at].utf8_chunks().last();
    let after = text[at..text.len().min(at + 4)].utf8_chunks().next();
    before.and_then(|chunk| chunk.valid().chars().next_back()).is_some_and(joins)
        && after.and_then(|chunk| chunk.valid().chars().next()).is_some_and(joins)
}
