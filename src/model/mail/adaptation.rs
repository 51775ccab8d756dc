//! What one run of `train mail` learnt on top of another model.
//!
//! Words and signals are free to copy, so they can only add suspicion. Trust goes to the senders
//! of the user's own mail.

use std::collections::BTreeMap;

use super::opinion::{Opinion, validate_weights};
use super::structure::StructureModel;
use super::text::{Extent, TextModel};
use crate::features::mail::{MailFeatures, Parties};
use crate::model::FormatError;

#[derive(Debug, Clone)]
pub(crate) struct Adaptation {
    pub bias: f32,
    pub text: TextModel,
    pub structure: StructureModel,
    /// A weight for each name among the [`Parties`] of the user's mail.
    pub parties: BTreeMap<String, f32>,
}

impl Adaptation {
    pub(super) fn judge(&self, features: &MailFeatures, parties: &Parties) -> Opinion {
        let mut sum = Opinion { log_odds: self.bias.into(), reasons: Vec::new() };
        let by_text = self.text.judge(&features.body, Extent::Whole, 0.0);
        by_text
            .into_iter()
            .chain(self.structure.judge(features.signals))
            .for_each(|it| sum.add(it));
        if sum.log_odds <= 0.0 {
            sum = Opinion::default();
        }
        parties.all().for_each(|party| sum.add_party(party, &self.parties));
        sum
    }

    pub(super) fn validate(&self) -> Result<(), FormatError> {
        self.text.validate()?;
        self.structure.validate()?;
        validate_weights(self.parties.values().chain([&self.bias]).copied())
    }
}
