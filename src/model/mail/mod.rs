//! The models of mail: text and structure, and what was learnt from the user's own mail.
//!
//! Each gives log-odds that are zero when it sees nothing, so that the verdict can add them up.

mod opinion;
mod own;
mod stored;
mod structure;
mod text;

use serde::{Deserialize, Serialize};

use self::opinion::Opinion;
pub(crate) use self::opinion::log_odds;
pub(crate) use self::own::{OwnModel, unit_row};
pub(crate) use self::structure::StructureModel;
pub(crate) use self::text::TextModel;
use super::file::{FormatError, damaged};
use crate::evidence::mail::MailEvidence;
use crate::features::mail::MailFeatures;
use crate::record::{ModelScore, Thresholds};

/// A model that scores messages.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(from = "stored::Stored", into = "stored::Stored")]
pub struct MailModel {
    pub(crate) general: Option<GeneralModel>,
    pub(crate) own: Option<(OwnModel, Thresholds)>,
}

/// What holds for anyone's mail. The thresholds apply to the two models joined.
#[derive(Debug, Clone)]
pub(crate) struct GeneralModel {
    pub(crate) text: TextModel,
    pub(crate) structure: StructureModel,
    pub(crate) thresholds: Thresholds,
}

/// What the parts of a model say of one message, as log-odds.
#[derive(Debug, Default)]
pub(crate) struct MailScores {
    pub(crate) structure: f64,
    pub(crate) text: f64,
    /// A pipeline takes the place of the other two.
    pub(crate) pipeline: f64,
    /// Those of the general model or the pipeline.
    pub(crate) thresholds: Option<Thresholds>,
    /// What the user's own mail adds, and the thresholds that then hold.
    pub(crate) correction: Option<(f64, Thresholds)>,
    /// Each opinion with its reasons, for the record.
    pub(crate) listed: Vec<ModelScore>,
}

impl MailScores {
    /// Lists an opinion and returns its log-odds. Weights that add up to no number say nothing.
    fn list(&mut self, name: &str, opinion: Option<Opinion>, thresholds: Thresholds) -> f64 {
        let Some(opinion) = opinion.filter(|it| it.log_odds.is_finite()) else { return 0.0 };
        let log_odds = opinion.log_odds;
        self.listed.push(opinion.into_score(name, thresholds));
        log_odds
    }
}

impl MailModel {
    pub(super) fn score(&self, mail: &crate::mail::MailFacts) -> Vec<ModelScore> {
        self.weigh(&MailEvidence::new(mail, &Default::default())).listed
    }

    /// The opinion of each part that has something to go on.
    pub(crate) fn weigh(&self, evidence: &MailEvidence) -> MailScores {
        let (features, mut scores) = (MailFeatures::of(evidence), MailScores::default());
        if let Some(GeneralModel { text, structure, thresholds }) = &self.general {
            let by_structure = structure.judge(features.signals);
            let by_text = text.judge(&evidence.mail.text, &features.terms);
            scores.structure = scores.list("mail-structure", by_structure, *thresholds);
            scores.text = scores.list("mail-text", by_text, *thresholds);
            scores.thresholds = Some(*thresholds);
        }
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
