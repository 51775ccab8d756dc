//! Sorts a message's parts into what its reader sees and what is attached.

use std::borrow::Cow;
use std::sync::LazyLock;

use foldhash::HashSet;
use memchr::memmem::Finder;

use super::header::line_end;
use super::link::Links;
use super::part::Part;
use super::text::Normaliser;
use super::{Attachment, MailFacts, charset, encoding, flowed, html, rtf};
use crate::identify;
use crate::limits::MESSAGE_PARTS;

const APPLE_DOUBLE: &[u8] = b"\0\x05\x16\x07";

static UUENCODED: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new("begin "));
static PGP_MESSAGE: LazyLock<Finder<'static>> =
    LazyLock::new(|| Finder::new("-----BEGIN PGP MESSAGE-----"));

pub(super) fn read(parts: &[Part], facts: &mut MailFacts) {
    let mut reader = Reader {
        text: Normaliser::default(),
        links: Links::default(),
        keeps_written: parts
            .iter()
            .any(|part| !part.media_type.starts_with("text/") || part.name.is_some()),
        facts,
    };
    reader.text.push(reader.facts.subject.as_deref().unwrap_or_default());

    // Plain text waits until it is known whether an HTML alternative takes its place.
    let mut plain_alternatives = Vec::new();
    let mut shown_as_html = HashSet::default();
    let mut has_body = false;
    for part in parts {
        let content = part.content(reader.facts);
        let is_file = || identify::is_binary_file(&content);
        // A mail program shows a page whatever bytes it starts with.
        let is_rtf =
            matches!(&*part.media_type, "text/rtf" | "application/rtf") && part.name.is_none();
        let is_other_text = is_other_text(part);
        let is_text = part.media_type == "text/html"
            || is_rtf
            || ((matches!(&*part.media_type, "text/plain" | "text/enriched") || is_other_text)
                && !(is_file() && content.contains(&0)));
        let is_inline = !part.is_attached || parts.len() == 1;
        let is_shown = is_text && is_inline && (part.name.is_none() || !has_body);
        has_body |= is_shown;
        if is_shown && part.media_type == "text/html" {
            if reader.show_html(&html::decode(&part.charset, &content)) {
                shown_as_html.extend(part.alternative);
            }
        } else if is_shown && is_rtf {
            match rtf::convert(&content) {
                rtf::Body::Html(markup) if reader.show_html(&markup) => {
                    shown_as_html.extend(part.alternative)
                }
                rtf::Body::Html(_) => {}
                rtf::Body::Plain(text) => reader.show_text(&text),
            }
        } else if is_shown {
            match part.alternative {
                Some(group) => plain_alternatives.push((group, part, content.clone())),
                None => reader.show_plain(part, &content),
            }
        }
        // RTF may embed files, which are found where attachments are analysed.
        let is_kept = part.is_attached || part.name.is_some() || is_rtf || is_other_text;
        if !is_shown || is_kept || is_file() {
            // The Finder's notes on a file bear the name of the file itself (RFC 1740).
            let is_notes =
                part.media_type == "application/applefile" && content.starts_with(APPLE_DOUBLE);
            let name = part.name.clone().filter(|_| !is_notes);
            let is_inline = is_notes || (is_inline && (part.has_content_id || name.is_none()));
            let (media_type, charset) = (part.media_type.clone(), file_charset(part, &content));
            let files = Vec::new();
            reader.attach(Attachment { name, media_type, charset, content, is_inline, files });
        }
    }
    for (group, part, content) in plain_alternatives {
        if shown_as_html.contains(&group) {
            reader.links.add_new_hosts(&plain_text(part, &content));
        } else {
            reader.show_plain(part, &content);
        }
    }

    let Reader { text, links, facts, .. } = reader;
    (facts.text, facts.salt) = text.finish();
    if let Some(error) = links.overflow {
        facts.left_unread("later links", error);
    }
    (facts.links, facts.mailto) = (links.found, links.mailto);
}

struct Reader<'a> {
    facts: &'a mut MailFacts,
    text: Normaliser,
    links: Links,
    /// Whether the message may have attachments, and so needs [`MailFacts::written`].
    keeps_written: bool,
}

impl Reader<'_> {
    fn show(&mut self, text: &str) {
        if charset::is_garbled(text) {
            self.facts.left_unread("body", charset::UNDECODABLE);
        }
        self.text.push(text);
        if self.keeps_written {
            self.facts.written.extend([text, "\n"]);
        }
    }

    /// Returns whether the page shows any text.
    fn show_html(&mut self, markup: &str) -> bool {
        let page = html::read(markup, &mut self.links);
        self.show(&page.text);
        self.facts.is_html = true;
        self.facts.hidden_chars += page.hidden_chars;
        self.facts.images += page.images;
        self.facts.has_form |= page.has_form && page.has_field;
        self.facts.has_password_field |= page.has_password_field;
        for file in page.embedded {
            self.attach(Attachment {
                name: file.name,
                is_inline: file.media_type.starts_with("image/"),
                media_type: file.media_type,
                content: file.content.into(),
                ..Attachment::default()
            });
        }
        !page.text.trim().is_empty()
    }

    fn show_text(&mut self, text: &str) {
        self.show(text);
        self.links.add_bare(text);
    }

    fn show_plain(&mut self, part: &Part, content: &[u8]) {
        self.show_text(&plain_text(part, content));
        let starts_line = |at: &usize| *at == 0 || content[at - 1] == b'\n';
        if PGP_MESSAGE.find_iter(content).any(|at| starts_line(&at)) {
            self.facts.left_unread("body", "encrypted with OpenPGP");
        }
        for start in UUENCODED.find_iter(content).filter(starts_line) {
            let line = String::from_utf8_lossy(&content[start..line_end(content, start)]);
            if let [_, mode, name] = line.trim_end().splitn(3, ' ').collect::<Vec<_>>()[..]
                && u16::from_str_radix(mode, 8).is_ok()
                && let file = encoding::uuencoded(&content[start..])
                && !file.is_empty()
            {
                self.attach(Attachment {
                    name: Some(name.to_owned()),
                    media_type: "application/octet-stream".to_owned(),
                    content: file.into(),
                    ..Attachment::default()
                });
            }
        }
    }

    fn attach(&mut self, attachment: Attachment) {
        if let Err(error) = MESSAGE_PARTS.check(self.facts.attachments.len() as u64) {
            return self.facts.left_unread("later parts", error);
        }
        if let Some(why) = out_of_sight(&attachment.media_type) {
            self.facts.left_unread("body", why);
        }
        self.facts.attachments.push(attachment);
    }
}

/// Text of a subtype without a reader here, which is shown as plain text (RFC 2046, 4.1.4).
fn is_other_text(part: &Part) -> bool {
    const READ_OTHERWISE: [&str; 5] = ["plain", "enriched", "html", "rtf", "calendar"];
    const NEVER_SHOWN: [&str; 2] = ["css", "rfc822-headers"];
    part.media_type.strip_prefix("text/").is_some_and(|subtype| {
        part.name.is_none() && !READ_OTHERWISE.contains(&subtype) && !NEVER_SHOWN.contains(&subtype)
    })
}

/// A saved file loses its label, so one that would make other letters of ASCII does not count.
fn file_charset(part: &Part, content: &[u8]) -> String {
    let is_needed = part.media_type.starts_with("text/")
        && charset::named(&part.charset).is_ascii_compatible()
        && str::from_utf8(content).is_err();
    if is_needed { part.charset.clone() } else { String::new() }
}

pub(super) fn plain_text<'a>(part: &Part, content: &'a [u8]) -> Cow<'a, str> {
    let text = charset::decode(&part.charset, content);
    if part.has_soft_breaks { flowed::join(&text).into() } else { text }
}

/// Why a part of this type keeps the real body from being read.
fn out_of_sight(media_type: &str) -> Option<&'static str> {
    match media_type {
        "application/pkcs7-mime" | "application/x-pkcs7-mime" => Some("encrypted with S/MIME"),
        "application/pgp-encrypted" => Some("encrypted with OpenPGP"),
        "application/x-microsoft-rpmsg-message" => Some("encrypted with Microsoft Purview"),
        "message/partial" => Some("split over several messages"),
        _ => None,
    }
}
