//! A message set against what is known of the world and of its own mailbox.
//!
//! A mailbox is read twice. The first pass adds a [`HeaderSummary`] of each message to a [`Context`].
//! The second shows each message to the rules as [`InMailbox`].

mod brands;
mod facts;
mod header_summary;
mod identity;
mod links;
mod lookalike;
mod mailbox;
mod sender;
mod standing;

pub(crate) use brands::is_brand_domain;
pub use facts::{InMailbox, MailFact};
pub use header_summary::HeaderSummary;
pub use mailbox::Context;
