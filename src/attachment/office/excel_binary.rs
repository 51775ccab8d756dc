//! The parts of an `.xlsb` workbook, which are records in place of XML (MS-XLSB).

use super::{AUTO_RUN, DDE, Document, Failure, vba};
use crate::attachment::windows::utf16;
use crate::little_endian::LittleEndian;

const PARTS: [&str; 6] =
    ["workbook", "sharedstrings", "worksheets/sheet", "macrosheets/", "externallinks/", "comments"];

mod record {
    pub const NUMBERS: [usize; 3] = [2, 5, 9];
    pub const CELL_STRING: usize = 6;
    pub const FORMULA_STRING: usize = 8;
    pub const SHARED_STRING: usize = 19;
    pub const DEFINED_NAME: usize = 39;
    pub const EXTERNAL_BOOK: usize = 360;
    pub const COMMENT: usize = 637;
}

/// Reads the part with this path in lower case, and returns whether it is one of these.
pub(super) fn read(path: &str, mut rest: &[u8], document: &mut Document) -> Result<bool, Failure> {
    if !path.strip_prefix("xl/").is_some_and(|name| PARTS.iter().any(|it| name.starts_with(it))) {
        return Ok(false);
    }
    let mut text = String::new();
    while !rest.is_empty() {
        let record = take_number(&mut rest).zip(take_number(&mut rest));
        let record = record.and_then(|(kind, len)| Some((kind, rest.split_off(..len)?)));
        let (kind, data) = record.ok_or("the workbook's records are cut off")?;
        let string = |at| Some(utf16(data.span(at + 4, data.size_at(at)?.checked_mul(2)?)?) + "\n");
        match kind {
            record::SHARED_STRING | record::COMMENT => text.extend(string(1)),
            record::CELL_STRING | record::FORMULA_STRING => text.extend(string(8)),
            record::DEFINED_NAME if string(9).is_some_and(|name| vba::is_auto_name(&name)) => {
                document.found.add_trait(AUTO_RUN);
            }
            record::EXTERNAL_BOOK if data.u16_at(0) == Some(1) => document.found.add_trait(DDE),
            _ => document.letters += usize::from(record::NUMBERS.contains(&kind)),
        }
    }
    document.add_text(&text);
    Ok(true)
}

/// Seven bits in each of up to four bytes, the lowest first.
fn take_number(rest: &mut &[u8]) -> Option<usize> {
    let len = rest.iter().take(4).position(|byte| byte & 0x80 == 0)? + 1;
    Some(rest.split_off(..len)?.iter().rfold(0, |high, byte| high << 7 | usize::from(byte & 0x7f)))
}
