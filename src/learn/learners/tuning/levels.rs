//! The shapes that the search chooses from.

use crate::learn::ForestShape;

/// The values that each parameter takes.
pub const LEVELS: usize = 10;
pub const TREES_PER_LEVEL: usize = 100;
pub const DEPTH_PER_LEVEL: usize = 10;
/// The shapes with one number of trees.
pub const CELLS: usize = LEVELS * LEVELS * LEVELS;

/// A shape as four levels, counted from zero.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Levels {
    pub trees: usize,
    pub leaf: usize,
    /// From the strictest limit on a node's size to the loosest, as the depth goes.
    pub split: usize,
    pub depth: usize,
}

impl Levels {
    /// Each parameter has a byte of the chromosome.
    pub fn decode(chromosome: u32) -> Self {
        let [trees, leaf, split, depth] =
            chromosome.to_le_bytes().map(|gene| usize::from(gene) * LEVELS / 256);
        Self { trees, leaf, split, depth }
    }

    pub fn shape(self) -> ForestShape {
        ForestShape {
            trees: (self.trees + 1) * TREES_PER_LEVEL,
            max_depth: (self.depth + 1) * DEPTH_PER_LEVEL,
            min_leaf: self.leaf + 1,
            min_split: (LEVELS - self.split).max(2),
        }
    }

    pub fn index(self) -> usize {
        [self.leaf, self.split, self.depth]
            .iter()
            .fold(self.trees, |index, level| index * LEVELS + level)
    }
}
