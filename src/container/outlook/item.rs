//! A message as Outlook models it: numbered properties, recipients and attachments (MS-OXPROPS).

use bytes::Bytes;
use encoding_rs::{Encoding, UTF_16LE, WINDOWS_1252};

use crate::container::ContainerError;
use crate::little_endian::LittleEndian;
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

    /// The encoding of this message's 8-bit strings.
    pub(super) fn ansi_encoding(&self) -> &'static Encoding {
        let code_page = self.number(Tag::CodePage).or(self.number(Tag::InternetCodePage));
        match code_page {
            // Mail travels in ISO-2022-JP, but Windows stores it as Shift JIS.
            Some(50220..=50222) => encoding_rs::SHIFT_JIS,
            code_page => code_page.and_then(encoding_of).unwrap_or(WINDOWS_1252),
        }
    }
}

/// The encoding that a Windows code page number names.
pub(super) fn encoding_of(code_page: u64) -> Option<&'static Encoding> {
    let label = match code_page {
        866 => "ibm866",
        932 => "shift_jis",
        936 | 54936 => "gb18030",
        949 | 51949 => "euc-kr",
        950 => "big5",
        10000 => "macintosh",
        20127 => "us-ascii",
        20866 => "koi8-r",
        21866 => "koi8-u",
        28591..=28606 => &format!("iso-8859-{}", code_page - 28590),
        50220..=50222 => "iso-2022-jp",
        51932 => "euc-jp",
        65001 => "utf-8",
        _ => &format!("windows-{code_page}"),
    };
    Encoding::for_label(label.as_bytes())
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
