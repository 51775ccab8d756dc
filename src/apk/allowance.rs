//! Bounds the work of unpacking an app's entries.

use super::ApkError;
use super::entry::Entry;
use crate::limits::{self, Limit, LimitExceeded};

const FREE_EXPANSION_BYTES: u64 = 32 << 20;

/// How much more may be taken out of one archive.
///
/// Honest entries do not share bytes, so charging each read against the archive's own length keeps
/// the work linear when hostile ones do.
#[derive(Debug)]
pub(super) struct Allowance {
    /// The length of the archives that may be read.
    admitted: u64,
    stored: u64,
    unpacked: u64,
    /// Up to this much may be unpacked from however few bytes.
    free: u64,
    limit: Limit,
}

impl Allowance {
    pub fn new(archive_bytes: u64, limit: Limit) -> Self {
        Self { admitted: archive_bytes, stored: 0, unpacked: 0, free: FREE_EXPANSION_BYTES, limit }
    }

    /// Malware pads its code with zeros to be passed over, and they cost little to read.
    pub fn for_code() -> Self {
        Self { free: u64::MAX, ..Self::new(0, limits::APP_CODE_SIZE) }
    }

    /// Lets the entries of one more archive be read, under the same limit.
    pub fn admit(&mut self, archive_bytes: u64) {
        self.admitted += archive_bytes;
    }

    /// What the entries read so far unpack to.
    pub fn unpacked(&self) -> u64 {
        self.unpacked
    }

    /// How many times larger they are than as stored.
    pub fn expansion(&self) -> u64 {
        self.unpacked / self.stored.max(1)
    }

    /// Whether this entry may be unpacked in memory.
    pub fn check(&self, entry: &Entry) -> Result<(), LimitExceeded> {
        self.check_size(entry.size)
    }

    /// Whether all these entries may be unpacked.
    pub fn check_all<'a>(
        &self,
        entries: impl Iterator<Item = &'a Entry>,
    ) -> Result<(), LimitExceeded> {
        self.check_size(entries.fold(0, |sum, entry| entry.size.saturating_add(sum)))
    }

    fn check_size(&self, size: u64) -> Result<(), LimitExceeded> {
        let beyond_free = self.unpacked_with(size)?.saturating_sub(self.free);
        limits::ENTRY_EXPANSION.check(beyond_free / self.admitted.max(1))
    }

    fn unpacked_with(&self, size: u64) -> Result<u64, LimitExceeded> {
        let unpacked = self.unpacked.saturating_add(size);
        self.limit.check(unpacked).map(|()| unpacked)
    }

    /// Counts an entry that is about to be read.
    pub fn charge(&mut self, entry: &Entry) -> Result<(), ApkError> {
        let unpacked = self.unpacked_with(entry.size)?;
        let stored = self.stored.saturating_add(entry.stored_size());
        if stored > self.admitted {
            return Err(ApkError::Overlap("ZIP entries"));
        }
        (self.stored, self.unpacked) = (stored, unpacked);
        Ok(())
    }
}
