//! K-means, with the elbow method to choose the number of clusters.

use rand::RngExt;
use rayon::prelude::*;

use crate::learn::random::Seed;
use crate::learn::{Elbow, Matrix, Row};

const MOST_CLUSTERS: usize = 10;
const MOST_ITERATIONS: usize = 30;

/// Centres are fitted on at most this many rows, which is hundreds for each.
const MOST_ROWS: usize = 2000;

/// A number for each cluster. Rows meet all centres at once, in vector instructions.
type PerCluster = [f32; MOST_CLUSTERS];

/// Fitted centres.
pub struct Clusters {
    /// For each column, its value in each centre.
    centres: Vec<PerCluster>,
    /// Infinite for a cluster that does not exist, which keeps rows away from it.
    squared_norms: PerCluster,
}

/// Chooses the number of clusters at which the inertia lies furthest below the curve's chord.
pub fn elbow(matrix: &Matrix, rows: &[usize], seed: Seed) -> Elbow {
    let fit = |count| Clusters::fit(matrix, rows, count, seed).1;
    let inertia: Vec<f64> = (1..=MOST_CLUSTERS).into_par_iter().map(fit).collect();
    let slope = (inertia[MOST_CLUSTERS - 1] - inertia[0]) / (MOST_CLUSTERS - 1) as f64;
    let height = |at: usize| inertia[at] - slope * at as f64;
    let bend = (0..MOST_CLUSTERS).min_by(|&a, &b| height(a).total_cmp(&height(b)));
    Elbow { clusters: bend.unwrap_or(0) + 1, inertia }
}

impl Clusters {
    /// Runs Lloyd's iterations from k-means++ starts. Also returns the mean squared distance.
    pub fn fit(matrix: &Matrix, rows: &[usize], count: usize, seed: Seed) -> (Self, f64) {
        let rows: Vec<Row> =
            seed.sample(rows.to_vec(), MOST_ROWS).iter().map(|&row| matrix.row(row)).collect();
        let mut clusters = Self::spread_out(&rows, matrix.width(), count, seed);
        let (mut members, mut inertia) = (Vec::new(), 0.0);
        for _ in 0..MOST_ITERATIONS {
            let (nearest, distances): (Vec<_>, Vec<_>) =
                rows.iter().map(|&row| clusters.nearest(row)).unzip();
            inertia = distances.iter().map(|&distance| f64::from(distance)).sum::<f64>()
                / rows.len() as f64;
            if nearest == members {
                break;
            }
            members = nearest;
            clusters = Self::means(&rows, &members, matrix.width());
        }
        (clusters, inertia)
    }

    /// Draws each next centre with a chance in proportion to its squared distance from those before.
    fn spread_out(rows: &[Row], width: usize, count: usize, seed: Seed) -> Self {
        let mut generator = seed.named("centres").generator();
        let mut starts = vec![rows[0]];
        loop {
            let clusters = Self::means(&starts, &Vec::from_iter(0..starts.len()), width);
            if starts.len() == count {
                return clusters;
            }
            let mut total = 0.0;
            let running: Vec<f64> = rows
                .iter()
                .map(|&row| {
                    total += f64::from(clusters.nearest(row).1);
                    total
                })
                .collect();
            let drawn = generator.random::<f64>() * total;
            starts.push(rows[running.partition_point(|&sum| sum < drawn).min(rows.len() - 1)]);
        }
    }

    fn means(rows: &[Row], members: &[usize], width: usize) -> Self {
        let mut sizes: PerCluster = Default::default();
        members.iter().for_each(|&cluster| sizes[cluster] += 1.0);
        let mut centres = vec![PerCluster::default(); width];
        for (row, &cluster) in rows.iter().zip(members) {
            let share = sizes[cluster].recip();
            row.cells()
                .for_each(|(column, value)| centres[column as usize][cluster] += share * value);
        }
        let mut squared_norms = sizes.map(|size| if size > 0.0 { 0.0 } else { f32::INFINITY });
        for column in &centres {
            squared_norms.iter_mut().zip(column).for_each(|(norm, value)| *norm += value * value);
        }
        Self { centres, squared_norms }
    }

    /// The nearest cluster and the squared distance to its centre.
    fn nearest(&self, row: Row) -> (usize, f32) {
        let mut distances = self.squared_norms;
        for (column, value) in row.cells() {
            let centres = &self.centres[column as usize];
            distances
                .iter_mut()
                .zip(centres)
                .for_each(|(distance, centre)| *distance -= 2.0 * value * centre);
        }
        let nearest = (1..MOST_CLUSTERS)
            .fold(0, |best, other| if distances[other] < distances[best] { other } else { best });
        (nearest, (distances[nearest] + row.squared_norm()).max(0.0))
    }

    pub fn of(&self, row: Row) -> usize {
        self.nearest(row).0
    }
}
