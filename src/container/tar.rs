//! The files in a tar archive.

use std::cell::Cell;
use std::io::{self, BufReader, Read};

use super::compression::check_expansion;
use super::{Child, ContainerError, Content, Visitor};
use crate::limits::{ARCHIVE_ENTRIES, TAR_HEADER_SIZE};
use crate::record::Origin;

const BLOCK_BYTES: u64 = 512;

pub(super) fn unpack(reader: impl Read, visit: &mut Visitor) -> Result<(), ContainerError> {
    let progress = Progress::default();
    let mut archive = tar::Archive::new(Watched {
        reader: BufReader::with_capacity(64 << 10, reader),
        progress: &progress,
    });
    // Archives that were joined with `cat` have an end mark in the middle.
    archive.set_ignore_zeros(true);
    let mut expanded = 0_u64;
    for (index, entry) in archive.entries()?.enumerate() {
        ARCHIVE_ENTRIES.check(index as u64 + 1)?;
        let mut entry = entry.map_err(|error| match progress.has_failed.get() {
            true => ContainerError::Io(error),
            false => ContainerError::damaged("tar", "an entry's header is malformed"),
        })?;
        let kind = entry.header().entry_type();
        let stored = if kind.is_gnu_sparse() { entry.header().entry_size()? } else { entry.size() };
        let data_end = progress.position.get().saturating_add(stored);
        progress.data_end.set(data_end);
        if entry.size() == 0 && !kind.is_file() {
            continue;
        }
        let name = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
        let origin = Origin { offset: Some(entry.raw_file_position()), ..Origin::default() };
        // A sparse file expands without being compressed.
        let content = check_expansion(data_end, expanded.saturating_add(entry.size())).map(|()| {
            expanded += entry.size();
            Content::Stream(&mut entry)
        });
        if visit(Child::file(name, origin, content.map_err(Into::into))).is_break() {
            break;
        }
    }
    Ok(())
}

#[derive(Default)]
struct Progress {
    position: Cell<u64>,
    /// Where the data of the latest entry ends.
    data_end: Cell<u64>,
    /// The latest error came from under the tar reader, and already names its cause.
    has_failed: Cell<bool>,
}

/// Catches what the `tar` crate lets pass: an early end, and a header that fills the memory.
struct Watched<'a, R> {
    reader: R,
    progress: &'a Progress,
}

impl<R: Read> Read for Watched<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Progress { position, data_end, has_failed } = self.progress;
        has_failed.set(true);
        let past_data = position.get().saturating_sub(data_end.get());
        TAR_HEADER_SIZE.check(past_data)?;
        let count = self.reader.read(buffer)?;
        // An archive ends with whole blocks of zeros.
        let may_end = past_data >= BLOCK_BYTES && position.get().is_multiple_of(BLOCK_BYTES);
        if count == 0 && !buffer.is_empty() && !may_end {
            return Err(io::Error::other(ContainerError::CutOff("tar")));
        }
        position.set(position.get() + count as u64);
        has_failed.set(false);
        Ok(count)
    }
}
