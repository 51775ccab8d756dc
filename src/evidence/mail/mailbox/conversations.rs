//! Which messages of a mailbox form a conversation, and where the owner's answers lie.
//!
//! Only replies take room here, and none of it bears on a verdict.

use super::counts::FILED_AS_SENT;
use super::header_summary::{HeaderSummary, Route};
use super::secret::{Secret, join};
use super::thread::{ReplyLink, Thread};
use crate::evidence::mail::key::Key;
use crate::limits::{CONVERSATIONS, LimitExceeded};
use crate::mail::MailFacts;

/// Many messages may share an id, and each of them would list every answer to it.
const REPLIES_LISTED: usize = 100;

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
    reply_links: Vec<ReplyLink>,
    answers: Vec<Answer>,
    paths: Vec<Box<str>>,
    bytes: usize,
}

impl Conversations {
    pub fn add(&mut self, summary: &HeaderSummary, path: &str) {
        if self.check_size().is_err() {
            return;
        }
        self.reply_links.extend(summary.reply_link);
        self.bytes += summary.reply_link.map_or(0, |reply_link| size_of_val(&reply_link));
        if let (Some(outgoing), Some(sender)) = (&summary.outgoing, summary.sender)
            && let Some(parent) = outgoing.parent
        {
            let writer = if summary.route == Route::Sent { FILED_AS_SENT } else { sender.address };
            for (recipient, _) in &outgoing.recipients {
                let to = join(parent, recipient.address);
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
        self.reply_links.sort_unstable();
        self.reply_links.dedup_by_key(|reply_link| reply_link.reply);
        // Some programs name only the message that they answer. Each round doubles how far back a
        // reply reaches, and halves a forged loop until one message of it is left.
        let mut has_moved = true;
        while std::mem::take(&mut has_moved) {
            for index in 0..self.reply_links.len() {
                let earlier = self.ancestor(self.reply_links[index].ancestor);
                has_moved |= earlier != self.reply_links[index].ancestor;
                self.reply_links[index].ancestor = earlier;
            }
        }
    }

    fn ancestor(&self, message: Thread) -> Thread {
        let found = self.reply_links.binary_search_by_key(&message, |reply_link| reply_link.reply);
        found.map_or(message, |index| self.reply_links[index].ancestor)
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
        secret: Secret,
        is_owner: impl Fn(Key) -> bool,
    ) -> Result<Vec<String>, LimitExceeded> {
        self.check_size()?;
        let Some(id) =
            mail.id.as_deref().filter(|_| !self.answers.is_empty()).map(|id| secret.key(id))
        else {
            return Ok(Vec::new());
        };
        let list = mail.recipients.iter().filter(|_| mail.is_list_post);
        let offered = mail.from.iter().chain(&mail.reply_to).chain(&mail.mailto).chain(list);
        let answers = offered.filter_map(|it| it.address.as_deref()).flat_map(|address| {
            let to = join(id, secret.key(address));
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
