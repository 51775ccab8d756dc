//! A model's two thresholds, from the scores of items that it was not trained on.

use super::{Corpus, Plan, SplitBy, TrainingError};
use crate::learn::{Fitting, LearnError, Metrics, Pipeline, Ranking, Validation};
use crate::model::Rate;
use crate::record::Thresholds;

/// The shares of benign items that a user's model may flag at each threshold.
const FALSE_POSITIVE_RATES: Thresholds = Thresholds { suspicious: 0.01, malicious: 0.001 };

const MOST_FOLDS: usize = 5;

/// Further folds would each cost a fit and hardly move the thresholds.
const ENOUGH_BENIGN: usize = 1000;

/// Items that a model was not trained on, with its scores for them.
#[derive(Default)]
pub struct Scored {
    pub labels: Vec<bool>,
    pub scores: Vec<f64>,
}

impl Scored {
    /// The lowest thresholds that keep to these shares of false positives.
    pub fn thresholds(&self, false_positive_rate: Thresholds) -> Thresholds {
        let ranking = Ranking::new(&self.labels, &self.scores);
        let at = |share| just_above(ranking.threshold_at(share));
        Thresholds {
            suspicious: at(false_positive_rate.suspicious),
            malicious: at(false_positive_rate.malicious),
        }
    }

    /// The error rates at one threshold.
    pub fn rate(&self, on: String, threshold: f64) -> Rate {
        let metrics = Metrics::at(threshold.next_down(), &self.labels, &self.scores);
        let if_any = |class, rate: f64| self.labels.contains(&class).then_some(rate);
        let rounded = |rate: Option<f64>| rate.map(|rate| (rate * 1e4).round() / 1e4);
        Rate {
            on,
            false_positive_rate: rounded(if_any(false, metrics.false_positive_rate)),
            detection: rounded(if_any(true, metrics.recall)),
            auc: rounded(metrics.auc),
        }
    }

    fn benign(&self) -> usize {
        self.labels.iter().filter(|&&positive| !positive).count()
    }
}

/// Scans give scores to four places, and flag those that reach a threshold.
pub fn just_above(score: f64) -> f64 {
    (((score * 1e4).round() + 1.0) / 1e4).min(1.0)
}

/// Thresholds for a model of the whole corpus, from folds that keep duplicates together.
pub fn from_left_out(
    corpus: &dyn Corpus,
    pipeline: Pipeline,
    fitting: &Fitting,
) -> Result<(Thresholds, Vec<Rate>), TrainingError> {
    let validation = Validation::new(pipeline, *fitting);
    let left_out = match score_folds(corpus, SplitBy::Duplicates, &validation) {
        // A few items can be so alike that keeping them together leaves a fold nothing to learn from.
        Err(TrainingError::Learn(
            LearnError::OneClass { .. }
            | LearnError::TooFewGroups { .. }
            | LearnError::TooFewMinorityRows { .. },
        )) => score_folds(corpus, SplitBy::Stratified, &validation),
        other => other,
    }
    .map_err(|error| match error {
        TrainingError::Learn(cause @ LearnError::TooFewMinorityRows { .. }) => {
            TrainingError::TooFewToLeaveOut(cause)
        }
        other => other,
    })?;
    let mut thresholds = left_out.thresholds(FALSE_POSITIVE_RATES);
    // Too few benign items cannot show a rate of 1%, so the model's own even odds count as well.
    if (left_out.benign() as f64) * FALSE_POSITIVE_RATES.suspicious < 1.0 {
        thresholds.suspicious = thresholds.suspicious.min(0.5);
    }
    thresholds.malicious = thresholds.malicious.max(0.5);
    let on = |level| {
        format!("the {} left-out items that set the thresholds, {level}", left_out.labels.len())
    };
    let rates = vec![
        left_out.rate(on("suspicious"), thresholds.suspicious),
        left_out.rate(on("malicious"), thresholds.malicious),
    ];
    Ok((thresholds, rates))
}

fn score_folds(
    corpus: &dyn Corpus,
    split: SplitBy,
    validation: &Validation,
) -> Result<Scored, TrainingError> {
    let rows: Vec<usize> = (0..corpus.examples().len()).collect();
    let positive = corpus.examples().iter().filter(|example| example.positive).count();
    let folds = positive.min(rows.len() - positive).clamp(2, MOST_FOLDS);
    let mut left_out = Scored::default();
    for split in
        (Plan { split, folds, ..Plan::default() }).splits(corpus, &rows, validation.fitting.seed)?
    {
        let mut result = corpus.test(&split, validation)?;
        left_out.labels.append(&mut result.labels);
        left_out.scores.append(&mut result.scores);
        if left_out.benign() >= ENOUGH_BENIGN {
            break;
        }
    }
    Ok(left_out)
}
