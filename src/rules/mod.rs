//! Readable rules over the facts of an app or a message, and the user's indicator and allow lists.
//!
//! The engine knows nothing of APKs or mail: an item shows itself through
//! [`Facts`](crate::evidence::Facts).

mod allow;
mod compile;
mod condition;
mod error;
mod indicators;
mod list;
mod matcher;
mod phrases;
mod rule;
mod set;
mod stix;
mod syntax;
mod words;

pub use allow::AllowList;
pub use error::{Mistake, RuleError};
pub use indicators::{IndicatorSearch, Indicators};
pub use rule::Rule;
pub use set::RuleSet;
pub use syntax::{RuleFile, Target};
