//! `winmail.dat`: one message as a run of attributes (MS-OXTNEF).

use bytes::Bytes;

use super::item::{Attachment, Item, Properties, Tag, value_type};
use crate::container::{ContainerError, Converted};
use crate::limits::ARCHIVE_ENTRIES;
use crate::little_endian::LittleEndian;
use crate::record::Unread;

/// The signature and a key.
const HEADER_BYTES: usize = 6;
/// An attribute's level, id and length.
const ATTRIBUTE_HEADER_BYTES: usize = 9;
const GUID_BYTES: u64 = 16;
const MULTI_VALUED: u64 = 0x1000;
const FIRST_NAMED_PROPERTY: u64 = 0x8000;
const ZEROED: &str = "part of it is overwritten with zeros";

mod attribute {
    pub const SUBJECT: u64 = 0x8004;
    pub const BODY: u64 = 0x800C;
    pub const ATTACHMENT_DATA: u64 = 0x800F;
    pub const ATTACHMENT_TITLE: u64 = 0x8010;
    pub const ATTACHMENT_START: u64 = 0x9002;
    pub const MESSAGE_PROPERTIES: u64 = 0x9003;
    pub const RECIPIENTS: u64 = 0x9004;
    pub const ATTACHMENT_PROPERTIES: u64 = 0x9005;
    pub const CODE_PAGE: u64 = 0x9007;
}

pub fn to_mime(mut bytes: Bytes) -> Result<Converted, ContainerError> {
    if bytes.len() < HEADER_BYTES + ATTRIBUTE_HEADER_BYTES {
        return Err(ContainerError::CutOff("TNEF"));
    }
    let mut input = Input(bytes.split_off(HEADER_BYTES));
    let mut item = Item::default();
    let mut damage = None;
    // Gateways leave a line end or padding after the last attribute.
    let is_padding = |byte: &&u8| matches!(byte, b'\r' | b'\n' | b' ' | 0);
    let padding = input.0.iter().rev().take_while(is_padding).count();
    while input.0.len() > padding {
        let Some((id, value, checksum)) = input.attribute() else {
            damage = Some(ContainerError::CutOff("TNEF"));
            break;
        };
        if is_zeroed(&value, checksum) {
            damage = Some(ContainerError::damaged("TNEF", ZEROED));
        }
        if apply(&mut item, id, value).is_none() {
            damage = Some(ContainerError::damaged("TNEF", "a list of properties is malformed"));
        }
        ARCHIVE_ENTRIES.check(item.attachments.len().max(item.recipients.len()) as u64)?;
    }
    // No gateway pads with as much as an attribute would take.
    if input.0.iter().filter(|&&byte| byte == 0).count() > ATTRIBUTE_HEADER_BYTES {
        damage = Some(ContainerError::damaged("TNEF", ZEROED));
    }
    item.unread.extend(damage.map(|error| Unread::new("part of the message", error)));
    Ok(item.into_mime())
}

/// Whether zeros stand where data was. A wrong checksum alone does not show it: some writers get
/// them wrong, and Outlook does not mind.
fn is_zeroed(value: &[u8], checksum: u64) -> bool {
    let has_zeros = (checksum == 0 && value.ends_with(&[0; 8]))
        || memchr::memmem::find(value, &[0; 64]).is_some();
    has_zeros
        && u64::from(value.iter().fold(0_u16, |sum, &byte| sum.wrapping_add(byte.into())))
            != checksum
}

fn apply(item: &mut Item, id: u64, value: Bytes) -> Option<()> {
    match id {
        attribute::SUBJECT => item.properties.set(Tag::Subject, value_type::ANSI, value),
        attribute::BODY => item.properties.set(Tag::Body, value_type::ANSI, value),
        attribute::CODE_PAGE => item.properties.set(Tag::CodePage, value_type::INTEGER, value),
        attribute::MESSAGE_PROPERTIES => Input(value).properties(&mut item.properties)?,
        attribute::RECIPIENTS => {
            let mut table = Input(value);
            for _ in 0..table.number(4)? {
                ARCHIVE_ENTRIES.check(item.recipients.len() as u64).ok()?;
                let mut recipient = Properties::default();
                table.properties(&mut recipient)?;
                item.recipients
                    .extend(recipient.get(Tag::RecipientType).is_some().then_some(recipient));
            }
        }
        attribute::ATTACHMENT_START => item.attachments.push(Attachment::default()),
        attribute::ATTACHMENT_TITLE => {
            open_attachment(item).set(Tag::AttachShortName, value_type::ANSI, value);
        }
        attribute::ATTACHMENT_DATA => {
            open_attachment(item).set(Tag::AttachData, value_type::BINARY, value);
        }
        attribute::ATTACHMENT_PROPERTIES => Input(value).properties(open_attachment(item))?,
        _ => {}
    }
    Some(())
}

fn open_attachment(item: &mut Item) -> &mut Properties {
    if item.attachments.is_empty() {
        item.attachments.push(Attachment::default());
    }
    let last = item.attachments.len() - 1;
    &mut item.attachments[last].properties
}

/// The bytes that are still to be read.
struct Input(Bytes);

impl Input {
    fn take(&mut self, len: u64) -> Option<Bytes> {
        (len <= self.0.len() as u64).then(|| self.0.split_to(len as usize))
    }

    fn number(&mut self, width: usize) -> Option<u64> {
        self.take(width as u64)?.number_at(0, width)
    }

    /// Takes `len` bytes and their padding to a multiple of four.
    fn padded(&mut self, len: u64) -> Option<Bytes> {
        let value = self.take(len)?;
        self.take(len.next_multiple_of(4) - len);
        Some(value)
    }

    fn attribute(&mut self) -> Option<(u64, Bytes, u64)> {
        let (_level, id, len) = (self.number(1)?, self.number(4)?, self.number(4)?);
        let value = self.take(len)?;
        Some((id & 0xFFFF, value, self.number(2).unwrap_or(0)))
    }

    /// Reads a counted list of properties. Each takes some bytes, so a false count ends early.
    fn properties(&mut self, into: &mut Properties) -> Option<()> {
        for _ in 0..self.number(4)? {
            let (kind, id) = (self.number(2)?, self.number(2)?);
            if id >= FIRST_NAMED_PROPERTY {
                let (_set, is_string, id_or_len) =
                    (self.take(GUID_BYTES)?, self.number(4)? != 0, self.number(4)?);
                self.padded(if is_string { id_or_len } else { 0 })?;
            }
            let width = fixed_width(kind & !MULTI_VALUED);
            let is_counted = width.is_none() || kind & MULTI_VALUED != 0;
            for _ in 0..if is_counted { self.number(4)? } else { 1 } {
                let len = width.or_else(|| self.number(4))?;
                let mut value = Input(self.padded(len)?);
                if kind == value_type::OBJECT {
                    // What follows the interface id is a file of its own; for a message, more TNEF.
                    value.take(GUID_BYTES)?;
                }
                if let Some(tag) = Tag::from_id(id) {
                    into.set(tag, kind, value.0);
                }
            }
        }
        Some(())
    }
}

fn fixed_width(kind: u64) -> Option<u64> {
    const GUID: u64 = 0x0048;
    match kind {
        value_type::ANSI | value_type::UNICODE | value_type::BINARY | value_type::OBJECT => None,
        GUID => Some(GUID_BYTES),
        // Double, currency, floating time and 64-bit integer.
        0x0005..=0x0007 | 0x0014 | value_type::TIME => Some(8),
        _ => Some(4),
    }
}
