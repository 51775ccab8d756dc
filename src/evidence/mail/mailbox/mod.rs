//! What a mailbox says about the people in it.

mod contacts;
mod conversations;
mod counts;
mod header_summary;
mod identity;
mod servers;

use std::sync::OnceLock;

use self::contacts::Contacts;
pub(super) use self::contacts::Relation;
use self::conversations::Conversations;
use self::counts::Counts;
pub use self::header_summary::HeaderSummary;
use crate::limits::LimitExceeded;
use crate::mail::MailFacts;

/// What a mailbox says about the people in it. The default is no mailbox at all.
#[derive(Debug, Default)]
pub struct Context {
    counts: Counts,
    contacts: OnceLock<Contacts>,
    conversations: Conversations,
}

impl Context {
    /// Counts the message whose record will have this `path`.
    pub fn add(&mut self, summary: HeaderSummary, path: &str) {
        self.contacts.take();
        self.conversations.add(&summary, path);
        self.counts.add(summary);
    }

    /// Ends the first pass.
    pub fn finish(mut self) -> Self {
        self.conversations.join();
        self
    }

    /// The id of a message's conversation.
    pub fn thread(&self, mail: &MailFacts) -> Option<String> {
        self.conversations.thread(mail).map(|thread| thread.to_string())
    }

    /// The paths of the owner's answers to a message.
    pub fn replies(&self, mail: &MailFacts) -> Result<Vec<String>, LimitExceeded> {
        self.conversations.replies(mail, |writer| self.contacts().is_owners(&self.counts, writer))
    }

    fn contacts(&self) -> &Contacts {
        self.contacts.get_or_init(|| Contacts::of(&self.counts))
    }

    pub(super) fn relation(&self, mail: &MailFacts) -> Relation {
        self.contacts().relation(&self.counts, mail)
    }
}
