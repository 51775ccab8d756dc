//! Cross-validation. Every step of the pipeline is fitted anew on each training part.

use std::time::{Duration, Instant};

use rayon::prelude::*;

use super::dataset::require_minority;
use super::{
    Confusion, Dataset, Fitted, Fitting, LearnError, Learner, Metrics, Model, Pipeline, Progress,
    Ranking, Split, Spread, Trace,
};

const INNER_FOLDS: usize = 5;

/// The probability above which a row is flagged.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Threshold {
    /// The same for every fold.
    Fixed(f64),
    /// The one with the best F1 in a 5-fold cross-validation inside each training part.
    InnerFolds,
}

/// A pipeline to be tested.
#[derive(Clone, Copy)]
pub struct Validation<'a> {
    /// What is fitted on each training part.
    pub pipeline: Pipeline,
    /// The seed, settings and reports of progress.
    pub fitting: Fitting<'a>,
    /// How rows are flagged.
    pub threshold: Threshold,
}

/// What one training part's model made of its test part.
#[derive(Debug, Clone)]
pub struct FoldResult {
    /// The label of each test row.
    pub labels: Vec<bool>,
    /// The probability of each test row.
    pub scores: Vec<f64>,
    /// For a stack, each base learner's own probabilities.
    pub base_scores: Vec<(Learner, Vec<f64>)>,
    /// The threshold that was used.
    pub threshold: f64,
    /// The measures at that threshold.
    pub metrics: Metrics,
    /// The model.
    pub model: Model,
    /// How it came about.
    pub trace: Trace,
    /// How long the fit took, without the choice of a threshold.
    pub fit_time: Duration,
    /// How long it took to score the test rows.
    pub predict_time: Duration,
}

impl<'a> Validation<'a> {
    /// Flags rows above a probability of one half.
    pub fn new(pipeline: Pipeline, fitting: Fitting<'a>) -> Self {
        Self { pipeline, fitting, threshold: Threshold::Fixed(0.5) }
    }

    /// Fits and tests on each split. Folds run in turn, each on all cores, so their times compare.
    pub fn run(&self, data: &Dataset, splits: &[Split]) -> Result<Evaluation, LearnError> {
        let step = self.fitting.stage(Progress::FOLDS, splits.len());
        let fold =
            |split: &Split| self.fold(&data.take_rows(&split.train), &data.take_rows(&split.test));
        let folds = splits.iter().map(|split| fold(split).inspect(|_| step()));
        Ok(Evaluation { folds: folds.collect::<Result<_, _>>()? })
    }

    /// Fits on `train` and tests on `test`.
    pub fn fold(&self, train: &Dataset, test: &Dataset) -> Result<FoldResult, LearnError> {
        let threshold = self.choose_threshold(train)?;
        let start = Instant::now();
        let Fitted { model, trace } = self.pipeline.fit(train, &self.fitting)?;
        let fit_time = start.elapsed();
        let scores = model.probabilities(&test.matrix);
        let predict_time = start.elapsed() - fit_time;
        Ok(FoldResult {
            labels: test.labels.clone(),
            metrics: Metrics::at(threshold, &test.labels, &scores),
            base_scores: model.base_probabilities(&test.matrix),
            scores,
            threshold,
            model,
            trace,
            fit_time,
            predict_time,
        })
    }

    /// The threshold for a model that is fitted on `train`.
    pub(crate) fn choose_threshold(&self, train: &Dataset) -> Result<f64, LearnError> {
        if let Threshold::Fixed(threshold) = self.threshold {
            return Ok(threshold);
        }
        require_minority(&train.labels, INNER_FOLDS, "choosing a threshold on inner folds")?;
        let seed = self.fitting.seed_for("threshold");
        let splits = Split::stratified(&train.labels, INNER_FOLDS, seed.0)?;
        let step = self.fitting.stage("choosing a threshold", INNER_FOLDS);
        let score = |(fold, split): (usize, &Split)| {
            let fitted = self
                .pipeline
                .fit(&train.take_rows(&split.train), &self.fitting.inner(seed.branch(fold)))?;
            step();
            Ok(fitted.model.probabilities(&train.matrix.take_rows(&split.test)))
        };
        let scores: Vec<Vec<f64>> =
            splits.par_iter().enumerate().map(score).collect::<Result<_, LearnError>>()?;
        let labels: Vec<_> =
            splits.iter().flat_map(|split| &split.test).map(|&row| train.labels[row]).collect();
        Ok(Ranking::new(&labels, &scores.concat()).best_f1_threshold())
    }
}

/// The results of all folds.
#[derive(Debug, Clone)]
pub struct Evaluation {
    /// One result for each split, in order.
    pub folds: Vec<FoldResult>,
}

impl Evaluation {
    /// The measures over all test rows together, each row at its own fold's threshold.
    pub fn pooled(&self) -> Metrics {
        let confusion =
            self.folds.iter().fold(Confusion::default(), |sum, fold| sum + fold.metrics.confusion);
        Metrics::new(confusion, &self.ranking())
    }

    /// All test rows together, for drawing curves.
    pub fn ranking(&self) -> Ranking {
        Ranking::new(&self.joined(|fold| &fold.labels), &self.joined(|fold| &fold.scores))
    }

    /// How each of [`Metrics::named`] varies over the folds that have it.
    pub fn spread(&self) -> Vec<(&'static str, Spread)> {
        let folds: Vec<_> = self.folds.iter().map(|fold| fold.metrics.named()).collect();
        let measures = folds.first().into_iter().flatten().enumerate();
        measures
            .filter_map(|(at, &(name, _))| {
                Some((name, Spread::of(folds.iter().filter_map(|fold| fold[at].1))?))
            })
            .collect()
    }

    /// For a stack, each base learner's own measures over all test rows, at one half.
    pub(crate) fn base_learners(&self) -> Vec<(Learner, Metrics)> {
        let labels = self.joined(|fold| &fold.labels);
        let learners =
            self.folds.first().into_iter().flat_map(|fold| &fold.base_scores).enumerate();
        learners
            .map(|(at, &(learner, _))| {
                (learner, Metrics::at(0.5, &labels, &self.joined(|fold| &fold.base_scores[at].1)))
            })
            .collect()
    }

    fn joined<T: Copy>(&self, part: impl Fn(&FoldResult) -> &Vec<T>) -> Vec<T> {
        self.folds.iter().flat_map(part).copied().collect()
    }
}
