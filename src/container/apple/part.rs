//! One part of a MIME message, split no further than it is asked to be.
//!
//! mailparse would build the whole tree first, at a cost that no limit could bound.

use mailparse::{
    MailHeader, MailHeaderMap, ParsedContentType, parse_content_disposition, parse_content_type,
};
use memchr::memmem;

use super::STUB_HEADER;
use crate::identify::headers::{body_extent, split_line};
use crate::limits::{HEADER_SIZE, LimitExceeded};

const MESSAGE: &str = "message/rfc822";

pub(super) struct Part<'a> {
    /// The headers and the body.
    pub(super) raw: &'a [u8],
    pub(super) body: &'a [u8],
    headers: Vec<MailHeader<'a>>,
    content_type: ParsedContentType,
}

impl<'a> Part<'a> {
    /// A part whose headers cannot be parsed is plain text.
    pub(super) fn new(raw: &'a [u8], is_in_digest: bool) -> Result<Self, LimitExceeded> {
        let (head, body) = raw.split_at(body_extent(raw).map_or(raw.len(), |(start, _)| start));
        HEADER_SIZE.check(head.len() as u64)?;
        let (headers, _) = mailparse::parse_headers(head).unwrap_or_default();
        let default = if is_in_digest { MESSAGE } else { "text/plain" };
        let declared = headers.get_first_value("Content-Type");
        let content_type = parse_content_type(declared.as_deref().unwrap_or(default));
        Ok(Self { raw, body, headers, content_type })
    }

    /// Whether the content lies outside the message.
    pub(super) fn is_stub(&self) -> bool {
        self.headers.get_first_value(STUB_HEADER).is_some_and(|len| len.trim() != "0")
            && self.body.trim_ascii().is_empty()
    }

    pub(super) fn is_message(&self) -> bool {
        self.content_type.mimetype == MESSAGE
    }

    pub(super) fn file_name(&self) -> Option<String> {
        let disposition = self.headers.get_first_value("Content-Disposition")?;
        parse_content_disposition(&disposition).params.remove("filename")
    }

    /// The parts directly inside a multipart.
    pub(super) fn subparts(&self) -> impl Iterator<Item = Result<Self, LimitExceeded>> {
        let ParsedContentType { mimetype, params, .. } = &self.content_type;
        let boundary = params.get("boundary").filter(|_| mimetype.starts_with("multipart/"));
        let parts = boundary.into_iter().flat_map(|boundary| split(self.body, boundary));
        parts.map(move |raw| Self::new(raw, mimetype == "multipart/digest"))
    }
}

/// What stands between delimiter lines, without the line end that belongs to the next one.
fn split<'a>(body: &'a [u8], boundary: &str) -> impl Iterator<Item = &'a [u8]> {
    let starts = std::iter::once(0).chain(memmem::find_iter(body, "\n--").map(|at| at + 1));
    let mut delimiters = starts
        .filter_map(move |start| {
            let (line, after) = split_line(&body[start..]);
            let end = line.strip_prefix(b"--")?.strip_prefix(boundary.as_bytes())?.trim_ascii_end();
            matches!(end, b"" | b"--").then_some((start, end.is_empty().then_some(after)))
        })
        .peekable();
    std::iter::from_fn(move || {
        let rest = delimiters.next()?.1?;
        let Some(&(next, _)) = delimiters.peek() else { return Some(rest) };
        let part = &body[body.len() - rest.len()..next];
        let part = part.strip_suffix(b"\n").unwrap_or(part);
        Some(part.strip_suffix(b"\r").unwrap_or(part))
    })
}
