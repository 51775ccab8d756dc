//! Counts the bytes of a stream as they are read.

use std::io::{self, Read};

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
