//! Finds all the `contains` and `words` phrases of one fact, in time that their number barely changes.

use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use foldhash::HashMap;

use super::words::WordStarts;

/// A DFA searches several times faster but takes milliseconds to build, which pays from about here.
const DFA_PAYS_AFTER_BYTES: usize = 1 << 20;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) struct Phrase {
    pub text: String,
    pub whole_words: bool,
}

#[derive(Debug, Default)]
pub(super) struct Phrases {
    phrases: Vec<Phrase>,
    ids: HashMap<Phrase, usize>,
    index: OnceLock<Index>,
    searched: AtomicUsize,
    nfa: OnceLock<AhoCorasick>,
    dfa: OnceLock<AhoCorasick>,
}

#[derive(Debug)]
struct Index {
    word_starts: WordStarts,
    /// The ids of the phrases that are left to an automaton.
    others: Vec<usize>,
}

impl Index {
    fn of(phrases: &[Phrase]) -> Self {
        let starts_word = |phrase: &Phrase| phrase.whole_words && phrase.text.starts_with(joins);
        let lengths = phrases.iter().filter(|it| starts_word(it)).map(|it| it.text.len());
        let (mut word_starts, mut others) =
            (WordStarts::new(lengths.min().unwrap_or(0)), Vec::new());
        for (id, phrase) in phrases.iter().enumerate() {
            if !(starts_word(phrase) && word_starts.add(id, phrase.text.as_bytes())) {
                others.push(id);
            }
        }
        Self { word_starts, others }
    }
}

impl Phrases {
    /// Returns the phrase's id.
    pub fn add(&mut self, phrase: Phrase) -> usize {
        *self.ids.entry(phrase).or_insert_with_key(|phrase| {
            self.phrases.push(phrase.clone());
            self.phrases.len() - 1
        })
    }

    /// Passes the id and the span of each phrase in `value` to `found`, each one's first place first.
    pub fn search(&self, value: &[u8], mut found: impl FnMut(usize, Range<usize>)) {
        let mut found = |id: usize, span: Range<usize>| {
            let is_cut = || splits_word(value, span.start) || splits_word(value, span.end);
            if !(self.phrases[id].whole_words && is_cut()) {
                found(id, span);
            }
        };
        let Index { word_starts, others } = self.index.get_or_init(|| Index::of(&self.phrases));
        if !others.is_empty() {
            for hit in self.automaton(others, value.len()).find_overlapping_iter(value) {
                found(others[hit.pattern()], hit.range());
            }
        }
        if !word_starts.is_empty() {
            word_starts.candidates(value, |id, at| {
                if value[at..].starts_with(self.text(id)) {
                    found(id, at..at + self.text(id).len());
                }
            });
        }
    }

    fn text(&self, id: usize) -> &[u8] {
        self.phrases[id].text.as_bytes()
    }

    fn automaton(&self, ids: &[usize], bytes: usize) -> &AhoCorasick {
        let (slot, kind) = if self.dfa.get().is_some()
            || self.searched.fetch_add(bytes, Ordering::Relaxed) > DFA_PAYS_AFTER_BYTES
        {
            (&self.dfa, AhoCorasickKind::DFA)
        } else {
            (&self.nfa, AhoCorasickKind::ContiguousNFA)
        };
        slot.get_or_init(|| {
            let texts = || ids.iter().map(|&id| self.text(id));
            let build = |kind| AhoCorasick::builder().kind(kind).build(texts());
            build(Some(kind)).or_else(|_| build(None)).expect("phrases fit in 32-bit state ids")
        })
    }
}

/// Scripts without letter case mostly do without spaces too, so their letters join no word.
fn joins(character: char) -> bool {
    character.is_lowercase() || character.is_uppercase() || character.is_ascii_digit()
}

/// Whether the characters on both sides of `at` belong to one word.
fn splits_word(text: &[u8], at: usize) -> bool {
    let before = text[at.saturating_sub(4)..at].utf8_chunks().last();
    let after = text[at..text.len().min(at + 4)].utf8_chunks().next();
    before.and_then(|chunk| chunk.valid().chars().next_back()).is_some_and(joins)
        && after.and_then(|chunk| chunk.valid().chars().next()).is_some_and(joins)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn many_phrases_may_start_alike() {
        let (mut phrases, mut found) = (Phrases::default(), BTreeSet::new());
        for number in 0..200 {
            phrases.add(Phrase { text: format!("shipment {number}"), whole_words: true });
        }
        phrases.search(b"shipment 7, shipment 199", |id, _| _ = found.insert(id));
        assert_eq!(found, BTreeSet::from([7, 199]));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(9), ..Default::default() })]

        #[test]
        fn every_place_of_every_phrase_is_found(
            text in "(a|aB|é|語|7| |-){0,120}",
            cuts in prop::collection::vec((0..120_usize, 1..12_usize, any::<bool>()), 1..20),
        ) {
            let (mut phrases, mut expected) = (Phrases::default(), BTreeSet::new());
            for (skip, length, whole_words) in cuts {
                let phrase: String = text.chars().skip(skip).take(length).collect();
                if phrase.is_empty() {
                    continue;
                }
                let id = phrases.add(Phrase { text: phrase.clone(), whole_words });
                let is_cut = |at| text[..at].ends_with(joins) && text[at..].starts_with(joins);
                let places = text.char_indices().map(|it| it.0).filter(|&at| {
                    text[at..].starts_with(&phrase)
                        && !(whole_words && (is_cut(at) || is_cut(at + phrase.len())))
                });
                expected.extend(places.map(|at| (id, at)));
            }
            let mut found = BTreeSet::new();
            phrases.search(text.as_bytes(), |id, span| _ = found.insert((id, span.start)));
            prop_assert_eq!(found, expected);
        }
    }
}
