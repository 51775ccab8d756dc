//! Splits a stream into messages, in every mbox dialect.
//!
//! A line is a separator when it has the shape of one and mail headers follow it. Every decision
//! looks at a fixed stretch of the stream, so none depends on how the stream is buffered.

use std::io::{self, Read};
use std::sync::LazyLock;

use bytes::{Buf, Bytes};
use encoding_rs_io::DecodeReaderBytesBuilder;
use memchr::memmem::{self, Finder};

use super::{Child, ContainerError, Visitor};
use crate::identify::headers::{self, Envelope};
use crate::limits::{CONTENT_LENGTH_REACH, LimitExceeded, MESSAGE_SIZE};
use crate::record::{Origin, Unread};

/// Small enough to stay in the processor's cache between reading and searching.
const CHUNK_BYTES: usize = 256 << 10;
/// How far past the start of a `From ` line its headers are looked for.
const LOOKAHEAD: usize = 4 << 10;
/// `git format-patch` dates every patch so, and patches are often pasted into mail.
const GIT_PATCH_DATE: &[u8] = b" Mon Sep 17 00:00:00 2001";

static FROM: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new(b"From "));

pub(super) fn unpack(reader: impl Read, visit: &mut Visitor) -> Result<(), ContainerError> {
    // Only a UTF-16 byte order mark makes this change anything.
    let reader = DecodeReaderBytesBuilder::new().utf8_passthru(true).build(reader);
    Splitter::new(reader, CHUNK_BYTES).run(visit)
}

/// The part of a stream that has been read and not yet handed on.
struct Window<R> {
    reader: R,
    chunk: usize,
    bytes: Bytes,
    /// Where `bytes` starts in the stream.
    offset: u64,
    /// How the stream ended, once it has.
    end: Option<io::Result<()>>,
    /// Lines end in a lone CR, which becomes LF as it is read.
    cr_only: bool,
}

impl<R: Read> Window<R> {
    /// Reads on until `len` bytes are held or the stream ends.
    fn fill(&mut self, len: usize) {
        if self.bytes.len() >= len || self.end.is_some() {
            return;
        }
        let held = self.bytes.len();
        // Growing by a share keeps the copying linear, and whole chunks let buffers be used again.
        let wanted = len.max(held + held / 2).next_multiple_of(self.chunk) - held;
        let mut buffer = Vec::with_capacity(held + wanted);
        buffer.extend_from_slice(&self.bytes);
        match (&mut self.reader).take(wanted as u64).read_to_end(&mut buffer) {
            Ok(count) if count == wanted => {}
            outcome => self.end = Some(outcome.map(drop)),
        }
        if self.cr_only {
            carriage_returns_to_newlines(&mut buffer[held..]);
        }
        self.bytes = buffer.into();
    }

    /// The [`LOOKAHEAD`] bytes at `at`, or as many as the stream has.
    fn peek(&mut self, at: usize) -> Bytes {
        self.fill(at + LOOKAHEAD);
        let len = self.bytes.len();
        self.bytes.slice(at.min(len)..len.min(at + LOOKAHEAD))
    }

    fn take(&mut self, len: usize) -> Bytes {
        self.offset += len as u64;
        let taken = self.bytes.slice(..len);
        self.bytes.advance(len);
        taken
    }
}

fn carriage_returns_to_newlines(text: &mut [u8]) {
    for byte in text {
        *byte = if *byte == b'\r' { b'\n' } else { *byte };
    }
}

struct Splitter<R> {
    window: Window<R>,
    first_separator: Bytes,
}

/// One message's stretch of the window.
#[derive(Default)]
struct Extent {
    len: usize,
    has_escapes: bool,
    /// Its start was dropped to keep memory bounded.
    oversized: bool,
    /// `Content-Length` carried it past a line that looks like a separator.
    covers_separator: bool,
}

impl<R: Read> Splitter<R> {
    fn new(reader: R, chunk: usize) -> Self {
        let window =
            Window { reader, chunk, bytes: Bytes::new(), offset: 0, end: None, cr_only: false };
        Self { window, first_separator: Bytes::new() }
    }

    fn run(mut self, visit: &mut Visitor) -> Result<(), ContainerError> {
        self.open();
        let mut number = 0_u64;
        while !self.window.peek(0).is_empty() {
            let origin = Origin { offset: Some(self.window.offset), ..Origin::default() };
            let has_separator = self.skip_separator();
            let extent = self.find_end();
            let stored = self.window.take(extent.len);
            let is_last = self.window.peek(0).is_empty();
            number += 1;

            let mut unread = Vec::new();
            let message = if extent.oversized {
                Err(LimitExceeded(MESSAGE_SIZE).into())
            } else if !has_separator && !headers::is_message(&stored) {
                if is_last {
                    self.window.end.unwrap_or(Ok(()))?;
                    return Err(ContainerError::NoMessages);
                }
                Err(ContainerError::damaged("mbox", "it does not start with a message"))
            } else if is_last && stored.is_empty() {
                Err(ContainerError::CutOff("mbox"))
            } else {
                if extent.covers_separator {
                    let why =
                        "Content-Length makes it part of this body, so it was not judged alone";
                    unread.push(Unread::new("text that looks like another message", why));
                }
                unread.extend(is_last.then(|| self.cut_off(&stored)).flatten());
                Ok(restore(stored, extent.has_escapes))
            };
            if visit(Child::message(number.to_string(), origin, message, unread)).is_break() {
                return Ok(());
            }
        }
        Ok(self.window.end.unwrap_or(Ok(()))?)
    }

    /// Settles the line ends and moves to the first line that is not blank.
    fn open(&mut self) {
        let head = self.window.peek(0);
        let text = headers::skip_blank_start(&head);
        if text.contains(&b'\r') && !text.contains(&b'\n') {
            let mut bytes = self.window.bytes.to_vec();
            carriage_returns_to_newlines(&mut bytes);
            self.window.bytes = bytes.into();
            self.window.cr_only = true;
        }
        self.first_separator = Bytes::copy_from_slice(headers::split_line(text).0);
        self.window.take(head.len() - text.len());
    }

    /// Drops the `From ` line, which only the first message can lack.
    fn skip_separator(&mut self) -> bool {
        let text = self.window.peek(0);
        let found = text.starts_with(b"From ");
        if found {
            self.window.take(text.len() - headers::split_line(&text).1.len());
        }
        found
    }

    /// Finds where the message at the start of the window ends.
    fn find_end(&mut self) -> Extent {
        let mut extent = Extent::default();
        let mut searched = 0;
        extent.len = loop {
            let bytes = &self.window.bytes;
            if let Some(at) = FROM.find(&bytes[searched..]).map(|at| searched + at) {
                searched = at + FROM.needle().len();
                let before = at.checked_sub(1).map_or(b'\n', |before| bytes[before]);
                extent.has_escapes |= before == b'>';
                if before == b'\n' && self.is_separator(at) {
                    break at;
                }
            } else if self.window.end.is_some() {
                break bytes.len();
            } else {
                searched = searched.max(bytes.len().saturating_sub(FROM.needle().len()));
                if MESSAGE_SIZE.check(searched as u64).is_err() || extent.oversized {
                    extent.oversized = true;
                    self.window.take(searched - 1);
                    searched = 1;
                }
                self.window.fill(self.window.bytes.len() + 1);
            }
        };
        if !extent.oversized
            && let Some(len) = self.declared_end(extent.len)
        {
            extent = Extent { len, has_escapes: true, oversized: false, covers_separator: true };
        }
        extent.oversized |= MESSAGE_SIZE.check(extent.len as u64).is_err();
        extent
    }

    fn is_separator(&mut self, at: usize) -> bool {
        let text = self.window.peek(at);
        let (line, rest) = headers::split_line(&text);
        let Some(envelope) = Envelope::of(line) else { return false };
        if line.ends_with(GIT_PATCH_DATE) && !self.first_separator.ends_with(GIT_PATCH_DATE) {
            return false;
        }
        // Headers cannot be asked for where the stream stops short of them, nor of a message
        // that has none in a mailbox whose writer repeats one separator.
        let is_cut_short = || text.len() < LOOKAHEAD && !rest.contains(&b'\n');
        envelope.is_confirmed_by(rest)
            || (envelope == Envelope::Dated
                && headers::has_seconds(line)
                && (line == self.first_separator || is_cut_short()))
    }

    /// The end that `Content-Length` gives, if it lies past `separator` and can be believed:
    /// a sender can write that header, so it must land on a separator or the end of the stream.
    fn declared_end(&mut self, separator: usize) -> Option<usize> {
        let (body, declared) = headers::body_extent(&self.window.bytes[..separator])?;
        let end = body.checked_add(declared?).filter(|&end| end > separator)?;
        CONTENT_LENGTH_REACH.check((end - separator) as u64).ok()?;
        let after = self.window.peek(end);
        let blank = after.iter().take(4).take_while(|byte| matches!(byte, b'\r' | b'\n')).count();
        let next = end + blank;
        let starts_line = *self.window.bytes.get(next - 1)? == b'\n';
        (blank == after.len() || (starts_line && self.is_separator(next))).then_some(next)
    }

    /// Says why the last message is not whole, if that can be seen.
    fn cut_off(&self, stored: &[u8]) -> Option<Unread> {
        let why = match &self.window.end {
            Some(Err(error)) => error.to_string(),
            _ if without_blank_line(stored).len() < stored.len() => return None,
            _ => format!("the mailbox is cut off {}", unfinished_part(stored)?),
        };
        Some(Unread::new("the end of the message", why))
    }
}

/// Where a message stops short. Plain text that is cut leaves no trace.
fn unfinished_part(message: &[u8]) -> Option<&'static str> {
    use mailparse::MailHeaderMap;

    let Some((body, declared)) = headers::body_extent(message) else {
        return Some("inside the headers");
    };
    let body = &message[body..];
    if declared.is_some_and(|declared| declared > body.len() + 2) && !body.ends_with(b"\n") {
        return Some("before the length that the message declares");
    }
    let content_type = mailparse::parse_headers(message).ok()?.0.get_first_value("Content-Type")?;
    let boundary = mailparse::parse_content_type(&content_type).params.remove("boundary")?;
    let is_closed = memmem::rfind(body, format!("--{boundary}--").as_bytes()).is_some();
    (!is_closed).then_some("before the last part ends")
}

/// Writers put an empty line between a message and the next separator.
fn without_blank_line(stored: &[u8]) -> &[u8] {
    let shorter = stored.strip_suffix(b"\r\n").or_else(|| stored.strip_suffix(b"\n"));
    shorter.filter(|shorter| shorter.ends_with(b"\n")).unwrap_or(stored)
}

/// The message as it was before the mailbox stored it: one `>` less on each `>From ` line.
fn restore(stored: Bytes, has_escapes: bool) -> Bytes {
    let message = without_blank_line(&stored);
    if !has_escapes {
        return stored.slice_ref(message);
    }
    let mut restored = Vec::with_capacity(message.len());
    let mut copied = 0;
    for at in FROM.find_iter(message) {
        let quotes = message[..at].iter().rev().take_while(|&&byte| byte == b'>').count();
        if quotes > 0 && matches!(message[..at - quotes].last(), None | Some(b'\n')) {
            restored.extend_from_slice(&message[copied..at - 1]);
            copied = at;
        }
    }
    restored.extend_from_slice(&message[copied..]);
    restored.into()
}

#[cfg(test)]
mod tests {
    use std::ops::ControlFlow;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// Every decision that the splitter makes has a piece here.
    const PIECES: [&str; 14] = [
        "From - Mon Jan  5 09:00:00 2026\n",
        "From sender@example.org\r\n",
        "From \n",
        "From here on\n",
        ">From ",
        "Fro",
        "Subject: x\n",
        "Content-Length: 44\n\n",
        "Content-Length: 4200\n\n",
        "Content-Type: multipart/mixed; boundary=b\n",
        "\n",
        "\r\n",
        "\r",
        "padding ",
    ];

    fn split(mailbox: &[u8], chunk: usize) -> Vec<String> {
        let mut seen = Vec::new();
        let outcome = Splitter::new(mailbox, chunk).run(&mut |child| {
            let content = child.content.map(|content| io::read_to_string(content.into_reader()));
            seen.push(format!("{:?} {content:?} {:?}", child.origin.offset, child.unread));
            ControlFlow::Continue(())
        });
        seen.push(format!("{outcome:?}"));
        seen
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), ..Default::default() })]

        #[test]
        fn the_buffer_size_changes_nothing(
            runs in prop::collection::vec((0..PIECES.len(), prop_oneof![9 => Just(1), 1 => 1..600_usize]), 0..80),
            chunk in prop_oneof![1..16_usize, 16..9000_usize],
        ) {
            let mailbox: String = runs.iter().map(|&(piece, count)| PIECES[piece].repeat(count)).collect();
            prop_assert_eq!(split(mailbox.as_bytes(), chunk), split(mailbox.as_bytes(), mailbox.len() + 1));
        }
    }
}
