//! The pictures in the drawing layer that the binary formats share (MS-ODRAW 2.2.23).

use std::io::Read;

use bytes::Bytes;
use flate2::bufread::ZlibDecoder;
use memchr::memmem;

use super::Document;
use crate::identify::signature::{JPEG, PNG};
use crate::limits::ATTACHMENT_INSPECTION;
use crate::little_endian::LittleEndian;

const HEADER_BYTES: usize = 8;
/// One or two ids and a tag lie between a picture's record header and its file.
const PREFIX_BYTES: [usize; 2] = [17, 33];

/// Each format's signature, its record types and its extension.
const FORMATS: [(&[u8], &[u16], &str); 2] =
    [(PNG, &[0xF01E], "png"), (JPEG, &[0xF01D, 0xF02A], "jpg")];

/// How the record of a metafile starts, and what lies between that and its deflated file.
const METAFILES: [(&[u8], usize); 4] = [
    (b"\x40\x3d\x1a\xf0", 50),
    (b"\x50\x3d\x1a\xf0", 66),
    (b"\x60\x21\x1b\xf0", 50),
    (b"\x70\x21\x1b\xf0", 66),
];

/// Pictures are found by their signatures, since each format reaches them by another route.
pub(super) fn find_pictures(stream: &Bytes, document: &mut Document) {
    find_metafiles(stream, document);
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
                    .add_picture(format!("picture{start}.{extension}"), stream.slice_ref(picture));
            }
        }
    }
}

fn find_metafiles(stream: &[u8], document: &mut Document) {
    for (signature, prefix) in METAFILES {
        let mut taken = 0;
        for start in memmem::find_iter(stream, signature) {
            let record = stream.size_at(start + 4).filter(|_| start >= taken);
            let record = record.and_then(|len| stream.span(start + HEADER_BYTES, len));
            let Some(stored) = record.and_then(|record| record.get(prefix..)) else { continue };
            taken = start + stored.len();
            let (most, mut picture) = (document.budget.left(ATTACHMENT_INSPECTION) + 1, Vec::new());
            // The format allows it to be stored as it is, and a damaged one shows in part.
            if ZlibDecoder::new(stored).take(most).read_to_end(&mut picture).is_err()
                && picture.is_empty()
            {
                picture = stored.to_vec();
            }
            if let Err(limit) = document.spend(picture.len()) {
                return document.found.leave_unread("later pictures", limit);
            }
            document.found.add_part(format!("picture{start}"), picture);
        }
    }
}
