//! The text, fields and template of a Word 97 to 2003 document (MS-DOC).

use bytes::Bytes;

use super::field::Fields;
use super::storage::Storage;
use super::{Document, Failure, Reference, drawing, moniker};
use crate::attachment::windows::{ansi, utf16};
use crate::little_endian::LittleEndian;

/// Offsets in the File Information Block, with which the main stream starts.
mod fib {
    pub const VERSION: usize = 2;
    pub const FLAGS: usize = 0x0A;
    pub const ASSOCIATED_STRINGS: usize = 0x19A;
    pub const PIECE_TABLE: usize = 0x1A2;
}

const WORD_97: u16 = 0xC0;
const IS_ENCRYPTED: u16 = 0x0100;
const USES_TABLE_1: u16 = 0x0200;
/// Set in a piece's offset if its characters take one byte each.
const IS_NARROW: usize = 1 << 30;

const DAMAGED: &str = "the Word document is damaged";

pub(super) fn read(
    main: &Bytes,
    storage: &Storage,
    document: &mut Document,
) -> Result<(), Failure> {
    let flags = main.u16_at(fib::FLAGS).ok_or(DAMAGED)?;
    if flags & IS_ENCRYPTED != 0 {
        return Err("an encrypted document is not read here".into());
    } else if main.u16_at(fib::VERSION) < Some(WORD_97) {
        return Err("Word 95 and older are not supported".into());
    }
    let name = if flags & USES_TABLE_1 == 0 { b"0table" } else { b"1table" };
    let table = storage.stream(name, document)?.ok_or(DAMAGED)?;
    let located = |at| table.span(main.size_at(at)?, main.size_at(at + 4)?);
    if let Some(template) = located(fib::ASSOCIATED_STRINGS).and_then(template) {
        document.add_reference(Reference::Template, &template, "");
    }
    drawing::find_pictures(main, document);
    let text = located(fib::PIECE_TABLE).and_then(|pieces| text(main, pieces));
    read_text(&text.ok_or(DAMAGED)?, document);
    moniker::find_targets(&table, Reference::Link, document);
    Ok(())
}

/// The second of the strings that follow a header of six bytes.
fn template(strings: &[u8]) -> Option<String> {
    let start = 8 + 2 * usize::from(strings.u16_at(6)?);
    strings.span(start + 2, 2 * usize::from(strings.u16_at(start)?)).map(utf16)
}

/// Joins the pieces that hold the body, the notes, the headers and the text boxes (2.4.1).
fn text(main: &[u8], mut table: &[u8]) -> Option<String> {
    while table.first() == Some(&1) {
        table = table.get(3 + usize::from(table.u16_at(1)?)..)?;
    }
    let table = table.span(5, table.size_at(1)?)?;
    let count = table.len().checked_sub(4)? / 12;
    // Honest pieces do not overlap, so together they fit into the stream.
    let (mut text, mut bytes_left) = (String::new(), main.len());
    for index in 0..count {
        let characters = table.size_at(4 * index + 4)?.checked_sub(table.size_at(4 * index)?)?;
        let offset = table.size_at(4 * (count + 1) + 8 * index + 2)?;
        bytes_left = bytes_left.checked_sub(characters)?;
        text += &match offset & IS_NARROW {
            0 => utf16(main.span(offset, 2 * characters)?),
            _ => ansi(main.span((offset ^ IS_NARROW) / 2, characters)?),
        };
    }
    Some(text)
}

fn read_text(stored: &str, document: &mut Document) {
    let (mut text, mut fields) = (String::new(), Fields::default());
    for character in stored.chars() {
        match character {
            '\u{13}' => fields.begin(),
            '\u{14}' => fields.separate(&text),
            '\u{15}' => fields.end(&text, document),
            // An optional hyphen.
            '\u{1f}' => {}
            _ => fields.code().unwrap_or(&mut text).push(if character < ' ' {
                ' '
            } else {
                character
            }),
        }
    }
    fields.end_all(&text, document);
    document.add_text(&text);
}
