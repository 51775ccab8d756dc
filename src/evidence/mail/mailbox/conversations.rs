//! Which messages of a mailbox form a conversation, and where the owner's answers lie.
//!
//! Only replies take room here, and none of it bears on a verdict.

use std::fmt;

use sha2::{Digest, Sha256};

use super::counts::FILED_AS_SENT;
use super::header_summary::{HeaderSummary, Route};
use crate::evidence::mail::key::{Key, key};
use crate::limits::{CONVERSATIONS, LimitExceeded};
use crate::mail::MailFacts;
use crate::mail::header::{Field, Headers};

/// Many messages may share an id, and each of them would list every answer to it.
const REPLIES_LISTED: usize = 100;

/// Stands for a `Message-ID`, and so for the conversation that its message began.
///
/// Saved results are merged by thread, so it must be the same in every run and release.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Thread(u64);

impl Thread {
    fn begun_by(message_id: &str) -> Self {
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
pub(super) struct Descent {
    reply: Thread,
    ancestor: Thread,
}

impl Descent {
    pub fn of(headers: &Headers<'_>) -> Option<Self> {
        let first = |field| headers.ids(field).next().map(|id| Thread::begun_by(&id));
        let ancestor = first(Field::References).or_else(|| first(Field::InReplyTo))?;
        Some(Self { reply: first(Field::MessageId)?, ancestor })
    }
}

/// A message that may be the owner's, as an answer to one of its recipients.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Answer {
    /// Joins the id of the message answered and the address that the answer went to.
    to: Key,
    /// An index into [`Conversations::paths`].
    path: usize,
    writer: Key,
}

#[derive(Debug, Default)]
pub(super) struct Conversations {
    descents: Vec<Descent>,
    answers: Vec<Answer>,
    paths: Vec<Box<str>>,
    bytes: usize,
}

impl Conversations {
    pub fn add(&mut self, summary: &HeaderSummary, path: &str) {
        if self.check_size().is_err() {
            return;
        }
        self.descents.extend(summary.descent);
        self.bytes += summary.descent.map_or(0, |descent| size_of_val(&descent));
        if let (Some(outgoing), Some(sender)) = (&summary.outgoing, summary.sender)
            && let Some(parent) = outgoing.parent
        {
            let writer = if summary.route == Route::Sent { FILED_AS_SENT } else { sender.address };
            for (recipient, _) in &outgoing.recipients {
                let to = key(&(parent, recipient.address));
                self.answers.push(Answer { to, path: self.paths.len(), writer });
            }
            self.paths.push(path.into());
            self.bytes += size_of::<Box<str>>() + path.len();
            self.bytes += outgoing.recipients.len() * size_of::<Answer>();
        }
        if self.check_size().is_err() {
            *self = Self { bytes: self.bytes, ..Self::default() };
        }
    }

    fn check_size(&self) -> Result<(), LimitExceeded> {
        CONVERSATIONS.check(self.bytes as u64)
    }

    /// Makes everything that was added ready to be looked up.
    pub fn join(&mut self) {
        self.answers.sort_unstable();
        self.descents.sort_unstable();
        self.descents.dedup_by_key(|descent| descent.reply);
        // Some programs name only the message that they answer. Each round doubles how far back a
        // reply reaches, and halves a forged loop until one message of it is left.
        let mut has_moved = true;
        while std::mem::take(&mut has_moved) {
            for index in 0..self.descents.len() {
                let earlier = self.ancestor(self.descents[index].ancestor);
                has_moved |= earlier != self.descents[index].ancestor;
                self.descents[index].ancestor = earlier;
            }
        }
    }

    fn ancestor(&self, message: Thread) -> Thread {
        let found = self.descents.binary_search_by_key(&message, |descent| descent.reply);
        found.map_or(message, |index| self.descents[index].ancestor)
    }

    pub fn thread(&self, mail: &MailFacts) -> Option<Thread> {
        let earliest = mail.references.first().or(mail.id.as_ref())?;
        Some(self.ancestor(Thread::begun_by(earliest)))
    }

    /// The paths of the owner's answers, in the order of the mailbox.
    ///
    /// A forward also names the message, as when it is reported to the help desk. So an answer must
    /// go to an address that the message offers.
    pub fn replies(
        &self,
        mail: &MailFacts,
        is_owner: impl Fn(Key) -> bool,
    ) -> Result<Vec<String>, LimitExceeded> {
        self.check_size()?;
        let Some(id) = mail.id.as_deref().filter(|_| !self.answers.is_empty()).map(key) else {
            return Ok(Vec::new());
        };
        let list = mail.recipients.iter().filter(|_| mail.is_list_post);
        let offered = mail.from.iter().chain(&mail.reply_to).chain(&mail.mailto).chain(list);
        let answers = offered.filter_map(|it| it.address.as_deref()).flat_map(|address| {
            let to = key(&(id, key(address)));
            let from_first = &self.answers[self.answers.partition_point(|it| it.to < to)..];
            from_first.iter().take_while(move |it| it.to == to).take(REPLIES_LISTED)
        });
        let mut paths: Vec<_> =
            answers.filter(|it| is_owner(it.writer)).map(|it| it.path).collect();
        paths.sort_unstable();
        paths.dedup();
        paths.truncate(REPLIES_LISTED);
        Ok(paths.into_iter().map(|index| self.paths[index].to_string()).collect())
    }
}
