//! Turns a mailbox or an archive into its children, as a stream, and any stored message into MIME.

mod apple;
mod compression;
mod mbox;
mod outlook;
mod part;
mod tar;
mod zip;

use std::fmt;
use std::io::{self, Read};
use std::ops::ControlFlow;
use std::path::Path;

use bytes::Bytes;

use self::outlook::msg::Extent;
use crate::blob::Blob;
use crate::identify::Kind;
use crate::limits::{LimitExceeded, SEEKABLE_SIZE};
use crate::record::{Origin, Unread};

pub use compression::decompress;

/// Why a container, or one thing in it, could not be read.
#[derive(Debug, thiserror::Error)]
pub enum ContainerError {
    /// The bytes could not be fetched.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// A limit was passed.
    #[error(transparent)]
    Limit(#[from] LimitExceeded),
    /// The named format ends early.
    #[error("the {0} data is cut off")]
    CutOff(&'static str),
    /// The bytes break the rules of their format.
    #[error("damaged {format}: {why}")]
    Damaged {
        /// The format's name.
        format: &'static str,
        /// What is wrong.
        why: String,
    },
    /// The named format or variant has no reader.
    #[error("{0} is not supported")]
    Unsupported(String),
    /// An encrypted zip entry, and no password.
    #[error("locked with a password; give it with --password")]
    Locked,
    /// An encrypted zip entry that no given password opens.
    #[error("locked with a password, and none of those given opens it")]
    WrongPassword,
    /// So many zip entries reuse the bytes of others, which only a zip bomb does.
    #[error("{0} zip entries overlap others, as in a zip bomb")]
    Overlapping(usize),
    /// A mailbox is not empty and yet holds no message.
    #[error("no message was found in the mailbox")]
    NoMessages,
}

impl ContainerError {
    fn damaged(format: &'static str, why: impl fmt::Display) -> Self {
        Self::Damaged { format, why: why.to_string() }
    }
}

/// The bytes of a container or of a child.
pub enum Content<'a> {
    /// Bytes that can be read at any offset.
    Blob(Blob),
    /// Bytes that can be read once, from the first.
    Stream(&'a mut dyn Read),
}

impl<'a> Content<'a> {
    pub(crate) fn into_reader(self) -> Box<dyn Read + 'a> {
        match self {
            Self::Blob(blob) => Box::new(blob.reader()),
            Self::Stream(stream) => Box::new(stream),
        }
    }

    fn into_blob(self) -> io::Result<Blob> {
        self.collect(SEEKABLE_SIZE)
    }

    /// All the bytes, unless they pass `limit`.
    pub(crate) fn collect(self, limit: crate::limits::Limit) -> io::Result<Blob> {
        match self {
            Self::Blob(blob) => Ok(limit.check(blob.len()).map(|()| blob)?),
            Self::Stream(stream) => Blob::from_reader(stream, limit),
        }
    }
}

/// One thing in a container.
pub struct Child<'a> {
    /// A message's number in its mailbox, from 1, or an entry's path. Never use it as a path.
    pub name: String,
    /// Where it lies in the container.
    pub origin: Origin,
    /// Its bytes, or why they cannot be had.
    pub content: Result<Content<'a>, ContainerError>,
    /// The content is a MIME message, whatever it looks like.
    pub is_message: bool,
    /// What is missing from the content.
    pub unread: Vec<Unread>,
}

impl<'a> Child<'a> {
    fn file(name: String, origin: Origin, content: Result<Content<'a>, ContainerError>) -> Self {
        Self { name, origin, content, is_message: false, unread: Vec::new() }
    }

    fn message(
        name: String,
        origin: Origin,
        mime: Result<Bytes, ContainerError>,
        unread: Vec<Unread>,
    ) -> Self {
        let content = mime.map(|mime| Content::Blob(mime.into()));
        Self { name, origin, content, is_message: true, unread }
    }
}

/// What the user supplies for opening containers.
#[derive(Debug, Clone, Default)]
pub struct Options {
    /// Tried in turn on each locked zip entry.
    pub passwords: Vec<String>,
}

/// Receives each child in turn, and may stop the unpacking.
pub type Visitor<'v> = dyn FnMut(Child) -> ControlFlow<()> + 'v;

/// Hands each child of a mailbox or archive to `visit`, in stored order.
///
/// A child that cannot be read is visited with its error. An error from this function means that
/// there may be children beyond those visited.
pub fn unpack(
    kind: Kind,
    content: Content,
    options: &Options,
    visit: &mut Visitor,
) -> Result<(), ContainerError> {
    match kind {
        Kind::Mbox => mbox::unpack(content.into_reader(), visit),
        Kind::Pst => outlook::pst::unpack(content.into_blob()?, visit),
        Kind::Tar => apple::unpack_joined(visit, |visit| tar::unpack(content.into_reader(), visit)),
        Kind::Zip => {
            apple::unpack_joined(visit, |visit| zip::unpack(&content.into_blob()?, options, visit))
        }
        _ => Err(ContainerError::Unsupported(format!("the {} format", kind.name()))),
    }
}

/// Whether a [`Kind::Zip`] or [`Kind::Msg`] file is in truth a document or a Java library,
/// which is skipped like any other file that Cribble does not judge.
pub fn is_document(kind: Kind, blob: &Blob) -> bool {
    match kind {
        Kind::Zip => zip::is_document(blob),
        Kind::Msg => outlook::msg::is_document(blob),
        _ => false,
    }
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

/// Whether the bytes end in a zip directory, by which an unpacker opens them whatever comes first.
pub fn has_zip_directory(blob: &Blob) -> bool {
    zip::has_directory(blob)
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
