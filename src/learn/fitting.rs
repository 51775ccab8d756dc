//! What a fit needs beside the pipeline and the data: settings, a seed and a progress report.

use std::sync::atomic::{AtomicUsize, Ordering};

use serde::{Deserialize, Serialize};

use super::random::Seed;
use super::{LearnError, Learner};

/// The learners' parameters. A single learner's defaults are scikit-learn's.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Settings {
    /// Trees in a forest (100), or rounds of boosting (100) and AdaBoost (50).
    pub trees: Option<usize>,
    /// The depth of a tree: unbounded, but 3 in boosting and 1 in AdaBoost.
    pub max_depth: Option<usize>,
    /// The fewest rows in a leaf. Raising it shrinks a forest.
    pub min_leaf: usize,
    /// `C`, the inverse of the L2 penalty of logistic regression and the SVMs: 1, but 10 in the stack.
    pub cost: Option<f64>,
    /// `k` of the nearest neighbours.
    pub neighbours: usize,
    /// About the most nodes in the stack's forest, each some four bytes in a file.
    pub stack_nodes: Option<usize>,
    /// A higher value in any column never lowers the score. Trees, boosting, the linear learners
    /// and the stack can keep to this.
    pub monotone: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            trees: None,
            max_depth: None,
            min_leaf: 1,
            cost: None,
            neighbours: 5,
            stack_nodes: None,
            monotone: false,
        }
    }
}

impl Settings {
    pub(super) fn cost(&self) -> f64 {
        self.cost.unwrap_or(1.0)
    }

    pub(super) fn check(&self, learner: Learner) -> Result<(), LearnError> {
        let counts = [
            self.trees,
            self.max_depth,
            self.stack_nodes,
            Some(self.min_leaf),
            Some(self.neighbours),
        ];
        if counts.contains(&Some(0)) {
            let rule = "trees, max-depth, min-leaf, neighbours and stack-nodes must be at least 1";
            return Err(LearnError::Setting(rule));
        }
        if self.cost.is_some_and(|cost| !(cost.is_finite() && cost > 0.0)) {
            return Err(LearnError::Setting("cost must be a positive number"));
        }
        if self.monotone && matches!(learner, Learner::SvmRbf | Learner::Knn | Learner::Bayes) {
            return Err(LearnError::Setting("svm-rbf, knn and bayes cannot be monotone"));
        }
        Ok(())
    }
}

/// How far one stage of the work has come.
#[derive(Debug, Clone, Copy)]
pub struct Progress {
    /// What is being done, in words for the user.
    pub stage: &'static str,
    /// Steps finished.
    pub done: usize,
    /// Steps in the stage.
    pub total: usize,
}

impl Progress {
    /// The stage whose steps are the folds of a validation. Other stages run within it.
    pub const FOLDS: &str = "folds";
}

/// Everything that a fit needs beside the pipeline and the data.
#[derive(Clone, Copy)]
pub struct Fitting<'a> {
    /// Decides every random choice.
    pub seed: u64,
    /// The learners' parameters.
    pub settings: Settings,
    /// Called from any thread as the work goes on.
    pub progress: &'a (dyn Fn(Progress) + Sync),
}

impl Fitting<'_> {
    /// Default settings and no reports of progress.
    pub fn seeded(seed: u64) -> Self {
        Self { seed, settings: Settings::default(), progress: &|_| {} }
    }

    pub(super) fn seed_for(&self, purpose: &str) -> Seed {
        Seed(self.seed).named(purpose)
    }

    /// The same settings for one of many inner fits, which reports no progress of its own.
    pub(super) fn inner(&self, seed: Seed) -> Self {
        Self { settings: self.settings, ..Self::seeded(seed.0) }
    }

    /// Starts a stage, and returns what to call after each of its steps.
    pub(crate) fn stage(&self, stage: &'static str, total: usize) -> impl Fn() + Sync {
        let report = move |done| (self.progress)(Progress { stage, done, total });
        report(0);
        let done = AtomicUsize::new(0);
        move || report(done.fetch_add(1, Ordering::Relaxed) + 1)
    }
}
