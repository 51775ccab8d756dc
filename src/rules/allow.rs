//! The files and signers that the user vouches for.

use std::path::Path;

use foldhash::HashSet;

use super::error::{Mistake, RuleError};
use super::list::{self, Entry, Row, SHA256_DIGITS, read_text};

/// SHA-256 hashes of files and of signers' certificates. Weaker hashes can be made to collide,
/// and names can be borrowed, so neither can vouch for anything.
#[derive(Debug, Default)]
pub struct AllowList {
    hashes: HashSet<Box<str>>,
}

impl AllowList {
    /// Adds the hashes of a plain list.
    pub fn load(&mut self, path: &Path) -> Result<(), RuleError> {
        let mut is_empty = true;
        for row in list::rows(path, &read_text(path)?, Mistake::NotASha256) {
            let Row { line, mut entries } = row?;
            // Other cells on a line with a SHA-256 hash only describe it.
            let is_sha256 =
                |entry: &Entry| matches!(entry, Entry::Hash(hash) if hash.len() == SHA256_DIGITS);
            let Some(at) = entries.iter().position(is_sha256) else {
                let first = entries.swap_remove(0).into_text();
                return Err(Mistake::NotASha256(first).at(path.display(), line));
            };
            self.hashes.insert(entries.swap_remove(at).into_text().into());
            is_empty = false;
        }
        if is_empty {
            return Err(RuleError::Empty { path: path.to_owned(), wanted: "SHA-256 hash" });
        }
        Ok(())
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
