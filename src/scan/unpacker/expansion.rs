//! Bounds what one file or message may unpack to, over all its levels together.
//!
//! Each container limits its own expansion, but archives inside archives multiply theirs.

use std::cell::Cell;

use crate::limits::{EXPANSION_RATIO, LimitExceeded};

/// What an item costs beyond its bytes, so that a flood of empty ones is bounded too.
const ITEM_BYTES: u64 = 4096;

/// What is judged of a file, beyond the ratio, before it is [read ahead](super::bombs).
const USUAL_BYTES: u64 = 8 << 20;

pub(super) struct Expansion {
    most: u64,
    spent: Cell<u64>,
    /// The part of it that was passed on as items. Bytes that are skipped take next to no time.
    found: Cell<u64>,
}

impl Expansion {
    pub fn new(stored: u64, allowance: u64) -> Self {
        // Twice, because a mailbox's bytes count as they leave a stream and again as messages.
        Self {
            most: expanded(stored, allowance).saturating_mul(2),
            spent: Cell::new(0),
            found: Cell::new(0),
        }
    }

    pub fn spend_on_item(&self, bytes: u64) -> Result<(), LimitExceeded> {
        self.spend(bytes.saturating_add(ITEM_BYTES))
    }

    pub fn spend(&self, bytes: u64) -> Result<(), LimitExceeded> {
        self.charge(bytes);
        self.check()
    }

    pub fn charge(&self, bytes: u64) {
        self.spent.update(|spent| spent.saturating_add(bytes));
    }

    pub fn check(&self) -> Result<(), LimitExceeded> {
        if self.spent.get() < self.most { Ok(()) } else { Err(LimitExceeded(EXPANSION_RATIO)) }
    }

    pub fn note_found(&self, bytes: u64) {
        self.found.update(|found| found.saturating_add(bytes).saturating_add(ITEM_BYTES));
    }

    /// Whether more has been found in `stored` bytes than real files give.
    pub fn is_unusual_for(&self, stored: u64) -> bool {
        self.found.get() > expanded(stored, USUAL_BYTES)
    }
}

fn expanded(stored: u64, allowance: u64) -> u64 {
    stored.saturating_mul(EXPANSION_RATIO.most).saturating_add(allowance)
}
