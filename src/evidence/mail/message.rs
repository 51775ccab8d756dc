//! All that is observed about one message.

use super::content::Content;
use super::impersonation::Impersonation;
use super::links::Links;
use super::mailbox::{Context, Relation};
use super::sender::Sender;
use crate::mail::{MailFacts, Outcome};

/// The observations about one message, each derived once.
pub struct MailEvidence<'a> {
    pub(crate) mail: &'a MailFacts,
    pub(super) content: Content,
    pub(super) sender: Sender<'a>,
    pub(super) links: Links<'a>,
    pub(super) impersonation: Impersonation,
    pub(super) relation: Relation,
}

impl<'a> MailEvidence<'a> {
    /// Sets a message against the context of its mailbox.
    pub fn new(mail: &'a MailFacts, context: &Context) -> Self {
        let content = Content::of(mail);
        let sender = Sender::of(mail, &content);
        let links = Links::of(mail, &sender);
        let impersonation = Impersonation::of(mail, &sender);
        let mut relation = context.relation(mail);
        // Services put their users' names on their own notices.
        relation.borrows_name &= sender.brand.is_none() || sender.authentication == Outcome::Fail;
        Self { mail, content, sender, links, impersonation, relation }
    }

    /// What the mailbox says about the sender, for the message's record.
    pub fn notes(&self) -> Vec<String> {
        let imitation = self.relation.imitated_domain.iter();
        let imitation = imitation.map(|domains| format!("look-alike domain: {domains}"));
        self.mailbox_values().map(str::to_owned).chain(imitation).collect()
    }

    /// The display name, normalised.
    pub(crate) fn sender_name(&self) -> &str {
        &self.sender.name
    }

    /// Who controls the sender's address: its domain, or at free mail the address itself.
    pub(crate) fn sender_identity(&self) -> Option<&'a str> {
        let sender = &self.sender;
        sender.is_known.then_some(if sender.is_free_mail { sender.address } else { sender.domain })
    }
}
