//! The genetic search for the shape of the stack's forest, with 5-fold accuracy as fitness.
//!
//! Each of the four parameters takes ten evenly spaced values over its published range.

mod levels;
mod walk;

use rand::RngExt;

use self::levels::{CELLS, LEVELS, Levels, TREES_PER_LEVEL};
use super::forest::Bag;
use crate::learn::dataset::Distinct;
use crate::learn::genetic::{Search, Species};
use crate::learn::random::Generator;
use crate::learn::tree::{Binned, Ensemble};
use crate::learn::{Dataset, Fitting, ForestShape, LearnError, Split, Trace};

/// Folds for the base learners' probabilities, and again for the forest's fitness.
pub const FOLDS: usize = 5;

const SEARCH: Search = Search { population: 100, generations: 100, crossover: 0.1, mutation: 0.9 };

/// The rows that one tree draws. Six columns need no more, and the search's time stays bounded.
const MOST_DRAWS: usize = 20_000;
const FEWEST_DRAWS: usize = 100;

pub fn tuned_forest(
    data: &Dataset,
    fitting: &Fitting,
    trace: &mut Trace,
) -> Result<Ensemble, LearnError> {
    let seed = fitting.seed_for("tuning");
    let rows = Distinct::of(data);
    let binned = Binned::for_forest(&rows.data.matrix).monotone(fitting.settings.monotone);
    let mut bag = Bag::new(&rows, &binned, seed);
    bag.draws = bag.draws.min(MOST_DRAWS);
    let smallest_leaves = match fitting.settings.stack_nodes {
        Some(nodes) => fit_budget(&mut bag, nodes),
        None => [0; LEVELS],
    };

    let step = fitting.stage("tuning the forest", FOLDS * LEVELS);
    let mut table = Accuracies(vec![0.0; LEVELS * CELLS]);
    for split in Split::stratified(&data.labels, FOLDS, seed.0)? {
        let fold = walk::fold_accuracies(&bag, &split, &smallest_leaves, &step);
        table.0.iter_mut().zip(fold).for_each(|(mean, accuracy)| *mean += accuracy / FOLDS as f64);
    }
    let (chromosome, curve) = SEARCH.run(&table, &mut seed.named("search").generator());
    let shape = Levels::decode(chromosome).shape();
    (trace.stack_fitness, trace.stack_forest) = (curve, Some(shape));
    Ok(bag.grow_forest(&shape, fitting))
}

/// Draws fewer rows until even the most trees fit in `nodes`, given the largest leaves. Returns for
/// each number of trees the level of the smallest leaves that fit.
fn fit_budget(bag: &mut Bag, nodes: usize) -> [usize; LEVELS] {
    const TRIAL_TREES: usize = 8;
    let tree_size = |bag: &Bag, leaf: usize| {
        let shape = ForestShape {
            trees: TRIAL_TREES,
            max_depth: usize::MAX,
            min_leaf: leaf + 1,
            min_split: 2,
        };
        bag.grow_trees(&shape, || {}).iter().map(Vec::len).sum::<usize>() / TRIAL_TREES
    };
    while bag.draws > FEWEST_DRAWS && tree_size(bag, LEVELS - 1) * LEVELS * TREES_PER_LEVEL > nodes
    {
        bag.draws -= bag.draws / 4;
    }
    let sizes: [usize; LEVELS - 1] = std::array::from_fn(|leaf| tree_size(bag, leaf));
    std::array::from_fn(|trees| {
        sizes.iter().take_while(|&size| size * (trees + 1) * TREES_PER_LEVEL > nodes).count()
    })
}

/// The fitness of every shape, by [`Levels::index`]. A shape that is over the budget has none.
struct Accuracies(Vec<f64>);

impl Species for Accuracies {
    type Chromosome = u32;

    fn random(&self, generator: &mut Generator) -> u32 {
        generator.random()
    }

    fn cross(&self, child: &mut u32, mate: &u32, generator: &mut Generator) {
        let tail = u32::MAX << generator.random_range(1..u32::BITS);
        *child = *child & !tail | mate & tail;
    }

    fn mutate(&self, child: &mut u32, generator: &mut Generator) {
        *child ^= 1 << generator.random_range(0..u32::BITS);
    }

    fn fitness(&self, &chromosome: &u32) -> f64 {
        self.0[Levels::decode(chromosome).index()]
    }
}
