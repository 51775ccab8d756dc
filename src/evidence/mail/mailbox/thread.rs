//! The id of a conversation, and what ties a reply to it.

use std::fmt;

use sha2::{Digest, Sha256};

use crate::mail::header::{Field, Headers};

/// Stands for a `Message-ID`, and so for the conversation that its message began.
///
/// Saved results are merged by thread, so it must be the same in every run and release.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Thread(u64);

impl Thread {
    pub fn begun_by(message_id: &str) -> Self {
        let digest = Sha256::digest(message_id);
        Self(u64::from_be_bytes(std::array::from_fn(|index| digest[index])))
    }
}

impl fmt::Display for Thread {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

/// A reply, and the earliest message that its headers name.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct ReplyLink {
    pub reply: Thread,
    pub ancestor: Thread,
}

impl ReplyLink {
    pub fn of(headers: &Headers<'_>) -> Option<Self> {
        let first = |field| headers.ids(field).next().map(|id| Thread::begun_by(&id));
        let ancestor = first(Field::References).or_else(|| first(Field::InReplyTo))?;
        Some(Self { reply: first(Field::MessageId)?, ancestor })
    }
}
