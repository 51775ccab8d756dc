//! The models of mail: text and structure, and what was learnt from the user's own mail.
//!
//! Each gives log-odds that are zero when it sees nothing, so that the verdict can add them up.

mod adaptation;
mod general;
mod opinion;
mod own;
mod stored;
mod structure;
mod text;

use serde::{Deserialize, Serialize};

pub(crate) use self::adaptation::Adaptation;
pub(crate) use self::general::{GeneralModel, Wording};
use self::opinion::Opinion;
pub(crate) use self::opinion::{MailScores, RULES_ALONE, log_odds};
pub(crate) use self::own::{OwnModel, unit_row};
pub(crate) use self::structure::StructureModel;
pub(crate) use self::text::TextModel;
use super::error::{FormatError, damaged};
use crate::evidence::mail::MailEvidence;
use crate::features::mail::{MailFeatures, Parties};
use crate::record::Thresholds;

/// A model that scores messages.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(from = "stored::Stored", into = "stored::Stored")]
pub struct MailModel {
    pub(crate) general: Option<GeneralModel>,
    pub(crate) own: Option<(OwnModel, Thresholds)>,
    /// Each starts from what all before it make of a message.
    pub(crate) adaptations: Vec<Adaptation>,
}

impl MailModel {
    /// The opinion of each part that has something to go on.
    pub(crate) fn weigh(&self, evidence: &MailEvidence) -> MailScores {
        let features = MailFeatures::of(evidence);
        let mut scores = self.general.as_ref().map(|it| it.weigh(&features)).unwrap_or_default();
        if let Some((own, thresholds)) = &self.own {
            let opinion = Some(own.judge(evidence, &features));
            if let OwnModel::Pipeline { .. } = own {
                scores.pipeline = scores.list("mail-pipeline", opinion, *thresholds);
                scores.thresholds = Some(*thresholds);
            } else {
                let log_odds = scores.list("mail-own", opinion, *thresholds);
                scores.correction = Some((log_odds, *thresholds));
            }
        }
        if !self.adaptations.is_empty() {
            let (parties, mut sum) =
                (Parties::of(evidence, &features.body.terms), Opinion::default());
            self.adaptations.iter().for_each(|it| sum.add(it.judge(&features, &parties)));
            let thresholds = scores.thresholds.unwrap_or(RULES_ALONE);
            scores.adaptation = scores.list("mail-own", Some(sum), thresholds);
        }
        scores
    }

    pub(super) fn validate(&self) -> Result<(), FormatError> {
        if self.general.is_none() && self.own.is_none() && self.adaptations.is_empty() {
            return Err(damaged("it is empty"));
        }
        if let Some((own, thresholds)) = &self.own {
            super::validate_thresholds(*thresholds).and(own.validate())?;
        }
        self.general.iter().try_for_each(GeneralModel::validate)?;
        self.adaptations.iter().try_for_each(Adaptation::validate)
    }
}
