//! The file: a hash table on the disk, in which a look-up costs two short reads at any size.
//!
//! After the magic bytes and the [`Header`] stands the offset of each bucket and of the last one's
//! end, counted from the first. A bucket is a CRC-32 and the sorted rows whose slots begin with its
//! number. Numbers are little-endian, and rows are in postcard's encoding.

use std::io::{self, Write};

use serde::{Deserialize, Serialize};

use super::super::secret::Secret;
use super::Fault;
use super::entry::{Entry, Row};
use crate::blob::Blob;
use crate::limits::HISTORY_ENTRIES;

pub(super) const MAGIC: &[u8; 16] = b"CRIBBLE HISTORY\x1a";
const FORMAT: u32 = 1;
/// The magic bytes, the format, and the header with its checksum.
const DIRECTORY_START: u64 = 16 + 4 + 4 + 25;
const OFFSET_BYTES: u64 = 8;
/// More would slow each look-up, and fewer would swell the directory.
const ROWS_IN_A_BUCKET: usize = 16;

#[derive(Serialize, Deserialize)]
struct Header {
    secret: [u8; 16],
    bucket_bits: u8,
    #[serde(with = "postcard::fixint::le")]
    bucket_bytes: u64,
}

#[derive(Debug)]
pub(super) struct Table {
    bucket_bits: u8,
    directory: Blob,
    buckets: Blob,
}

impl Table {
    pub fn open(file: Blob) -> Result<(Secret, Self), Fault> {
        let head = file.head(DIRECTORY_START)?;
        let rest = head.strip_prefix(MAGIC).ok_or(Fault::NotAHistory)?;
        let (format, rest) = rest.split_first_chunk().ok_or(Fault::Damaged)?;
        let Header { secret, bucket_bits, bucket_bytes } = match u32::from_le_bytes(*format) {
            FORMAT => decode(0, rest)?,
            0 => return Err(Fault::Damaged),
            later => return Err(Fault::LaterFormat(later)),
        };
        let count = 1_u32.checked_shl(bucket_bits.into()).ok_or(Fault::Damaged)?;
        let directory_bytes = (u64::from(count) + 1) * OFFSET_BYTES;
        let part = |start, bytes| file.slice(start, bytes).map_err(|_| Fault::Damaged);
        let directory = part(DIRECTORY_START, directory_bytes)?;
        let buckets = part(DIRECTORY_START + directory_bytes, bucket_bytes)?;
        Ok((Secret(secret), Self { bucket_bits, directory, buckets }))
    }

    pub fn entries(&self, slot: u64) -> Result<Vec<Entry>, Fault> {
        let rows = self.bucket(bucket_of(slot, self.bucket_bits))?;
        Ok(rows.into_iter().filter(|row| row.slot == slot).map(|row| row.entry).collect())
    }

    pub fn rows(&self) -> Result<Vec<Row>, Fault> {
        let mut rows = Vec::new();
        for number in 0..1 << self.bucket_bits {
            rows.append(&mut self.bucket(number)?);
            HISTORY_ENTRIES.check(rows.len() as u64)?;
        }
        Ok(rows)
    }

    fn bucket(&self, number: u32) -> Result<Vec<Row>, Fault> {
        let offsets = self.directory.read(u64::from(number) * OFFSET_BYTES, 2 * OFFSET_BYTES)?;
        let [start, end] = [0, 1].map(|at| u64::from_le_bytes(offsets.as_chunks().0[at]));
        let bucket = self.buckets.slice(start, end.wrapping_sub(start));
        decode(number, &bucket.map_err(|_| Fault::Damaged)?.bytes()?)
    }
}

/// Writes a table of `rows`, which are sorted.
pub(super) fn write(secret: Secret, mut rows: &[Row], out: &mut dyn Write) -> io::Result<()> {
    let bucket_bits = rows.len().div_ceil(ROWS_IN_A_BUCKET).next_power_of_two().ilog2() as u8;
    let (mut directory, mut buckets) = (0_u64.to_le_bytes().to_vec(), Vec::new());
    for number in 0..1 << bucket_bits {
        let count = rows.iter().take_while(|it| bucket_of(it.slot, bucket_bits) == number).count();
        let (bucket, rest) = rows.split_at(count);
        buckets.append(&mut encode(number, &bucket)?);
        directory.extend((buckets.len() as u64).to_le_bytes());
        rows = rest;
    }
    let header = Header { secret: secret.0, bucket_bits, bucket_bytes: buckets.len() as u64 };
    let parts: [&[u8]; 5] =
        [MAGIC, &FORMAT.to_le_bytes(), &encode(0, &header)?, &directory, &buckets];
    parts.into_iter().try_for_each(|part| out.write_all(part))
}

fn bucket_of(slot: u64, bucket_bits: u8) -> u32 {
    slot.unbounded_shr(u64::BITS - u32::from(bucket_bits)) as u32
}

/// It starts from the bucket's number, so that a damaged offset cannot lead to another bucket.
fn checksum(number: u32, bytes: &[u8]) -> [u8; 4] {
    let mut hasher = crc32fast::Hasher::new_with_initial(number);
    hasher.update(bytes);
    hasher.finalize().to_le_bytes()
}

fn encode(number: u32, value: &impl Serialize) -> io::Result<Vec<u8>> {
    let bytes = postcard::to_stdvec(value).map_err(io::Error::other)?;
    Ok([&checksum(number, &bytes), &*bytes].concat())
}

fn decode<'a, T: Deserialize<'a>>(number: u32, stored: &'a [u8]) -> Result<T, Fault> {
    let whole = stored.split_first_chunk().filter(|(sum, bytes)| **sum == checksum(number, bytes));
    whole.and_then(|(_, bytes)| postcard::from_bytes(bytes).ok()).ok_or(Fault::Damaged)
}
