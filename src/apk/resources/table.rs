//! `resources.arsc`: from a resource id to its value.

use bytes::Bytes;
use foldhash::HashMap;

use super::pool::Pool;
use super::{Chunk, STRING_POOL, Value};
use crate::little_endian::LittleEndian;

const PACKAGE: u16 = 0x0200;
const TYPE: u16 = 0x0201;
const SPARSE_FLAG: u8 = 1;
const OFFSET16_FLAG: u8 = 2;
const COMPLEX_FLAG: u16 = 1;
const COMPACT_FLAG: u16 = 8;
/// Where a type chunk keeps the locale of its configuration.
const LOCALE_OFFSET: usize = 28;
/// The configurations of one type that are tried, best first.
const MOST_CONFIGURATIONS: usize = 64;
/// Android gives up on a chain of references after as many steps.
const MOST_REFERENCES: usize = 20;

/// A resource table. One that is damaged resolves nothing.
#[derive(Debug, Default)]
pub(in crate::apk) struct Table {
    strings: Pool,
    /// Type chunks, by the upper half of the ids that they hold.
    types: HashMap<u32, Vec<Bytes>>,
}

impl Table {
    pub fn new(file: &Bytes) -> Self {
        let mut table = Self::default();
        let Some(root) = Chunk::first(file) else { return table };
        let pool = root.children().find(|chunk| chunk.kind == STRING_POOL);
        table.strings = pool.and_then(|chunk| Pool::new(file, chunk)).unwrap_or_default();
        for package in root.children().filter(|chunk| chunk.kind == PACKAGE) {
            for chunk in package.children().filter(|chunk| chunk.kind == TYPE) {
                if let (Some(&package_id), Some(&type_id)) =
                    (package.bytes.get(8), chunk.bytes.get(8))
                {
                    let prefix = u32::from(u16::from_be_bytes([package_id, type_id]));
                    table.types.entry(prefix).or_default().push(file.slice_ref(chunk.bytes));
                }
            }
        }
        for chunks in table.types.values_mut() {
            chunks.sort_by_key(|chunk| match chunk.span(LOCALE_OFFSET, 2) {
                Some(b"\0\0") => 0,
                Some(b"en") => 1,
                _ => 2,
            });
            chunks.truncate(MOST_CONFIGURATIONS);
        }
        table
    }

    /// A resource's value in the default language, else in English, else in any.
    pub fn resolve(&self, mut id: u32) -> Option<Value> {
        for _ in 0..MOST_REFERENCES {
            let chunks = self.types.get(&(id >> 16))?;
            let (kind, data) = chunks.iter().find_map(|chunk| entry(chunk, id as u16))?;
            match Value::decode(kind, data, &self.strings)? {
                Value::Reference(next) => id = next,
                value => return Some(value),
            }
        }
        None
    }

    /// Every text value, in every language.
    pub fn strings(&self) -> impl Iterator<Item = String> {
        self.strings.strings()
    }
}

/// The type and data of one entry of a type chunk.
fn entry(chunk: &[u8], index: u16) -> Option<(u8, u32)> {
    let (flags, count) = (*chunk.get(9)?, chunk.size_at(12)?);
    let offsets = chunk.get(usize::from(chunk.u16_at(2)?)..)?;
    let offset = if flags & SPARSE_FLAG != 0 {
        let (pairs, _) = offsets.get(..count.checked_mul(4)?)?.as_chunks::<4>();
        let found = pairs.binary_search_by_key(&Some(index), |pair| pair.u16_at(0)).ok()?;
        usize::from(pairs[found].u16_at(2)?) * 4
    } else if usize::from(index) >= count {
        return None;
    } else if flags & OFFSET16_FLAG != 0 {
        usize::from(offsets.u16_at(usize::from(index) * 2).filter(|&at| at != u16::MAX)?) * 4
    } else {
        offsets.u32_at(usize::from(index) * 4).filter(|&at| at != u32::MAX)? as usize
    };
    let entry = chunk.get(chunk.size_at(16)?..)?.get(offset..)?;
    match entry.u16_at(2)? {
        flags if flags & COMPACT_FLAG != 0 => Some(((flags >> 8) as u8, entry.u32_at(4)?)),
        flags if flags & COMPLEX_FLAG != 0 => None,
        _ => {
            let value = entry.get(usize::from(entry.u16_at(0)?)..)?;
            Some((*value.get(3)?, value.u32_at(4)?))
        }
    }
}
