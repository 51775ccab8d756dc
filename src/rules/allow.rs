//! The files and signers that the user vouches for.

use std::path::Path;

use foldhash::HashSet;

use super::error::{Mistake, RuleError, read_text};
use super::list::{self, Entry, SHA256_DIGITS};

/// SHA-256 hashes of files and of signers' certificates. Weaker hashes can be made to collide,
/// and names can be borrowed, so neither can vouch for anything.
#[derive(Debug, Default)]
pub struct AllowList {
    hashes: HashSet<String>,
}

impl AllowList {
    /// Adds the hashes of a plain list.
    pub fn load(&mut self, path: &Path) -> Result<(), RuleError> {
        let entries = list::entries(path, &read_text(path)?, Mistake::NotASha256)?;
        if entries.is_empty() {
            return Err(RuleError::Empty { path: path.to_owned(), wanted: "SHA-256 hash" });
        }
        // Other cells on a line with a SHA-256 hash only describe it.
        for row in entries.chunk_by(|(one, _), (other, _)| one == other) {
            let mut hashes = row.iter().filter_map(|(_, entry)| match entry {
                Entry::Hash(hash) if hash.len() == SHA256_DIGITS => Some(hash),
                _ => None,
            });
            let Some(hash) = hashes.next() else {
                let (line, entry) = &row[0];
                let (Entry::Hash(text)
                | Entry::DottedName(text)
                | Entry::Link(text)
                | Entry::MailAddress(text)) = entry;
                return Err(Mistake::NotASha256(text.clone()).at(path.display(), *line));
            };
            self.hashes.insert(hash.clone());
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
