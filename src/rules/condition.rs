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
    },
}

#[derive(Debug)]
pub(super) enum Test {
    Present,
    Is(Vec<String>),
    Starts(Vec<String>),
    Ends(Vec<String>),
    /// Sorted ids in the fact's [`Phrases`](super::phrases::Phrases).
    Phrases(Vec<usize>),
    Regex(LazyRegex),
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
