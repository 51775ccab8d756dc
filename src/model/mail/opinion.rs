//! What one model makes of a message.

use crate::learn::sigmoid;
use crate::model::file::{FormatError, damaged};
use crate::record::{ModelScore, Thresholds};

const MOST_REASONS: usize = 4;

/// Log-odds, and how far each reason moved them.
#[derive(Default)]
pub(super) struct Opinion {
    pub log_odds: f64,
    pub reasons: Vec<(f64, String)>,
}

impl Opinion {
    pub fn add(&mut self, other: Self) {
        self.log_odds += other.log_odds;
        self.reasons.extend(other.reasons);
    }

    pub fn into_score(mut self, name: &str, thresholds: Thresholds) -> ModelScore {
        let side = side(self.log_odds);
        self.reasons.retain(|reason| side * reason.0 > 0.0);
        self.reasons.sort_by(|a, b| (side * b.0).total_cmp(&(side * a.0)));
        let mut reasons: Vec<_> =
            self.reasons.into_iter().take(MOST_REASONS).map(|reason| reason.1).collect();
        if reasons.is_empty() {
            reasons.push("has nothing that moves this model's score".to_owned());
        }
        ModelScore { name: name.to_owned(), score: sigmoid(self.log_odds), thresholds, reasons }
    }
}

/// Reasons speak for the side that the score falls on.
pub(super) fn side(log_odds: f64) -> f64 {
    if log_odds > 0.0 { 1.0 } else { -1.0 }
}

pub(super) fn validate_weights(mut weights: impl Iterator<Item = f32>) -> Result<(), FormatError> {
    if weights.all(f32::is_finite) { Ok(()) } else { Err(damaged("a weight is not a number")) }
}

/// A probability as log-odds, which stay finite where a learner is certain.
pub(crate) fn log_odds(probability: f64) -> f64 {
    const MOST: f64 = 20.0;
    (probability / (1.0 - probability)).ln().clamp(-MOST, MOST)
}
