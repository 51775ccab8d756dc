//! Logistic regression that starts from what is already believed about each weight.
//!
//! The general learners draw every weight towards zero and let it take either sign. Mail corpora
//! are too unlike a real mailbox for that: they would teach the traces of their collectors.

use crate::learn::sigmoid;

/// What is believed about one weight before any message is seen.
#[derive(Debug, Clone, Copy)]
pub(super) struct Prior {
    /// The weight in the absence of data.
    pub(super) mean: f64,
    /// The L2 penalty on the distance from the mean.
    pub(super) penalty: f64,
    /// The least and the most that the weight may be.
    pub(super) bounds: (f64, f64),
}

impl Prior {
    /// A weight near zero, of either sign.
    pub(super) fn free(penalty: f64) -> Self {
        Self { mean: 0.0, penalty, bounds: (f64::MIN, f64::MAX) }
    }

    /// A weight near `mean`, and never of the other sign. A mean of zero stays zero.
    pub(super) fn signed(mean: f64, penalty: f64) -> Self {
        Self {
            mean,
            penalty,
            bounds: (
                if mean < 0.0 { f64::MIN } else { 0.0 },
                if mean > 0.0 { f64::MAX } else { 0.0 },
            ),
        }
    }
}

/// One labelled message.
pub(super) struct Example {
    /// Feature numbers with their values.
    pub(super) features: Vec<(u32, f32)>,
    /// The log-odds that the features add to.
    pub(super) offset: f64,
    pub(super) is_unwanted: bool,
    pub(super) weight: f64,
}

const NEWTON_STEPS: usize = 12;
const SWEEPS_PER_STEP: usize = 3;
/// A floor on the loss's curvature, which keeps a step short where the model is sure and wrong.
const LEAST_CURVATURE: f64 = 0.02;

/// The weights that minimise the log loss plus the penalties, by coordinate descent on successive
/// quadratic approximations. An intercept is a feature that every example has.
pub(super) fn fit(examples: &[Example], priors: &[Prior]) -> Vec<f64> {
    let mut columns = vec![Vec::new(); priors.len()];
    for (row, example) in (0u32..).zip(examples) {
        for &(feature, value) in &example.features {
            columns[feature as usize].push((row, value));
        }
    }
    let mut weights: Vec<f64> = priors.iter().map(|prior| prior.mean).collect();
    for _ in 0..NEWTON_STEPS {
        let mut losses: Vec<_> =
            examples.iter().map(|example| Loss::at(example, &weights)).collect();
        for _ in 0..SWEEPS_PER_STEP {
            for ((weight, prior), column) in weights.iter_mut().zip(priors).zip(&columns) {
                improve(weight, prior, column, &mut losses);
            }
        }
    }
    weights
}

/// The weighted sum of some features.
pub(super) fn log_odds(features: impl IntoIterator<Item = (u32, f32)>, weights: &[f64]) -> f64 {
    features.into_iter().map(|(number, value)| weights[number as usize] * f64::from(value)).sum()
}

/// The first two derivatives of one example's loss by its log-odds.
struct Loss {
    slope: f64,
    curvature: f64,
}

impl Loss {
    fn at(example: &Example, weights: &[f64]) -> Self {
        let p = sigmoid(example.offset + log_odds(example.features.iter().copied(), weights));
        Self {
            slope: example.weight * (p - f64::from(example.is_unwanted)),
            curvature: example.weight * (p * (1.0 - p)).max(LEAST_CURVATURE),
        }
    }
}

fn improve(weight: &mut f64, prior: &Prior, column: &[(u32, f32)], losses: &mut [Loss]) {
    let mut slope = prior.penalty * (*weight - prior.mean);
    let mut curvature = prior.penalty;
    for &(row, value) in column {
        let (loss, value) = (&losses[row as usize], f64::from(value));
        slope += loss.slope * value;
        curvature += loss.curvature * value * value;
    }
    let step = (*weight - slope / curvature).clamp(prior.bounds.0, prior.bounds.1) - *weight;
    if step != 0.0 {
        *weight += step;
        for &(row, value) in column {
            let loss = &mut losses[row as usize];
            loss.slope += loss.curvature * f64::from(value) * step;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FREE: Prior = Prior { mean: 0.0, penalty: 1e-6, bounds: (f64::MIN, f64::MAX) };

    /// Feature 0 is seen in three unwanted messages for each wanted one; feature 1 is never seen.
    fn examples() -> Vec<Example> {
        let example = |is_unwanted, weight| Example {
            features: vec![(0, 1.0)],
            offset: 0.0,
            is_unwanted,
            weight,
        };
        vec![example(true, 3.0), example(false, 1.0)]
    }

    #[test]
    fn a_free_weight_is_the_log_odds_and_an_unseen_one_keeps_its_prior() {
        let weights = fit(&examples(), &[FREE, Prior { mean: -2.0, ..FREE }]);
        assert!((weights[0] - 3f64.ln()).abs() < 1e-4, "{weights:?}");
        assert_eq!(weights[1], -2.0);
    }

    #[test]
    fn data_cannot_push_a_weight_past_its_bound() {
        assert_eq!(fit(&examples(), &[Prior { bounds: (f64::MIN, 0.0), ..FREE }]), [0.0]);
    }
}
