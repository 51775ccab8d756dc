//! Bytes that can be read at any offset, from memory or from a file.
//!
//! Files are read and never mapped: a mapped file that shrinks kills the process.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::Arc;

use bytes::Bytes;
use rawzip::{FileReader, ReaderAt};
use sha2::{Digest, Sha256};

use crate::limits::Limit;

/// A stream longer than this goes to an unnamed temporary file instead of memory.
const SPILL_BYTES: u64 = 32 << 20;
const HASH_BLOCK: u64 = 128 << 10;

/// A range of bytes in memory or in a file. Cloning and slicing copy nothing.
#[derive(Debug, Clone)]
pub struct Blob {
    store: Store,
    start: u64,
    len: u64,
}

#[derive(Debug, Clone)]
enum Store {
    Memory(Bytes),
    File(Arc<FileReader>),
}

impl Blob {
    /// The whole of an open file, at its present length.
    pub fn from_file(file: File) -> io::Result<Self> {
        let len = file.metadata()?.len();
        Ok(Self { store: Store::File(Arc::new(file.into())), start: 0, len })
    }

    /// Collects a stream, refusing one that passes `limit`.
    pub(crate) fn from_reader(reader: impl Read, limit: Limit) -> io::Result<Self> {
        let (blob, outcome) = Self::salvage(reader, limit);
        outcome.map(|()| blob)
    }

    /// Collects a stream as far as it can be read, and says why if that is not to its end.
    pub(crate) fn salvage(reader: impl Read, limit: Limit) -> (Self, io::Result<()>) {
        let mut reader = reader.take(limit.most.saturating_add(1));
        let mut head = Vec::new();
        let outcome = (&mut reader).take(SPILL_BYTES).read_to_end(&mut head);
        let mut spill = || {
            let mut file = tempfile::tempfile()?;
            file.write_all(&head)?;
            let outcome = io::copy(&mut reader, &mut file).map(drop);
            io::Result::Ok((Self::from_file(file)?, outcome))
        };
        let (blob, outcome) = match outcome {
            Ok(count) if count as u64 == SPILL_BYTES => {
                spill().unwrap_or_else(|error| (head.into(), Err(error)))
            }
            _ => (head.into(), outcome.map(drop)),
        };
        let outcome = outcome.and_then(|()| Ok(limit.check(blob.len)?));
        (blob, outcome)
    }

    /// The length in bytes.
    pub fn len(&self) -> u64 {
        self.len
    }

    /// Whether there are no bytes.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// How much memory this blob keeps alive.
    pub(crate) fn resident_bytes(&self) -> u64 {
        match &self.store {
            Store::Memory(bytes) => bytes.len() as u64,
            Store::File(_) => 0,
        }
    }

    /// The `len` bytes at `offset`, without reading them.
    pub(crate) fn slice(&self, offset: u64, len: u64) -> io::Result<Self> {
        if offset.checked_add(len).is_none_or(|end| end > self.len) {
            let why = format!("{len} bytes at offset {offset} pass the end at {}", self.len);
            return Err(io::Error::new(io::ErrorKind::UnexpectedEof, why));
        }
        Ok(Self { store: self.store.clone(), start: self.start + offset, len })
    }

    /// Reads the `len` bytes at `offset`.
    pub fn read(&self, offset: u64, len: u64) -> io::Result<Bytes> {
        self.slice(offset, len)?.bytes()
    }

    /// Reads up to `len` bytes from the start.
    pub(crate) fn head(&self, len: u64) -> io::Result<Bytes> {
        self.read(0, len.min(self.len))
    }

    /// Reads everything. Check [`Blob::len`] against a limit first.
    pub fn bytes(&self) -> io::Result<Bytes> {
        match &self.store {
            Store::Memory(bytes) => {
                Ok(bytes.slice(self.start as usize..(self.start + self.len) as usize))
            }
            Store::File(_) => {
                let mut bytes = vec![0; self.len as usize];
                self.reader().read_exact(&mut bytes)?;
                Ok(bytes.into())
            }
        }
    }

    /// An unbuffered cursor at the start.
    pub fn reader(&self) -> BlobReader {
        BlobReader { blob: self.clone(), position: 0 }
    }

    /// The SHA-256 digest in lower-case hexadecimal.
    pub fn sha256(&self) -> io::Result<String> {
        self.digest::<Sha256>()
    }

    /// A digest in lower-case hexadecimal.
    pub(crate) fn digest<D: Digest>(&self) -> io::Result<String> {
        if let Store::Memory(_) = self.store {
            return Ok(hex::encode(D::digest(self.bytes()?)));
        }
        let mut hasher = D::new();
        let mut block = vec![0; self.len.min(HASH_BLOCK) as usize];
        let mut reader = self.reader();
        loop {
            match reader.read(&mut block)? {
                0 => return Ok(hex::encode(hasher.finalize())),
                count => hasher.update(&block[..count]),
            }
        }
    }
}

impl From<Bytes> for Blob {
    fn from(bytes: Bytes) -> Self {
        Self { len: bytes.len() as u64, start: 0, store: Store::Memory(bytes) }
    }
}

impl From<Vec<u8>> for Blob {
    fn from(bytes: Vec<u8>) -> Self {
        Bytes::from(bytes).into()
    }
}

impl ReaderAt for Blob {
    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        let wanted = self.len.saturating_sub(offset).min(buffer.len() as u64) as usize;
        if wanted == 0 {
            return Ok(0);
        }
        let (buffer, at) = (&mut buffer[..wanted], self.start + offset);
        match &self.store {
            Store::Memory(bytes) => {
                buffer.copy_from_slice(&bytes[at as usize..][..wanted]);
                Ok(wanted)
            }
            Store::File(file) => match file.read_at(buffer, at)? {
                0 => Err(io::Error::other("the file shrank while it was being read")),
                count => Ok(count),
            },
        }
    }
}

/// A cursor over a [`Blob`].
#[derive(Debug)]
pub struct BlobReader {
    blob: Blob,
    position: u64,
}

impl Read for BlobReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.blob.read_at(buffer, self.position)?;
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for BlobReader {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(offset) => Some(offset),
            SeekFrom::End(step) => self.blob.len.checked_add_signed(step),
            SeekFrom::Current(step) => self.position.checked_add_signed(step),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}
