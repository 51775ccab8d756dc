//! An address and its display name, as hashes.

use super::secret::Secret;
use crate::evidence::hosts;
use crate::evidence::mail::key::Key;
use crate::evidence::mail::spelling;
use crate::mail::{Address, text};

/// One mailbox of an address header.
#[derive(Debug, Clone, Copy)]
pub(super) struct Identity {
    pub address: Key,
    /// Who controls the address: its domain, or at a free mail provider the address itself.
    pub home: Key,
    /// The display name, if it looks like a person's.
    pub name: Option<Key>,
}

impl Identity {
    pub fn of(mailbox: &Address, secret: Secret) -> Option<Self> {
        let address = secret.key(mailbox.address.as_deref()?);
        let own_domain = mailbox.domain.as_deref().filter(|domain| !hosts::is_free_mail(domain));
        let name = mailbox.name.as_deref().and_then(|name| person(name, secret));
        Some(Self { address, home: own_domain.map_or(address, |it| secret.key(it)), name })
    }
}

/// The same key for `First Last`, `LAST, First M.` and `First Last (Sales)`.
fn person(name: &str, secret: Secret) -> Option<Key> {
    let name = text::normalise(name.split(['(', '|', '[']).next()?).0;
    if name.contains(|character: char| character == '@' || character.is_ascii_digit()) {
        return None;
    }
    let (mut count, mut sum) = (0, 0_u64);
    for word in spelling::words(&name).filter(|word| word.len() > 1) {
        if word == "via" || spelling::is_service_word(word) {
            return None;
        }
        count += 1;
        sum = sum.wrapping_add(secret.key(word));
    }
    (2..=4).contains(&count).then_some(sum)
}
