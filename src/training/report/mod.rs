//! What an evaluation found. Its JSON form is this type, serialised.

mod charts;
mod html;
mod text;

use std::collections::BTreeMap;

use serde::Serialize;

pub use charts::ChartError;

use super::Plan;
use crate::learn::{
    Confusion, Evaluation, FoldResult, Learner, Metrics, Pipeline, Spread, Trace, Validation,
};

const TOP_FEATURES: usize = 20;

/// Measures by name, as fractions for the positive class. Those that need both classes may be null.
type Measures = BTreeMap<&'static str, Option<f64>>;

/// The result of an evaluation. `Display` gives it as text.
#[derive(Debug, Default, Serialize)]
pub struct Report {
    schema: u32,
    pipeline: Pipeline,
    split: String,
    seed: u64,
    rows: usize,
    positives: usize,
    /// Over the test rows of all folds and seeds together.
    metrics: Measures,
    spread: BTreeMap<&'static str, Spread>,
    confusion: Confusion,
    /// The measures with the classes swapped, as one paper reports them.
    negative_class: Measures,
    base_learners: Vec<BaseLearner>,
    training_seconds: f64,
    classification_seconds: f64,
    folds: Vec<Fold>,
    /// This and `trace` describe the model of the first fold.
    top_features: Vec<(String, f64)>,
    trace: Trace,
    #[serde(skip)]
    order: Vec<&'static str>,
    #[serde(skip)]
    roc: Vec<(f64, f64)>,
    #[serde(skip)]
    precision_recall: Vec<(f64, f64)>,
}

#[derive(Debug, Serialize)]
struct BaseLearner {
    learner: Learner,
    metrics: Measures,
}

#[derive(Debug, Serialize)]
struct Fold {
    seed: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    source: Option<String>,
    rows: usize,
    features: usize,
    threshold: f64,
    metrics: Measures,
}

impl Report {
    pub(super) fn begin(plan: &Plan, validation: &Validation) -> Self {
        let (pipeline, seed) = (validation.pipeline, validation.fitting.seed);
        Self { schema: 1, pipeline, split: plan.to_string(), seed, ..Self::default() }
    }

    pub(super) fn describe(&mut self, labels: &[bool], mut top_features: Vec<(String, f64)>) {
        self.rows = labels.len();
        self.positives = labels.iter().filter(|&&positive| positive).count();
        top_features.truncate(TOP_FEATURES);
        self.top_features = top_features;
    }

    pub(super) fn add_fold(&mut self, seed: u64, source: Option<String>, result: &FoldResult) {
        if self.folds.is_empty() {
            self.trace = Trace { selection: Vec::new(), ..result.trace.clone() };
        }
        self.training_seconds += result.fit_time.as_secs_f64();
        self.classification_seconds += result.predict_time.as_secs_f64();
        self.folds.push(Fold {
            seed,
            source,
            rows: result.labels.len(),
            features: result.model.selected().len(),
            threshold: result.threshold,
            metrics: measures(&result.metrics),
        });
    }

    pub(super) fn finish(self, evaluation: &Evaluation) -> Self {
        let (pooled, ranking) = (evaluation.pooled(), evaluation.ranking());
        let base = |(learner, metrics)| BaseLearner { learner, metrics: measures(&metrics) };
        Self {
            metrics: measures(&pooled),
            spread: evaluation.spread().into_iter().collect(),
            confusion: pooled.confusion,
            negative_class: of_negative_class(evaluation),
            base_learners: evaluation.base_learners().into_iter().map(base).collect(),
            order: pooled.named().map(|(name, _)| name).to_vec(),
            roc: ranking.roc(),
            precision_recall: ranking.precision_recall(),
            ..self
        }
    }

    /// The measures over all test rows, under the names that [`Metrics::named`] gives them.
    pub fn metric(&self, name: &str) -> Option<f64> {
        *self.metrics.get(name)?
    }
}

fn measures(metrics: &Metrics) -> Measures {
    metrics.named().into()
}

fn of_negative_class(evaluation: &Evaluation) -> Measures {
    let rows = evaluation.folds.iter().flat_map(|fold| {
        let passed = |&score: &f64| f64::from(score <= fold.threshold);
        fold.labels.iter().map(|label| !label).zip(fold.scores.iter().map(passed))
    });
    let (labels, passed): (Vec<bool>, Vec<f64>) = rows.unzip();
    let mut measures = measures(&Metrics::at(0.5, &labels, &passed));
    measures.retain(|name, _| ["precision", "recall", "f1", "ets", "csi", "pag"].contains(name));
    measures
}
