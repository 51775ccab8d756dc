//! A linear model over a message's terms and themes.

use super::opinion::{Opinion, side, validate_weights};
use crate::features::mail::{Feature, Reading, Terms, Vocabulary};
use crate::model::file::{FormatError, damaged};

const MOST_QUOTES: usize = 4;

/// A weight for each feature of a vocabulary.
#[derive(Debug, Clone)]
pub(crate) struct TextModel {
    pub(super) vocabulary: Vocabulary,
    pub(super) weights: Vec<f32>,
}

impl TextModel {
    /// Terms without weight are dropped.
    pub(crate) fn new(vocabulary: &Vocabulary, weights: &[f64]) -> Self {
        let (of_terms, of_themes) = weights.split_at(vocabulary.term_count());
        let kept = of_terms.iter().filter(|&&weight| weight != 0.0).chain(of_themes);
        Self {
            vocabulary: vocabulary.retaining(of_terms.iter().map(|&weight| weight != 0.0)),
            weights: kept.map(|&weight| weight as f32).collect(),
        }
    }

    pub(crate) fn term_count(&self) -> usize {
        self.vocabulary.term_count()
    }

    /// `None` if the text holds nothing that the model knows.
    pub(super) fn judge(&self, text: &str, terms: &Terms) -> Option<Opinion> {
        let mut reading = self.vocabulary.read(terms);
        reading.features.first()?;
        for (number, value) in &mut reading.features {
            *value *= self.weights[*number as usize];
        }
        let log_odds = reading.features.iter().map(|moved| f64::from(moved.1)).sum();
        Some(Opinion {
            log_odds,
            reasons: reasons(&self.vocabulary, reading, side(log_odds), text),
        })
    }

    pub(super) fn validate(&self) -> Result<(), FormatError> {
        if self.weights.len() != self.vocabulary.width() {
            return Err(damaged("its terms and weights differ in number"));
        }
        validate_weights(self.weights.iter().copied())
    }
}

/// One reason for each theme and one for all words, from a reading whose values are how far each
/// feature moved the score.
pub(super) fn reasons(
    vocabulary: &Vocabulary,
    reading: Reading,
    side: f64,
    text: &str,
) -> Vec<(f64, String)> {
    let (mut reasons, mut words) = (Vec::new(), Vec::with_capacity(reading.features.len()));
    for (number, amount) in reading.features {
        let amount = f64::from(amount);
        match vocabulary.feature(number) {
            _ if side * amount <= 0.0 => {}
            Feature::Term(term) => words.push((side * amount, term)),
            Feature::Theme(number, theme) => {
                let met = reading.phrases.iter().filter(|met| met.0 == number);
                let phrases = met.map(|met| &theme.phrases[met.1 as usize].0);
                reasons.push((amount, quoting(&["speaks of ", &theme.about], phrases)));
            }
        }
    }
    let strongest_first = |a: &(f64, _), b: &(f64, _)| b.0.total_cmp(&a.0);
    if words.len() > MOST_QUOTES {
        words.select_nth_unstable_by(MOST_QUOTES, strongest_first);
        words.truncate(MOST_QUOTES);
    }
    words.sort_by(strongest_first);
    if !words.is_empty() {
        let kind = if side > 0.0 { "unwanted" } else { "wanted" };
        let written = words.iter().map(|word| word.1.as_written_in(text));
        let amount: f64 = words.iter().map(|word| word.0).sum();
        reasons.push((side * amount, quoting(&["uses words of ", kind, " mail"], written)));
    }
    reasons
}

fn quoting(lead: &[&str], quotes: impl Iterator<Item = impl AsRef<str>>) -> String {
    let mut reason = String::with_capacity(128);
    reason.extend(lead.iter().copied());
    for (at, quote) in quotes.take(MOST_QUOTES).enumerate() {
        reason.extend([if at == 0 { ": \"" } else { ", \"" }, quote.as_ref(), "\""]);
    }
    reason
}
