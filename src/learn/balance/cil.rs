//! Class-imbalance learning's choice of majority rows.
//!
//! Each round draws as many majority rows as there are minority rows, from each cluster in
//! proportion. A forest learns from them, and the majority rows that it gets right are dropped.

use rayon::prelude::*;

use super::kmeans::{self, Clusters};
use super::{both_classes, with_equal_class_weights};
use crate::learn::dataset::Distinct;
use crate::learn::learners::Classifier;
use crate::learn::matrix::map_distinct_rows;
use crate::learn::{Dataset, Elbow, Fitting, Learner, Progress};

/// Returns the rows of `pool` that were drawn, and those still misjudged at the end.
///
/// Rows are drawn by cluster if there is somewhere to record the `elbow`.
pub fn hard_rows(
    data: &Dataset,
    minority: &[usize],
    mut pool: Vec<usize>,
    elbow: Option<&mut Option<Elbow>>,
    fitting: &Fitting,
) -> [Vec<usize>; 2] {
    let (matrix, seed) = (&data.matrix, fitting.seed_for("cil"));
    let cluster_count =
        elbow.map(|elbow| elbow.insert(kmeans::elbow(matrix, &pool, seed)).clusters);
    let (total, minority_label) = (pool.len(), data.labels[minority[0]]);
    let mut kept = Vec::new();
    while pool.len() > minority.len() {
        (fitting.progress)(Progress {
            stage: "choosing majority rows",
            done: total - pool.len(),
            total,
        });
        let seed = seed.branch(kept.len());
        pool = seed.sample(pool, usize::MAX);
        if let Some(count) = cluster_count {
            let (clusters, _) = Clusters::fit(matrix, &pool, count, seed);
            pool.par_sort_by_cached_key(|&row| clusters.of(matrix.row(row)));
        }
        let (drawn, rest) = draw_evenly(&pool, minority.len());
        let round = Distinct::of(&with_equal_class_weights(both_classes(data, minority, &drawn)));
        // This forest only finds the hard rows, and is no part of the model.
        let mut inner = fitting.inner(seed);
        inner.settings.monotone = false;
        let forest = Classifier::fit(Learner::Forest, &round, &inner);
        let misjudged = map_distinct_rows(&matrix.take_rows(&rest), |row| {
            (forest.probability(row) > 0.5) == minority_label
        });
        pool = rest
            .into_iter()
            .zip(misjudged)
            .filter_map(|(row, misjudged)| misjudged.then_some(row))
            .collect();
        kept.extend(drawn);
    }
    [kept, pool]
}

/// Takes `count` rows at even steps, which from rows sorted by cluster takes each in proportion.
fn draw_evenly(pool: &[usize], count: usize) -> (Vec<usize>, Vec<usize>) {
    let (mut drawn, mut rest) = (Vec::new(), Vec::new());
    for (at, &row) in pool.iter().enumerate() {
        let due = ((at + 1) * count + pool.len() / 2) / pool.len();
        if drawn.len() < due { &mut drawn } else { &mut rest }.push(row);
    }
    (drawn, rest)
}
