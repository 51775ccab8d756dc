//! Fitting a pipeline: what goes in beside the data, and what comes out beside the model.

use std::borrow::Cow;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde::{Deserialize, Serialize};

use super::dataset::require_minority;
use super::random::Seed;
use super::scale::Scaler;
use super::{Dataset, Generation, LearnError, Model, Pipeline};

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
    /// `C` of logistic regression and the SVMs: 1, but 10 in the stack. Lower regularises more.
    pub cost: Option<f64>,
    /// `k` of the nearest neighbours.
    pub neighbours: usize,
    /// About the most nodes in the stack's forest, each some four bytes in a file.
    pub stack_nodes: Option<usize>,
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
        }
    }
}

impl Settings {
    fn check(&self) -> Result<(), LearnError> {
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

/// A model and how it came about.
#[derive(Debug, Clone)]
pub struct Fitted {
    /// The model.
    pub model: Model,
    /// What the steps of the pipeline found on the way.
    pub trace: Trace,
}

/// What the steps of a pipeline found. A step that did not run leaves its field empty.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Trace {
    /// The selected columns with their scores, best first.
    pub selection: Vec<(u32, f64)>,
    /// The fitness curve of AFSGA's first search.
    pub selection_fitness: Vec<Generation>,
    /// How CIL chose its number of clusters.
    pub elbow: Option<Elbow>,
    /// The negative and the positive rows that the learner saw, after balancing.
    pub rows: [usize; 2],
    /// The fitness curve of the stack's search.
    pub stack_fitness: Vec<Generation>,
    /// The forest that the stack's search chose.
    pub stack_forest: Option<ForestShape>,
}

/// The elbow method's curve and choice.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Elbow {
    /// The mean squared distance to the nearest centre, for 1, 2, 3 ... clusters.
    pub inertia: Vec<f64>,
    /// The number of clusters at the bend.
    pub clusters: usize,
}

/// The four parameters of a forest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct ForestShape {
    /// The number of trees.
    pub trees: usize,
    /// The most tests between the root and a leaf.
    pub max_depth: usize,
    /// The fewest rows in a leaf.
    pub min_leaf: usize,
    /// The fewest rows in a node that is split.
    pub min_split: usize,
}

impl Pipeline {
    /// Selects, scales, balances and learns, from `data` alone.
    pub fn fit(&self, data: &Dataset, fitting: &Fitting) -> Result<Fitted, LearnError> {
        fitting.settings.check()?;
        require_minority(&data.labels, 1, "learning")?;
        let selection = self.select.choose(data, fitting);
        if selection.columns.is_empty() {
            return Err(LearnError::NoFeatures);
        }
        let mut trace = Trace {
            selection: selection.scores,
            selection_fitness: selection.fitness,
            ..Trace::default()
        };

        let mut data = Cow::Borrowed(data);
        if selection.columns.len() < data.matrix.width() {
            data = Cow::Owned(data.take_columns(&selection.columns));
        }
        let scaler = Scaler::fit(&data);
        if let Some(scaler) = &scaler {
            data = Cow::Owned(data.with_matrix(scaler.apply_to_all(&data.matrix)));
        }
        let data = self.balance.apply(&data, fitting, &mut trace)?;
        let positive = data.labels.iter().filter(|&&label| label).count();
        trace.rows = [data.labels.len() - positive, positive];

        let predictor = self.learner.fit(&data, fitting, &mut trace)?;
        Ok(Fitted { model: Model { selected: selection.columns, scaler, predictor }, trace })
    }
}
