//! Outlook's `.msg`: one message in a compound file (MS-OXMSG).

use bytes::Bytes;

use super::item::{Attachment, Item, Properties, Tag, value_type};
use crate::blob::Blob;
use crate::container::compound::{CompoundFile, Entry};
use crate::container::{ContainerError, Converted};
use crate::limits::NESTING;
use crate::little_endian::LittleEndian;

/// Holds every property of fixed size, after a header.
const FIXED_PROPERTIES: &[u8] = b"__properties_version1.0";
const FIXED_PROPERTY_BYTES: usize = 16;
/// Followed by a property's id and type in hexadecimal.
const VALUE_PREFIX: &[u8] = b"__substg1.0_";
/// The storage that holds an attached message or OLE object.
const ATTACHED_OBJECT: &[u8] = b"__substg1.0_3701000d";

/// How much of a message is wanted.
#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    Headers,
    Whole,
}

/// Whether a compound file is sound and is something other than a message.
pub fn is_document(blob: &Blob) -> bool {
    blob.bytes().is_ok_and(|bytes| open(&bytes).is_ok_and(|(_, members)| !is_message(&members)))
}

pub fn to_mime(bytes: &Bytes, extent: Extent) -> Result<Converted, ContainerError> {
    let (file, members) = open(bytes)?;
    Ok(Reader { file, extent, bytes_left: bytes.len() }.message(members, 0)?.into_mime())
}

fn open(bytes: &Bytes) -> Result<(CompoundFile, Vec<Entry>), ContainerError> {
    let (mut file, root) = CompoundFile::open(bytes)?;
    let members = file.members(&root)?;
    Ok((file, members))
}

fn is_message(members: &[Entry]) -> bool {
    members.iter().any(|member| member.name() == FIXED_PROPERTIES || value_tag(member).is_some())
}

/// The property whose value a stream holds, if it is one that is read.
fn value_tag(stream: &Entry) -> Option<(Tag, u64)> {
    let digits = str::from_utf8(stream.name().strip_prefix(VALUE_PREFIX)?).ok()?;
    Tag::with_type(u64::from_str_radix(digits, 16).ok()?)
}

struct Reader {
    file: CompoundFile,
    extent: Extent,
    /// Honest streams share no sectors, so together they are no longer than the file.
    bytes_left: usize,
}

impl Reader {
    fn message(&mut self, mut members: Vec<Entry>, depth: u64) -> Result<Item, ContainerError> {
        NESTING.check(depth)?;
        let properties = self.properties(&members, if depth == 0 { 32 } else { 24 })?;
        let mut item = Item { properties, ..Item::default() };
        members.retain(|member| !member.is_stream);
        members.sort_by(|one, other| one.name().cmp(other.name()));
        for storage in members {
            if storage.name().starts_with(b"__recip") {
                let members = self.file.members(&storage)?;
                item.recipients.push(self.properties(&members, 8)?);
            } else if storage.name().starts_with(b"__attach") && self.extent == Extent::Whole {
                item.attach(self.attachment(&storage, depth));
            }
        }
        Ok(item)
    }

    fn attachment(&mut self, storage: &Entry, depth: u64) -> Result<Attachment, ContainerError> {
        let members = self.file.members(storage)?;
        let mut attachment =
            Attachment { properties: self.properties(&members, 8)?, message: None };
        if let Some(object) = members.iter().find(|member| member.name() == ATTACHED_OBJECT) {
            let inside = self.file.members(object)?;
            if is_message(&inside) {
                attachment.message = Some(self.message(inside, depth + 1)?);
            } else if let Some(largest) = inside.iter().max_by_key(|member| member.len) {
                // An OLE object keeps its payload in one stream, beside a few small ones about it.
                attachment.properties.set(
                    Tag::AttachData,
                    value_type::BINARY,
                    self.content(largest)?,
                );
            }
        }
        Ok(attachment)
    }

    fn properties(
        &mut self,
        members: &[Entry],
        header_bytes: usize,
    ) -> Result<Properties, ContainerError> {
        let mut properties = Properties::default();
        for stream in members.iter().filter(|member| member.is_stream) {
            if let Some((tag, kind)) = value_tag(stream) {
                let is_body = matches!(tag, Tag::Body | Tag::Html | Tag::CompressedRtf);
                if !is_body || self.extent == Extent::Whole {
                    properties.set(tag, kind, self.content(stream)?);
                }
            } else if stream.name() == FIXED_PROPERTIES {
                let table = self.content(stream)?;
                let rows = table.get(header_bytes..).unwrap_or_default();
                for row in rows.chunks_exact(FIXED_PROPERTY_BYTES) {
                    if let Some((tag, kind @ (value_type::INTEGER | value_type::TIME))) =
                        row.number_at(0, 4).and_then(Tag::with_type)
                    {
                        properties.set(tag, kind, table.slice_ref(&row[8..]));
                    }
                }
            }
        }
        Ok(properties)
    }

    fn content(&mut self, stream: &Entry) -> Result<Bytes, ContainerError> {
        let shared = || ContainerError::damaged("msg", "its streams are longer than the file");
        self.bytes_left = self.bytes_left.checked_sub(stream.len).ok_or_else(shared)?;
        self.file.content(stream)
    }
}
