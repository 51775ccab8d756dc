//! Small adapters for the streams that are unpacked.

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

/// Repeats an error that was met while looking ahead.
pub(super) struct FailsOnce(pub Option<io::Error>);

impl Read for FailsOnce {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        self.0.take().map_or(Ok(0), Err)
    }
}
