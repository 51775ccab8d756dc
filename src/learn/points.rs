//! Stored rows, laid out for measuring the distance from one row to all of them.

use serde::{Deserialize, Serialize};

use super::error::ensure_sound;
use super::{LearnError, Matrix, Row};

/// Points whose running sums fit in the processor's first cache.
const BLOCK: usize = 1024;
/// Distances that are checked together for a new neighbour.
const RUN: usize = 64;

/// Rows to measure against, stored by column so that the loops over points vectorise.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Points {
    count: usize,
    layout: Layout,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
enum Layout {
    /// Flags. In a column of `n` bytes, bit `b` of byte `i` belongs to point `b × n + i`.
    Bits { columns: Vec<Vec<u8>>, ones: Vec<i32> },
    /// Mostly non-zero values.
    Dense { columns: Vec<Vec<f32>> },
    /// Mostly zeros: for each column, the points that have it.
    Sparse { columns: Vec<Vec<(u32, f32)>>, squared_norms: Vec<f32> },
}

/// A stored point and its squared distance.
#[derive(Debug, Clone, Copy)]
pub(super) struct Neighbour {
    pub point: usize,
    pub distance: f32,
}

impl Points {
    pub fn new(matrix: &Matrix) -> Self {
        let (count, width) = (matrix.height(), matrix.width());
        let layout = if matrix.is_binary() && matrix.fills_one_in(40) {
            let bytes = count.div_ceil(8);
            let mut columns = vec![vec![0; bytes]; width];
            for (point, row) in matrix.rows().enumerate() {
                let (byte, bit) = (point % bytes, point / bytes);
                row.columns.iter().for_each(|&column| columns[column as usize][byte] |= 1 << bit);
            }
            Layout::Bits {
                columns,
                ones: matrix.rows().map(|row| row.values.len() as i32).collect(),
            }
        } else if matrix.fills_one_in(4) {
            let mut columns = vec![vec![0.0; count]; width];
            for (point, row) in matrix.rows().enumerate() {
                row.cells().for_each(|(column, value)| columns[column as usize][point] = value);
            }
            Layout::Dense { columns }
        } else {
            Layout::Sparse {
                columns: matrix.by_column(),
                squared_norms: matrix.rows().map(Row::squared_norm).collect(),
            }
        };
        Self { count, layout }
    }

    /// The squared Euclidean distance to each point. Against flags, any non-zero value is a one.
    pub fn distances(&self, row: Row) -> Vec<f32> {
        match &self.layout {
            Layout::Bits { columns, ones } => bit_distances(columns, ones, row),
            Layout::Dense { columns } => dense_distances(columns, self.count, row),
            Layout::Sparse { columns, squared_norms } => {
                sparse_distances(columns, squared_norms, row)
            }
        }
    }

    /// The nearest `wanted` points (at least one) and all that tie with the last, nearest first.
    pub fn nearest(&self, row: Row, wanted: usize) -> Vec<Neighbour> {
        let mut found: Vec<Neighbour> = Vec::new();
        let keep_nearest = |found: &mut Vec<Neighbour>| {
            found.sort_by(|a, b| a.distance.total_cmp(&b.distance));
            let reach =
                found.get(wanted.saturating_sub(1)).map_or(f32::INFINITY, |last| last.distance);
            found.retain(|neighbour| neighbour.distance <= reach);
            reach
        };
        let (mut reach, mut room) = (f32::INFINITY, wanted);
        for (run, distances) in self.distances(row).chunks(RUN).enumerate() {
            // Without an early exit this compiles to a few vector comparisons.
            if distances.iter().fold(false, |any, &distance| any | (distance <= reach)) {
                let near = (run * RUN..).zip(distances).filter(|&(_, &distance)| distance <= reach);
                found.extend(near.map(|(point, &distance)| Neighbour { point, distance }));
                if found.len() >= room {
                    reach = keep_nearest(&mut found);
                    room = 2 * found.len();
                }
            }
        }
        keep_nearest(&mut found);
        found
    }

    pub fn validate(&self, count: usize, width: usize) -> Result<(), LearnError> {
        let whole = match &self.layout {
            Layout::Bits { columns, ones } => {
                columns.len() == width
                    && ones.len() == count
                    && columns.iter().all(|bytes| bytes.len() == count.div_ceil(8))
            }
            Layout::Dense { columns } => {
                columns.len() == width && columns.iter().all(|cells| cells.len() == count)
            }
            Layout::Sparse { columns, squared_norms } => {
                let exists = |&(point, _): &(u32, f32)| (point as usize) < count;
                columns.len() == width
                    && squared_norms.len() == count
                    && columns.iter().flatten().all(exists)
            }
        };
        ensure_sound(whole && self.count == count, "its stored rows are incomplete")
    }
}

/// Counts the flags that each point shares with the row, so that the row's zeros cost nothing.
fn bit_distances(columns: &[Vec<u8>], ones: &[i32], row: Row) -> Vec<f32> {
    let own = row.columns.len() as f32;
    let mut distances: Vec<f32> = ones.iter().map(|&ones| ones as f32 + own).collect();
    let mut shared = vec![0_u8; ones.len().div_ceil(8).max(1)];
    for (bit, distances) in distances.chunks_mut(shared.len()).enumerate() {
        for as_many_as_a_byte_counts in row.columns.chunks(u8::MAX.into()) {
            shared.fill(0);
            for &column in as_many_as_a_byte_counts {
                for (shared, byte) in shared.iter_mut().zip(&columns[column as usize]) {
                    *shared = shared.wrapping_add(u8::from(byte & 1 << bit != 0));
                }
            }
            distances
                .iter_mut()
                .zip(&shared)
                .for_each(|(distance, &shared)| *distance -= 2.0 * f32::from(shared));
        }
    }
    distances
}

/// Takes four columns at a time, since loading and storing the sums costs more than the arithmetic.
fn dense_distances(columns: &[Vec<f32>], count: usize, row: Row) -> Vec<f32> {
    let values = row.to_dense(columns.len());
    let ((column_fours, other_columns), (value_fours, other_values)) =
        (columns.as_chunks::<4>(), values.as_chunks::<4>());
    let square = |gap: f32| gap * gap;
    let mut distances = vec![0.0; count];
    for (start, distances) in (0..).step_by(BLOCK).zip(distances.chunks_mut(BLOCK)) {
        for (columns, &[p, q, r, s]) in column_fours.iter().zip(value_fours) {
            let [a, b, c, d] = columns.each_ref().map(|column| &column[start..]);
            for ((((distance, a), b), c), d) in distances.iter_mut().zip(a).zip(b).zip(c).zip(d) {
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
    distances
}

fn sparse_distances(columns: &[Vec<(u32, f32)>], squared_norms: &[f32], row: Row) -> Vec<f32> {
    let own = row.squared_norm();
    let mut distances: Vec<f32> = squared_norms.iter().map(|norm| norm + own).collect();
    for (column, value) in row.cells() {
        for &(point, cell) in &columns[column as usize] {
            distances[point as usize] -= 2.0 * value * cell;
        }
    }
    distances
}
