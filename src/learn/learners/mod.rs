//! The learners, and the fitted form of each.

mod bayes;
mod boosting;
mod forest;
mod lbfgs;
mod linear;

use serde::{Deserialize, Serialize};

use super::dataset::Distinct;
use super::tree::Ensemble;
use super::{Dataset, Fitting, LearnError, Learner, LinearWeights, Row, Trace};
use linear::Additive;

/// A fitted learner. It takes rows that are already selected and scaled.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Classifier {
    Trees(Ensemble),
    Additive(Additive),
}

impl Learner {
    pub(super) fn fit(
        self,
        data: &Dataset,
        fitting: &Fitting,
        _trace: &mut Trace,
    ) -> Result<Classifier, LearnError> {
        let rows = &Distinct::of(data);
        let cost = fitting.settings.cost;
        Ok(match self {
            Self::Forest => Classifier::Trees(forest::forest(rows, fitting)),
            Self::Tree => Classifier::Trees(forest::single_tree(rows, fitting)),
            Self::Boosting => Classifier::Trees(boosting::gradient_boosting(rows, fitting)),
            Self::AdaBoost => Classifier::Trees(boosting::adaboost(rows, fitting)),
            Self::Logistic => Classifier::Additive(linear::logistic(&rows.data, cost)),
            Self::Svm => Classifier::Additive(linear::svm(&rows.data, cost)),
            Self::Bayes => Classifier::Additive(bayes::fit(&rows.data)),
            _ => return Err(LearnError::Setting("this learner is not built yet")),
        })
    }
}

impl Classifier {
    pub fn probability(&self, row: Row) -> f64 {
        let probability = match self {
            Self::Trees(trees) => trees.probability(row),
            Self::Additive(additive) => additive.probability(row),
        };
        if probability.is_nan() { 0.5 } else { probability.clamp(0.0, 1.0) }
    }

    pub fn contributions(&self, row: Row) -> Vec<(u32, f64)> {
        match self {
            Self::Trees(trees) => trees.contributions(row),
            Self::Additive(additive) => additive.contributions(row).collect(),
        }
    }

    pub fn linear_weights(&self) -> Option<LinearWeights> {
        match self {
            Self::Additive(additive) => additive.linear_weights(),
            _ => None,
        }
    }

    pub fn bases(&self) -> impl Iterator<Item = (Learner, &Self)> {
        std::iter::empty()
    }

    pub fn validate(&self, width: usize) -> Result<(), LearnError> {
        match self {
            Self::Trees(trees) => trees.validate(width),
            Self::Additive(additive) => additive.validate(width),
        }
    }
}

/// The probability that some log-odds stand for.
pub fn sigmoid(log_odds: f64) -> f64 {
    1.0 / (1.0 + (-log_odds).exp())
}
