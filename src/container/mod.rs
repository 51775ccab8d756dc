//! Turns a mailbox or an archive into its children, as a stream, and any stored message into MIME.

mod adb_backup;
mod apple;
mod budget;
mod cab;
mod child;
pub(crate) mod compound;
mod compression;
mod dbox;
mod error;
mod iso;
mod mbox;
mod outlook;
mod part;
mod passwords;
mod rar;
mod seven_zip;
mod tar;
mod zip;
mod zstd;

use std::io::Read;
use std::ops::ControlFlow;
use std::path::Path;

use bytes::Bytes;

use self::outlook::msg::Extent;
use crate::blob::Blob;
use crate::identify::Format;
use crate::limits::SEEKABLE_SIZE;
use crate::record::Unread;

pub use budget::{Budget, Costs};
pub use child::{Child, Content, Visitor};
pub use compression::{Decoder, Failing, decompress, original_name};
pub use error::{ContainerError, guarded};
pub use passwords::Passwords;
pub use zip::{
    has_directory as has_zip_directory, holds_only_parts, marked_format as zip_format,
    may_hide as may_hide_zip,
};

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
pub fn reader(format: Format) -> Option<Reader> {
    use Reader::{Compressed, Seeking, Sequential};
    Some(match format {
        Format::Gzip => Compressed(compression::gzip),
        Format::Xz => Compressed(compression::xz),
        Format::Bzip2 => Compressed(compression::bzip2),
        Format::Zstd => Compressed(zstd::decoder),
        Format::AdbBackup => Compressed(adb_backup::decoder),
        Format::Dbox => Sequential(dbox::unpack),
        Format::Mbox => Sequential(|stream, visit| mbox::unpack(stream, visit)),
        Format::Tar => Sequential(|stream, visit| tar::unpack(stream, visit)),
        Format::Pst => Seeking(|blob, _, visit| outlook::pst::unpack(blob.clone(), visit)),
        Format::Zip | Format::Jar => Seeking(zip::unpack),
        Format::SevenZip => Seeking(seven_zip::unpack),
        Format::Rar => Seeking(rar::unpack),
        Format::Cab => Seeking(cab::unpack),
        Format::Iso => Seeking(iso::unpack),
        _ => return None,
    })
}

/// Hands each child of a mailbox or archive to `visit`, in stored order.
///
/// A child that cannot be read is visited with its error. An error from this function means that
/// there may be children beyond those visited.
pub fn unpack(
    format: Format,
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

/// Converts a [`Format::Message`], [`Format::Emlx`], [`Format::Msg`] or [`Format::Tnef`] to MIME.
///
/// `path` is the message's own file, if it has one: Apple Mail keeps attachments near it.
pub fn to_mime(
    kind: Format,
    bytes: Bytes,
    path: Option<&Path>,
) -> Result<Converted, ContainerError> {
    match kind {
        Format::Message => Ok(Converted { mime: bytes, unread: Vec::new() }),
        Format::Emlx => Ok(apple::to_mime(&bytes, path)),
        Format::Msg => outlook::msg::to_mime(&bytes, Extent::Whole),
        Format::Tnef => outlook::tnef::to_mime(bytes),
        _ => Err(ContainerError::Unsupported(format!("the {} format", kind.name()))),
    }
}

/// Like [`to_mime`], for a caller that reads only the headers: the body may be left out.
pub fn to_mime_headers(kind: Format, bytes: Bytes) -> Result<Converted, ContainerError> {
    match kind {
        Format::Msg => outlook::msg::to_mime(&bytes, Extent::Headers),
        _ => to_mime(kind, bytes, None),
    }
}
