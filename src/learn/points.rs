//! Stored rows, laid out for measuring the distance from one row to all of them.

use serde::{Deserialize, Serialize};

use super::error::ensure_sound;
use super::{LearnError, Matrix, Row};

/// Points that are worked on side by side, which the compiler turns into vector instructions.
const LANES: usize = 16;
const BITS_PER_TILE: usize = 8 * LANES;

/// Rows to measure against. A tile is a run of points with one entry for each column.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Points {
    count: usize,
    width: usize,
    layout: Layout,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
enum Layout {
    /// Flags. Bit `b` of byte `l` belongs to point `b × LANES + l` of the tile.
    Bits { tiles: Vec<[u8; LANES]>, ones: Vec<i32> },
    /// Mostly non-zero values.
    Dense { tiles: Vec<[f32; LANES]> },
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
        let cells = || {
            matrix
                .rows()
                .enumerate()
                .flat_map(|(point, row)| row.cells().map(move |cell| (point, cell)))
        };
        let layout = if matrix.is_binary() && matrix.fills_one_in(40) {
            let mut tiles = vec![[0; LANES]; count.div_ceil(BITS_PER_TILE) * width];
            cells().for_each(|(point, (column, _))| {
                tiles[point / BITS_PER_TILE * width + column as usize][point % LANES] |=
                    1 << (point / LANES % 8);
            });
            Layout::Bits { tiles, ones: matrix.rows().map(|row| row.values.len() as i32).collect() }
        } else if matrix.fills_one_in(4) {
            let mut tiles = vec![[0.0; LANES]; count.div_ceil(LANES) * width];
            cells().for_each(|(point, (column, value))| {
                tiles[point / LANES * width + column as usize][point % LANES] = value
            });
            Layout::Dense { tiles }
        } else {
            Layout::Sparse {
                columns: matrix.by_column(),
                squared_norms: matrix.rows().map(Row::squared_norm).collect(),
            }
        };
        Self { count, width, layout }
    }

    /// The squared Euclidean distance to each point. Against flags, any non-zero value is a one.
    pub fn distances(&self, row: Row) -> Vec<f32> {
        let mut distances = Vec::with_capacity(self.count + LANES);
        match &self.layout {
            Layout::Bits { tiles, ones } => {
                let own = row.columns.len() as f32;
                distances.extend(ones.iter().map(|&ones| ones as f32 + own));
                for (tile, distances) in
                    tiles.chunks(self.width).zip(distances.chunks_mut(BITS_PER_TILE))
                {
                    // A byte counts no further than this.
                    for columns in row.columns.chunks(u8::MAX.into()) {
                        let shared = count_shared(tile, columns);
                        for (distance, &shared) in distances.iter_mut().zip(shared.as_flattened()) {
                            *distance -= 2.0 * f32::from(shared);
                        }
                    }
                }
            }
            Layout::Dense { tiles } => {
                let row = row.to_dense(self.width);
                for tile in tiles.chunks(self.width) {
                    let mut sums = [0.0; LANES];
                    for (cells, value) in tile.iter().zip(&row) {
                        (0..LANES).for_each(|lane| {
                            sums[lane] += (cells[lane] - value) * (cells[lane] - value)
                        });
                    }
                    distances.extend(sums);
                }
                distances.truncate(self.count);
            }
            Layout::Sparse { columns, squared_norms } => {
                let own = row.squared_norm();
                distances.extend(squared_norms.iter().map(|norm| norm + own));
                for (column, value) in row.cells() {
                    for &(point, cell) in &columns[column as usize] {
                        distances[point as usize] -= 2.0 * value * cell;
                    }
                }
            }
        }
        distances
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
        for (run, distances) in self.distances(row).chunks(2 * LANES).enumerate() {
            // Without an early exit this compiles to a few vector comparisons.
            if distances.iter().fold(false, |any, &distance| any | (distance <= reach)) {
                let near =
                    (run * 2 * LANES..).zip(distances).filter(|&(_, &distance)| distance <= reach);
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
        let tiled = |points_per_tile| count.div_ceil(points_per_tile).checked_mul(width);
        let whole = match &self.layout {
            Layout::Bits { tiles, ones } => {
                Some(tiles.len()) == tiled(BITS_PER_TILE) && ones.len() == count
            }
            Layout::Dense { tiles } => Some(tiles.len()) == tiled(LANES),
            Layout::Sparse { columns, squared_norms } => {
                let exists = |&(point, _): &(u32, f32)| (point as usize) < count;
                columns.len() == width
                    && squared_norms.len() == count
                    && columns.iter().flatten().all(exists)
            }
        };
        ensure_sound(
            whole && (self.count, self.width) == (count, width),
            "its stored rows are incomplete",
        )
    }
}

/// How many of the columns each point of a tile has. A row's zeros cost nothing.
fn count_shared(tile: &[[u8; LANES]], columns: &[u32]) -> [[u8; LANES]; 8] {
    let mut shared = [[0_u8; LANES]; 8];
    for &column in columns {
        let bytes = tile[column as usize];
        for (bit, shared) in shared.iter_mut().enumerate() {
            *shared = std::array::from_fn(|lane| shared[lane].wrapping_add(bytes[lane] >> bit & 1));
        }
    }
    shared
}
