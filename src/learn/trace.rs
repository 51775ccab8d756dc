//! What the steps of a pipeline found on the way to a model.

use serde::Serialize;

use super::genetic::Generation;
use super::tree::ForestShape;

/// What the steps of a pipeline found. A step that did not run leaves its field empty.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Trace {
    /// The selected columns with their scores, best first.
    pub selection: Vec<(u32, f64)>,
    /// The fitness curve of AFSGA's first search.
    pub selection_fitness: Vec<Generation>,
    /// How CIL chose its number of clusters.
    pub elbow: Option<Elbow>,
    /// The negative and the positive rows that the learner saw, after balancing.
    pub rows: [usize; 2],
    /// The fitness curve of the stack's search.
    pub stack_fitness: Vec<Generation>,
    /// The forest that the stack's search chose.
    pub stack_forest: Option<ForestShape>,
}

/// The elbow method's curve and choice.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Elbow {
    /// The mean squared distance to the nearest centre, for 1, 2, 3 ... clusters.
    pub inertia: Vec<f64>,
    /// The number of clusters at the bend.
    pub clusters: usize,
}
