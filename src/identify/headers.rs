//! Recognises header blocks and mbox separators, without parsing a message.

use crate::lanes;

const BOM: &[u8] = b"\xef\xbb\xbf";
/// How many lines of banner or SMTP dialogue may stand before the first header.
const PREAMBLE_LINES: usize = 24;
/// How many lines of any other text may stand before headers that a mail server wrote.
const STRAY_LINES: usize = 3;
const LONGEST_FIELD_NAME: usize = 76;
const LONGEST_SEPARATOR: usize = 400;

/// What a header field says about the text that holds it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Field {
    /// Written by mail servers and stores alone.
    Transport,
    /// Written by mail programs: `From` with an address, `Subject` or `MIME-Version`.
    Author,
    /// Common in mail, and also in HTTP or in a person's notes.
    Shared,
    /// `X-` anything.
    Extension,
    /// Has the shape of a field, but not a name that mail uses.
    Foreign,
}

impl Field {
    fn of(line: &[u8]) -> Option<Self> {
        let (name, value) = split_field(line)?;
        let mut lower = [0; LONGEST_FIELD_NAME];
        let lower = &mut lower[..name.len()];
        lower.copy_from_slice(name);
        lower.make_ascii_lowercase();
        Some(match &*lower {
            b"received"
            | b"received-spf"
            | b"return-path"
            | b"delivered-to"
            | b"envelope-to"
            | b"message-id"
            | b"dkim-signature"
            | b"arc-seal"
            | b"authentication-results"
            | b"x-mozilla-status"
            | b"x-gm-thrid" => Self::Transport,
            b"subject" | b"mime-version" => Self::Author,
            b"from" if value.contains(&b'@') => Self::Author,
            b"from" | b"to" | b"cc" | b"bcc" | b"date" | b"sender" | b"reply-to" | b"status"
            | b"in-reply-to" | b"references" => Self::Shared,
            name if name.starts_with(b"content-") || name.starts_with(b"list-") => Self::Shared,
            [b'x', b'-', ..] => Self::Extension,
            _ => Self::Foreign,
        })
    }
}

/// The name and value of a header line.
fn split_field(line: &[u8]) -> Option<(&[u8], &[u8])> {
    let colon = line.iter().take(LONGEST_FIELD_NAME).position(|&byte| byte == b':')?;
    let name = line[..colon].trim_ascii_end();
    let is_name_byte = |byte: &u8| byte.is_ascii_alphanumeric() || b"-_.".contains(byte);
    (!name.is_empty() && name.iter().all(is_name_byte)).then_some((name, &line[colon + 1..]))
}

/// The first line, without its LF, CRLF or CR, and the text after it.
pub(crate) fn split_line(text: &[u8]) -> (&[u8], &[u8]) {
    match memchr::memchr2(b'\n', b'\r', text) {
        Some(end) => {
            let ends: [&[u8]; 2] = [b"\r\n", b"\r\r\n"];
            let long_end = ends.into_iter().find(|ending| text[end..].starts_with(ending));
            (&text[..end], &text[end + long_end.map_or(1, <[u8]>::len)..])
        }
        None => (text, &[]),
    }
}

/// The lines before the first empty one.
fn block_lines(mut text: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let (line, rest) = split_line(text);
        text = rest;
        (!line.is_empty()).then_some(line)
    })
}

/// The text after a byte order mark and leading white space.
pub(crate) fn skip_blank_start(text: &[u8]) -> &[u8] {
    text.strip_prefix(BOM).unwrap_or(text).trim_ascii_start()
}

/// Where the body starts, and the `Content-Length` that the headers declare for it.
pub(crate) fn body_extent(message: &[u8]) -> Option<(usize, Option<usize>)> {
    let (mut start, mut declared) = (0, None);
    while start < message.len() {
        let rest = &message[start..];
        if let Some(body) = rest.strip_prefix(b"\n").or_else(|| rest.strip_prefix(b"\r\n")) {
            return Some((message.len() - body.len(), declared));
        }
        if let Some((name, value)) = rest.split_at_checked("content-length:".len())
            && name.eq_ignore_ascii_case(b"content-length:")
        {
            let value = str::from_utf8(split_line(value).0.trim_ascii());
            declared = value.ok().and_then(|value| value.parse().ok());
        }
        start = lanes::find_line(message, start, |first| lanes::any_of(first, b"\n\rCc"));
    }
    None
}

/// Whether `text` starts with the headers of a message, perhaps after a short preamble.
pub(crate) fn is_message(mut text: &[u8]) -> bool {
    let mut stray_lines = 0;
    for _ in 0..PREAMBLE_LINES {
        let (line, rest) = split_line(text);
        if split_field(line).is_some() {
            return is_header_block(text, stray_lines > 0);
        }
        stray_lines += usize::from(!is_known_preamble(line));
        if stray_lines > STRAY_LINES || line.contains(&0) {
            break;
        }
        text = rest;
    }
    false
}

fn is_known_preamble(line: &[u8]) -> bool {
    const OPENINGS: [&str; 7] =
        ["Microsoft Mail Internet", ">From ", "HELO ", "EHLO ", "MAIL FROM", "RCPT TO", "DATA"];
    let opens_with = |opening: &str| {
        line.get(..opening.len())
            .is_some_and(|start| start.eq_ignore_ascii_case(opening.as_bytes()))
    };
    let is_smtp_reply = matches!(line, [b'2' | b'3', b'0'..=b'9', b'0'..=b'9', b' ' | b'-', ..]);
    line.trim_ascii().is_empty() || is_smtp_reply || OPENINGS.into_iter().any(opens_with)
}

fn is_header_block(text: &[u8], after_stray_text: bool) -> bool {
    let [mut transport, mut author, mut shared, mut extension, mut other] = [0; 5];
    let mut capitalised = false;
    for line in block_lines(text).filter(|line| !line[0].is_ascii_whitespace()) {
        let field = Field::of(line);
        capitalised |= field.is_some() && line[0].is_ascii_uppercase();
        *match field {
            Some(Field::Transport) => &mut transport,
            Some(Field::Author) => &mut author,
            Some(Field::Shared) => &mut shared,
            Some(Field::Extension) => &mut extension,
            Some(Field::Foreign) | None => &mut other,
        } += 1;
        if transport > 0 && author > 0 && transport + author + shared > other {
            return true;
        }
    }
    let known = transport + author + shared;
    match (after_stray_text, capitalised) {
        (true, _) => transport > 0 && author > 0,
        // Lower-case keys are the habit of YAML, so all of them must belong to mail.
        (false, false) => transport + author > 0 && known > 1 && other == 0,
        (false, true) => {
            (transport > 0 && author > 0) || (transport + author > 0 && known + extension >= other)
        }
    }
}

/// How much a `From ` line looks like an mbox separator.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Envelope {
    /// It holds a time of day and a year, in any order and language.
    Dated,
    /// It names a sender, a dash or nobody.
    Undated,
}

impl Envelope {
    /// Judges one line by its own shape.
    pub(crate) fn of(line: &[u8]) -> Option<Self> {
        let rest = line.strip_prefix(b"From ").filter(|_| line.len() <= LONGEST_SEPARATOR)?;
        let has_time = || {
            rest.windows(4).any(|at| matches!(at, [b'0'..=b'9', b':', b'0'..=b'5', b'0'..=b'9']))
        };
        let has_year = || rest.split(|byte| !byte.is_ascii_digit()).any(|digits| digits.len() == 4);
        let mut words = rest.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
        let sender = words.next().unwrap_or(b"-");
        if has_time() && has_year() {
            Some(Self::Dated)
        } else if sender == b"-" || sender == b"MAILER-DAEMON" || sender.contains(&b'@') {
            Some(Self::Undated)
        } else {
            (words.next().is_none() && !sender.ends_with(b":")).then_some(Self::Undated)
        }
    }

    /// Whether the text after such a line bears it out, by starting with mail headers.
    pub(crate) fn is_confirmed_by(self, text: &[u8]) -> bool {
        let text = text.strip_prefix(BOM).unwrap_or(text);
        let mut fields = block_lines(text)
            .take_while(|line| !line.starts_with(b"From "))
            .map(Field::of)
            .peekable();
        (self == Self::Dated || matches!(fields.peek(), Some(Some(_))))
            && fields.flatten().any(|field| field != Field::Foreign)
    }
}

/// Whether `text`, the start of a file, is the start of a mailbox.
pub(crate) fn opens_mailbox(text: &[u8]) -> bool {
    let (line, rest) = split_line(text);
    let is_prose = |envelope| envelope == Envelope::Undated || !has_seconds(line);
    match Envelope::of(line) {
        Some(envelope) => envelope.is_confirmed_by(rest) || !is_prose(envelope),
        None => line.starts_with(b"From ") && split_field(line).is_none() && is_message(rest),
    }
}

/// Whether a line holds `h:mm:ss`, which prose seldom does.
pub(crate) fn has_seconds(line: &[u8]) -> bool {
    line.windows(6).any(|at| matches!(at, [b'0'..=b'9', b':', _, _, b':', b'0'..=b'9']))
}
