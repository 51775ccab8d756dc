//! What holds for anyone's mail.

use super::opinion::{MailScores, Opinion, validate_weights};
use super::structure::StructureModel;
use super::text::{Extent, TextModel};
use crate::evidence::mail::{Signal, Signals};
use crate::features::mail::MailFeatures;
use crate::model::{FormatError, validate_thresholds};
use crate::record::Thresholds;

/// The thresholds apply to the two models and the rules together.
#[derive(Debug, Clone)]
pub(crate) struct GeneralModel {
    pub text: TextModel,
    pub structure: StructureModel,
    pub thresholds: Thresholds,
    /// A model without this reads each text whole and counts it in full.
    pub wording: Option<Wording>,
}

/// How the text model's score counts.
#[derive(Debug, Clone)]
pub(crate) struct Wording {
    pub bias: f32,
    /// Signals that explain sales talk and account notices, each with the share that then counts.
    pub shares: Vec<(Signal, f32)>,
}

impl GeneralModel {
    pub fn weigh(&self, features: &MailFeatures) -> MailScores {
        let mut scores = MailScores { thresholds: Some(self.thresholds), ..MailScores::default() };
        let by_structure = self.structure.judge(features.signals);
        scores.structure = scores.list("mail-structure", by_structure, self.thresholds);
        scores.text = scores.list("mail-text", self.judge_text(features), self.thresholds);
        scores
    }

    /// The opinion of the worst text, whether in the body or in a file.
    fn judge_text(&self, features: &MailFeatures) -> Option<Opinion> {
        let judge = |tokens| match &self.wording {
            Some(wording) => self.text.judge(tokens, Extent::UpToPeak, wording.bias),
            None => self.text.judge(tokens, Extent::Whole, 0.0),
        };
        let of_files = features.files.iter().filter_map(|(tokens, path)| {
            let mut opinion = judge(tokens).filter(|it| it.log_odds > 0.0)?;
            opinion.reasons.iter_mut().for_each(|it| it.1.extend([" (", path, ")"]));
            Some(opinion)
        });
        let opinions = of_files.chain(judge(&features.body));
        let mut worst = opinions.max_by(|a, b| a.log_odds.total_cmp(&b.log_odds))?;
        if let Some(wording) = self.wording.as_ref().filter(|_| worst.log_odds > 0.0) {
            wording.discount(&mut worst, features.signals);
        }
        Some(worst)
    }

    pub(super) fn validate(&self) -> Result<(), FormatError> {
        validate_thresholds(self.thresholds)?;
        self.text.validate()?;
        self.structure.validate()?;
        let wording = self.wording.iter();
        validate_weights(wording.flat_map(|it| it.shares.iter().map(|it| it.1).chain([it.bias])))
    }
}

impl Wording {
    fn discount(&self, opinion: &mut Opinion, signals: Signals) {
        let present = self.shares.iter().filter(|share| signals.has(share.0));
        if let Some(&(signal, share)) = present.min_by(|a, b| a.1.total_cmp(&b.1)) {
            opinion.log_odds *= f64::from(share);
            let reason = ["the wording counts for less: ", signal.reason()].concat();
            opinion.reasons.push((f64::MIN_POSITIVE, reason));
        }
    }
}
