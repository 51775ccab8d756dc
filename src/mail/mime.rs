//! Finds the leaves of a MIME tree in one pass, however deep it is.

use std::ops::Range;
use std::sync::LazyLock;

use foldhash::HashMap;
use mailparse::{DispositionType, parse_content_disposition, parse_content_type};
use memchr::memmem::Finder;

use super::header::{Field, Headers, line_end};
use super::{MailFacts, encoding};
use crate::limits::MESSAGE_PARTS;

static DASHES: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new("\n--"));

/// A part that holds content.
#[derive(Debug, Default)]
pub(super) struct Part {
    pub media_type: String,
    pub charset: String,
    /// `Content-Transfer-Encoding` in lower case.
    pub transfer: String,
    pub name: Option<String>,
    /// `Content-Disposition` says that the part is not to be shown.
    pub is_attached: bool,
    pub has_content_id: bool,
    /// Parts with the same number lie in the same `multipart/alternative`.
    pub alternative: Option<usize>,
    /// The content, still encoded.
    pub body: Range<usize>,
    boundary: Option<String>,
}

impl Part {
    fn new(headers: &Headers<'_>, parent: Option<&Part>) -> Self {
        let mut part = Self {
            transfer: headers
                .text(Field::ContentTransferEncoding)
                .map(first_word)
                .unwrap_or_default(),
            has_content_id: headers.has(Field::ContentId),
            alternative: parent.and_then(|parent| parent.alternative),
            body: headers.end..headers.end,
            ..Self::default()
        };
        if let Some(value) = headers.first(Field::ContentType) {
            let mut parameters = parse_content_type(&encoding::unfold(value));
            part.media_type = first_word(parameters.mimetype);
            part.charset = parameters.params.remove("charset").unwrap_or_default();
            part.boundary = parameters.params.remove("boundary");
            part.name = file_name(&parameters.params, "name");
        }
        if let Some(value) = headers.first(Field::ContentDisposition) {
            let disposition = parse_content_disposition(&encoding::unfold(value));
            part.is_attached = disposition.disposition == DispositionType::Attachment;
            part.name = file_name(&disposition.params, "filename").or(part.name);
        }
        if !part.media_type.contains('/') {
            let in_digest = parent.is_some_and(|parent| parent.media_type == "multipart/digest");
            part.media_type = if in_digest { "message/rfc822" } else { "text/plain" }.to_owned();
        }
        if part.media_type == "multipart/alternative" {
            part.alternative.get_or_insert(headers.end);
        }
        part
    }

    fn is_multipart(&self) -> bool {
        self.media_type.starts_with("multipart/")
    }
}

fn first_word(mut value: String) -> String {
    value.retain(|character| character != '"');
    value.truncate(value.find([' ', '\t', ';', '(']).unwrap_or(value.len()));
    value.make_ascii_lowercase();
    value
}

fn file_name(parameters: &std::collections::BTreeMap<String, String>, key: &str) -> Option<String> {
    // Given both forms, mail programs use the one of RFC 2231, which mailparse leaves undecoded.
    let extended: String = parameters
        .iter()
        .filter(|(name, _)| name.strip_prefix(key).is_some_and(|rest| rest.starts_with('*')))
        .map(|(name, value)| format!(";{name}=\"{value}\""))
        .collect();
    if extended.is_empty() && !parameters.contains_key(key) {
        return None;
    }
    let decoded = parse_content_disposition(&extended).params.remove(key);
    let name = decoded.as_ref().or(parameters.get(key)).or(parameters.get(&format!("{key}*")))?;
    Some(encoding::decode_words(name.trim_matches('"'))).filter(|name| !name.is_empty())
}

/// The multiparts that are open, outermost first.
#[derive(Default)]
struct Open {
    parts: Vec<Part>,
    depth_by_boundary: HashMap<Vec<u8>, Vec<usize>>,
}

/// A line that ends a part.
struct Delimiter {
    line: Range<usize>,
    depth: usize,
    is_closing: bool,
}

impl Open {
    fn push(&mut self, part: Part) {
        self.depth_by_boundary.entry(key(&part).to_vec()).or_default().push(self.parts.len());
        self.parts.push(part);
    }

    fn close_to(&mut self, depth: usize) {
        for part in self.parts.drain(depth..) {
            self.depth_by_boundary.get_mut(key(&part)).and_then(Vec::pop);
        }
    }

    /// The first delimiter of any open multipart from the line at `start` on.
    fn next_delimiter(&self, raw: &[u8], start: usize) -> Option<Delimiter> {
        self.parts.first()?;
        let from = start.saturating_sub(1);
        let depth_of = |boundary: &[u8]| self.depth_by_boundary.get(boundary)?.last().copied();
        DASHES.find_iter(&raw[from..]).find_map(|at| {
            let line = from + at + 1..line_end(raw, from + at + 1);
            let boundary = raw[line.start + 2..line.end].trim_ascii_end();
            let opening = depth_of(boundary).map(|depth| (depth, false));
            let closing = || Some((depth_of(boundary.strip_suffix(b"--")?)?, true));
            let (depth, is_closing) = opening.or_else(closing)?;
            Some(Delimiter { line, depth, is_closing })
        })
    }
}

fn key(part: &Part) -> &[u8] {
    part.boundary.as_deref().unwrap_or_default().trim_matches('"').trim_ascii_end().as_bytes()
}

/// The parts that hold content, in order.
pub(super) fn leaves<'a>(
    raw: &'a [u8],
    mut headers: Headers<'a>,
    facts: &mut MailFacts,
) -> Vec<Part> {
    let mut leaves = Vec::new();
    let mut open = Open::default();
    for count in 1.. {
        if let Err(error) = MESSAGE_PARTS.check(count) {
            facts.left_unread("later parts", error);
            break;
        }
        facts.note_damage(&headers);
        let mut part = Part::new(&headers, open.parts.last());
        let mut next;
        if part.is_multipart() && !key(&part).is_empty() {
            let depth = open.parts.len();
            open.push(part);
            next = open.next_delimiter(raw, headers.end);
            if next.as_ref().is_some_and(|next| next.depth == depth && !next.is_closing) {
                headers = Headers::at(raw, next.map_or(raw.len(), |next| next.line.end));
                continue;
            }
            open.close_to(depth);
            part = Part::new(&headers, open.parts.last());
        } else {
            next = open.next_delimiter(raw, headers.end);
        }

        if part.is_multipart() {
            facts.repaired("read a multipart without its boundary as text");
            part.media_type = "text/plain".to_owned();
        }
        part.body.end = next.as_ref().map_or(raw.len(), |next| {
            // The line end before a delimiter belongs to the delimiter.
            let body = &raw[part.body.start..next.line.start];
            let body = body.strip_suffix(b"\n").unwrap_or(body);
            part.body.start + body.strip_suffix(b"\r").unwrap_or(body).len()
        });
        if next.is_none() && !open.parts.is_empty() && is_cut_off(&part, raw) {
            facts
                .left_unread(part.name.as_deref().unwrap_or("last part"), "the message is cut off");
        }
        leaves.push(part);

        while let Some(closing) = next.take_if(|next| next.is_closing) {
            open.close_to(closing.depth.min(open.parts.len()));
            next = open.next_delimiter(raw, closing.line.end);
        }
        let still_open = next.as_ref().map_or(0, |next| next.depth + 1);
        if open.parts.len() > still_open {
            facts.repaired("a closing boundary is missing");
            open.close_to(still_open);
        }
        let Some(next) = next else { break };
        headers = Headers::at(raw, next.line.end);
    }
    leaves
}

/// Tells a last part that lost its end from one whose writer merely left out the closing boundary.
fn is_cut_off(part: &Part, raw: &[u8]) -> bool {
    let data = raw[part.body.clone()].trim_ascii();
    if part.transfer != "base64" {
        let is_open_page = part.media_type == "text/html"
            && data
                .get(..5)
                .is_some_and(|tag| tag.eq_ignore_ascii_case(b"<html") || tag[1] == b'!')
            && !data.ends_with(b">");
        return is_open_page || !raw.ends_with(b"\n") || (data.is_empty() && part.name.is_some());
    }
    let mut lengths = data.split(|&byte| byte == b'\n').map(|line| line.trim_ascii().len());
    let (first, last) = (lengths.next().unwrap_or(0), lengths.next_back());
    let is_last_line = last.map_or(first > 0, |last| last < first) && raw.ends_with(b"\n");
    let is_whole = data.ends_with(b"=") || (is_last_line && last.unwrap_or(first) % 4 == 0);
    !is_whole
}
