//! A buffered cursor for the `zip` crate, which seeks before each entry and each directory record.

use std::io::{self, BufReader, Read, Seek, SeekFrom};

use crate::blob::{Blob, BlobReader};

/// Unlike a plain [`BufReader`], it keeps its buffer over a seek that lands inside it.
pub(super) struct Cursor(BufReader<BlobReader>);

impl Cursor {
    pub fn new(blob: &Blob) -> Self {
        Self(BufReader::new(blob.reader()))
    }
}

impl Read for Cursor {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}

impl Seek for Cursor {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let step = match to {
            SeekFrom::Start(offset) => offset.checked_signed_diff(self.0.stream_position()?),
            SeekFrom::Current(step) => Some(step),
            SeekFrom::End(_) => None,
        };
        match step {
            Some(step) => self.0.seek_relative(step).and_then(|()| self.0.stream_position()),
            None => self.0.seek(to),
        }
    }
}
