//! What the owner did by writing a message.

use crate::evidence::mail::key::Key;

/// One thing that writing a message did.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Action {
    /// The key is the message's id.
    Wrote(Key),
    WroteTo(Key),
    WroteToDomain(Key),
    /// The key joins the id of the message answered and the address that the answer went to.
    Answered(Key),
}
