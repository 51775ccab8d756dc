//! Counts over a whole mailbox. Every one is a sum or a set, so the order of messages cannot matter.
//!
//! The maps are B-trees because a hash map would briefly need three times the room as it grows.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use super::header_summary::{HeaderSummary, Outgoing, Route};
use super::identity::{Identity, Key, key};
use super::standing::Standing;
use crate::evidence::hosts;
use crate::limits::CONTEXT_ENTRIES;
use crate::mail::Outcome;

/// Stands for the writer of all mail that is filed as sent, whichever address it bears.
pub(super) const FILED_AS_SENT: Key = 0;

/// What a mailbox says about the people in it. The default is no mailbox at all.
#[derive(Debug, Default)]
pub struct Context {
    pub(super) messages: u64,
    /// Messages by their sender's address, without those known to be forged.
    pub(super) senders: BTreeMap<Key, Sender>,
    /// Personal messages by display name and address.
    pub(super) names: BTreeMap<(Key, Key), Named>,
    /// Incoming messages by whom they were meant for.
    pub(super) addressees: BTreeMap<Key, u32>,
    /// The addresses that sent mail is from.
    pub(super) sent_from: BTreeSet<Key>,
    /// What was written by each address that may turn out to be the owner's.
    pub(super) written: BTreeMap<(Key, Deed), u32>,
    /// The text of each domain in `written`.
    pub(super) domains: BTreeMap<Key, String>,
    /// The maps went past [`CONTEXT_ENTRIES`] and were given up.
    pub(super) is_over_limit: bool,
    standing: OnceLock<Standing>,
}

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Sender {
    pub messages: u32,
    /// Those of them that the receiver authenticated.
    pub verified: u32,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Named {
    pub home: Key,
    pub messages: u32,
}

/// One thing that writing a message did.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Deed {
    WroteTo(Key),
    WroteToDomain(Key),
    /// The key joins the id of the message answered and the address that the answer went to.
    Answered(Key),
}

impl Context {
    /// Counts one message.
    pub fn add(&mut self, sighting: HeaderSummary) {
        if self.is_over_limit {
            return;
        }
        self.standing.take();
        self.count(sighting);
        // Entries are only ever added, so whether this happens does not depend on order either.
        let sizes = [
            self.senders.len(),
            self.names.len(),
            self.addressees.len(),
            self.sent_from.len(),
            self.written.len(),
            2 * self.domains.len(),
        ];
        if CONTEXT_ENTRIES.check(sizes.iter().sum::<usize>() as u64).is_err() {
            *self = Self { is_over_limit: true, ..Self::default() };
        }
    }

    fn count(&mut self, sighting: HeaderSummary) {
        self.messages += 1;
        if sighting.route != Route::Sent {
            for addressee in sighting.addressees {
                *self.addressees.entry(addressee).or_default() += 1;
            }
        }
        let Some(sender) = sighting.sender.filter(|_| sighting.authentication != Outcome::Fail)
        else {
            return;
        };
        let counts = self.senders.entry(sender.address).or_default();
        counts.messages += 1;
        counts.verified += u32::from(sighting.authentication == Outcome::Pass);
        if !sighting.is_bulk {
            self.add_name(sender, 1);
        }
        let writer = if sighting.route == Route::Sent {
            self.sent_from.insert(sender.address);
            FILED_AS_SENT
        } else {
            sender.address
        };
        if let Some(outgoing) = sighting.outgoing {
            self.add_outgoing(writer, outgoing);
        }
    }

    fn add_name(&mut self, identity: Identity, messages: u32) {
        if let Some(name) = identity.name {
            let unseen = Named { home: identity.home, messages: 0 };
            self.names.entry((name, identity.address)).or_insert(unseen).messages += messages;
        }
    }

    fn add_outgoing(&mut self, writer: Key, outgoing: Outgoing) {
        let mut deeds = Vec::new();
        for (recipient, domain) in outgoing.recipients {
            deeds.extend(outgoing.parent.map(|id| Deed::Answered(key(&(id, recipient.address)))));
            deeds.push(Deed::WroteTo(recipient.address));
            self.add_name(recipient, 0);
            if let Some(domain) = domain.filter(|domain| !hosts::is_free_mail(domain)) {
                deeds.push(Deed::WroteToDomain(recipient.home));
                self.domains.entry(recipient.home).or_insert(domain);
            }
        }
        for deed in deeds {
            *self.written.entry((writer, deed)).or_default() += 1;
        }
    }

    pub(super) fn standing(&self) -> &Standing {
        self.standing.get_or_init(|| Standing::of(self))
    }
}
