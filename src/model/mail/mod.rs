//! The models of mail: text and structure, and what was learnt from the user's own mail.
//!
//! Each gives log-odds that are zero when it sees nothing, so that the verdict can add them up.

mod own;
mod structure;
mod text;

use serde::{Deserialize, Serialize};

pub(crate) use own::{OwnModel, unit_row};
pub(crate) use structure::StructureModel;
pub(crate) use text::TextModel;

use super::file::{FormatError, damaged};
use crate::features::mail::{Signals, Terms};
use crate::learn::sigmoid;
use crate::mail::MailFacts;
use crate::record::{ModelScore, Thresholds};

/// The names of the scores in a record.
pub(crate) const TEXT: &str = "mail-text";
pub(crate) const STRUCTURE: &str = "mail-structure";
pub(crate) const OWN: &str = "mail-own";
pub(crate) const PIPELINE: &str = "mail-pipeline";

const MOST_REASONS: usize = 4;

/// A model that scores messages.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct MailModel {
    pub(crate) general: Option<GeneralModel>,
    pub(crate) own: Option<(OwnModel, Thresholds)>,
}

/// What holds for anyone's mail. The thresholds apply to the two models joined.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct GeneralModel {
    pub(crate) text: TextModel,
    pub(crate) structure: StructureModel,
    pub(crate) thresholds: Thresholds,
}

/// Log-odds, and how far each reason moved them.
struct Opinion {
    log_odds: f64,
    reasons: Vec<(f64, String)>,
}

impl Opinion {
    fn into_score(mut self, name: &str, thresholds: Thresholds) -> ModelScore {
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
fn side(log_odds: f64) -> f64 {
    if log_odds > 0.0 { 1.0 } else { -1.0 }
}

impl MailModel {
    /// The opinion of each part that has something to go on.
    pub(super) fn score(&self, mail: &MailFacts) -> Vec<ModelScore> {
        let (terms, signals) = (Terms::of_message(mail), Signals::of(mail));
        let mut scores = self
            .general
            .as_ref()
            .map_or_else(Vec::new, |general| general.score(mail, &terms, signals));
        if let Some((own, thresholds)) = &self.own {
            let name = if let OwnModel::Pipeline { .. } = own { PIPELINE } else { OWN };
            scores.push(own.judge(mail, &terms, signals).into_score(name, *thresholds));
        }
        scores
    }

    pub(super) fn validate(&self) -> Result<(), FormatError> {
        if let Some(general) = &self.general {
            super::validate_thresholds(general.thresholds)?;
            general.text.validate()?;
            general.structure.validate()?;
        }
        match &self.own {
            Some((own, thresholds)) => super::validate_thresholds(*thresholds).and(own.validate()),
            None if self.general.is_none() => Err(damaged("it is empty")),
            None => Ok(()),
        }
    }
}

impl GeneralModel {
    pub(crate) fn score(
        &self,
        mail: &MailFacts,
        terms: &Terms,
        signals: Signals,
    ) -> Vec<ModelScore> {
        let opinions = [
            (STRUCTURE, self.structure.judge(signals)),
            (TEXT, self.text.judge(&mail.text, terms)),
        ];
        opinions
            .into_iter()
            .filter_map(|(name, opinion)| Some(opinion?.into_score(name, self.thresholds)))
            .collect()
    }
}

fn validate_weights(mut weights: impl Iterator<Item = f32>) -> Result<(), FormatError> {
    if weights.all(f32::is_finite) { Ok(()) } else { Err(damaged("a weight is not a number")) }
}

/// A probability as log-odds, which stay finite where a learner is certain.
pub(crate) fn log_odds(probability: f64) -> f64 {
    const MOST: f64 = 20.0;
    (probability / (1.0 - probability)).ln().clamp(-MOST, MOST)
}
