//! A fitted pipeline in format 1 of the model file.
//!
//! Postcard stores no field names, so these types are the format: an enum may gain a variant at
//! its end, and nothing else may change.

use serde::{Deserialize, Serialize};

use super::bounded::{at_most, parts};
use crate::learn::Learner;

const MOST_BASE_LEARNERS: usize = 6;

#[derive(Serialize, Deserialize)]
pub struct Model {
    pub selected: Vec<u32>,
    /// For each selected column, the mean to subtract and then the factor.
    pub scaling: Option<Vec<(f32, f32)>>,
    /// A stack's base learners, by name. Their probabilities are the columns of `last`.
    #[serde(deserialize_with = "at_most::<MOST_BASE_LEARNERS, _, _>")]
    pub bases: Vec<(Learner, Classifier)>,
    pub last: Classifier,
}

#[derive(Serialize, Deserialize)]
pub enum Classifier {
    Trees {
        width: u32,
        /// A column and the threshold that its value must exceed.
        tests: Vec<(u32, f32)>,
        /// Nodes in preorder: a test, the distance to the upper child, and the output in 4096ths.
        #[serde(deserialize_with = "parts")]
        trees: Vec<Vec<(u32, u32, i32)>>,
        link: Link,
    },
    Additive {
        bias: f32,
        weights: Vec<f32>,
        curves: Vec<f32>,
    },
    Kernel {
        gamma: f32,
        points: Points,
        coefficients: Vec<f32>,
        bias: f32,
    },
    Neighbours {
        wanted: usize,
        points: Points,
        /// For each point: how many rows it stands for, their weight and their label.
        voters: Vec<(u32, f32, bool)>,
    },
}

#[derive(Serialize, Deserialize)]
pub enum Link {
    Mean,
    LogOdds(f32),
}

#[derive(Serialize, Deserialize)]
pub struct Points {
    pub count: usize,
    pub layout: Layout,
}

#[derive(Serialize, Deserialize)]
pub enum Layout {
    /// In a column of `n` bytes, bit `b` of byte `i` belongs to point `b × n + i`.
    Bits {
        #[serde(deserialize_with = "parts")]
        columns: Vec<Vec<u8>>,
        ones: Vec<i32>,
    },
    Dense {
        #[serde(deserialize_with = "parts")]
        columns: Vec<Vec<f32>>,
        /// For each column, the lowest and highest value in each block of 128 points.
        #[serde(deserialize_with = "parts")]
        ranges: Vec<Vec<(f32, f32)>>,
    },
    /// For each column, the points that have it and their values.
    Sparse {
        #[serde(deserialize_with = "parts")]
        columns: Vec<Vec<(u32, f32)>>,
        squared_norms: Vec<f32>,
    },
}
