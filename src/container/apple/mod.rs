//! Apple Mail's `.emlx`: a byte count, the message, and a property list.
//!
//! `Messages/N.partial.emlx` has a stub for each attachment, whose content lies in
//! `Attachments/N/PART/`, where PART is the part's number as IMAP counts.

mod archived;
mod part;

use std::fs::{self, File};
use std::io;
use std::path::Path;

use bytes::Bytes;
use memchr::memmem;

pub(super) use self::archived::unpack_joined;
use self::part::Part;
use super::part::{copy_headers, write_base64_body};
use super::{ContainerError, Converted};
use crate::blob::Blob;
use crate::identify::headers;
use crate::limits::{LimitExceeded, MESSAGE_PARTS, MESSAGE_SIZE, NESTING};
use crate::record::Unread;

const STUB_HEADER: &str = "X-Apple-Content-Length";
const ATTACHMENTS: &str = "Attachments";

/// Finds the content of the part with a given number.
type Outside<'a> = dyn Fn(&str) -> io::Result<Blob> + 'a;

/// Converts a message, with the attachments that lie near `path`.
pub(super) fn to_mime(bytes: &Bytes, path: Option<&Path>) -> Converted {
    convert(bytes, &|part| beside(path.ok_or(io::ErrorKind::NotFound)?, part))
}

fn convert(bytes: &Bytes, outside: &Outside) -> Converted {
    let (message, is_whole) = unwrap(bytes);
    let mut joiner =
        Joiner { message, outside, parts: 0, copied: 0, out: Vec::new(), unread: Vec::new() };
    if !is_whole {
        joiner.unread.push(Unread::new("the end of the message", ContainerError::CutOff("emlx")));
    }
    if memmem::find(message, STUB_HEADER.as_bytes()).is_some()
        && let Err(limit) = joiner.message(message, "", 0)
    {
        joiner.unread.push(Unread::new("attachments", limit));
    }
    let mime = match joiner.copied {
        0 => bytes.slice_ref(message),
        copied => [&joiner.out, &message[copied..]].concat().into(),
    };
    Converted { mime, unread: joiner.unread }
}

/// The message, and whether it is as long as its count says.
fn unwrap(bytes: &[u8]) -> (&[u8], bool) {
    let (count, rest) = headers::split_line(headers::skip_blank_start(bytes));
    let count = str::from_utf8(count.trim_ascii()).ok().and_then(|count| count.parse().ok());
    let Some(count) = count else { return (bytes, true) };
    if let Some((message, after)) = rest.split_at_checked(count)
        && (after.trim_ascii().is_empty() || after.trim_ascii_start().starts_with(b"<?xml"))
    {
        return (message, true);
    }
    // The count is stale once line ends are converted, and then the property list marks the end.
    let list =
        memmem::rfind(rest, b"<?xml").filter(|_| rest.trim_ascii_end().ends_with(b"</plist>"));
    list.map_or((rest, count <= rest.len()), |end| (&rest[..end], true))
}

/// The one file in a part's folder. No link is followed, since it could lead out of the tree.
fn beside(message: &Path, part: &str) -> io::Result<Blob> {
    let number = message.file_name().and_then(|name| message_number(name.to_str()?));
    let (number, messages) = number.zip(message.parent()).ok_or(io::ErrorKind::NotFound)?;
    let mut folder = messages.join("..");
    for name in [ATTACHMENTS, number, part] {
        folder.push(name);
        if !fs::symlink_metadata(&folder)?.is_dir() {
            return Err(io::Error::other("its folder is a link, which is not followed"));
        }
    }
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_type()?.is_file() && !is_finder_note(&entry.file_name().to_string_lossy()) {
            files.push(entry.path());
        }
    }
    Blob::from_file(File::open(files.into_iter().min().ok_or(io::ErrorKind::NotFound)?)?)
}

/// `N` from `N.partial.emlx`.
fn message_number(file_name: &str) -> Option<&str> {
    let (number, extension) = file_name.split_once('.')?;
    (is_number(number) && extension.eq_ignore_ascii_case("partial.emlx")).then_some(number)
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_finder_note(file_name: &str) -> bool {
    file_name == ".DS_Store" || file_name.starts_with("._")
}

/// Copies a message, and fills each stub on the way.
struct Joiner<'a> {
    message: &'a [u8],
    outside: &'a Outside<'a>,
    parts: u64,
    copied: usize,
    out: Vec<u8>,
    unread: Vec<Unread>,
}

impl Joiner<'_> {
    fn message(&mut self, raw: &[u8], prefix: &str, depth: u64) -> Result<(), LimitExceeded> {
        let root = Part::new(raw, false)?;
        // A message that is not a multipart is its own first part.
        match root.subparts().next() {
            Some(_) => self.subparts(&root, prefix, depth),
            None => self.part(&root, &format!("{prefix}1"), depth),
        }
    }

    fn subparts(&mut self, parent: &Part, prefix: &str, depth: u64) -> Result<(), LimitExceeded> {
        parent
            .subparts()
            .zip(1..)
            .try_for_each(|(part, index)| self.part(&part?, &format!("{prefix}{index}"), depth))
    }

    fn part(&mut self, part: &Part, number: &str, depth: u64) -> Result<(), LimitExceeded> {
        self.parts += 1;
        MESSAGE_PARTS.check(self.parts)?;
        // Each level searches its whole body again.
        NESTING.check(depth)?;
        if part.is_stub() {
            if let Err(error) = self.fill(part.raw, number) {
                let why = match error.kind() {
                    io::ErrorKind::NotFound => {
                        "Apple Mail keeps it outside the message, and it is not there".to_owned()
                    }
                    _ => error.to_string(),
                };
                let name = part.file_name().unwrap_or_else(|| format!("part {number}"));
                self.unread.push(Unread::new(name, why));
            }
            Ok(())
        } else if part.is_message() {
            self.message(part.body, &format!("{number}."), depth + 1)
        } else {
            self.subparts(part, &format!("{number}."), depth + 1)
        }
    }

    fn fill(&mut self, stub: &[u8], number: &str) -> io::Result<()> {
        let content = (self.outside)(number)?;
        MESSAGE_SIZE.check(self.out.len() as u64 + content.len())?;
        let content = content.bytes()?;
        let start = stub.as_ptr().addr() - self.message.as_ptr().addr();
        self.out.extend_from_slice(&self.message[self.copied..start]);
        copy_headers(&mut self.out, stub, |name| {
            let is = |stale: &str| name.eq_ignore_ascii_case(stale.as_bytes());
            !is(STUB_HEADER) && !is("Content-Transfer-Encoding")
        });
        write_base64_body(&mut self.out, &content);
        self.copied = start + stub.len();
        Ok(())
    }
}
