//! A message set against what is known of the world and of its own mailbox.
//!
//! A mailbox is read twice. The first pass adds a [`Sighting`] of each message to a [`Context`].
//! The second shows each message to the rules as [`InMailbox`].

mod brands;
mod facts;
mod identity;
mod links;
mod lookalike;
mod mailbox;
mod sender;
mod sighting;
mod standing;

pub(crate) use brands::{is_brand_domain, is_free_mail};
pub use facts::{InMailbox, MailFact};
pub use mailbox::Context;
pub use sighting::Sighting;
