//! Names for who sent a message and where it leads, which only a model of one mailbox can use.

use sha2::{Digest, Sha256};

use super::terms::Terms;
use crate::evidence::hosts;
use crate::evidence::mail::MailEvidence;

/// Links past this many add nothing to the picture.
const MOST_LINKS: usize = 200;

/// What an adaptation knows a message by. Each name reads as the start of a reason.
#[derive(Debug, Clone)]
pub(crate) struct Parties {
    pub sender: Option<String>,
    /// The unknown domains that it links to. Anyone can add a link, so these can only count against it.
    pub sites: Vec<String>,
    /// This very text, from this sender and with these links.
    pub copy: String,
}

impl Parties {
    pub fn of(evidence: &MailEvidence, Terms(terms): &Terms) -> Self {
        let sender = evidence.sender_description();
        let domains = evidence.unknown_domains().take(MOST_LINKS);
        let mut sites: Vec<_> = domains.map(|domain| format!("a link to {domain}")).collect();
        sites.dedup();
        let mut digest = Sha256::new();
        terms.iter().for_each(|term| digest.update(term.0.to_le_bytes()));
        let hosts = evidence.mail.links.iter().filter_map(|link| link.host.as_ref());
        let files = evidence.mail.files().filter_map(|file| file.sha256.as_ref());
        sender.iter().chain(hosts).chain(files).for_each(|name| digest.update(name));
        Self { sender, sites, copy: format!("the text {}", hex::encode(&digest.finalize()[..10])) }
    }

    pub fn all(&self) -> impl Iterator<Item = &String> {
        self.sender.iter().chain(&self.sites).chain([&self.copy])
    }
}

/// What a stored correction knows a message by: its sender together with each domain that signed
/// or relayed it, and each domain that it links to.
pub(crate) fn carried_parties(evidence: &MailEvidence) -> Vec<String> {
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
