//! Logistic regression that starts from what is already believed about each weight.
//!
//! The general learners draw every weight towards zero and let it take either sign. Mail corpora
//! are too unlike a real mailbox for that: they would teach the traces of their collectors.

use crate::learn::sigmoid;

/// What is believed about one weight before any message is seen.
#[derive(Debug, Clone, Copy)]
pub(super) struct Belief {
    /// The weight in the absence of data.
    pub(super) prior: f64,
    /// The penalty on the squared distance from the prior.
    pub(super) firmness: f64,
    /// The least and the most that the weight may be.
    pub(super) bounds: (f64, f64),
}

impl Belief {
    /// A weight near zero, of either sign.
    pub(super) fn free(firmness: f64) -> Self {
        Self { prior: 0.0, firmness, bounds: (f64::MIN, f64::MAX) }
    }

    /// A weight near `prior`, and never of the other sign.
    pub(super) fn signed(prior: f64, firmness: f64) -> Self {
        Self {
            prior,
            firmness,
            bounds: if prior > 0.0 { (0.0, f64::MAX) } else { (f64::MIN, 0.0) },
        }
    }
}

/// One labelled message.
pub(super) struct Example {
    /// Feature numbers with their values.
    pub(super) features: Vec<(u32, f32)>,
    /// The log-odds that the features add to.
    pub(super) head_start: f64,
    pub(super) is_unwanted: bool,
    pub(super) weight: f64,
}

const NEWTON_STEPS: usize = 12;
const SWEEPS_PER_STEP: usize = 3;
/// A floor on the loss's curvature, which keeps a step short where the model is sure and wrong.
const LEAST_CURVATURE: f64 = 0.02;

/// The weights that minimise the log loss plus the penalties, by coordinate descent on successive
/// quadratic approximations. There is no intercept, so having no features is no evidence.
pub(super) fn fit(examples: &[Example], beliefs: &[Belief]) -> Vec<f64> {
    let mut columns = vec![Vec::new(); beliefs.len()];
    for (row, example) in (0u32..).zip(examples) {
        for &(feature, value) in &example.features {
            columns[feature as usize].push((row, value));
        }
    }
    let mut weights: Vec<f64> = beliefs.iter().map(|belief| belief.prior).collect();
    for _ in 0..NEWTON_STEPS {
        let mut losses: Vec<_> =
            examples.iter().map(|example| Loss::at(example, &weights)).collect();
        for _ in 0..SWEEPS_PER_STEP {
            for ((weight, belief), column) in weights.iter_mut().zip(beliefs).zip(&columns) {
                improve(weight, belief, column, &mut losses);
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
        let p = sigmoid(example.head_start + log_odds(example.features.iter().copied(), weights));
        Self {
            slope: example.weight * (p - f64::from(example.is_unwanted)),
            curvature: example.weight * (p * (1.0 - p)).max(LEAST_CURVATURE),
        }
    }
}

fn improve(weight: &mut f64, belief: &Belief, column: &[(u32, f32)], losses: &mut [Loss]) {
    let mut slope = belief.firmness * (*weight - belief.prior);
    let mut curvature = belief.firmness;
    for &(row, value) in column {
        let (loss, value) = (&losses[row as usize], f64::from(value));
        slope += loss.slope * value;
        curvature += loss.curvature * value * value;
    }
    let step = (*weight - slope / curvature).clamp(belief.bounds.0, belief.bounds.1) - *weight;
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

    const FREE: Belief = Belief { prior: 0.0, firmness: 1e-6, bounds: (f64::MIN, f64::MAX) };

    /// Feature 0 is seen in three unwanted messages for each wanted one; feature 1 is never seen.
    fn examples() -> Vec<Example> {
        let example = |is_unwanted, weight| Example {
            features: vec![(0, 1.0)],
            head_start: 0.0,
            is_unwanted,
            weight,
        };
        vec![example(true, 3.0), example(false, 1.0)]
    }

    #[test]
    fn a_free_weight_is_the_log_odds_and_an_unseen_one_keeps_its_prior() {
        let weights = fit(&examples(), &[FREE, Belief { prior: -2.0, ..FREE }]);
        assert!((weights[0] - 3f64.ln()).abs() < 1e-4, "{weights:?}");
        assert_eq!(weights[1], -2.0);
    }

    #[test]
    fn data_cannot_push_a_weight_past_its_bound() {
        assert_eq!(fit(&examples(), &[Belief { bounds: (f64::MIN, 0.0), ..FREE }]), [0.0]);
    }
}
