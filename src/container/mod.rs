//! Turns a mailbox or an archive into its children, as a stream, and any stored message into MIME.

mod apple;
mod budget;
mod child;
mod compression;
mod error;
mod mbox;
mod outlook;
mod part;
mod passwords;
mod tar;
mod zip;

use std::io::Read;
use std::ops::ControlFlow;
use std::path::Path;

use bytes::Bytes;

use self::outlook::msg::Extent;
use crate::blob::Blob;
use crate::identify::Kind;
use crate::limits::SEEKABLE_SIZE;
use crate::record::Unread;

pub use budget::Budget;
pub use child::{Child, Content, Visitor};
pub use compression::{Decoder, decompress};
pub use error::{ContainerError, guarded};
pub use passwords::Passwords;
pub use zip::{has_directory as has_zip_directory, holds_only_parts, marked_format as zip_format};

/// What the user supplies for opening containers.
#[derive(Debug, Clone, Default)]
pub struct Options {
    /// Tried in turn on each locked archive and document.
    pub passwords: Vec<String>,
}

/// How a container is opened.
pub enum Reader {
    /// It is one compressed stream.
    Compressed(Decoder),
    /// It is read once, from its first byte to its last.
    Sequential(fn(&mut dyn Read, &mut Visitor) -> Result<(), ContainerError>),
    /// It is read at any offset.
    Seeking(fn(&Blob, &Passwords, &mut Visitor) -> Result<(), ContainerError>),
}

/// The table of containers.
pub fn reader(format: Kind) -> Option<Reader> {
    use Reader::{Compressed, Seeking, Sequential};
    Some(match format {
        Kind::Gzip => Compressed(compression::gzip),
        Kind::Xz => Compressed(compression::xz),
        Kind::Mbox => Sequential(|stream, visit| mbox::unpack(stream, visit)),
        Kind::Tar => Sequential(|stream, visit| tar::unpack(stream, visit)),
        Kind::Pst => Seeking(|blob, _, visit| outlook::pst::unpack(blob.clone(), visit)),
        Kind::Zip | Kind::Jar => Seeking(zip::unpack),
        _ => return None,
    })
}

/// Hands each child of a mailbox or archive to `visit`, in stored order.
///
/// A child that cannot be read is visited with its error. An error from this function means that
/// there may be children beyond those visited.
pub fn unpack(
    format: Kind,
    content: Content,
    passwords: &Passwords,
    visit: &mut Visitor,
) -> Result<(), ContainerError> {
    let unpack = |visit: &mut Visitor| match reader(format) {
        Some(Reader::Sequential(unpack)) => unpack(&mut content.into_reader(), visit),
        Some(Reader::Seeking(unpack)) => unpack(&content.collect(SEEKABLE_SIZE)?, passwords, visit),
        _ => Err(ContainerError::Unsupported(format!("the {} format", format.name()))),
    };
    if format.is_mailbox() { unpack(visit) } else { apple::unpack_joined(visit, unpack) }
}

/// Whether a compound file is a document and not an Outlook message.
pub fn is_compound_document(blob: &Blob) -> bool {
    outlook::msg::is_document(blob)
}

/// Whether what starts like a mailbox is one message that was saved with its `From ` line.
pub fn is_one_message(blob: &Blob) -> bool {
    let mut count = 0;
    let outcome = mbox::unpack(blob.reader(), &mut |_| {
        count += 1;
        if count > 1 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    outcome.is_ok() && count == 1
}

/// A stored message, as MIME.
#[derive(Debug, Clone)]
pub struct Converted {
    /// The message.
    pub mime: Bytes,
    /// What the stored form refers to and does not hold, or holds damaged.
    pub unread: Vec<Unread>,
}

/// Converts a [`Kind::Message`], [`Kind::Emlx`], [`Kind::Msg`] or [`Kind::Tnef`] to MIME.
///
/// `path` is the message's own file, if it has one: Apple Mail keeps attachments near it.
pub fn to_mime(kind: Kind, bytes: Bytes, path: Option<&Path>) -> Result<Converted, ContainerError> {
    match kind {
        Kind::Message => Ok(Converted { mime: bytes, unread: Vec::new() }),
        Kind::Emlx => Ok(apple::to_mime(&bytes, path)),
        Kind::Msg => outlook::msg::to_mime(&bytes, Extent::Whole),
        Kind::Tnef => outlook::tnef::to_mime(bytes),
        _ => Err(ContainerError::Unsupported(format!("the {} format", kind.name()))),
    }
}

/// Like [`to_mime`], for a caller that reads only the headers: the body may be left out.
pub fn to_mime_headers(kind: Kind, bytes: Bytes) -> Result<Converted, ContainerError> {
    match kind {
        Kind::Msg => outlook::msg::to_mime(&bytes, Extent::Headers),
        _ => to_mime(kind, bytes, None),
    }
}
