//! What a mailbox says about the people in it.

mod contacts;
mod counts;
mod header_summary;
mod identity;

use std::sync::OnceLock;

use self::contacts::Contacts;
pub(super) use self::contacts::Relation;
use self::counts::Counts;
pub use self::header_summary::HeaderSummary;
use crate::mail::MailFacts;

/// What a mailbox says about the people in it. The default is no mailbox at all.
#[derive(Debug, Default)]
pub struct Context {
    counts: Counts,
    contacts: OnceLock<Contacts>,
}

impl Context {
    /// Counts one message.
    pub fn add(&mut self, summary: HeaderSummary) {
        self.contacts.take();
        self.counts.add(summary);
    }

    pub(super) fn relation(&self, mail: &MailFacts) -> Relation {
        self.contacts.get_or_init(|| Contacts::of(&self.counts)).relation(&self.counts, mail)
    }
}
