//! The files in a zip archive.

mod cursor;
mod salvage;

use std::io::{self, BufReader, Read};
use std::ops::{ControlFlow, Range};

use bytes::Bytes;
use flate2::CrcReader;
use memchr::memmem;
use zip::CompressionMethod;
use zip::read::{Config, OwnedZipFileEntry, ZipFileEntry, ZipReadOptions};
use zip::result::ZipError;
use zip::unstable::read::ZipIterable;

use self::cursor::Cursor;
use super::compression::{bounded, check_expansion};
use super::{Child, ContainerError, Content, Passwords, Visitor};
use crate::blob::Blob;
use crate::identify::signature::ZIP_END;
use crate::identify::{self, Format, HEAD_BYTES};
use crate::limits::{ARCHIVE_ENTRIES, SEEKABLE_SIZE};
use crate::record::Origin;

const LOCAL_HEADER_BYTES: u64 = 30;
/// Enough of a document's part to show a signature or a message's first headers.
const PART_HEAD_BYTES: u64 = 1024;

/// WinZip's AES derives each entry's key with this many rounds.
const AES_ROUNDS: u64 = 1000;

const LARGE_ENTRY_BYTES: u64 = 32 << 20;
/// The record that ends a zip, with the longest comment.
const END_BYTES: u64 = 22 + u16::MAX as u64;

type Entry = ZipFileEntry<'static>;

pub(super) fn unpack(
    blob: &Blob,
    passwords: &Passwords,
    visit: &mut Visitor,
) -> Result<(), ContainerError> {
    match directory(blob) {
        Ok(entries) => unpack_listed(blob, entries, passwords, visit),
        Err(limit @ ContainerError::Limit(_)) => Err(limit),
        Err(error) => match salvage::unpack(blob, 0, visit) {
            ControlFlow::Break(()) => Ok(()),
            ControlFlow::Continue(()) => Err(error),
        },
    }
}

/// The document or Java archive that the zip's entries mark it as, else [`Format::Zip`].
pub fn marked_format(blob: &Blob) -> Format {
    let entries = directory(blob).unwrap_or_default();
    identify::by_zip_entries(|mark| entries.iter().any(|entry| entry.name_raw() == mark))
}

/// Whether a zip that is marked as a document holds no app, mail or archive.
pub fn holds_only_parts(blob: &Blob) -> bool {
    let Ok(entries) = directory(blob) else { return false };
    // Anyone can add a mark to an archive, so what the entries hold decides.
    let mut is_plain = true;
    let outcome = unpack_listed(blob, entries, &Passwords::default(), &mut |child| {
        let mut head = Vec::new();
        is_plain = identify::claimed_by_name(&child.name).is_none()
            && child.content.is_ok_and(|content| {
                content.into_reader().take(PART_HEAD_BYTES).read_to_end(&mut head).is_ok()
            })
            && identify::by_content(&head) == Format::Other;
        if is_plain { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    is_plain && outcome.is_ok()
}

/// Every entry in stored order. `ZipArchive` would keep only the last of those that share a name.
fn directory(blob: &Blob) -> Result<Vec<Entry>, ContainerError> {
    let mut directory = ZipIterable::try_new(Cursor::new(blob), Config::default())?;
    ARCHIVE_ENTRIES.check(directory.len() as u64)?;
    let mut entries = directory.files()?.collect::<Result<Vec<_>, _>>()?;
    entries.sort_by_key(Entry::header_start);
    Ok(entries)
}

fn unpack_listed(
    blob: &Blob,
    entries: Vec<Entry>,
    passwords: &Passwords,
    visit: &mut Visitor,
) -> Result<(), ContainerError> {
    let gaps = unlisted(blob, &entries);
    for gap in &gaps {
        if salvage::unpack(&blob.slice(0, gap.end)?, gap.start, visit).is_break() {
            return Ok(());
        }
    }

    let mut cursor = Cursor::new(blob);
    let (mut free_from, mut overlapping, mut expanded) = (0, 0, 0_u64);
    for entry in entries.into_iter().filter(|entry| !entry.is_dir() || entry.size() > 0) {
        let start = entry.header_start();
        if start < free_from {
            overlapping += 1;
            continue;
        }
        free_from =
            start.saturating_add(entry.compressed_size()).saturating_add(LOCAL_HEADER_BYTES);
        let name = entry.name().unwrap_or(String::from_utf8_lossy(entry.name_raw())).into_owned();
        let origin = Origin { offset: Some(start), ..Origin::default() };
        let is_encrypted = entry.encrypted();
        let visit = |content: Result<Content, _>| {
            visit(Child { is_encrypted, ..Child::file(name, origin, content) })
        };
        let flow = match check_expansion(blob.len(), expanded.saturating_add(entry.size())) {
            Ok(()) => {
                expanded += entry.size();
                lend(blob, &mut cursor, entry, passwords, visit)
            }
            Err(limit) => visit(Err(limit.into())),
        };
        if flow.is_break() {
            return Ok(());
        }
    }
    match overlapping {
        0 if !gaps.is_empty() => {
            Err(ContainerError::damaged("zip", "its directory leaves out entries"))
        }
        0 => Ok(()),
        _ => Err(ContainerError::Overlapping(overlapping)),
    }
}

/// The stretches before, between and after the listed entries that start with another entry.
fn unlisted(blob: &Blob, entries: &[Entry]) -> Vec<Range<u64>> {
    let starts = entries.iter().map(Entry::header_start).chain([blob.len()]);
    let previous = [None].into_iter().chain(entries.iter().map(Some));
    let gap = |(previous, next): (Option<&Entry>, u64)| {
        let start = match previous {
            None => 0,
            Some(entry)
                if next - entry.header_start().min(next)
                    < entry
                        .compressed_size()
                        .saturating_add(2 * LOCAL_HEADER_BYTES + entry.name_raw().len() as u64) =>
            {
                return None;
            }
            Some(entry) => salvage::data_start(blob, entry.header_start())?
                .checked_add(entry.compressed_size())?,
        };
        salvage::data_start(&blob.slice(0, next).ok()?, start).map(|_| start..next)
    };
    previous.zip(starts).filter_map(gap).collect()
}

/// Whether the bytes end in a zip directory, whatever they start with.
pub fn has_directory(blob: &Blob) -> bool {
    directory(blob).is_ok_and(|entries| !entries.is_empty())
}

/// Whether a zip may lie behind other bytes: a quick look, at all that is in memory or else at the
/// end of the file.
pub fn may_hide(blob: &Blob) -> bool {
    let len = if blob.resident_bytes() > 0 { blob.len() } else { END_BYTES.min(blob.len()) };
    blob.read(blob.len() - len, len).is_ok_and(|end| memmem::find(&end, ZIP_END).is_some())
}

/// Opens an entry and lends its content to `consume`.
fn lend<T>(
    blob: &Blob,
    cursor: &mut Cursor,
    entry: Entry,
    passwords: &Passwords,
    consume: impl FnOnce(Result<Content, ContainerError>) -> T,
) -> T {
    let method = entry.compression();
    if !zip::SUPPORTED_COMPRESSION_METHODS.contains(&method) {
        let variant = format!("this entry's compression method, {method},");
        return consume(Err(ContainerError::Unsupported(variant)));
    }
    if entry.encrypted() {
        return consume(unlock(blob, &entry.into(), passwords).map(Content::Blob));
    }
    match entry.with_reader(cursor, ZipReadOptions::new()) {
        Ok(file) => {
            let start = file.data_start().filter(|_| method == CompressionMethod::Stored);
            match start.map(|start| blob.slice(start, file.compressed_size())) {
                Some(Ok(stored)) if is_intact(&stored, file.crc32()) => {
                    consume(Ok(Content::Blob(stored)))
                }
                Some(Err(_)) => consume(Err(ContainerError::CutOff("zip"))),
                // The stream ends in an error if the checksum is wrong.
                _ => {
                    consume(Ok(Content::Stream(&mut bounded(Format::Zip, file, 0, || blob.len()))))
                }
            }
        }
        Err(error) => consume(Err(error.into())),
    }
}

/// Whether a stored entry has its checksum. A film or the like, which is skipped, is not read for it.
fn is_intact(stored: &Blob, checksum: u32) -> bool {
    let is_skipped = |head: Bytes| identify::by_content(&head) == Format::Other;
    let mut reader = CrcReader::new(stored.reader());
    (stored.len() > LARGE_ENTRY_BYTES && stored.head(HEAD_BYTES as u64).is_ok_and(is_skipped))
        || (io::copy(&mut BufReader::with_capacity(64 << 10, &mut reader), &mut io::sink()).is_ok()
            && reader.crc().sum() == checksum)
}

/// One wrong password in 256 passes ZipCrypto's first check, so each is tried to the end.
fn unlock(
    blob: &Blob,
    entry: &OwnedZipFileEntry,
    passwords: &Passwords,
) -> Result<Blob, ContainerError> {
    passwords.try_each(AES_ROUNDS, |password| {
        let mut reader = blob.reader();
        let options = ZipReadOptions::new().password(Some(password.as_bytes()));
        match entry.as_ref().with_reader(&mut reader, options) {
            Ok(file) => Blob::from_reader(file, SEEKABLE_SIZE).ok().map(Ok),
            Err(ZipError::InvalidPassword) => None,
            Err(error) => Some(Err(error.into())),
        }
    })?
}

impl From<ZipError> for ContainerError {
    fn from(error: ZipError) -> Self {
        match error {
            ZipError::InvalidArchive(why) if why.contains("EOCD") => {
                Self::damaged("zip", "it is cut off, or its directory is missing")
            }
            ZipError::InvalidArchive(why) => Self::damaged("zip", why),
            ZipError::Io(error) => Self::damaged("zip", error),
            error => Self::damaged("zip", error),
        }
    }
}
