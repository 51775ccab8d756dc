//! Finds the text without which a pattern cannot match.
//!
//! A compiled pattern takes tens of kilobytes and is tried on every item. With that text among its
//! fact's phrases, it is neither compiled nor tried until an item holds the text.

use regex_syntax::ParserBuilder;
use regex_syntax::hir::literal::Extractor;
use regex_syntax::hir::{Class, Hir, HirKind};

/// Shorter text is in nearly every item.
const SHORTEST_TEXT: usize = 3;
/// Ignoring letter case doubles the spellings with each letter.
const MOST_SPELLINGS: usize = 32;
/// How far into a pattern the text may start.
const MOST_STARTS: usize = 8;
/// A pattern of this many ranges stays far below the size at which the regex crate refuses one.
const SURE_TO_COMPILE: usize = 10_000;

/// Texts of which every match holds one. `None` if there are none, or if the pattern may not compile.
pub(super) fn required_texts(pattern: &str) -> Option<Vec<String>> {
    let hir = ParserBuilder::new().utf8(false).build().parse(pattern).ok()?;
    (ranges(&hir) <= SURE_TO_COMPILE).then(|| required(&hir))?
}

fn required(hir: &Hir) -> Option<Vec<String>> {
    match hir.kind() {
        HirKind::Capture(capture) => required(&capture.sub),
        HirKind::Alternation(choices) => {
            Some(choices.iter().map(required).collect::<Option<Vec<_>>>()?.concat())
        }
        HirKind::Concat(parts) => {
            let is_start = |&at: &usize| at == 0 || !is_single(&parts[at - 1]);
            let starts = (0..parts.len()).filter(is_start).take(MOST_STARTS);
            let tails = starts.map(|at| Hir::concat(parts[at..].to_vec()));
            let shortest = |texts: &Vec<String>| texts.iter().map(String::len).min();
            tails.filter_map(|tail| prefixes(&tail)).max_by_key(shortest)
        }
        _ => prefixes(hir),
    }
}

/// Plain text, or a letter in either case.
fn is_single(hir: &Hir) -> bool {
    match hir.kind() {
        HirKind::Literal(_) => true,
        HirKind::Class(Class::Unicode(class)) => {
            class.iter().map(|range| range.len()).sum::<usize>() <= 3
        }
        _ => false,
    }
}

fn prefixes(hir: &Hir) -> Option<Vec<String>> {
    let found = Extractor::new().limit_class(3).limit_total(MOST_SPELLINGS).extract(hir);
    let texts = found.literals()?.iter().map(|literal| {
        // A long literal is cut, perhaps within a character.
        let text = literal.as_bytes().utf8_chunks().next()?.valid();
        (text.len() >= SHORTEST_TEXT).then(|| text.to_owned())
    });
    texts.collect::<Option<Vec<_>>>().filter(|texts| !texts.is_empty())
}

/// The bytes and ranges of characters in a pattern, with its repetitions written out.
fn ranges(hir: &Hir) -> usize {
    let own = match hir.kind() {
        HirKind::Literal(literal) => literal.0.len(),
        HirKind::Class(Class::Unicode(class)) => class.ranges().len(),
        HirKind::Class(Class::Bytes(class)) => class.ranges().len(),
        _ => 1,
    };
    let copies = match hir.kind() {
        HirKind::Repetition(repetition) => repetition.max.unwrap_or(repetition.min).max(1),
        _ => 1,
    };
    let inner = hir.kind().subs().iter().map(ranges).fold(own, usize::saturating_add);
    inner.saturating_mul(copies as usize)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::required_texts;

    #[test]
    fn the_most_telling_text_is_chosen() {
        assert_eq!(required_texts(r"pay\s+invoice-17[a-z]+").unwrap(), ["invoice-17"]);
        assert_eq!(required_texts(r"\d{4}"), None);
        assert_eq!(
            required_texts(r"invoice\w{500}"),
            None,
            "only compiling tells that it is too big"
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(9), ..Default::default() })]

        #[test]
        fn every_match_holds_a_required_text(
            pattern in r"(aba|bab|é|a\?|\[ab\]|b\*|\||\(aab\|bba\)|\(\?i\)|\.){1,5}",
            text in "(aba|bab|aab|bba|é|a|B){0,12}",
        ) {
            if let Some(texts) = required_texts(&pattern)
                && regex::Regex::new(&pattern).unwrap().is_match(&text)
            {
                prop_assert!(texts.iter().any(|required| text.contains(required)));
            }
        }
    }
}
