//! Writes an Outlook item as the MIME message that it came from, so that one parser reads all mail.

use bytes::Bytes;
use encoding_rs::{Encoding, UTF_8};
use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimePrinter;
use memchr::memmem;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use sha2::{Digest, Sha256};

use super::item::{Attachment, Item, Properties, Tag, value_type};
use super::rtf_compression;
use crate::container::Converted;
use crate::container::part::{copy_headers, write_base64_body, write_header};
use crate::identify::headers;
use crate::mail::{charset, rtf};
use crate::record::Unread;

/// Headers that describe a body which Outlook has since taken apart.
const STALE_HEADERS: [&str; 4] =
    ["Content-Type", "Content-Transfer-Encoding", "Content-Disposition", "Content-Length"];
/// Headers that are made from properties when the message did not arrive with them.
const MADE_HEADERS: [&str; 10] = [
    "From",
    "To",
    "Cc",
    "Reply-To",
    "Subject",
    "Date",
    "Message-ID",
    "In-Reply-To",
    "References",
    "MIME-Version",
];
/// From 1601, where Windows counts from, to 1970.
const SECONDS_BEFORE_1970: i64 = 11_644_473_600;
/// Values of `PidTagAttachMethod` that keep only a path or a web address.
const BY_REFERENCE: [u64; 4] = [2, 3, 4, 7];

impl Item {
    pub(super) fn into_mime(self) -> Converted {
        self.compose(0, &mut 0)
    }

    fn compose(mut self, depth: usize, rtf_bytes: &mut u64) -> Converted {
        let attached = self.attachments.iter_mut().map(|attachment| attachment.message.take());
        let attached: Vec<_> =
            attached.map(|message| Some(message?.compose(depth + 1, rtf_bytes))).collect();
        let mut writer = Writer {
            out: Vec::with_capacity(8 << 10),
            ansi: self.properties.ansi_encoding(),
            boundary: boundary(depth, &attached),
            rtf_bytes,
            unread: self.unread,
        };
        let arrived_as_html = writer.headers(&self.properties, &self.recipients);
        match self.attachments.as_slice() {
            // Outlook keeps a signed message whole, as its only attachment.
            [only] if let Some(entity) = signed_entity(&self.properties, only) => {
                writer.out.extend(entity)
            }
            [] => writer.body(&self.properties, arrived_as_html),
            _ => {
                let delimiter = writer.open_multipart("mixed");
                writer.out.extend(delimiter.bytes());
                writer.body(&self.properties, arrived_as_html);
                for (attachment, message) in self.attachments.iter().zip(attached) {
                    writer.attachment(&attachment.properties, message, &delimiter);
                }
                writer.close_multipart(&delimiter);
            }
        }
        Converted { mime: writer.out.into(), unread: writer.unread }
    }
}

/// A start for a message's boundaries that none of its attached messages holds. Encoding those
/// instead would make them grow by a third at every level.
fn boundary(depth: usize, attached: &[Option<Converted>]) -> String {
    let plain = format!("=_outlook_{depth}_");
    let messages = || attached.iter().flatten().map(|message| &message.mime);
    if messages().all(|mime| memmem::find(mime, plain.as_bytes()).is_none()) {
        return plain;
    }
    let digest = messages().fold(Sha256::new(), Digest::chain_update).finalize();
    format!("=_{}_", hex::encode(&digest[..16]))
}

struct Writer<'a> {
    out: Vec<u8>,
    ansi: &'static Encoding,
    /// How every boundary of this message starts.
    boundary: String,
    /// The RTF unpacked so far, over all levels.
    rtf_bytes: &'a mut u64,
    unread: Vec<Unread>,
}

impl Writer<'_> {
    /// Writes the headers, and says whether they show that the body was HTML alone.
    fn headers(&mut self, message: &Properties, recipients: &[Properties]) -> bool {
        let transport = message.text(Tag::TransportHeaders, self.ansi).unwrap_or_default();
        let transport = headers::skip_blank_start(transport.as_bytes());
        let mut missing = MADE_HEADERS.to_vec();
        // Outlook shows the subject property, which can be edited after the message arrives.
        let has_subject = message.get(Tag::Subject).is_some();
        copy_headers(&mut self.out, transport, |name| {
            if has_subject && name.eq_ignore_ascii_case(b"Subject") {
                return false;
            }
            missing.retain(|made| !name.eq_ignore_ascii_case(made.as_bytes()));
            !STALE_HEADERS.iter().any(|stale| name.eq_ignore_ascii_case(stale.as_bytes()))
        });
        for name in missing {
            if let Some(value) = self.made_header(name, message, recipients) {
                write_header(&mut self.out, name, &value);
            }
        }
        memmem::find(transport, b"\nContent-Type: text/html").is_some()
    }

    fn made_header(
        &self,
        name: &str,
        message: &Properties,
        recipients: &[Properties],
    ) -> Option<String> {
        let text = |tag| message.text(tag, self.ansi);
        let recipients_of_type = |wanted| {
            let list: Vec<_> = recipients
                .iter()
                .filter(|one| one.number(Tag::RecipientType).map(|kind| kind & 3) == Some(wanted))
                .filter_map(|one| {
                    self.mailbox(one, [Tag::DisplayName, Tag::SmtpAddress, Tag::Address])
                })
                .collect();
            (!list.is_empty()).then(|| list.join(", "))
        };
        match name {
            "From" => self
                .mailbox(message, [Tag::AuthorName, Tag::AuthorSmtpAddress, Tag::AuthorAddress])
                .or_else(|| {
                    self.mailbox(
                        message,
                        [Tag::SenderName, Tag::SenderSmtpAddress, Tag::SenderAddress],
                    )
                }),
            "To" => recipients_of_type(1),
            "Cc" => recipients_of_type(2),
            "Reply-To" => text(Tag::ReplyTo).filter(|names| names.contains('@')),
            // A PST puts U+0001 and the length of the "Re: " prefix before the subject.
            "Subject" => text(Tag::Subject).map(|subject| {
                subject.chars().skip(if subject.starts_with('\u{1}') { 2 } else { 0 }).collect()
            }),
            "Date" => date(message.number(Tag::SubmitTime).or(message.number(Tag::DeliveryTime))?),
            "Message-ID" => text(Tag::MessageId),
            "In-Reply-To" => text(Tag::InReplyTo),
            "References" => text(Tag::References),
            _ => self.out.is_empty().then(|| "1.0".to_owned()),
        }
    }

    /// `"Name" <address>`. An Exchange directory path is no address and is left out.
    fn mailbox(&self, owner: &Properties, [name, addresses @ ..]: [Tag; 3]) -> Option<String> {
        let is_address = |text: &String| text.contains('@') && !text.starts_with('/');
        let address =
            addresses.iter().filter_map(|&tag| owner.text(tag, self.ansi)).find(is_address);
        let name = owner.text(name, self.ansi).filter(|name| Some(name) != address.as_ref());
        let name =
            name.map(|name| format!("\"{}\"", name.replace('\\', r"\\").replace('"', "\\\"")));
        match (name, address) {
            (Some(name), Some(address)) => Some(format!("{name} <{address}>")),
            (name, address) => name.or(address),
        }
    }

    fn body(&mut self, message: &Properties, arrived_as_html: bool) {
        let mut plain = message.text(Tag::Body, self.ansi);
        let mut html = match message.get(Tag::Html) {
            Some((value_type::BINARY, html)) => {
                let declared =
                    message.number(Tag::InternetCodePage).and_then(charset::of_code_page);
                Some((html.clone(), declared.unwrap_or(self.ansi)))
            }
            _ => message.text(Tag::Html, self.ansi).map(|html| (html.into(), UTF_8)),
        };
        if let Some(compressed) = message.bytes(Tag::CompressedRtf).filter(|_| html.is_none()) {
            let (source, damage) = rtf_compression::decompress(compressed, self.rtf_bytes);
            self.unread.extend(damage.map(|error| Unread::new("body", error)));
            match rtf::convert(&source) {
                rtf::Body::Html(text) => html = Some((Bytes::from(text), UTF_8)),
                rtf::Body::Plain(text) => plain = plain.or(Some(text)),
            }
        }
        match (plain, html) {
            (Some(plain), Some((html, encoding))) if !arrived_as_html => {
                let delimiter = self.open_multipart("alternative");
                self.out.extend(delimiter.bytes());
                self.text("plain", plain.as_bytes(), UTF_8);
                self.out.extend(delimiter.bytes());
                self.text("html", &html, encoding);
                self.close_multipart(&delimiter);
            }
            (_, Some((html, encoding))) => self.text("html", &html, encoding),
            (plain, None) => self.text("plain", plain.unwrap_or_default().as_bytes(), UTF_8),
        }
    }

    fn text(&mut self, subtype: &str, text: &[u8], encoding: &'static Encoding) {
        let content_type = format!("text/{subtype}; charset={}", encoding.name());
        write_header(&mut self.out, "Content-Type", &content_type);
        self.literal_body(text);
    }

    /// Writes content as it is, unless it could pass for one of this message's boundaries.
    fn literal_body(&mut self, content: &[u8]) {
        if memmem::find(content, self.boundary.as_bytes()).is_some() {
            write_base64_body(&mut self.out, content);
        } else {
            self.out.extend_from_slice(b"Content-Transfer-Encoding: 8bit\r\n\r\n");
            self.out.extend_from_slice(content);
        }
    }

    fn attachment(&mut self, properties: &Properties, message: Option<Converted>, delimiter: &str) {
        let text = |tag| properties.text(tag, self.ansi);
        let name =
            [Tag::AttachName, Tag::AttachShortName, Tag::DisplayName].into_iter().find_map(text);
        let content_id = text(Tag::AttachContentId);
        let media_type = text(Tag::AttachMediaType).filter(|media_type| is_leaf_type(media_type));
        let data = properties.bytes(Tag::AttachData);
        if data.is_none()
            && properties.number(Tag::AttachMethod).is_some_and(|how| BY_REFERENCE.contains(&how))
        {
            let what = name.as_deref().unwrap_or("an attachment");
            self.unread.push(Unread::new(what, "the message holds only a link to this file"));
        }

        self.out.extend(delimiter.bytes());
        let mut disposition =
            String::from(if content_id.is_some() { "inline" } else { "attachment" });
        if let Some(name) = &name {
            disposition.push_str("; filename*=utf-8''");
            disposition.extend(utf8_percent_encode(name, NON_ALPHANUMERIC));
        }
        write_header(&mut self.out, "Content-Disposition", &disposition);
        if let Some(id) = content_id {
            write_header(&mut self.out, "Content-ID", &format!("<{id}>"));
        }
        if let Some(inner) = message {
            self.unread.extend(inner.unread);
            write_header(&mut self.out, "Content-Type", "message/rfc822");
            self.literal_body(&inner.mime);
        } else {
            let media_type = media_type.as_deref().unwrap_or("application/octet-stream");
            write_header(&mut self.out, "Content-Type", media_type);
            write_base64_body(&mut self.out, data.map_or(&[], |data| data));
        }
    }

    /// Returns the line that must stand before each part.
    fn open_multipart(&mut self, subtype: &str) -> String {
        let boundary = format!("{}{subtype}", self.boundary);
        let content_type = format!("multipart/{subtype}; boundary=\"{boundary}\"");
        write_header(&mut self.out, "Content-Type", &content_type);
        format!("\r\n--{boundary}\r\n")
    }

    fn close_multipart(&mut self, delimiter: &str) {
        self.out.extend(delimiter.trim_end().bytes());
        self.out.extend_from_slice(b"--\r\n");
    }
}

fn signed_entity<'a>(message: &Properties, attachment: &'a Attachment) -> Option<&'a Bytes> {
    let class = message.text(Tag::MessageClass, UTF_8)?.to_ascii_lowercase();
    attachment.properties.bytes(Tag::AttachData).filter(|_| class.ends_with(".multipartsigned"))
}

/// Whether a declared media type can label opaque bytes.
fn is_leaf_type(media_type: &str) -> bool {
    media_type.split_once('/').is_some_and(|(top, _)| !top.trim().eq_ignore_ascii_case("multipart"))
}

/// A Windows time, in tenths of a microsecond, as a `Date` header.
fn date(ticks: u64) -> Option<String> {
    let seconds = i64::try_from(ticks / 10_000_000).ok()? - SECONDS_BEFORE_1970;
    DateTimePrinter::new().timestamp_to_rfc9110_string(&Timestamp::from_second(seconds).ok()?).ok()
}
