//! The streams of one storage in a compound file.

use bytes::Bytes;

use super::{Document, Failure};
use crate::container::compound::{CompoundFile, Entry};

/// One folder of a compound file.
pub(super) struct Storage<'a> {
    pub file: &'a CompoundFile,
    /// In the order of their names.
    pub members: &'a [Entry],
}

impl Storage<'_> {
    /// The stream with this name in lower case. Streams may share their sectors, so each is counted.
    pub fn stream(&self, name: &[u8], document: &Document) -> Result<Option<Bytes>, Failure> {
        let entry = self.members.binary_search_by(|member| member.name().cmp(name)).ok();
        entry.map(|index| self.content(&self.members[index], document)).transpose()
    }

    pub fn streams(&self) -> impl Iterator<Item = &Entry> {
        self.members.iter().filter(|member| member.is_stream)
    }

    pub fn content(&self, stream: &Entry, document: &Document) -> Result<Bytes, Failure> {
        let content = self.file.content(stream)?;
        document.spend(content.len())?;
        Ok(content)
    }
}
