//! UTF-8 as Java writes it, with NUL as two bytes and each surrogate on its own.

use std::borrow::Cow;

pub(super) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    if let Ok(text) = str::from_utf8(bytes) {
        return text.into();
    }
    let mut units = Vec::with_capacity(bytes.len());
    let mut rest = bytes;
    while let Some(chunk) = rest.utf8_chunks().next() {
        units.extend(chunk.valid().encode_utf16());
        rest = &rest[chunk.valid().len()..];
        let (unit, len) = match *rest {
            [] => break,
            [0xc0, 0x80, ..] => (0, 2),
            [0xed, high @ 0xa0..=0xbf, low @ 0x80..=0xbf, ..] => {
                (0xd000 | u16::from(high & 0x3f) << 6 | u16::from(low & 0x3f), 3)
            }
            _ => (0xfffd, chunk.invalid().len()),
        };
        units.push(unit);
        rest = &rest[len..];
    }
    String::from_utf16_lossy(&units).into()
}
