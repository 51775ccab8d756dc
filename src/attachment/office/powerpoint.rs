//! The text, links and objects of a PowerPoint 97 to 2003 presentation (MS-PPT).

use std::io::Read;

use flate2::bufread::ZlibDecoder;

use super::{Document, Failure, LAUNCH, Reference, ole};
use crate::attachment::windows::{ansi, utf16};
use crate::limits::ATTACHMENT_INSPECTION;
use crate::little_endian::LittleEndian;

mod record {
    pub const WIDE_TEXT: u16 = 0x0FA0;
    pub const NARROW_TEXT: u16 = 0x0FA8;
    /// A name or a link's target.
    pub const STRING: u16 = 0x0FBA;
    pub const ACTION: u16 = 0x0FF3;
    /// A compound file: an OLE object or the VBA project.
    pub const STORAGE: u16 = 0x1011;
}

const HEADER_BYTES: usize = 8;
const CONTAINER: u16 = 0xF;
const RUN_PROGRAM: u8 = 2;

/// Records are read in the order in which they lie, so earlier saves are read too.
pub(super) fn read(stream: &[u8], depth: u64, document: &mut Document) -> Result<(), Failure> {
    let mut at = 0;
    while let Some(((form, kind), len)) =
        stream.u16_at(at).zip(stream.u16_at(at + 2)).zip(stream.size_at(at + 4))
    {
        at += HEADER_BYTES;
        if form & CONTAINER == CONTAINER {
            continue;
        }
        let data = stream.span(at, len).ok_or("the PowerPoint presentation is damaged")?;
        match kind {
            record::WIDE_TEXT => document.add_text(&utf16(data)),
            record::NARROW_TEXT => document.add_text(&ansi(data)),
            record::STRING => document.add_reference(Reference::Link, &utf16(data), ""),
            record::ACTION if data.get(8) == Some(&RUN_PROGRAM) => document.found.add_trait(LAUNCH),
            record::STORAGE => {
                let path = format!("object{at}");
                let outcome = storage(data, form >> 4 == 1, document)
                    .and_then(|storage| ole::embed(&path, storage.into(), depth + 1, document));
                outcome.unwrap_or_else(|why| document.found.leave_unread(&path, why));
            }
            _ => {}
        }
        at += len;
    }
    Ok(())
}

fn storage(data: &[u8], is_compressed: bool, document: &Document) -> Result<Vec<u8>, Failure> {
    if !is_compressed {
        return Ok(data.to_vec());
    }
    let declared = data.size_at(0).ok_or("an object is cut off")?;
    let most = (document.budget.left(ATTACHMENT_INSPECTION) + 1).min(declared as u64);
    let mut inflated = Vec::new();
    // PowerPoint leaves the stream unfinished, so only the declared length shows that it is whole.
    let outcome = ZlibDecoder::new(&data[4..]).take(most).read_to_end(&mut inflated);
    document.spend(inflated.len())?;
    outcome?;
    Ok(inflated)
}
