//! The pictures in the drawing layer that the binary formats share (MS-ODRAW 2.2.23).

use bytes::Bytes;
use memchr::memmem;

use super::Document;
use crate::identify::signature::{JPEG, PNG};
use crate::little_endian::LittleEndian;

const HEADER_BYTES: usize = 8;
/// One or two ids and a tag lie between a picture's record header and its file.
const PREFIX_BYTES: [usize; 2] = [17, 33];

/// Each format's signature, its record types and its extension.
const FORMATS: [(&[u8], &[u16], &str); 2] =
    [(PNG, &[0xF01E], "png"), (JPEG, &[0xF01D, 0xF02A], "jpg")];

/// Pictures are found by their signatures, since each format reaches them by another route.
pub(super) fn find_pictures(stream: &Bytes, document: &mut Document) {
    for (signature, record_types, extension) in FORMATS {
        let mut taken = 0;
        for start in memmem::find_iter(stream, signature) {
            let picture = PREFIX_BYTES.iter().find_map(|prefix| {
                let header = start.checked_sub(HEADER_BYTES + prefix).filter(|_| start >= taken)?;
                stream.u16_at(header + 2).filter(|kind| record_types.contains(kind))?;
                stream.span(start, stream.size_at(header + 4)?.checked_sub(*prefix)?)
            });
            if let Some(picture) = picture {
                taken = start + picture.len();
                document
                    .found
                    .add_part(format!("picture{start}.{extension}"), stream.slice_ref(picture));
            }
        }
    }
}
