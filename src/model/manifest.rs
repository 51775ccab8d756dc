//! The model of manifests: the mean of some pipelines over [`Trait`]s, and the known families.

use super::error::{FormatError, damaged};
use super::family::Families;
use crate::features::manifest::{Declared, Trait};
use crate::learn::{self, Row, RowBuf};
use crate::record::{ModelScore, Thresholds};

/// The most pipelines in one model.
pub(crate) const MOST_MEMBERS: usize = 16;

const MOST_CAPABILITIES: usize = 4;
const MOST_NAMING_SIGNS: usize = 2;

/// A model that scores what an app declares.
#[derive(Debug, Clone)]
pub struct ManifestModel {
    /// What each column of the members stands for.
    pub(crate) traits: Vec<&'static Trait>,
    pub(crate) members: Vec<learn::Model>,
    pub(crate) thresholds: Thresholds,
    pub(crate) families: Families,
}

impl ManifestModel {
    pub(super) fn score(&self, name: &str, app: &Declared) -> ModelScore {
        let (score, mut reasons) = if app.is_online() {
            let evidence: Vec<_> = self.traits.iter().map(|it| it.evidence(app)).collect();
            let row = RowBuf::binary((0..).zip(&evidence).filter_map(|(at, it)| it.and(Some(at))));
            (mean(&self.members, row.as_row()), self.reasons(row.as_row(), &evidence))
        } else {
            (0.0, vec!["cannot use the network (no INTERNET permission)".to_owned()])
        };
        if score >= self.thresholds.suspicious {
            reasons.extend(self.families.closest(app).map(|found| found.to_string()));
        }
        ModelScore { name: name.to_owned(), score, thresholds: self.thresholds, reasons }
    }

    /// Its guarded roles, what else it can do, then how it is named, each by how far it raised the score.
    fn reasons(&self, row: Row, evidence: &[Option<&str>]) -> Vec<String> {
        let mut amounts = vec![0.0; self.traits.len()];
        for moved in self.members.iter().flat_map(|member| member.contributions(row)) {
            amounts[moved.column as usize] += moved.amount;
        }
        let mut raising: Vec<_> = (self.traits.iter().zip(evidence).zip(amounts))
            .filter_map(|((known, evidence), amount)| Some((known, (*evidence)?, amount)))
            .filter(|&(known, _, amount)| amount > 0.0 || known.is_guarded_role())
            .collect();
        raising.sort_by(|a, b| b.2.total_cmp(&a.2));
        // Honest tools hold these roles too, so they weigh little, yet an analyst must see them.
        raising.sort_by_key(|(known, ..)| !known.is_guarded_role());
        let held: Vec<_> = raising.iter().map(|&(known, ..)| known).collect();
        raising.retain(|(known, ..)| !held.iter().any(|other| known.is_implied_by(other)));
        let (capabilities, names): (Vec<_>, Vec<_>) =
            raising.into_iter().partition(|(known, ..)| known.is_capability());
        let shown =
            capabilities.iter().take(MOST_CAPABILITIES).chain(names.iter().take(MOST_NAMING_SIGNS));
        let mut reasons: Vec<_> =
            shown.map(|(known, evidence, _)| known.reason(evidence)).collect();
        if reasons.is_empty() {
            reasons.push("declares nothing that raises this model's score".to_owned());
        }
        reasons
    }

    pub(super) fn validate(&self) -> Result<(), FormatError> {
        super::validate_thresholds(self.thresholds)?;
        if self.members.is_empty() {
            return Err(damaged("it is empty"));
        }
        let width = self.traits.len();
        self.members.iter().try_for_each(|member| super::validate_columns(member, width))?;
        self.families.validate()
    }
}

/// The score of a row of traits.
pub(crate) fn mean(members: &[learn::Model], row: Row) -> f64 {
    members.iter().map(|member| member.probability(row)).sum::<f64>() / members.len() as f64
}
