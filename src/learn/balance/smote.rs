//! SMOTE: new minority rows, each part of the way from a real one to one of its near neighbours.

use rand::RngExt;
use rayon::prelude::*;

use crate::learn::points::Points;
use crate::learn::random::{Generator, Seed};
use crate::learn::{Dataset, Row, RowBuf};

const NEIGHBOURS: usize = 5;

/// Adds `count` rows to `data`, made from each of two or more `parents` in turn.
pub fn add_rows(data: &mut Dataset, parents: &Dataset, count: usize, seed: Seed) {
    let matrix = &parents.matrix;
    let points = Points::new(matrix);
    let children_of = |parent: usize| -> Vec<RowBuf> {
        let row = matrix.row(parent);
        let mut neighbours = points.nearest(row, NEIGHBOURS + 1);
        neighbours.retain(|neighbour| neighbour.point != parent);
        neighbours.truncate(NEIGHBOURS);
        let mut generator = seed.branch(parent).generator();
        let child = |_| {
            let drawn = Seed(generator.random()).below(neighbours.len());
            let neighbour =
                neighbours.get(drawn).map_or(row, |neighbour| matrix.row(neighbour.point));
            between(row, neighbour, matrix.is_binary(), &mut generator)
        };
        (parent..count).step_by(matrix.height()).map(child).collect()
    };
    let families: Vec<_> =
        (0..count.min(matrix.height())).into_par_iter().map(children_of).collect();
    for (parent, children) in families.iter().enumerate() {
        for child in children {
            data.matrix.push(child.as_row().cells());
            data.labels.push(parents.labels[parent]);
            data.weights.push(parents.weights[parent]);
        }
    }
}

/// A random point on the line between two rows. A flag cannot go part of the way, so each goes all
/// of it with that chance.
fn between(from: Row, to: Row, flags: bool, generator: &mut Generator) -> RowBuf {
    let way: f32 = generator.random();
    let columns =
        from.columns.iter().chain(to.columns.iter().filter(|&&column| from.get(column) == 0.0));
    RowBuf::sparse(columns.map(|&column| {
        let way = if flags { f32::from(generator.random::<f32>() < way) } else { way };
        (column, from.get(column) + way * (to.get(column) - from.get(column)))
    }))
}
