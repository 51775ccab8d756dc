//! A rule's logic, with names resolved and lists expanded.

use std::sync::OnceLock;

use regex::bytes::Regex;

#[derive(Debug)]
pub(super) enum Condition {
    /// `all`, `any` and `at_least` differ only in how many must hold.
    Several {
        needed: usize,
        of: Vec<Condition>,
    },
    Not(Box<Condition>),
    /// Another rule, by its position in the set.
    Rule(usize),
    /// `needed` distinct values of a fact pass the test.
    Fact {
        fact: usize,
        test: Test,
        needed: usize,
        /// Equal conditions have the same number, and are answered once for each item.
        question: usize,
    },
}

#[derive(Debug)]
pub(super) enum Test {
    Value(ValueTest),
    /// Sorted ids in the fact's [`Phrases`](super::phrases::Phrases).
    Phrases(Vec<usize>),
    Regex {
        regex: LazyRegex,
        /// Sorted ids of phrases, one of which every match holds. Empty if none is known.
        required: Vec<usize>,
    },
}

/// A test that a value passes as a whole.
#[derive(Debug)]
pub(super) enum ValueTest {
    Present,
    /// `lengths` has a bit for the length of each sorted text, which rules out most values at once.
    Is {
        sorted: Vec<String>,
        lengths: u64,
    },
    Starts(Vec<String>),
    Ends(Vec<String>),
}

impl ValueTest {
    pub fn is(mut texts: Vec<String>) -> Self {
        texts.sort();
        texts.dedup();
        let lengths = texts.iter().fold(0, |bits, text| bits | length_bit(text.as_bytes()));
        Self::Is { sorted: texts, lengths }
    }

    pub fn passes(&self, value: &[u8]) -> bool {
        match self {
            Self::Present => true,
            Self::Is { sorted, lengths } => {
                lengths & length_bit(value) != 0
                    && sorted.binary_search_by(|one| one.as_bytes().cmp(value)).is_ok()
            }
            Self::Starts(wanted) => wanted.iter().any(|one| value.starts_with(one.as_bytes())),
            Self::Ends(wanted) => wanted.iter().any(|one| value.ends_with(one.as_bytes())),
        }
    }
}

fn length_bit(text: &[u8]) -> u64 {
    1 << (text.len() % 64)
}

/// Compiling every built-in pattern would cost more than scanning a small file.
#[derive(Debug)]
pub(super) struct LazyRegex {
    pattern: String,
    compiled: OnceLock<Result<Regex, regex::Error>>,
}

impl LazyRegex {
    pub fn any_of(patterns: &[String]) -> Self {
        let groups: Vec<_> = patterns.iter().map(|pattern| format!("(?:{pattern})")).collect();
        Self { pattern: groups.join("|"), compiled: OnceLock::new() }
    }

    pub fn pattern(&self) -> &str {
        &self.pattern
    }

    pub fn get(&self) -> Result<&Regex, &regex::Error> {
        self.compiled.get_or_init(|| Regex::new(&self.pattern)).as_ref()
    }
}

impl Condition {
    /// Calls `visit` with each rule that this condition names.
    pub fn each_rule(&self, visit: &mut impl FnMut(usize)) {
        match self {
            Self::Several { of, .. } => of.iter().for_each(|part| part.each_rule(visit)),
            Self::Not(inner) => inner.each_rule(visit),
            Self::Rule(rule) => visit(*rule),
            Self::Fact { .. } => {}
        }
    }
}
