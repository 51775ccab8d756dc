//! Observations about an item, each derived once, which both rules and models read.

mod facts;
pub mod mail;

pub use facts::{Fact, Facts};
