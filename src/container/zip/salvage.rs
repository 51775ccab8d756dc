//! Reads a zip from its front, for the entries that no central directory lists: those of a download
//! that was cut off, or of an archive with another one appended to hide it.

use std::io::{self, BufReader};
use std::ops::ControlFlow;

use flate2::bufread::DeflateDecoder;
use memchr::memmem;

use super::LOCAL_HEADER_BYTES;
use crate::blob::Blob;
use crate::container::compression::bounded;
use crate::container::{Child, ContainerError, Content, Visitor};
use crate::identify::Format;
use crate::identify::signature::ZIP_ENTRY;
use crate::limits::ARCHIVE_ENTRIES;
use crate::little_endian::LittleEndian;
use crate::record::Origin;

/// A data descriptor may stand between an entry's data and the next header.
const LONGEST_DESCRIPTOR: u64 = 24;
const LOCKED: u64 = 1;
const STORED: u64 = 0;
const DEFLATED: u64 = 8;

/// Visits entries until one cannot be read or its end cannot be found.
pub(super) fn unpack(blob: &Blob, from: u64, visit: &mut Visitor) -> ControlFlow<()> {
    let (mut at, mut expanded) = (from, 0);
    for _ in 0..ARCHIVE_ENTRIES.most {
        let Some(entry) = LocalEntry::find(blob, at) else { break };
        let origin = Origin { offset: Some(entry.header_start), ..Origin::default() };
        let mut visit = |content: Result<Content, _>| {
            visit(Child::file(entry.name.clone(), origin.clone(), content))
        };
        let stored_len = match entry.method {
            _ if entry.flags & LOCKED != 0 => break,
            STORED => {
                let data = entry.rest.slice(0, entry.stored_len);
                visit(data.map(Content::Blob).map_err(|_| ContainerError::CutOff("zip")))?;
                entry.stored_len
            }
            DEFLATED => {
                let mut decoder = DeflateDecoder::new(BufReader::new(entry.rest.reader()));
                let mut content = bounded(Format::Zip, &mut decoder, expanded, || blob.len());
                visit(Ok(Content::Stream(&mut content)))?;
                // Only the deflate stream knows its length when the sizes follow the data.
                if io::copy(&mut content, &mut io::sink()).is_err() {
                    break;
                }
                drop(content);
                expanded += decoder.total_out();
                decoder.total_in()
            }
            _ => break,
        };
        at = blob.len() - entry.rest.len() + stored_len;
    }
    ControlFlow::Continue(())
}

/// Where the data of the entry at `from` starts, if an entry is there.
pub(super) fn data_start(blob: &Blob, from: u64) -> Option<u64> {
    LocalEntry::find(blob, from).map(|entry| blob.len() - entry.rest.len())
}

struct LocalEntry {
    header_start: u64,
    name: String,
    flags: u64,
    method: u64,
    stored_len: u64,
    /// Everything from the entry's data on.
    rest: Blob,
}

impl LocalEntry {
    /// The entry whose header lies at `from`, or just after a data descriptor there.
    fn find(blob: &Blob, from: u64) -> Option<Self> {
        let tail = |start: u64| blob.slice(start, blob.len().checked_sub(start)?).ok();
        let near = tail(from)?.head(LONGEST_DESCRIPTOR + LOCAL_HEADER_BYTES).ok()?;
        let skipped = memmem::find(&near, ZIP_ENTRY)?;
        let field = |at, width| near.number_at(skipped + at, width);
        let header_start = from + skipped as u64;
        let (name_start, name_len) = (header_start + LOCAL_HEADER_BYTES, field(26, 2)?);
        Some(Self {
            header_start,
            name: String::from_utf8_lossy(&blob.read(name_start, name_len).ok()?).into_owned(),
            flags: field(6, 2)?,
            method: field(8, 2)?,
            stored_len: field(18, 4)?,
            rest: tail(name_start + name_len + field(28, 2)?)?,
        })
    }
}
