//! Gradient boosting and AdaBoost: trees grown in turn, each on the mistakes of those before.

use super::forest::labelled_samples;
use crate::learn::Fitting;
use crate::learn::dataset::Distinct;
use crate::learn::logistic::sigmoid;
use crate::learn::tree::{self, Binned, Ensemble, Link, Node, Sample, Splitter};

const LEARNING_RATE: f64 = 0.1;

/// Bounds a Newton step, which is huge for a row that the model is wrongly sure of.
const LONGEST_STEP: f64 = 10.0;
const LEAST_CURVATURE: f64 = 1e-4;

/// Bounds the say of a tree that makes no mistake.
const LEAST_ERROR: f64 = 1e-6;

/// Boosting on the logistic loss.
pub fn gradient_boosting(rows: &Distinct, fitting: &Fitting) -> Ensemble {
    let data = &rows.data;
    let binned = Binned::for_all_columns(&data.matrix).monotone(fitting.settings.monotone);
    let mut splitter = Splitter::new(&binned);
    let (shape, seed) = (fitting.settings.shape(100, 3), fitting.seed_for("boosting"));
    let step = fitting.stage("boosting", shape.trees);

    let [negative, positive] = data.class_weights();
    let prior = (positive / negative).ln();
    let mut log_odds = vec![prior; data.labels.len()];
    let trees = (0..shape.trees).map(|_| {
        let sample = |(row, &log_odds): (usize, &f64)| {
            let (probability, weight) = (sigmoid(log_odds), data.weights[row]);
            let curvature = (probability * (1.0 - probability)).max(LEAST_CURVATURE);
            Sample::new(
                row,
                rows.counts[row],
                weight * curvature,
                weight * (f64::from(data.labels[row]) - probability),
            )
        };
        let mut samples: Vec<_> = log_odds.iter().enumerate().map(sample).collect();
        let shrink =
            |newton_step: f64| LEARNING_RATE * newton_step.clamp(-LONGEST_STEP, LONGEST_STEP);
        let nodes =
            tree::grow(&mut splitter, &mut samples, &shape, seed, shrink, |leaf, output| {
                leaf.iter().for_each(|sample| log_odds[sample.row as usize] += output);
            });
        step();
        nodes
    });
    Ensemble::new(trees.collect(), &binned, Link::LogOdds(prior as f32))
}

/// Discrete AdaBoost. The weighted vote estimates the log-odds, which gives the probability.
pub fn adaboost(rows: &Distinct, fitting: &Fitting) -> Ensemble {
    let data = &rows.data;
    let binned = Binned::for_all_columns(&data.matrix).monotone(fitting.settings.monotone);
    let mut splitter = Splitter::new(&binned);
    let (shape, seed) = (fitting.settings.shape(50, 1), fitting.seed_for("adaboost"));
    let step = fitting.stage("boosting", shape.trees);

    let mut weights = data.weights.clone();
    let total: f64 = weights.iter().sum();
    let mut wrong = vec![false; weights.len()];
    let mut trees = Vec::new();
    while trees.len() < shape.trees {
        let vote = |share: f64| if share > 0.5 { 1.0 } else { -1.0 };
        let mut samples = labelled_samples(rows, &weights);
        let mut nodes =
            tree::grow(&mut splitter, &mut samples, &shape, seed, vote, |leaf, vote| {
                leaf.iter()
                    .map(|sample| sample.row as usize)
                    .for_each(|row| wrong[row] = data.labels[row] != (vote > 0.0));
            });
        let error = weights
            .iter()
            .zip(&wrong)
            .map(|(weight, &wrong)| weight * f64::from(wrong))
            .sum::<f64>()
            / total;
        let say = ((1.0 - error) / error.max(LEAST_ERROR)).ln().max(0.0);
        nodes.iter_mut().for_each(|node| node.value = Node::leaf(node.output() * say).value);
        trees.push(nodes);
        step();
        if !(LEAST_ERROR..0.5).contains(&error) {
            break;
        }
        // The mistakes and the rest get half of the weight each.
        let factors = [0.5 / (1.0 - error), 0.5 / error];
        weights
            .iter_mut()
            .zip(&wrong)
            .for_each(|(weight, &wrong)| *weight *= factors[usize::from(wrong)]);
    }
    Ensemble::new(trees, &binned, Link::LogOdds(0.0))
}
