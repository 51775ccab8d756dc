//! The messages in a file of Dovecot's mdbox or sdbox store.
//!
//! A line that describes the file is followed by records: a line that gives a message's length, the
//! message, and lines of metadata that end in an empty one.

use std::io::{BufRead, BufReader, Read};

use super::{Child, ContainerError, Content, Visitor};
use crate::blob::Blob;
use crate::identify::{self, FileKind, HEAD_BYTES};
use crate::limits::MESSAGE_SIZE;
use crate::record::{Origin, Unread};

const MESSAGE_MARK: &[u8] = b"\x01\x02";
const METADATA_MARK: &[u8] = b"\n\x01\x03\n";
const LONGEST_LINE: u64 = 64 << 10;

pub(super) fn unpack(reader: &mut dyn Read, visit: &mut Visitor) -> Result<(), ContainerError> {
    let mut input = BufReader::new(reader).take(u64::MAX);
    line(&mut input)?;
    for number in 1_u64.. {
        let mut origin = Origin { offset: Some(u64::MAX - input.limit()), ..Origin::default() };
        let header = line(&mut input)?;
        if header.is_empty() {
            break;
        }
        let len = message_len(&header)
            .ok_or_else(|| ContainerError::damaged("dbox", "a message's header is malformed"))?;
        MESSAGE_SIZE.check(len)?;
        let (message, outcome) = Blob::salvage((&mut input).take(len), MESSAGE_SIZE);
        let mut unread = Vec::new();
        let outcome = outcome
            .map_err(Into::into)
            .and_then(|()| read_metadata(&mut input, &mut origin, &mut unread));
        unread.extend(outcome.as_ref().err().map(|why| Unread::new("the end of the message", why)));
        // Dovecot may compress each message by itself.
        let format = identify::by_content(&message.head(HEAD_BYTES as u64)?);
        let is_message = format.kind() != FileKind::Archive;
        let child = Child::file(number.to_string(), origin, Ok(Content::Blob(message)));
        if visit(Child { is_message, unread, ..child }).is_break() {
            break;
        }
        outcome?;
    }
    Ok(())
}

fn message_len(header: &[u8]) -> Option<u64> {
    let fields = str::from_utf8(header.strip_prefix(MESSAGE_MARK)?).ok()?;
    u64::from_str_radix(fields.split_ascii_whitespace().next_back()?, 16).ok()
}

fn read_metadata(
    input: &mut impl BufRead,
    origin: &mut Origin,
    unread: &mut Vec<Unread>,
) -> Result<(), ContainerError> {
    let mut mark = [0; METADATA_MARK.len()];
    input.read_exact(&mut mark).map_err(|_| ContainerError::CutOff("dbox"))?;
    if mark != METADATA_MARK {
        return Err(ContainerError::damaged("dbox", "a message has the wrong length"));
    }
    loop {
        match line(input)?.as_slice() {
            [] => return Err(ContainerError::CutOff("dbox")),
            [b'\n'] => return Ok(()),
            [b'B', folder @ .., b'\n'] => {
                origin.folder = Some(String::from_utf8_lossy(folder).into())
            }
            [b'X', ..] if unread.is_empty() => {
                unread.push(Unread::new("attachments", "Dovecot stores them in another folder"));
            }
            _ => {}
        }
    }
}

fn line(input: &mut impl BufRead) -> Result<Vec<u8>, ContainerError> {
    let mut line = Vec::new();
    input.take(LONGEST_LINE).read_until(b'\n', &mut line)?;
    Ok(line)
}
