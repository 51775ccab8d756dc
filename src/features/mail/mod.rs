//! What the mail models see of a message: its stemmed terms, its signals, and who takes part in it.

mod terms;
mod vocabulary;

pub use terms::{Term, Terms};
pub(crate) use vocabulary::{Feature, Reading, Theme, Vocabulary};

use crate::evidence::hosts;
use crate::evidence::mail::{MailEvidence, Signals};

/// Links past this many add nothing to the picture.
const MOST_LINKS: usize = 200;

/// All that the general model reads of one message.
#[derive(Debug, Clone)]
pub(crate) struct MailFeatures {
    /// The subject, the body and the display name.
    pub terms: Terms,
    pub signals: Signals,
}

impl MailFeatures {
    pub fn of(evidence: &MailEvidence) -> Self {
        let mut terms = Terms::of(&evidence.mail.text);
        terms.0.extend(Terms::of(evidence.sender_name()).0);
        Self { terms, signals: Signals::of(evidence) }
    }
}

/// Names for who sent a message and where it leads, which only a model of one mailbox can use.
///
/// The sender is named together with the domains that signed or relayed the message, so a forged
/// `From` does not take on the reputation of the real one.
pub(crate) fn parties(evidence: &MailEvidence) -> Vec<String> {
    let (mail, mut parties) = (evidence.mail, Vec::new());
    if let Some(who) = evidence.sender_identity() {
        let mut carriers = mail.dkim_domains.iter().chain(&mail.bounce_domain).peekable();
        if carriers.peek().is_none() {
            parties.push(format!("from {who}"));
        }
        parties.extend(carriers.map(|carrier| format!("from {who} through {carrier}")));
        parties.push(format!("a sender under .{}", hosts::tld(who)));
    }
    let linked = mail.links.iter().filter_map(|link| link.domain.as_deref());
    parties.extend(linked.take(MOST_LINKS).map(|domain| format!("a link to {domain}")));
    parties.sort_unstable();
    parties.dedup();
    parties
}
