//! Bounds what one file or message may unpack to, over all its levels together.
//!
//! Each container limits its own expansion, but archives inside archives multiply theirs.

use std::cell::Cell;
use std::io::{self, Read};

use crate::limits::{EXPANSION_RATIO, LimitExceeded};

/// What an item costs beyond its bytes, so that a flood of empty ones is bounded too.
const ITEM_BYTES: u64 = 4096;

pub(super) struct Budget {
    left: Cell<u64>,
}

impl Budget {
    pub fn new(stored: u64, allowance: u64) -> Self {
        // Twice, because a byte is counted as it leaves a stream and again as part of an item.
        let bytes = stored.saturating_mul(EXPANSION_RATIO.most).saturating_add(allowance);
        Self { left: Cell::new(bytes.saturating_mul(2)) }
    }

    pub fn spend_on_item(&self, bytes: u64) -> Result<(), LimitExceeded> {
        self.spend(bytes.saturating_add(ITEM_BYTES))
    }

    pub fn spend(&self, bytes: u64) -> Result<(), LimitExceeded> {
        self.charge(bytes);
        self.check()
    }

    pub fn charge(&self, bytes: u64) {
        self.left.set(self.left.get().saturating_sub(bytes));
    }

    pub fn check(&self) -> Result<(), LimitExceeded> {
        if self.left.get() == 0 { Err(LimitExceeded(EXPANSION_RATIO)) } else { Ok(()) }
    }
}

/// Tells `meter` of every read, and fails when it does.
pub(super) struct Metered<R, M> {
    pub reader: R,
    pub meter: M,
}

impl<R: Read, M: FnMut(u64) -> io::Result<()>> Read for Metered<R, M> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.reader.read(buffer)?;
        (self.meter)(count as u64)?;
        Ok(count)
    }
}
