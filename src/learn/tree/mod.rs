//! The one tree builder, behind the forest, the single tree, boosting and AdaBoost.

mod bins;
mod ensemble;
mod splitter;

pub use bins::Binned;
pub use ensemble::{Ensemble, Link, Node, Test};
pub use splitter::{Sample, Splitter, Sums};

use serde::Serialize;

use super::random::Seed;

/// The four parameters of a forest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct ForestShape {
    /// The number of trees.
    pub trees: usize,
    /// The most tests between the root and a leaf.
    pub max_depth: usize,
    /// The fewest rows in a leaf.
    pub min_leaf: usize,
    /// The fewest rows in a node that is split.
    pub min_split: usize,
}

/// The seeds of a node's two children.
///
/// A node's choices depend on its path alone, so a limit on depth or size only cuts a tree short.
pub fn child_seeds(seed: Seed) -> [Seed; 2] {
    [seed.named("<"), seed.named(">")]
}

/// Grows one tree and returns its nodes in preorder.
///
/// `value` turns a node's mean target into its output. `on_leaf` is told each leaf's samples and output.
pub fn grow(
    splitter: &mut Splitter,
    samples: &mut [Sample],
    shape: &ForestShape,
    seed: Seed,
    value: impl Fn(f64) -> f64,
    mut on_leaf: impl FnMut(&[Sample], f64),
) -> Vec<Node> {
    struct Pending<'a> {
        samples: &'a mut [Sample],
        sums: Sums,
        depth: usize,
        seed: Seed,
        /// The node whose upper child this is.
        above: Option<usize>,
    }

    let mut nodes: Vec<Node> = Vec::new();
    let mut pending =
        vec![Pending { sums: Sums::of(samples), samples, depth: 0, seed, above: None }];
    while let Some(Pending { samples, sums, depth, seed, above }) = pending.pop() {
        let at = nodes.len();
        if let Some(parent) = above {
            nodes[parent].skip = (at - parent) as u32;
        }
        nodes.push(Node::leaf(value(sums.mean())));
        let may_split = depth < shape.max_depth && sums.count() >= shape.min_split;
        let Some(cut) =
            may_split.then(|| splitter.best_cut(samples, sums, shape.min_leaf, seed)).flatten()
        else {
            on_leaf(samples, nodes[at].output());
            continue;
        };
        nodes[at].test = cut.slot;
        let middle = splitter.binned.partition(samples, |sample| sample.row, cut.slot);
        let (low, high) = samples.split_at_mut(middle);
        let ([low_seed, high_seed], depth) = (child_seeds(seed), depth + 1);
        pending.push(Pending {
            samples: high,
            sums: sums - cut.below,
            depth,
            seed: high_seed,
            above: Some(at),
        });
        pending.push(Pending { samples: low, sums: cut.below, depth, seed: low_seed, above: None });
    }
    nodes
}
