//! What was learnt from one user's mail.

use std::collections::BTreeMap;

use super::opinion::{Opinion, log_odds, side, validate_weights};
use super::structure::StructureModel;
use super::text::{self, Extent, TextModel};
use crate::evidence::mail::MailEvidence;
use crate::features::mail::{MailFeatures, Reading, Terms, Vocabulary, carried_parties};
use crate::learn::{self, RowBuf};
use crate::model::FormatError;

#[derive(Debug, Clone)]
pub(crate) enum OwnModel {
    /// How the user's mail departs from what the general model and the rules expect. Stored models
    /// hold this; training makes an [`super::Adaptation`].
    Correction {
        bias: f32,
        text: TextModel,
        structure: StructureModel,
        /// A weight for each of the [`carried_parties`] that the user's mail shows.
        parties: BTreeMap<String, f32>,
    },
    /// Any pipeline over TF-IDF.
    Pipeline { vocabulary: Vocabulary, fitted: learn::Model },
}

/// A message's TF-IDF at unit length, so that distances compare subjects and not lengths.
pub(crate) fn unit_row(vocabulary: &Vocabulary, terms: &Terms) -> RowBuf {
    let features = vocabulary.read(terms).features;
    let length = features.iter().map(|feature| feature.1 * feature.1).sum::<f32>().sqrt();
    RowBuf::sparse(features.into_iter().map(|(number, value)| (number, value / length)))
}

impl OwnModel {
    pub(super) fn judge(&self, evidence: &MailEvidence, features: &MailFeatures) -> Opinion {
        let tokens = &features.body;
        match self {
            Self::Correction { bias, text, structure, parties: weights } => {
                let mut sum = Opinion { log_odds: f64::from(*bias), reasons: Vec::new() };
                let parts =
                    [text.judge(tokens, Extent::Whole, 0.0), structure.judge(features.signals)];
                parts.into_iter().flatten().for_each(|part| sum.add(part));
                carried_parties(evidence).iter().for_each(|party| sum.add_party(party, weights));
                sum
            }
            Self::Pipeline { vocabulary, fitted } => {
                let row = unit_row(vocabulary, &tokens.terms);
                let log_odds = log_odds(fitted.probability(row.as_row()));
                let moves = fitted.contributions(row.as_row()).into_iter();
                let present = moves.filter(|moved| row.as_row().get(moved.column) != 0.0);
                let features = present.map(|moved| (moved.column, moved.amount as f32)).collect();
                let reading = Reading { features, phrases: Vec::new() };
                Opinion {
                    log_odds,
                    reasons: text::reasons(vocabulary, reading, side(log_odds), tokens),
                }
            }
        }
    }

    pub(super) fn validate(&self) -> Result<(), FormatError> {
        match self {
            Self::Correction { bias, text, structure, parties } => {
                text.validate()?;
                structure.validate()?;
                validate_weights(parties.values().chain([bias]).copied())
            }
            Self::Pipeline { vocabulary, fitted } => {
                crate::model::validate_columns(fitted, vocabulary.width())
            }
        }
    }
}
