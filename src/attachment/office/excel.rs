//! The strings, links, macro sheets and DDE links of an Excel 97 to 2003 workbook (MS-XLS).

use bytes::Bytes;

use super::{AUTO_RUN, DDE, Document, Failure, MACROS, Reference, drawing, moniker, vba};
use crate::attachment::windows::{ansi, utf16};
use crate::little_endian::LittleEndian;

mod record {
    pub const FORMULA: u16 = 0x0006;
    pub const DEFINED_NAME: u16 = 0x0018;
    pub const EXTERNAL_NAME: u16 = 0x0023;
    pub const FILE_PASSWORD: u16 = 0x002F;
    pub const CONTINUE: u16 = 0x003C;
    pub const SHEET: u16 = 0x0085;
    pub const NUMBERS: [u16; 3] = [0x00BD, 0x0203, 0x027E];
    pub const DRAWING_GROUP: u16 = 0x00EB;
    pub const DRAWING: u16 = 0x00EC;
    pub const SHARED_STRINGS: u16 = 0x00FC;
    pub const EXTERNAL_BOOK: u16 = 0x01AE;
    pub const TEXT_BOX: u16 = 0x01B6;
    pub const HYPERLINK: u16 = 0x01B8;
    pub const LABEL: u16 = 0x0204;
    pub const FORMULA_RESULT: u16 = 0x0207;
}

const BIFF_8: u16 = 0x0600;
const MACRO_SHEET: u8 = 1;
const IS_OLE_LINK: u8 = 0x10;

const DAMAGED: &str = "the Excel workbook is damaged";

pub(super) fn read(stream: &Bytes, document: &mut Document) -> Result<(), Failure> {
    let (mut text, mut drawings) = (String::new(), Vec::new());
    let outcome = read_records(stream, &mut text, &mut drawings, document);
    document.add_text(&text);
    moniker::find_targets(&drawings, Reference::Link, document);
    drawing::find_pictures(&drawings.into(), document);
    if stream.u16_at(4) != Some(BIFF_8) {
        return Err("the text of Excel 95 and older is not read".into());
    }
    outcome
}

fn read_records(
    mut rest: &[u8],
    text: &mut String,
    drawings: &mut Vec<u8>,
    document: &mut Document,
) -> Result<(), Failure> {
    let mut is_program_link = false;
    while let Some(kind) = rest.u16_at(0).filter(|_| rest.len() >= 4) {
        let data = take_record(&mut rest).ok_or(DAMAGED)?;
        let mut record = Continued { data, rest };
        match kind {
            record::FILE_PASSWORD => return Err("an encrypted workbook is not read here".into()),
            record::SHEET if data.get(5) == Some(&MACRO_SHEET) => document.found.add_trait(MACROS),
            record::DEFINED_NAME if is_auto_name(data) == Some(true) => {
                document.found.add_trait(AUTO_RUN)
            }
            // A link to a program has no sheets.
            record::EXTERNAL_BOOK => is_program_link = data.starts_with(&[0, 0]) && data.len() > 4,
            record::EXTERNAL_NAME
                if is_program_link && data.first().is_some_and(|it| it & IS_OLE_LINK == 0) =>
            {
                document.found.add_trait(DDE);
            }
            record::SHARED_STRINGS => {
                record.skip(8);
                while record.has_more() {
                    record.string(text).ok_or(DAMAGED)?;
                }
            }
            record::LABEL | record::FORMULA_RESULT => {
                record.skip(if kind == record::LABEL { 6 } else { 0 });
                record.string(text);
            }
            record::TEXT_BOX => {
                record.data = &[];
                record.characters(data.u16_at(10).unwrap_or(0).into(), false, text);
            }
            record::FORMULA => read_formula(data, document),
            record::HYPERLINK => moniker::find_targets(data, Reference::Link, document),
            record::DRAWING_GROUP | record::DRAWING => {
                while record.has_more() {
                    drawings.extend_from_slice(std::mem::take(&mut record.data));
                }
            }
            _ => document.letters += usize::from(record::NUMBERS.contains(&kind)),
        }
        rest = record.rest;
    }
    Ok(())
}

fn take_record<'a>(rest: &mut &'a [u8]) -> Option<&'a [u8]> {
    let len = usize::from(rest.u16_at(2)?);
    rest.split_off(..4 + len).map(|record| &record[4..])
}

/// Whether a defined name is `Auto_Open` or `Auto_Close`, spelt out or as its built-in code.
fn is_auto_name(data: &[u8]) -> Option<bool> {
    let is_built_in = data.first()? & 0x20 != 0;
    let name = if data.get(14)? & 1 == 0 { ansi(data.get(15..)?) } else { utf16(data.get(15..)?) };
    Some(if is_built_in { name.starts_with(['\u{1}', '\u{2}']) } else { vba::is_auto_name(&name) })
}

/// Finds addresses among a formula's string constants, each a token 0x17 with its length.
fn read_formula(data: &[u8], document: &mut Document) {
    let mut tokens = data.get(22..).unwrap_or_default();
    while let Some(at) = memchr::memchr(0x17, tokens) {
        tokens = &tokens[at + 1..];
        if let [len, width @ (0 | 1), characters @ ..] = tokens
            && let Some(constant) = characters.get(..usize::from(*len) << width)
        {
            let target = if *width == 0 { ansi(constant) } else { utf16(constant) };
            document.add_reference(Reference::Link, &target, "");
            tokens = &characters[constant.len()..];
        }
    }
}

/// A record together with the `Continue` records that follow it.
struct Continued<'a> {
    data: &'a [u8],
    rest: &'a [u8],
}

impl Continued<'_> {
    fn has_more(&mut self) -> bool {
        while self.data.is_empty()
            && self.rest.u16_at(0) == Some(record::CONTINUE)
            && let Some(next) = take_record(&mut self.rest)
        {
            self.data = next;
        }
        !self.data.is_empty()
    }

    fn skip(&mut self, mut len: usize) {
        while len > 0 && self.has_more() {
            let step = len.min(self.data.len());
            (self.data, len) = (&self.data[step..], len - step);
        }
    }

    fn number(&mut self, width: usize) -> Option<usize> {
        self.has_more();
        self.data.split_off(..width)?.number_at(0, width).map(|number| number as usize)
    }

    /// An `XLUnicodeRichExtendedString` (2.5.293).
    fn string(&mut self, text: &mut String) -> Option<()> {
        let (len, flags) = (self.number(2)?, self.number(1)?);
        let runs = if flags & 8 == 0 { 0 } else { self.number(2)? };
        let phonetic_bytes = if flags & 4 == 0 { 0 } else { self.number(4)? };
        self.characters(len, flags & 1 != 0, text)?;
        self.skip(4 * runs + phonetic_bytes);
        Some(())
    }

    /// Where characters go on in the next record, it starts by giving their width again.
    fn characters(&mut self, mut len: usize, mut is_wide: bool, text: &mut String) -> Option<()> {
        while len > 0 {
            if self.data.is_empty() {
                is_wide = self.number(1)? & 1 != 0;
            }
            let width = 1 + usize::from(is_wide);
            let count = len.min(self.data.len().div_ceil(width));
            let piece = self.data.split_off(..count * width)?;
            *text += &if is_wide { utf16(piece) } else { ansi(piece) };
            len -= count;
        }
        text.push('\n');
        Some(())
    }
}
