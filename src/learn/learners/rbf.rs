//! The SVM with a Gaussian kernel, solved by sequential minimal optimisation.
//!
//! Pairs are chosen by second-order gain (Fan, Chen and Lin, 2005), as in LIBSVM.

use std::collections::VecDeque;
use std::rc::Rc;

use super::linear::platt_slope;
use crate::learn::logistic::sigmoid;
use crate::learn::points::Points;
use crate::learn::scale::Moments;
use crate::learn::{Dataset, LearnError, Matrix, Row};

/// LIBSVM's stopping tolerance and cache size.
const TOLERANCE: f64 = 1e-3;
const CACHE_BYTES: usize = 200 << 20;
const MOST_STEPS_PER_ROW: usize = 100;
/// Stands in for the curvature between two equal rows, which is zero.
const LEAST_CURVATURE: f64 = 1e-12;

/// Log-odds that are a weighted sum of similarities to the support vectors.
#[derive(Debug, Clone)]
pub struct KernelSvm {
    pub kernel: Kernel,
    pub coefficients: Vec<f32>,
    pub bias: f32,
}

#[derive(Debug, Clone)]
pub struct Kernel {
    pub gamma: f32,
    pub points: Points,
}

impl Kernel {
    fn similarities(&self, row: Row) -> Vec<f32> {
        let mut values = self.points.distances(row);
        values.iter_mut().for_each(|value| *value = decay(self.gamma * *value));
        values
    }
}

impl KernelSvm {
    pub fn fit(data: &Dataset, cost: f64) -> Self {
        let kernel = Kernel { gamma: gamma(data), points: Points::new(&data.matrix) };
        let mut duals: Vec<_> = data
            .labels
            .iter()
            .zip(&data.weights)
            .map(|(&label, weight)| Dual::new(label, cost * weight))
            .collect();
        let bias = solve(&mut duals, &mut Cache::new(&kernel, &data.matrix));

        let decision =
            |(dual, &label): (&Dual, &bool)| if label { 1.0 } else { -1.0 } - dual.residual + bias;
        let slope =
            platt_slope(&duals.iter().zip(&data.labels).map(decision).collect::<Vec<_>>(), data);
        let support: Vec<usize> = (0..duals.len()).filter(|&row| duals[row].value != 0.0).collect();
        Self {
            kernel: Kernel { points: Points::new(&data.matrix.take_rows(&support)), ..kernel },
            coefficients: support.iter().map(|&row| (slope * duals[row].value) as f32).collect(),
            bias: (slope * bias) as f32,
        }
    }

    pub fn probability(&self, row: Row) -> f64 {
        let terms = self.kernel.similarities(row).into_iter().zip(&self.coefficients);
        sigmoid(
            f64::from(self.bias)
                + terms
                    .map(|(similarity, coefficient)| f64::from(similarity * coefficient))
                    .sum::<f64>(),
        )
    }

    pub fn validate(&self, width: usize) -> Result<(), LearnError> {
        self.kernel.points.validate(self.coefficients.len(), width)
    }
}

/// scikit-learn's default: one over the number of columns times the variance of all cells.
fn gamma(data: &Dataset) -> f32 {
    let mut cells = Moments::default();
    for (row, &weight) in data.matrix.rows().zip(&data.weights) {
        row.values.iter().for_each(|&value| cells.add(value, weight));
    }
    let width = data.matrix.width() as f64;
    let (_, variance) = cells.mean_and_variance(width * data.weights.iter().sum::<f64>());
    if variance > 0.0 { (width * variance).recip() as f32 } else { 1.0 }
}

/// One row's signed multiplier.
struct Dual {
    value: f64,
    lowest: f64,
    highest: f64,
    /// The row's sign less its decision without the bias, which is also the slope of the objective.
    residual: f64,
}

impl Dual {
    fn new(label: bool, cost: f64) -> Self {
        let (lowest, highest, residual) = if label { (0.0, cost, 1.0) } else { (-cost, 0.0, -1.0) };
        Self { value: 0.0, lowest, highest, residual }
    }
}

/// Raises one multiplier and lowers another until no pair would gain. Returns the bias.
fn solve(duals: &mut [Dual], cache: &mut Cache) -> f64 {
    let mut bias = 0.0;
    for _ in 0..MOST_STEPS_PER_ROW * duals.len() {
        let (mut rising, mut top) = (0, f64::NEG_INFINITY);
        for (row, dual) in duals.iter().enumerate() {
            if dual.residual > top && dual.value < dual.highest {
                (rising, top) = (row, dual.residual);
            }
        }
        let rising_row = cache.row(rising);
        let curvature = |row: usize| (2.0 - 2.0 * f64::from(rising_row[row])).max(LEAST_CURVATURE);
        let (mut falling, mut best_gain, mut widest_gap) = (0, 0.0, 0.0);
        for (row, dual) in duals.iter().enumerate() {
            let gap = if dual.value > dual.lowest { top - dual.residual } else { 0.0 };
            widest_gap = if gap > widest_gap { gap } else { widest_gap };
            if gap * gap.abs() > best_gain * curvature(row) {
                (falling, best_gain) = (row, gap * gap / curvature(row));
            }
        }
        bias = top - widest_gap / 2.0;
        if widest_gap < TOLERANCE {
            break;
        }

        let (up, down) = (&duals[rising], &duals[falling]);
        let step = ((top - down.residual) / curvature(falling))
            .min(up.highest - up.value)
            .min(down.value - down.lowest);
        duals[rising].value += step;
        duals[falling].value -= step;
        for ((dual, up), down) in
            duals.iter_mut().zip(rising_row.iter()).zip(cache.row(falling).iter())
        {
            dual.residual -= step * f64::from(up - down);
        }
    }
    bias
}

/// Rows of the kernel matrix. When it is full, the oldest goes.
struct Cache<'a> {
    kernel: &'a Kernel,
    matrix: &'a Matrix,
    rows: Vec<Option<Rc<Vec<f32>>>>,
    oldest_first: VecDeque<usize>,
}

impl<'a> Cache<'a> {
    fn new(kernel: &'a Kernel, matrix: &'a Matrix) -> Self {
        Self { kernel, matrix, rows: vec![None; matrix.height()], oldest_first: VecDeque::new() }
    }

    fn row(&mut self, row: usize) -> Rc<Vec<f32>> {
        if self.oldest_first.len() * self.rows.len() * size_of::<f32>() > CACHE_BYTES
            && let Some(oldest) = self.oldest_first.pop_front()
        {
            self.rows[oldest] = None;
        }
        Rc::clone(self.rows[row].get_or_insert_with(|| {
            self.oldest_first.push_back(row);
            Rc::new(self.kernel.similarities(self.matrix.row(row)))
        }))
    }
}

/// `e^-x` for `x ≥ 0`, to six digits. Unlike a call of `exp`, this vectorises.
fn decay(x: f32) -> f32 {
    // Adding this rounds to a whole number, and leaves that number in the low bits.
    const ROUNDER: f32 = (3 << 22) as f32;
    // Written so that NaN, from distances that overflowed, counts as far away.
    let x = if x < 60.0 { x.max(0.0) } else { 60.0 };
    let exponent = -x * std::f32::consts::LOG2_E;
    let rounded = exponent + ROUNDER;
    let rest = (exponent - (rounded - ROUNDER)) * std::f32::consts::LN_2;
    let series = [1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0]
        .iter()
        .fold(1.0 / 720.0, |sum, term| sum * rest + term);
    series * f32::from_bits(rounded.to_bits().wrapping_add(127) << 23)
}

#[cfg(test)]
mod tests {
    #[test]
    fn decay_agrees_with_exp() {
        for x in (0..3000).map(|step| step as f32 / 100.0) {
            assert!((super::decay(x) / (-x).exp() - 1.0).abs() < 5e-6, "{x}");
        }
    }
}
