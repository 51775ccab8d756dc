//! Features cut into at most 256 bins each, which is all that a tree needs to know of them.
//!
//! A column with no more distinct values than bins loses nothing. Bins are numbered through all
//! columns as *slots*, and the test "above this slot" is known by the slot's number.

use std::ops::Range;

use rayon::prelude::*;

use crate::learn::Matrix;

const MOST_BINS: usize = 256;

/// Below one non-zero cell in this many, a byte for every cell would dwarf the matrix.
const DENSE_ENOUGH: usize = 64;

/// The cells of a binned matrix.
pub enum Layout {
    /// Each cell's bin, column by column: best for trying a few columns at each node.
    Columns { height: usize, bins: Vec<u8> },
    /// The slots of each row's non-zero cells: best for trying all columns, or for sparse ones.
    Rows { starts: Vec<usize>, slots: Vec<u32> },
}

/// A matrix made ready for growing trees.
pub struct Binned {
    pub layout: Layout,
    /// How many columns a node tries.
    pub tried: usize,
    /// Whether the upper side of a cut must not have the lower output.
    pub is_monotone: bool,
    /// Each column's first slot, and then the number of slots.
    first_slots: Vec<u32>,
    /// Each column's slot for the value zero.
    zero_slots: Vec<u32>,
    /// Each slot's column, and the highest value in it.
    slots: Vec<(u32, f32)>,
}

impl Binned {
    /// For trees that try every column at each node.
    pub fn for_all_columns(matrix: &Matrix) -> Self {
        Self::new(matrix, matrix.width())
    }

    /// For trees that try the square root of the columns at each node.
    pub fn for_forest(matrix: &Matrix) -> Self {
        Self::new(matrix, matrix.width().isqrt())
    }

    /// The same, for trees whose output never falls as a value rises, if `is_monotone`.
    pub fn monotone(self, is_monotone: bool) -> Self {
        Self { is_monotone, ..self }
    }

    fn new(matrix: &Matrix, tried: usize) -> Self {
        let (height, width) = (matrix.height(), matrix.width());
        let cuts: Vec<Vec<f32>> = if matrix.is_binary() {
            vec![vec![0.5]; width]
        } else {
            matrix.by_column().par_iter().map(|cells| cut_points(cells, height)).collect()
        };
        let bin = |column: u32, value: f32| {
            cuts[column as usize].partition_point(|&cut| cut < value) as u32
        };

        let (mut first_slots, mut zero_slots, mut slots) = (vec![0], Vec::new(), Vec::new());
        for (column, cuts) in (0..).zip(&cuts) {
            zero_slots.push(slots.len() as u32 + bin(column, 0.0));
            slots.extend(cuts.iter().chain(&[f32::MAX]).map(|&cut| (column, cut)));
            first_slots.push(slots.len() as u32);
        }

        let layout = if tried < width && matrix.fills_one_in(DENSE_ENOUGH) {
            let mut bins = Vec::with_capacity(height * width);
            (0..width)
                .for_each(|column| bins.resize(bins.len() + height, bin(column as u32, 0.0) as u8));
            for (index, row) in matrix.rows().enumerate() {
                row.cells().for_each(|(column, value)| {
                    bins[column as usize * height + index] = bin(column, value) as u8
                });
            }
            Layout::Columns { height, bins }
        } else {
            let (mut starts, mut slots) = (vec![0], Vec::with_capacity(matrix.stored()));
            for row in matrix.rows() {
                slots.extend(
                    row.cells()
                        .map(|(column, value)| first_slots[column as usize] + bin(column, value)),
                );
                starts.push(slots.len());
            }
            Layout::Rows { starts, slots }
        };
        Self { layout, tried, is_monotone: false, first_slots, zero_slots, slots }
    }

    pub fn width(&self) -> usize {
        self.zero_slots.len()
    }

    pub fn slot_count(&self) -> usize {
        self.slots.len()
    }

    pub fn slots_of(&self, column: u32) -> Range<u32> {
        self.first_slots[column as usize]..self.first_slots[column as usize + 1]
    }

    pub fn zero_slot(&self, column: u32) -> u32 {
        self.zero_slots[column as usize]
    }

    pub fn column_of(&self, slot: u32) -> u32 {
        self.slots[slot as usize].0
    }

    pub fn highest_value(&self, slot: u32) -> f32 {
        self.slots[slot as usize].1
    }

    /// Moves the items whose rows are not above `slot` to the front, and counts them.
    pub fn partition<T: Copy>(
        &self,
        items: &mut [T],
        row_of: impl Fn(&T) -> u32,
        slot: u32,
    ) -> usize {
        let column = self.column_of(slot);
        let range = self.slots_of(column);
        match &self.layout {
            Layout::Columns { height, bins } => {
                let (bins, last) = (&bins[column as usize * height..], (slot - range.start) as u8);
                partition(items, |item| bins[row_of(item) as usize] <= last)
            }
            Layout::Rows { starts, slots } => partition(items, |item| {
                let row = row_of(item) as usize;
                let stored = &slots[starts[row]..starts[row + 1]];
                let found = stored.get(stored.partition_point(|&other| other < range.start));
                found.copied().filter(|&other| other < range.end).unwrap_or(self.zero_slot(column))
                    <= slot
            }),
        }
    }
}

/// Swaps every item rather than branch on a test that no processor could predict.
fn partition<T: Copy>(items: &mut [T], in_front: impl Fn(&T) -> bool) -> usize {
    let mut front = 0;
    for at in 0..items.len() {
        let moves = in_front(&items[at]);
        items.swap(at, front);
        front += usize::from(moves);
    }
    front
}

/// Values between a column's bins. If there are too many distinct values, bins get equal shares of
/// the non-zero cells.
fn cut_points(cells: &[(u32, f32)], height: usize) -> Vec<f32> {
    let mut values: Vec<f32> = cells.iter().map(|&(_, value)| value).collect();
    if values.len() < height {
        values.push(0.0);
    }
    values.sort_unstable_by(f32::total_cmp);
    let steps: Vec<usize> = (1..values.len()).filter(|&at| values[at - 1] < values[at]).collect();
    // Two bins are held back, so that zero can always have its own.
    let share = if steps.len() < MOST_BINS { 1 } else { values.len().div_ceil(MOST_BINS - 2) };
    let (mut cuts, mut bin_start) = (Vec::new(), 0);
    for at in steps {
        let (low, high) = (values[at - 1], values[at]);
        if at - bin_start >= share || low == 0.0 || high == 0.0 {
            cuts.push(low.midpoint(high).min(high.next_down()));
            bin_start = at;
        }
    }
    cuts
}
