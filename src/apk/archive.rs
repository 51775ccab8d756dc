//! The ZIP layer as Android's libziparchive reads it.
//!
//! Method and sizes come from the central directory, the local header only locates the data,
//! every method but deflate means "stored", and neither the encryption flag nor the CRC counts.

use std::borrow::Cow;
use std::io::{BufReader, Read};

use bytes::Bytes;
use flate2::bufread::DeflateDecoder;
use rawzip::{ErrorKind, ZipLocator};

use super::ApkError;
use crate::blob::Blob;
use crate::limits::{self, Limit, LimitExceeded};
use crate::little_endian::LittleEndian;

pub(super) const LOCAL_MAGIC: &[u8] = b"PK\x03\x04";
pub(super) const STORED: u16 = 0;
pub(super) const DEFLATED: u16 = 8;
const END_RECORD_BYTES: u64 = 22;
const LOCAL_HEADER_BYTES: u64 = 30;
/// The longest name, extra field and comment that one directory record can have.
const RECORD_BUFFER_BYTES: usize = 3 << 16;
/// The most that one byte of deflate data can stand for.
const DEFLATE_RATIO: u64 = 1032;
const FREE_EXPANSION_BYTES: u64 = 32 << 20;
/// Once this much has been unpacked, further children go to unnamed temporary files.
const RESIDENT_CHILD_BYTES: u64 = 32 << 20;
/// Children up to this size stay in memory even so, since open files are few.
const SMALL_CHILD_BYTES: u64 = 128 << 10;

/// One record of the central directory.
#[derive(Debug)]
pub(super) struct Entry {
    pub name: Box<[u8]>,
    pub flags: u16,
    pub method: u16,
    pub crc: u32,
    pub compressed_size: u64,
    pub size: u64,
    pub header_offset: u64,
}

impl Entry {
    pub fn display_name(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.name)
    }

    pub fn claims_encryption(&self) -> bool {
        self.flags & 1 != 0
    }

    /// How many bytes of the archive Android takes for this entry.
    pub fn stored_size(&self) -> u64 {
        if self.method == DEFLATED { self.compressed_size } else { self.size }
    }
}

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
    pub fn admit(&mut self, archive: &Archive) {
        self.admitted += archive.blob.len();
    }

    /// What the entries read so far unpack to.
    pub fn unpacked(&self) -> u64 {
        self.unpacked
    }

    /// Whether this entry may be unpacked in memory.
    pub fn check(&self, entry: &Entry) -> Result<(), LimitExceeded> {
        let beyond_free = self.unpacked_with(entry)?.saturating_sub(self.free);
        limits::ENTRY_EXPANSION.check(beyond_free / self.admitted.max(1))
    }

    fn unpacked_with(&self, entry: &Entry) -> Result<u64, LimitExceeded> {
        let unpacked = self.unpacked.saturating_add(entry.size);
        self.limit.check(unpacked).map(|()| unpacked)
    }

    fn charge(&mut self, entry: &Entry) -> Result<(), ApkError> {
        let unpacked = self.unpacked_with(entry)?;
        let stored = self.stored.saturating_add(entry.stored_size());
        if stored > self.admitted {
            return Err(ApkError::Overlap("ZIP entries"));
        }
        (self.stored, self.unpacked) = (stored, unpacked);
        Ok(())
    }
}

/// An opened ZIP archive.
#[derive(Debug)]
pub(super) struct Archive {
    pub blob: Blob,
    /// Sorted by name; entries of one name stay in directory order.
    pub entries: Vec<Entry>,
    pub directory_offset: u64,
    pub end_record_offset: u64,
    /// Where the end record's comment stops.
    pub end_offset: u64,
}

impl Archive {
    pub fn open(blob: &Blob) -> Result<Self, ApkError> {
        let mut buffer = vec![0; RECORD_BUFFER_BYTES.min(blob.len() as usize + 64)];
        let located = ZipLocator::new()
            .max_search_space(END_RECORD_BYTES + u64::from(u16::MAX))
            .locate_in_reader(blob, &mut buffer, blob.len());
        let zip = located.map_err(|(_, error)| match error.kind() {
            ErrorKind::MissingEndOfCentralDirectory if !starts_as_zip(blob) => ApkError::NotZip,
            ErrorKind::MissingEndOfCentralDirectory | ErrorKind::Eof => {
                ApkError::CutOff(blob.len())
            }
            _ => ApkError::Directory(error.to_string()),
        })?;

        // Android reads as many records as the end record counts, whatever follows them.
        limits::ARCHIVE_ENTRIES.check(zip.entries_hint())?;
        limits::DIRECTORY_SIZE.check(zip.eocd_offset().saturating_sub(zip.directory_offset()))?;
        let mut records = zip.entries(&mut buffer);
        let mut entries = Vec::new();
        for _ in 0..zip.entries_hint() {
            let next = records.next_entry().map_err(|why| ApkError::Directory(why.to_string()))?;
            let Some(record) = next else { break };
            entries.push(Entry {
                name: record.file_path().as_ref().into(),
                flags: record.flags().bits(),
                method: record.compression_method().as_u16(),
                crc: record.crc32(),
                compressed_size: record.compressed_size_hint(),
                size: record.uncompressed_size_hint(),
                header_offset: record.local_header_offset(),
            });
        }

        // The last thing in a cut-off app can be the end record of an archive stored inside it.
        let is_inner = entries.iter().all(|entry| entry.header_offset > 0) && starts_as_zip(blob);
        if is_inner && zip.end_offset() < blob.len() {
            return Err(ApkError::CutOff(blob.len()));
        }
        entries.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(Self {
            blob: blob.clone(),
            entries,
            directory_offset: zip.directory_offset(),
            end_record_offset: zip.eocd_offset(),
            end_offset: zip.end_offset(),
        })
    }

    /// The entry with exactly this name.
    pub fn find(&self, name: impl AsRef<[u8]>) -> Option<&Entry> {
        self.under(name.as_ref()).next().filter(|entry| *entry.name == *name.as_ref())
    }

    /// The entries whose names start with `prefix`.
    pub fn under<'a>(&'a self, prefix: &[u8]) -> impl Iterator<Item = &'a Entry> + use<'a> {
        let rest = &self.entries[self.entries.partition_point(|entry| *entry.name < *prefix)..];
        rest[..rest.partition_point(|entry| entry.name.starts_with(prefix))].iter()
    }

    pub fn directory_size(&self) -> u64 {
        self.end_record_offset.saturating_sub(self.directory_offset)
    }

    /// Whether a zip64 locator stands before the end record.
    pub fn is_zip64(&self) -> bool {
        let locator = self.end_record_offset.checked_sub(20);
        locator
            .and_then(|at| self.blob.read(at, 4).ok())
            .is_some_and(|magic| *magic == *b"PK\x06\x07")
    }

    /// An allowance for reading each entry of this archive once.
    pub fn allowance(&self, limit: Limit) -> Allowance {
        Allowance::new(self.blob.len(), limit)
    }

    /// The fixed part of an entry's local header, and where the entry's data starts.
    pub fn local_header(&self, entry: &Entry) -> Result<(Bytes, u64), ApkError> {
        let header = self.blob.read(entry.header_offset, LOCAL_HEADER_BYTES)?;
        match (header.starts_with(LOCAL_MAGIC), header.u16_at(26), header.u16_at(28)) {
            (true, Some(name), Some(extra)) => {
                let skipped = LOCAL_HEADER_BYTES + u64::from(name) + u64::from(extra);
                Ok((header, entry.header_offset + skipped))
            }
            _ => Err(ApkError::Damaged { what: "local header", offset: entry.header_offset }),
        }
    }

    /// Whether the local header repeats the entry's name, as Android requires.
    pub fn local_name_agrees(&self, entry: &Entry, header: &[u8]) -> bool {
        let name =
            self.blob.read(entry.header_offset + LOCAL_HEADER_BYTES, entry.name.len() as u64);
        header.u16_at(26).map(usize::from) == Some(entry.name.len())
            && name.is_ok_and(|name| name == *entry.name)
    }

    fn stored(&self, entry: &Entry) -> Result<Blob, ApkError> {
        Ok(self.blob.slice(self.local_header(entry)?.1, entry.stored_size())?)
    }

    /// An entry's content, in memory.
    pub fn extract(&self, entry: &Entry, allowance: &mut Allowance) -> Result<Bytes, ApkError> {
        Ok(self.content(entry, allowance)?.bytes()?)
    }

    /// An entry's content, which is in memory only if it had to be unpacked.
    pub fn content(&self, entry: &Entry, allowance: &mut Allowance) -> Result<Blob, ApkError> {
        let stored = self.stored(entry)?;
        allowance.check(entry)?;
        allowance.charge(entry)?;
        if entry.method != DEFLATED {
            return Ok(stored);
        }
        // Deflate adds a few bytes per block at worst; whatever lies beyond that is padding.
        let input = stored.head(entry.size.saturating_mul(2).saturating_add(1 << 10))?;
        let mut output = vec![0; entry.size.min(input.len() as u64 * DEFLATE_RATIO) as usize];
        match libdeflater::Decompressor::new().deflate_decompress(&input, &mut output) {
            Ok(size) if size as u64 == entry.size => Ok(output.into()),
            _ => Err(ApkError::Damaged { what: "compressed data", offset: entry.header_offset }),
        }
    }

    /// An entry's content as a stream, for entries that may not fit in memory.
    pub fn stream(
        &self,
        entry: &Entry,
        allowance: &mut Allowance,
    ) -> Result<Box<dyn Read>, ApkError> {
        let stored = BufReader::with_capacity(64 << 10, self.stored(entry)?.reader());
        allowance.charge(entry)?;
        Ok(match entry.method {
            DEFLATED => Box::new(DeflateDecoder::new(stored).take(entry.size)),
            _ => Box::new(stored),
        })
    }

    /// An entry as a blob of its own. A stored entry is not copied.
    pub fn child(&self, entry: &Entry, allowance: &mut Allowance) -> Result<Blob, ApkError> {
        if entry.method != DEFLATED {
            allowance.charge(entry)?;
            return self.stored(entry);
        }
        let content = self.stream(entry, allowance)?;
        let is_crowded = allowance.unpacked > RESIDENT_CHILD_BYTES;
        if is_crowded {
            limits::CARRIED_EXPANSION.check(allowance.unpacked / allowance.stored.max(1))?;
        }
        if !is_crowded || entry.size <= SMALL_CHILD_BYTES {
            return Ok(Blob::from_reader(content, limits::APP_SIZE)?);
        }
        let mut file = tempfile::tempfile()?;
        std::io::copy(&mut BufReader::with_capacity(64 << 10, content), &mut file)?;
        Ok(Blob::from_file(file)?)
    }

    /// The first bytes of an entry's content, or none if it is damaged.
    pub fn peek<const N: usize>(
        &self,
        entry: &Entry,
        inflater: &mut flate2::Decompress,
        allowance: &mut Allowance,
    ) -> Result<Option<[u8; N]>, ApkError> {
        /// Enough for a block's Huffman tables and its first symbols.
        const FIRST_BLOCK_BYTES: u64 = 512;
        let wanted = if entry.method == DEFLATED { FIRST_BLOCK_BYTES } else { N as u64 };
        let Some(input) = self.stored(entry).ok().and_then(|data| data.head(wanted).ok()) else {
            return Ok(None);
        };
        if entry.method != DEFLATED {
            return Ok(input.first_chunk().copied());
        }
        let mut head = [0; N];
        inflater.reset(false);
        let is_read = inflater.decompress(&input, &mut head, flate2::FlushDecompress::None).is_ok()
            // Empty blocks can push the content back, so only then is the whole entry paid for.
            && (inflater.total_out() == N as u64
                || self.stream(entry, allowance)?.read_exact(&mut head).is_ok());
        Ok(is_read.then_some(head))
    }
}

pub(super) fn starts_as_zip(blob: &Blob) -> bool {
    blob.head(4).is_ok_and(|head| head == LOCAL_MAGIC)
}
