//! Nearest neighbours. All rows that tie with the k-th have a vote, so their order plays no part.

use crate::learn::dataset::Distinct;
use crate::learn::points::Points;
use crate::learn::{LearnError, Row};

/// The training rows, and how many of them vote.
#[derive(Debug, Clone)]
pub struct Neighbours {
    pub wanted: usize,
    pub points: Points,
    pub voters: Vec<Voter>,
}

/// What stands at one point.
#[derive(Debug, Clone, Copy)]
pub struct Voter {
    pub rows: u32,
    pub weight: f32,
    pub label: bool,
}

impl Neighbours {
    pub(super) fn fit(rows: &Distinct, wanted: usize) -> Self {
        let data = &rows.data;
        let voter = |row: usize| Voter {
            rows: rows.counts[row],
            weight: data.weights[row] as f32,
            label: data.labels[row],
        };
        let order = Points::search_order(&data.matrix);
        let points = Points::new(&data.matrix.take_rows(&order));
        Self { wanted, points, voters: order.into_iter().map(voter).collect() }
    }

    pub fn probability(&self, row: Row) -> f64 {
        let (mut rows, mut votes) = (0, [0.0; 2]);
        for ring in self.points.nearest(row, self.wanted).chunk_by(|a, b| a.distance == b.distance)
        {
            for voter in ring.iter().map(|neighbour| self.voters[neighbour.point]) {
                rows += u64::from(voter.rows);
                votes[usize::from(voter.label)] += f64::from(voter.weight);
            }
            if rows >= self.wanted as u64 {
                break;
            }
        }
        votes[1] / (votes[0] + votes[1])
    }

    pub fn validate(&self, width: usize) -> Result<(), LearnError> {
        self.points.validate(self.voters.len(), width)
    }
}
