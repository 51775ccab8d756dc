//! Choosing the columns to learn from.

mod afsga;

use rayon::prelude::*;

use super::{Dataset, Fitting, Generation, Select};

/// The columns that a [`Select`] kept.
#[derive(Debug, Clone, PartialEq)]
pub struct Selection {
    /// The columns, in ascending order.
    pub columns: Vec<u32>,
    /// The same columns with their scores, best first. Empty if nothing was ranked.
    pub scores: Vec<(u32, f64)>,
    /// The fitness curve of AFSGA's first search.
    pub fitness: Vec<Generation>,
}

/// The weight of some negative rows and of some positive rows.
type ClassWeights = [f64; 2];

impl Select {
    /// Chooses columns from `data`, which must be training rows only.
    pub fn choose(self, data: &Dataset, fitting: &Fitting) -> Selection {
        let (mut scores, count, fitness) = match self {
            Self::None => {
                let columns = (0..data.matrix.width() as u32).collect();
                return Selection { columns, scores: Vec::new(), fitness: Vec::new() };
            }
            Self::FrequencyGap(count) => (score_columns(data, frequency_gap), count, Vec::new()),
            Self::GainRatio(count) => (score_columns(data, gain_ratio), count, Vec::new()),
            Self::Afsga(percent) => {
                let (scores, fitness) = afsga::choose(&data.matrix, percent, fitting);
                (scores, usize::MAX, fitness)
            }
        };
        scores.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        scores.truncate(count);
        let mut columns: Vec<u32> = scores.iter().map(|&(column, _)| column).collect();
        columns.sort_unstable();
        Selection { columns, scores, fitness }
    }
}

/// Scores each column at its best threshold. A flag has only one, which gives the papers' formulas.
fn score_columns(data: &Dataset, score: fn(ClassWeights, ClassWeights) -> f64) -> Vec<(u32, f64)> {
    let all = data.class_weights();
    let best_score = |cells: Vec<(u32, f32)>| {
        let mut zeros = all;
        let mut values = Vec::with_capacity(cells.len() + 1);
        for &(row, value) in &cells {
            let (class, weight) =
                (usize::from(data.labels[row as usize]), data.weights[row as usize]);
            zeros[class] -= weight;
            values.push((value, class, weight));
        }
        if cells.len() < data.labels.len() {
            values.extend([0, 1].map(|class| (0.0, class, zeros[class].max(0.0))));
        }
        values.sort_by(|a, b| b.0.total_cmp(&a.0));
        let (mut above, mut best) = ([0.0; 2], 0.0_f64);
        for (&(value, class, weight), next) in values.iter().zip(values.iter().skip(1)) {
            above[class] += weight;
            if next.0 < value {
                best = best.max(score(above, all));
            }
        }
        best
    };
    let columns = data.matrix.by_column().into_par_iter().enumerate();
    columns.map(|(column, cells)| (column as u32, best_score(cells))).collect()
}

fn frequency_gap(above: ClassWeights, all: ClassWeights) -> f64 {
    (above[1] / all[1] - above[0] / all[0]).abs()
}

fn gain_ratio(above: ClassWeights, all: ClassWeights) -> f64 {
    let below = [0, 1].map(|class| (all[class] - above[class]).max(0.0));
    let sides = [above, below].map(|side| side[0] + side[1]);
    let remaining = (sides[0] * entropy(above) + sides[1] * entropy(below)) / (all[0] + all[1]);
    let split_information = entropy(sides);
    if split_information > 0.0 { (entropy(all) - remaining) / split_information } else { 0.0 }
}

fn entropy(parts: [f64; 2]) -> f64 {
    let shares = parts.iter().filter(|&&part| part > 0.0).map(|part| part / (parts[0] + parts[1]));
    shares.map(|share| -share * share.log2()).sum()
}
