//! How well scores tell the classes apart. A row is flagged when its score is above the threshold.

use std::ops::Add;

use serde::{Deserialize, Serialize};

/// Rows by their class and by whether they were flagged.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Confusion {
    /// Positive and flagged.
    pub true_positives: usize,
    /// Negative but flagged.
    pub false_positives: usize,
    /// Positive but not flagged.
    pub false_negatives: usize,
    /// Negative and not flagged.
    pub true_negatives: usize,
}

impl Confusion {
    /// Counts the rows at one threshold.
    pub fn at(threshold: f64, labels: &[bool], scores: &[f64]) -> Self {
        let mut counts = Self::default();
        for (&label, &score) in labels.iter().zip(scores) {
            match (label, score > threshold) {
                (true, true) => counts.true_positives += 1,
                (false, true) => counts.false_positives += 1,
                (true, false) => counts.false_negatives += 1,
                (false, false) => counts.true_negatives += 1,
            }
        }
        counts
    }
}

impl Add for Confusion {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            true_positives: self.true_positives + other.true_positives,
            false_positives: self.false_positives + other.false_positives,
            false_negatives: self.false_negatives + other.false_negatives,
            true_negatives: self.true_negatives + other.true_negatives,
        }
    }
}

/// The measures of one test, as fractions, for the positive class. Nothing out of nothing is zero.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Metrics {
    /// The share of rows that were judged rightly.
    pub accuracy: f64,
    /// The share of flagged rows that are positive.
    pub precision: f64,
    /// The share of positive rows that were flagged.
    pub recall: f64,
    /// The harmonic mean of precision and recall.
    pub f1: f64,
    /// The share of negative rows that were flagged.
    #[serde(rename = "false_alarms")]
    pub false_positive_rate: f64,
    /// The area under the ROC curve. Like the two below, it needs both classes.
    pub auc: Option<f64>,
    /// The best recall with at most 1% false positives.
    pub detection_at_1_percent: Option<f64>,
    /// The best recall with at most 0.1% false positives.
    pub detection_at_0_1_percent: Option<f64>,
    /// The equitable threat score: CSI less the hits that chance would bring.
    pub ets: f64,
    /// The critical success index: hits over hits, misses and false positives.
    pub csi: f64,
    /// Post agreement, the forecasters' name for precision.
    pub pag: f64,
    /// The counts behind the measures.
    pub confusion: Confusion,
}

impl Metrics {
    /// Measures scores against labels at one threshold.
    pub fn at(threshold: f64, labels: &[bool], scores: &[f64]) -> Self {
        Self::new(Confusion::at(threshold, labels, scores), &Ranking::new(labels, scores))
    }

    pub(super) fn new(confusion: Confusion, ranking: &Ranking) -> Self {
        let hits = confusion.true_positives as f64;
        let false_positives = confusion.false_positives as f64;
        let misses = confusion.false_negatives as f64;
        let passes = confusion.true_negatives as f64;
        let rows = hits + false_positives + misses + passes;
        let chance_hits = ratio((hits + misses) * (hits + false_positives), rows);
        let precision = ratio(hits, hits + false_positives);
        Self {
            accuracy: ratio(hits + passes, rows),
            precision,
            recall: ratio(hits, hits + misses),
            f1: ratio(2.0 * hits, 2.0 * hits + false_positives + misses),
            false_positive_rate: ratio(false_positives, false_positives + passes),
            auc: ranking.auc(),
            detection_at_1_percent: ranking.detection_at(0.01),
            detection_at_0_1_percent: ranking.detection_at(0.001),
            ets: ratio(hits - chance_hits, hits + misses + false_positives - chance_hits),
            csi: ratio(hits, hits + misses + false_positives),
            pag: precision,
            confusion,
        }
    }

    /// Each measure under the name of its field.
    pub(crate) fn named(&self) -> [(&'static str, Option<f64>); 11] {
        [
            ("accuracy", Some(self.accuracy)),
            ("precision", Some(self.precision)),
            ("recall", Some(self.recall)),
            ("f1", Some(self.f1)),
            ("false_alarms", Some(self.false_positive_rate)),
            ("auc", self.auc),
            ("detection_at_1_percent", self.detection_at_1_percent),
            ("detection_at_0_1_percent", self.detection_at_0_1_percent),
            ("ets", Some(self.ets)),
            ("csi", Some(self.csi)),
            ("pag", Some(self.pag)),
        ]
    }
}

fn ratio(part: f64, whole: f64) -> f64 {
    if whole == 0.0 { 0.0 } else { part / whole }
}

/// What is flagged at every threshold. Rows with equal scores are flagged together.
#[derive(Debug, Clone)]
pub struct Ranking {
    /// From flagging nothing to flagging everything.
    steps: Vec<Step>,
    positives: f64,
    negatives: f64,
}

#[derive(Debug, Clone, Copy)]
struct Step {
    threshold: f64,
    hits: f64,
    false_positives: f64,
}

impl Ranking {
    /// Ranks rows by their probabilities.
    pub fn new(labels: &[bool], scores: &[f64]) -> Self {
        let mut rows: Vec<(f64, bool)> =
            scores.iter().copied().zip(labels.iter().copied()).collect();
        rows.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        let (mut hits, mut false_positives) = (0.0, 0.0);
        let mut steps =
            vec![Step { threshold: rows.first().map_or(1.0, |top| top.0), hits, false_positives }];
        for (at, &(score, label)) in rows.iter().enumerate() {
            *(if label { &mut hits } else { &mut false_positives }) += 1.0;
            let threshold = match rows.get(at + 1) {
                Some(&(next, _)) if next == score => continue,
                Some(&(next, _)) => score.midpoint(next).min(score.next_down()),
                None => score.min(0.0).next_down(),
            };
            steps.push(Step { threshold, hits, false_positives });
        }
        Self { steps, positives: hits, negatives: false_positives }
    }

    fn has_both_classes(&self) -> bool {
        self.positives > 0.0 && self.negatives > 0.0
    }

    /// The area under the ROC curve, if both classes are present.
    pub fn auc(&self) -> Option<f64> {
        let strips = self.steps.windows(2).map(|pair| {
            (pair[1].false_positives - pair[0].false_positives)
                * pair[0].hits.midpoint(pair[1].hits)
        });
        self.has_both_classes().then(|| strips.sum::<f64>() / (self.positives * self.negatives))
    }

    fn last_step_within(&self, false_positive_rate: f64) -> Step {
        let within = self
            .steps
            .partition_point(|step| step.false_positives <= false_positive_rate * self.negatives);
        self.steps[within.saturating_sub(1)]
    }

    /// The best recall with at most this share of false positives, if both classes are present.
    pub fn detection_at(&self, false_positive_rate: f64) -> Option<f64> {
        self.has_both_classes()
            .then(|| self.last_step_within(false_positive_rate).hits / self.positives)
    }

    /// The threshold that flags the most with at most this share of false positives.
    pub fn threshold_at(&self, false_positive_rate: f64) -> f64 {
        self.last_step_within(false_positive_rate).threshold
    }

    /// The threshold with the best F1.
    pub fn best_f1_threshold(&self) -> f64 {
        let f1 =
            |step: &Step| ratio(2.0 * step.hits, step.hits + step.false_positives + self.positives);
        self.steps.iter().max_by(|a, b| f1(a).total_cmp(&f1(b))).map_or(0.5, |step| step.threshold)
    }

    /// The ROC curve, as false positive rate and recall.
    pub fn roc(&self) -> Vec<(f64, f64)> {
        let point = |step: &Step| {
            (ratio(step.false_positives, self.negatives), ratio(step.hits, self.positives))
        };
        self.steps.iter().map(point).collect()
    }

    /// The precision-recall curve, as recall and precision.
    pub fn precision_recall(&self) -> Vec<(f64, f64)> {
        let point = |step: &Step| {
            (ratio(step.hits, self.positives), step.hits / (step.hits + step.false_positives))
        };
        self.steps[1..].iter().map(point).collect()
    }
}

/// How one measure varies over folds.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Spread {
    /// The mean.
    pub mean: f64,
    /// The sample standard deviation, or zero for one value.
    pub deviation: f64,
    /// The lowest value.
    pub min: f64,
    /// The highest value.
    pub max: f64,
}

impl Spread {
    /// The spread of the values, if there are any.
    pub fn of(values: impl IntoIterator<Item = f64>) -> Option<Self> {
        let values: Vec<f64> = values.into_iter().collect();
        let min = values.iter().copied().reduce(f64::min)?;
        let max = values.iter().copied().reduce(f64::max)?;
        let count = values.len() as f64;
        let mean = values.iter().sum::<f64>() / count;
        let squares = values.iter().map(|value| (value - mean).powi(2)).sum();
        Some(Self { mean, deviation: ratio(squares, count - 1.0).sqrt(), min, max })
    }
}
