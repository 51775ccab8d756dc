//! String pools. Strings are decoded one at a time, so a broken one costs only itself.

use bytes::Bytes;

use super::Chunk;
use crate::little_endian::LittleEndian;

const UTF8_FLAG: u32 = 0x100;
/// Longer strings are cut. Android itself refuses names in a manifest beyond this length.
const MOST_UNITS: usize = 1024;

#[derive(Debug, Default)]
pub(super) struct Pool {
    offsets: Bytes,
    text: Bytes,
    is_utf8: bool,
    /// The declared count runs the offsets into the text.
    pub is_overstated: bool,
}

impl Pool {
    /// Reads a pool whose chunk lies within `file`.
    pub fn new(file: &Bytes, chunk: Chunk) -> Option<Self> {
        let (count, text_start) = (chunk.bytes.size_at(8)?, chunk.bytes.size_at(20)?);
        let table_bytes = count.saturating_mul(4);
        Some(Self {
            offsets: file.slice_ref(&chunk.body()[..table_bytes.min(chunk.body().len())]),
            text: file.slice_ref(chunk.bytes.get(text_start..)?),
            is_utf8: chunk.bytes.u32_at(16)? & UTF8_FLAG != 0,
            is_overstated: count > 0 && chunk.header_size.saturating_add(table_bytes) > text_start,
        })
    }

    pub fn get(&self, index: u32) -> Option<String> {
        self.decode(index, MOST_UNITS)
    }

    /// Compares a string with a short name, without decoding all of a long one.
    pub fn is(&self, index: u32, name: &str) -> bool {
        self.decode(index, name.len() + 1).is_some_and(|text| text == name)
    }

    fn decode(&self, index: u32, most_units: usize) -> Option<String> {
        let offset = self.offsets.size_at((index as usize).checked_mul(4)?)?;
        if self.is_utf8 {
            utf8(self.text.get(offset..)?, most_units)
        } else {
            utf16(self.text.get(offset & !1..)?, most_units)
        }
    }

    /// Every string, stopping once offsets that repeat have yielded more text than the pool holds.
    pub fn strings(&self) -> impl Iterator<Item = String> {
        // One UTF-16 unit or one invalid byte decodes to at most three bytes.
        let mut left = self.text.len() * 3 + self.offsets.len();
        let strings = (0..(self.offsets.len() / 4) as u32).filter_map(|index| self.get(index));
        strings.map_while(move |string| {
            left = left.checked_sub(string.len())?;
            Some(string)
        })
    }
}

fn utf16(bytes: &[u8], most_units: usize) -> Option<String> {
    let (len, start) = match usize::from(bytes.u16_at(0)?) {
        high @ 0x8000.. => ((high & 0x7fff) << 16 | usize::from(bytes.u16_at(2)?), 4),
        len => (len, 2),
    };
    let (units, _) = bytes.span(start, len.checked_mul(2)?)?.as_chunks();
    let units = units.iter().take(most_units).map(|&unit| u16::from_le_bytes(unit));
    Some(char::decode_utf16(units).map(|c| c.unwrap_or(char::REPLACEMENT_CHARACTER)).collect())
}

fn utf8(bytes: &[u8], most_units: usize) -> Option<String> {
    fn length(bytes: &[u8]) -> Option<(usize, &[u8])> {
        match bytes {
            [high @ 0x80..=0xff, low, rest @ ..] => {
                Some((usize::from(high & 0x7f) << 8 | usize::from(*low), rest))
            }
            [len, rest @ ..] => Some((usize::from(*len), rest)),
            [] => None,
        }
    }
    let (_utf16_units, rest) = length(bytes)?;
    let (len, text) = length(rest)?;
    // Lengths wrap at 0x8000. No terminator here means a longer string, which is cut anyway.
    let len = if *text.get(len)? == 0 { len } else { len + 0x8000 };
    let text = text.get(..len)?;
    Some(crate::apk::code::decode_mutf8(&text[..len.min(most_units)]).into_owned())
}
