//! Observations about an app, which rules and models read.

mod facts;

pub use facts::AppFact;
