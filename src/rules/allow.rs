//! The files, signers and senders that the user trusts.

use std::path::Path;

use foldhash::HashSet;

use super::error::RuleError;
use super::file_text::read_text;
use super::lists::{self, Entry, Kind, LeftOut, Purpose, Reading, Row, SHA256_DIGITS};
use crate::evidence::party::{Parties, Party};

/// SHA-256 hashes of files and of signers' certificates, and senders' addresses and domains. Weaker
/// hashes can be made to collide, and package names can be borrowed, so neither is accepted.
#[derive(Debug, Default)]
pub struct AllowList {
    hashes: HashSet<Box<str>>,
    senders: Parties,
}

impl AllowList {
    /// Adds the entries of a plain list or a table. Returns what it left out.
    pub fn load(&mut self, path: &Path) -> Result<Vec<LeftOut>, RuleError> {
        // After a row's first SHA-256 hash, other cells only describe it.
        let mut add = |row: Row| {
            if !row.entries.iter().any(|(_, entry)| entry.is_hash()) {
                let sender = row.entries.into_iter().next().and_then(sender);
                return sender.map(|sender| self.senders.insert(sender)).is_some();
            }
            let hash = row.entries.into_iter().find_map(|(_, entry)| match entry {
                Entry::Hash(hash) if hash.len() == SHA256_DIGITS => Some(hash),
                _ => None,
            });
            hash.map(|hash| self.hashes.insert(hash.into())).is_some()
        };
        lists::read(&read_text(path)?, Reading::new(path, Purpose::Allow, &mut add))
    }

    /// Whether nothing is listed.
    pub fn is_empty(&self) -> bool {
        self.hashes.is_empty() && self.senders.is_empty()
    }

    /// The listed address or domain that covers a sender's address.
    pub(crate) fn entry_for_sender(&self, address: &str) -> Option<&str> {
        self.senders.entry_for(address)
    }

    /// Whether a hash, in lower case, is listed.
    pub fn contains(&self, sha256: &str) -> bool {
        self.hashes.contains(sha256)
    }
}

fn sender((kind, entry): (Kind, Entry)) -> Option<Party> {
    // A package's name is a domain backwards, and may end as one does.
    let is_package = |name: &str| {
        kind == Kind::Package || ["com.", "org.", "net."].iter().any(|it| name.starts_with(it))
    };
    match entry {
        Entry::MailAddress(address) => Party::parse(&address).ok(),
        Entry::Name(name) if !is_package(&name) => Party::parse(&name).ok(),
        _ => None,
    }
}
