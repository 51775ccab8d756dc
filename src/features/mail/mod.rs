//! What the mail models see of a message: its stemmed terms, and signals about its structure.

mod body;
mod hosts;
mod links;
mod sender;
mod signal;
mod spelling;
mod terms;
mod vocabulary;

pub use signal::{Signal, Signals};
pub use terms::{Term, Terms};
pub(crate) use vocabulary::{Feature, Reading, Theme, Vocabulary};

use crate::mail::MailFacts;

impl Signals {
    /// The signals that a message shows. A fact that is missing or hidden raises none.
    pub fn of(mail: &MailFacts) -> Self {
        let mut signals = Self::default();
        let sender = sender::Sender::of(mail);
        if let Some(sender) = &sender {
            sender.describe(mail, &mut signals);
        }
        links::describe(mail, sender.as_ref(), &mut signals);
        body::describe(mail, &mut signals);
        signals.withdraw_unearned();
        signals
    }

    /// Anyone can copy a sender's name or a newsletter's trimmings. They count only while the
    /// message shows no sign that they were copied.
    fn withdraw_unearned(&mut self) {
        use Signal::*;

        // Whoever buys a domain for a day can sign for it and link to it.
        if self.has(BorrowedName) {
            self.withdraw(&[SignedBySender, BouncesToSender, LinksToSender, Unsubscribe]);
        }
        if self.has(SenderCheapSuffix) || self.has(SenderDomainRandom) || self.has(SenderRented) {
            self.withdraw(&[Consistent, OwnSite]);
        }
        let is_unvouched = self.has(LinksElsewhere) && !self.has(SignedBySender);
        if self.has(AuthenticationFailed) && self.has(LinksElsewhere) {
            self.withdraw(&[NameMatchesDomain, NameMatchesMailbox, DomainInText, BouncesToSender]);
        }
        if self.has(NothingAgrees)
            || (is_unvouched && self.has(DomainNotInText) && !self.has(NameMatchesDomain))
        {
            self.withdraw(&[ManyLinks, SocialLinks, Unsubscribe, BouncesToSender]);
        }
    }
}

/// Names for who sent a message and where it leads, which only a model of one mailbox can use.
///
/// The sender is named together with the domains that signed or relayed the message, so a forged
/// `From` does not take on the standing of the real one.
pub fn parties(mail: &MailFacts) -> Vec<String> {
    let mut parties = Vec::new();
    if let Some(sender) = sender::Sender::of(mail) {
        let who = if sender.is_free_mail { sender.address } else { sender.domain };
        let mut carriers = mail.dkim_domains.iter().chain(&mail.bounce_domain).peekable();
        if carriers.peek().is_none() {
            parties.push(format!("from {who}"));
        }
        parties.extend(carriers.map(|carrier| format!("from {who} through {carrier}")));
        parties.push(format!("a sender under .{}", hosts::top_level(sender.domain)));
    }
    let linked = mail.links.iter().filter_map(|link| link.domain.as_deref());
    parties.extend(linked.take(links::MOST_LINKS).map(|domain| format!("a link to {domain}")));
    parties.sort_unstable();
    parties.dedup();
    parties
}
