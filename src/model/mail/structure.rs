//! A linear model over a message's signals.

use super::opinion::{Opinion, validate_weights};
use crate::evidence::mail::{Signal, Signals};
use crate::model::FormatError;

/// A weight for each [`Signal`].
#[derive(Debug, Clone)]
pub(crate) struct StructureModel(pub(super) Vec<f32>);

impl StructureModel {
    /// Takes the weights in the order of [`Signal::ALL`].
    pub(crate) fn new(weights: &[f64]) -> Self {
        Self(weights.iter().map(|&weight| weight as f32).collect())
    }

    fn weight(&self, signal: Signal) -> f64 {
        self.0[signal as usize].into()
    }

    pub(crate) fn log_odds(&self, signals: Signals) -> f64 {
        signals.iter().map(|signal| self.weight(signal)).sum()
    }

    /// `None` if the message shows no signal that has a weight.
    pub(super) fn judge(&self, signals: Signals) -> Option<Opinion> {
        let log_odds = self.log_odds(signals);
        let agreeing = signals.iter().filter(|&signal| self.weight(signal) * log_odds > 0.0);
        let reasons = agreeing.map(|signal| (self.weight(signal), signal.reason().to_owned()));
        signals
            .iter()
            .any(|signal| self.weight(signal) != 0.0)
            .then(|| Opinion { log_odds, reasons: reasons.collect() })
    }

    pub(super) fn validate(&self) -> Result<(), FormatError> {
        validate_weights(self.0.iter().copied())
    }
}
