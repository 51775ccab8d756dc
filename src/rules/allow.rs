//! The files and signers that the user trusts.

use std::path::Path;

use foldhash::HashSet;

use super::error::RuleError;
use super::file_text::read_text;
use super::lists::{self, Entry, LeftOut, Purpose, Reading, Row, SHA256_DIGITS};

/// SHA-256 hashes of files and of signers' certificates. Weaker hashes can be made to collide,
/// and names can be borrowed, so neither is accepted.
#[derive(Debug, Default)]
pub struct AllowList {
    hashes: HashSet<Box<str>>,
}

impl AllowList {
    /// Adds the hashes of a plain list or a table. Returns what it left out.
    pub fn load(&mut self, path: &Path) -> Result<Vec<LeftOut>, RuleError> {
        // After a row's first SHA-256 hash, other cells only describe it.
        let mut add = |row: Row| {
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
        self.hashes.is_empty()
    }

    /// Whether a hash, in lower case, is listed.
    pub fn contains(&self, sha256: &str) -> bool {
        self.hashes.contains(sha256)
    }
}
