//! The signatures of the table that readers look for too, inside other files.

pub const ZIP_ENTRY: &[u8] = b"PK\x03\x04";
pub const ZIP_END: &[u8] = b"PK\x05\x06";
pub const COMPOUND_FILE: &[u8] = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1";
pub const ELF: &[u8] = b"\x7fELF";
pub const PNG: &[u8] = b"\x89PNG";
pub const JPEG: &[u8] = b"\xff\xd8\xff";
