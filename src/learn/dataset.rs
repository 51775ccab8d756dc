//! Labelled, weighted rows, and the same with repeated rows merged.

use super::matrix::number_distinct;
use super::random::Seed;
use super::{LearnError, Matrix};

/// A matrix with a label and a weight for each row.
#[derive(Debug, Clone)]
pub struct Dataset {
    pub(super) matrix: Matrix,
    pub(super) labels: Vec<bool>,
    pub(super) weights: Vec<f64>,
}

impl Dataset {
    /// Labels the rows and weighs them equally.
    pub fn new(matrix: Matrix, labels: Vec<bool>) -> Result<Self, LearnError> {
        one_per_row("labels", labels.len(), matrix.height())?;
        Ok(Self { weights: vec![1.0; labels.len()], matrix, labels })
    }

    /// Weighs the rows. Only ratios matter, since fitting scales the weights to a mean of one.
    pub fn with_weights(self, weights: Vec<f64>) -> Result<Self, LearnError> {
        one_per_row("weights", weights.len(), self.labels.len())?;
        match weights.iter().position(|weight| !(weight.is_finite() && *weight > 0.0)) {
            Some(row) => Err(LearnError::Weight(row + 1)),
            None => Ok(Self { weights, ..self }),
        }
    }

    /// The features.
    pub fn matrix(&self) -> &Matrix {
        &self.matrix
    }

    /// Whether each row is positive.
    pub fn labels(&self) -> &[bool] {
        &self.labels
    }

    /// The given rows, in the given order.
    pub fn take_rows(&self, rows: &[usize]) -> Self {
        Self {
            matrix: self.matrix.take_rows(rows),
            labels: rows.iter().map(|&row| self.labels[row]).collect(),
            weights: rows.iter().map(|&row| self.weights[row]).collect(),
        }
    }

    /// The given distinct columns, renumbered from zero in the given order.
    pub fn take_columns(&self, columns: &[u32]) -> Self {
        self.with_matrix(self.matrix.take_columns(columns))
    }

    pub(super) fn with_matrix(&self, matrix: Matrix) -> Self {
        Self { matrix, labels: self.labels.clone(), weights: self.weights.clone() }
    }

    /// The rows that remain when positive ones are dropped at random, down to one for every
    /// `ratio` negative rows.
    pub(crate) fn thinned_rows(&self, ratio: usize, seed: u64) -> Vec<usize> {
        let [mut rows, positive] = rows_by_class(&self.labels);
        rows.extend(Seed(seed).named("thin").sample(positive, rows.len() / ratio.max(1)));
        rows.sort_unstable();
        rows
    }

    pub(super) fn mean_weight(&self) -> f64 {
        self.weights.iter().sum::<f64>() / self.weights.len() as f64
    }

    /// The summed weight of the negative rows and of the positive rows.
    pub(super) fn class_weights(&self) -> [f64; 2] {
        let mut totals = [0.0; 2];
        for (&label, weight) in self.labels.iter().zip(&self.weights) {
            totals[usize::from(label)] += weight;
        }
        totals
    }
}

pub(super) fn one_per_row(what: &'static str, found: usize, rows: usize) -> Result<(), LearnError> {
    if found == rows { Ok(()) } else { Err(LearnError::Length { what, found, rows }) }
}

/// The negative rows and the positive rows.
pub(super) fn rows_by_class(labels: &[bool]) -> [Vec<usize>; 2] {
    [false, true].map(|class| (0..labels.len()).filter(|&row| labels[row] == class).collect())
}

/// Checks that both classes have `needed` rows.
pub(super) fn require_minority(
    labels: &[bool],
    needed: usize,
    purpose: &str,
) -> Result<(), LearnError> {
    let positive = labels.iter().filter(|&&label| label).count();
    let negative = labels.len() - positive;
    match positive.min(negative) {
        0 => Err(LearnError::OneClass { positive, negative }),
        found if found < needed => {
            Err(LearnError::TooFewMinorityRows { purpose: purpose.to_owned(), needed, found })
        }
        _ => Ok(()),
    }
}

/// A dataset in which rows that agree in features and label are one row with their summed weight.
///
/// Most rows of a permission table repeat an earlier one, so this is what learners work on.
pub(super) struct Distinct {
    pub data: Dataset,
    /// How many original rows each row stands for.
    pub counts: Vec<u32>,
    /// For each original row, the row that it went into and the weight that it brought.
    pub originals: Vec<(u32, f32)>,
}

impl Distinct {
    pub fn of(data: &Dataset) -> Self {
        let numbers = number_distinct(data.matrix.rows().zip(&data.labels));
        let mean_weight = data.mean_weight();
        let (mut firsts, mut counts, mut weights) = (Vec::new(), Vec::new(), Vec::new());
        let mut originals = Vec::with_capacity(numbers.len());
        for (row, &number) in numbers.iter().enumerate() {
            if number == firsts.len() {
                firsts.push(row);
                counts.push(0);
                weights.push(0.0);
            }
            let weight = data.weights[row] / mean_weight;
            counts[number] += 1;
            weights[number] += weight;
            originals.push((number as u32, weight as f32));
        }
        Self { data: Dataset { weights, ..data.take_rows(&firsts) }, counts, originals }
    }
}
