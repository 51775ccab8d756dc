//! Writes the pieces of a MIME message.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use crate::identify::headers::split_line;

/// What base64 turns into one line of 76 characters.
const BYTES_PER_LINE: usize = 57;

/// Writes one header. A line break in `value` would start another, so none is kept.
pub(super) fn write_header(out: &mut Vec<u8>, name: &str, value: &str) {
    out.extend_from_slice(name.as_bytes());
    out.extend_from_slice(b": ");
    out.extend(value.bytes().map(|byte| if byte.is_ascii_control() { b' ' } else { byte }));
    out.extend_from_slice(b"\r\n");
}

/// Copies the header block that `text` starts with, less the fields whose name `keep` refuses.
pub(super) fn copy_headers(
    out: &mut Vec<u8>,
    mut text: &[u8],
    mut keep: impl FnMut(&[u8]) -> bool,
) {
    let mut keeping = false;
    while let (line @ [first, ..], rest) = split_line(text) {
        if !first.is_ascii_whitespace() {
            keeping = memchr::memchr(b':', line).is_some_and(|colon| keep(&line[..colon]));
        }
        if keeping {
            out.extend_from_slice(line);
            out.extend_from_slice(b"\r\n");
        }
        text = rest;
    }
}

/// Ends a part's headers and writes its content in base64.
pub(super) fn write_base64_body(out: &mut Vec<u8>, content: &[u8]) {
    out.extend_from_slice(b"Content-Transfer-Encoding: base64\r\n\r\n");
    out.reserve((content.len() / BYTES_PER_LINE + 1) * 78);
    let mut encoded = String::new();
    for block in content.chunks(BYTES_PER_LINE * 256) {
        encoded.clear();
        STANDARD.encode_string(block, &mut encoded);
        for line in encoded.as_bytes().chunks(76) {
            out.extend_from_slice(line);
            out.extend_from_slice(b"\r\n");
        }
    }
}
