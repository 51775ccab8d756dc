//! Points with mostly non-zero values, in blocks that a search for neighbours can skip whole.

use super::shortlist::Shortlist;
use crate::learn::scale::Moments;
use crate::learn::{Matrix, Row};

const BLOCK: usize = 128;

/// Rows that are looked at to tell which column varies most.
const PROBES: usize = 32;

#[derive(Debug, Clone)]
pub struct Dense {
    pub columns: Vec<Vec<f32>>,
    /// For each column, the lowest and highest value in each block.
    pub ranges: Vec<Vec<(f32, f32)>>,
}

impl Dense {
    pub fn new(matrix: &Matrix) -> Self {
        let mut columns = vec![vec![0.0; matrix.height()]; matrix.width()];
        for (point, row) in matrix.rows().enumerate() {
            row.cells().for_each(|(column, value)| columns[column as usize][point] = value);
        }
        let widen = |(low, high): (f32, f32), &cell: &f32| (low.min(cell), high.max(cell));
        let range = |block: &[f32]| block.iter().fold((f32::MAX, f32::MIN), widen);
        let ranges =
            columns.iter().map(|column| column.chunks(BLOCK).map(range).collect()).collect();
        Self { columns, ranges }
    }

    pub fn distances(&self, row: Row, count: usize) -> Vec<f32> {
        let values = row.to_dense(self.columns.len());
        let mut distances = vec![0.0; count];
        for (run, distances) in distances.chunks_mut(8 * BLOCK).enumerate() {
            self.add_distances(&values, run * 8 * BLOCK, distances);
        }
        distances
    }

    /// Offers the blocks nearest first, until the rest are out of reach.
    pub fn search(&self, row: Row, count: usize, shortlist: &mut Shortlist) {
        // Sums in another order round differently, and that must not hide a tie.
        const SLACK: f32 = 0.999;
        let values = row.to_dense(self.columns.len());
        let mut bounds = vec![0.0; count.div_ceil(BLOCK)];
        for (ranges, value) in self.ranges.iter().zip(&values) {
            for (bound, (low, high)) in bounds.iter_mut().zip(ranges) {
                *bound += square((low - value).max(value - high).max(0.0));
            }
        }
        let mut blocks: Vec<_> = bounds.into_iter().enumerate().collect();
        blocks.sort_unstable_by_key(|(_, bound)| bound.to_bits());
        for (block, bound) in blocks {
            if SLACK * bound > shortlist.reach() {
                break;
            }
            let start = block * BLOCK;
            let distances = &mut [0.0; BLOCK][..BLOCK.min(count - start)];
            self.add_distances(&values, start, distances);
            shortlist.offer(start, distances);
        }
    }

    /// Takes four columns at a time, since loading and storing the sums costs more than the arithmetic.
    fn add_distances(&self, values: &[f32], start: usize, distances: &mut [f32]) {
        let (column_fours, other_columns) = self.columns.as_chunks::<4>();
        let (value_fours, other_values) = values.as_chunks::<4>();
        for ([a, b, c, d], &[p, q, r, s]) in column_fours.iter().zip(value_fours) {
            let cells = a[start..].iter().zip(&b[start..]).zip(&c[start..]).zip(&d[start..]);
            for (distance, (((a, b), c), d)) in distances.iter_mut().zip(cells) {
                *distance += (square(a - p) + square(b - q)) + (square(c - r) + square(d - s));
            }
        }
        for (column, &value) in other_columns.iter().zip(other_values) {
            distances
                .iter_mut()
                .zip(&column[start..])
                .for_each(|(distance, cell)| *distance += square(cell - value));
        }
    }

    pub fn holds(&self, count: usize, width: usize) -> bool {
        self.columns.len() == width && self.columns.iter().all(|cells| cells.len() == count)
    }
}

fn square(gap: f32) -> f32 {
    gap * gap
}

/// Orders rows as the leaves of a k-d tree, so that each block covers little space.
pub fn gather_into_blocks(matrix: &Matrix, rows: &mut [usize]) {
    if rows.len() <= BLOCK {
        return;
    }
    let mut columns = vec![Moments::default(); matrix.width()];
    for &row in rows.iter().step_by(rows.len() / PROBES).take(PROBES) {
        matrix
            .row(row)
            .cells()
            .for_each(|(column, value)| columns[column as usize].add(value, 1.0));
    }
    let variance = |column: u32| columns[column as usize].mean_and_variance(PROBES as f64).1;
    let widest =
        (0..columns.len() as u32).max_by(|&a, &b| variance(a).total_cmp(&variance(b))).unwrap_or(0);

    let middle = rows.len().div_ceil(2 * BLOCK) * BLOCK;
    let mut keyed: Vec<_> = rows.iter().map(|&row| (matrix.row(row).get(widest), row)).collect();
    keyed.select_nth_unstable_by(middle, |a, b| a.0.total_cmp(&b.0));
    rows.iter_mut().zip(keyed).for_each(|(place, (_, row))| *place = row);
    let (low, high) = rows.split_at_mut(middle);
    gather_into_blocks(matrix, low);
    gather_into_blocks(matrix, high);
}
