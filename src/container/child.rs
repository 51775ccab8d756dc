//! What a container hands out.

use std::io::{self, Read};
use std::ops::ControlFlow;

use bytes::Bytes;

use super::error::ContainerError;
use crate::blob::Blob;
use crate::limits::Limit;
use crate::record::{Origin, Unread};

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

    /// All the bytes, unless they pass `limit`.
    pub(crate) fn collect(self, limit: Limit) -> io::Result<Blob> {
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
    /// It is stored under a password, whether or not one opened it.
    pub is_encrypted: bool,
    /// What is missing from the content.
    pub unread: Vec<Unread>,
}

impl<'a> Child<'a> {
    pub(super) fn file(
        name: String,
        origin: Origin,
        content: Result<Content<'a>, ContainerError>,
    ) -> Self {
        Self { name, origin, content, is_message: false, is_encrypted: false, unread: Vec::new() }
    }

    pub(super) fn message(
        name: String,
        origin: Origin,
        mime: Result<Bytes, ContainerError>,
        unread: Vec<Unread>,
    ) -> Self {
        let content = mime.map(|mime| Content::Blob(mime.into()));
        Self { name, origin, content, is_message: true, is_encrypted: false, unread }
    }
}

/// Receives each child in turn, and may stop the unpacking.
pub type Visitor<'v> = dyn FnMut(Child) -> ControlFlow<()> + 'v;
