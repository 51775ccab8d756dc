//! Strings as Windows stores them in binary files.

use encoding_rs::{UTF_16LE, WINDOWS_1252};

pub(super) fn utf16(bytes: &[u8]) -> String {
    UTF_16LE.decode_without_bom_handling(bytes).0.into_owned()
}

/// An 8-bit string whose code page is not recorded, or is Western by definition.
pub(super) fn ansi(bytes: &[u8]) -> String {
    WINDOWS_1252.decode_without_bom_handling(bytes).0.into_owned()
}

/// The UTF-16 string that ends at the first NUL.
pub(super) fn terminated_utf16(bytes: &[u8]) -> String {
    let units = bytes.chunks_exact(2).take_while(|unit| *unit != [0, 0]).count();
    utf16(&bytes[..units * 2])
}

/// The bytes before the first NUL, and those after it.
pub(super) fn split_at_nul(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    memchr::memchr(0, bytes).map(|end| (&bytes[..end], &bytes[end + 1..]))
}
