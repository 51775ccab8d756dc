//! A message as Outlook models it: numbered properties, recipients and attachments (MS-OXPROPS).

use bytes::Bytes;
use encoding_rs::{Encoding, UTF_16LE, WINDOWS_1252};

use crate::container::ContainerError;
use crate::little_endian::LittleEndian;
use crate::mail::charset::of_code_page;
use crate::record::Unread;

/// Declares the properties that are read. Readers skip all others without fetching their values.
macro_rules! tags {
    ($($name:ident = $id:literal,)*) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub(super) enum Tag { $($name,)* }

        impl Tag {
            pub(super) fn from_id(id: u64) -> Option<Self> {
                match id { $($id => Some(Self::$name),)* _ => None }
            }
        }
    };
}

tags! {
    MessageClass = 0x001A,
    Subject = 0x0037,
    SubmitTime = 0x0039,
    AuthorName = 0x0042,
    ReplyTo = 0x0050,
    AuthorAddress = 0x0065,
    TransportHeaders = 0x007D,
    RecipientType = 0x0C15,
    SenderName = 0x0C1A,
    SenderAddress = 0x0C1F,
    DeliveryTime = 0x0E06,
    Body = 0x1000,
    CompressedRtf = 0x1009,
    Html = 0x1013,
    MessageId = 0x1035,
    References = 0x1039,
    InReplyTo = 0x1042,
    DisplayName = 0x3001,
    Address = 0x3003,
    AttachData = 0x3701,
    AttachShortName = 0x3704,
    AttachMethod = 0x3705,
    AttachName = 0x3707,
    AttachMediaType = 0x370E,
    AttachContentId = 0x3712,
    SmtpAddress = 0x39FE,
    InternetCodePage = 0x3FDE,
    Locale = 0x3FF1,
    CodePage = 0x3FFD,
    SenderSmtpAddress = 0x5D01,
    AuthorSmtpAddress = 0x5D02,
}

impl Tag {
    /// Splits a full property tag, whose low half is the value's type.
    pub(super) fn with_type(full: u64) -> Option<(Self, u64)> {
        Some((Self::from_id(full >> 16)?, full & 0xFFFF))
    }
}

/// Property types (MS-OXCDATA 2.11.1).
pub(super) mod value_type {
    pub const INTEGER: u64 = 0x0003;
    pub const OBJECT: u64 = 0x000D;
    pub const ANSI: u64 = 0x001E;
    pub const UNICODE: u64 = 0x001F;
    pub const TIME: u64 = 0x0040;
    pub const BINARY: u64 = 0x0102;
}

/// Each property's tag, type and stored bytes. A later value replaces an earlier one.
#[derive(Debug, Default)]
pub(super) struct Properties(Vec<(Tag, u64, Bytes)>);

impl Properties {
    pub(super) fn set(&mut self, tag: Tag, value_type: u64, value: Bytes) {
        if !value.is_empty() {
            self.0.retain(|&(other, ..)| other != tag);
            self.0.push((tag, value_type, value));
        }
    }

    pub(super) fn get(&self, tag: Tag) -> Option<(u64, &Bytes)> {
        self.0.iter().find(|property| property.0 == tag).map(|(_, kind, value)| (*kind, value))
    }

    pub(super) fn bytes(&self, tag: Tag) -> Option<&Bytes> {
        self.get(tag).map(|(_, value)| value)
    }

    pub(super) fn number(&self, tag: Tag) -> Option<u64> {
        let (kind, value) = self.get(tag)?;
        value.number_at(0, if kind == value_type::TIME { 8 } else { 4 })
    }

    /// A string that is not empty. `ansi` decodes those that are not stored as Unicode.
    pub(super) fn text(&self, tag: Tag, ansi: &'static Encoding) -> Option<String> {
        let (kind, value) = self.get(tag)?;
        let encoding = if kind == value_type::UNICODE { UTF_16LE } else { ansi };
        let mut text = encoding.decode_without_bom_handling(value).0.into_owned();
        text.truncate(text.trim_end_matches('\0').len());
        (!text.is_empty()).then_some(text)
    }

    /// The encoding of this message's 8-bit strings: the ANSI code page of the Windows that wrote it.
    pub(super) fn ansi_encoding(&self) -> &'static Encoding {
        let declared = self.number(Tag::CodePage).map(ansi_code_page).and_then(of_code_page);
        let by_locale =
            || self.number(Tag::Locale).and_then(locale_code_page).and_then(of_code_page);
        let by_body =
            || self.number(Tag::InternetCodePage).map(ansi_code_page).and_then(of_code_page);
        declared.or_else(by_locale).or_else(by_body).unwrap_or(WINDOWS_1252)
    }
}

/// The code page in which Windows stores mail that travels in this one.
fn ansi_code_page(internet: u64) -> u64 {
    match internet {
        50220..=50222 | 51932 | 20932 => 932,
        52936 => 936,
        50225 => 949,
        28592 => 1250,
        20866 | 21866 | 28595 => 1251,
        28597 => 1253,
        28598 | 38598 => 1255,
        28596 => 1256,
        28594 | 28603 => 1257,
        other => other,
    }
}

/// The ANSI code page of a Windows locale (MS-LCID).
fn locale_code_page(locale: u64) -> Option<u64> {
    Some(match (locale & 0xFFFF, locale & 0x3FF) {
        (0x0404 | 0x0C04 | 0x1404, _) => 950,
        (0x0C1A | 0x1C1A | 0x201A | 0x281A | 0x301A | 0x082C | 0x0843, _) => 1251,
        (_, 0x04) => 936,
        (_, 0x11) => 932,
        (_, 0x12) => 949,
        (_, 0x1E) => 874,
        (_, 0x05 | 0x0E | 0x15 | 0x18 | 0x1A | 0x1B | 0x1C | 0x24) => 1250,
        (_, 0x02 | 0x19 | 0x22 | 0x23 | 0x2F | 0x3F | 0x40 | 0x44 | 0x50) => 1251,
        (_, 0x08) => 1253,
        (_, 0x1F | 0x2C | 0x43) => 1254,
        (_, 0x0D) => 1255,
        (_, 0x01 | 0x20 | 0x29) => 1256,
        (_, 0x25..=0x27) => 1257,
        (_, 0x2A) => 1258,
        (_, 0) => return None,
        _ => 1252,
    })
}

#[derive(Debug, Default)]
pub(super) struct Item {
    pub(super) properties: Properties,
    pub(super) recipients: Vec<Properties>,
    pub(super) attachments: Vec<Attachment>,
    pub(super) unread: Vec<Unread>,
}

#[derive(Debug, Default)]
pub(super) struct Attachment {
    pub(super) properties: Properties,
    /// Present when the attachment is itself a message.
    pub(super) message: Option<Item>,
}

impl Item {
    /// Keeps an attachment, or the reason why it is lost. The rest of the message is still judged.
    pub(super) fn attach(&mut self, attachment: Result<Attachment, ContainerError>) {
        match attachment {
            Ok(attachment) => self.attachments.push(attachment),
            Err(error) => {
                let lost = Unread::new("an attachment", error);
                if self.unread.last() != Some(&lost) {
                    self.unread.push(lost);
                }
            }
        }
    }
}
