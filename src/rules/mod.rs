//! Readable rules over the facts of an app or a message.

mod facts;

pub use facts::{Fact, Facts};
