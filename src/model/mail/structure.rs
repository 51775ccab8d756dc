//! A linear model over a message's signals.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{FormatError, Opinion};
use crate::features::mail::{Signal, Signals};

/// A weight for each [`Signal`].
///
/// Files hold the weights by name, so a stored model is neutral on signals that came after it.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(from = "BTreeMap<String, f32>", into = "BTreeMap<String, f32>")]
pub(crate) struct StructureModel(Vec<f32>);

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

    /// `None` if the message shows no signal.
    pub(super) fn judge(&self, signals: Signals) -> Option<Opinion> {
        let log_odds = self.log_odds(signals);
        let agreeing = signals.iter().filter(|&signal| self.weight(signal) * log_odds > 0.0);
        let reasons = agreeing.map(|signal| (self.weight(signal), signal.reason().to_owned()));
        (signals != Signals::default()).then(|| Opinion { log_odds, reasons: reasons.collect() })
    }

    pub(super) fn validate(&self) -> Result<(), FormatError> {
        super::validate_weights(self.0.iter().copied())
    }
}

impl From<BTreeMap<String, f32>> for StructureModel {
    fn from(named: BTreeMap<String, f32>) -> Self {
        Self(
            Signal::ALL
                .iter()
                .map(|signal| named.get(signal.name()).copied().unwrap_or(0.0))
                .collect(),
        )
    }
}

impl From<StructureModel> for BTreeMap<String, f32> {
    fn from(model: StructureModel) -> Self {
        Signal::ALL.iter().map(|signal| signal.name().to_owned()).zip(model.0).collect()
    }
}
