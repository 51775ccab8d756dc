//! Outlook's `.msg`: one message in a compound file (MS-OXMSG).

use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};

use bytes::Bytes;
use cfb::{CompoundFile, Entry};
use memchr::memmem;

use super::item::{Attachment, Item, Properties, Tag, value_type};
use crate::blob::Blob;
use crate::container::{ContainerError, Converted, little_endian};
use crate::limits::{MESSAGE_SIZE, NESTING};

/// Holds every property of fixed size, after a header.
const FIXED_PROPERTIES: &str = "__properties_version1.0";
const FIXED_PROPERTY_BYTES: usize = 16;
/// Followed by a property's id and type in hexadecimal.
const VALUE_PREFIX: &str = "__substg1.0_";
/// The storage that holds an attached message or OLE object.
const ATTACHED_OBJECT: &str = "__substg1.0_3701000D";

/// Whether a compound file is sound and holds something other than a message.
pub fn is_document(blob: &Blob) -> bool {
    // A search for the name is far cheaper than opening the file, and settles it for a message.
    let name: Vec<u8> = FIXED_PROPERTIES.encode_utf16().flat_map(u16::to_le_bytes).collect();
    blob.bytes().is_ok_and(|bytes| {
        memmem::find(&bytes, &name).is_none() && CompoundFile::open(Cursor::new(bytes)).is_ok()
    })
}

/// How much of a message is wanted.
#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    Headers,
    Whole,
}

pub fn to_mime(bytes: &[u8], extent: Extent) -> Result<Converted, ContainerError> {
    let file = CompoundFile::open(Cursor::new(bytes)).map_err(damaged)?;
    if !file.exists(FIXED_PROPERTIES) {
        return Err(ContainerError::Unsupported("a message inside an Office document".into()));
    }
    Ok(Reader { file, extent, bytes_read: 0 }.message(Path::new("/"), 0)?.into_mime())
}

fn damaged(error: io::Error) -> ContainerError {
    ContainerError::damaged("msg", error)
}

struct Reader<'a> {
    file: CompoundFile<Cursor<&'a [u8]>>,
    extent: Extent,
    /// Streams can share sectors, so the size of the file does not bound their sum.
    bytes_read: u64,
}

impl Reader<'_> {
    fn message(&mut self, path: &Path, depth: u64) -> Result<Item, ContainerError> {
        NESTING.check(depth)?;
        let (properties, storages) = self.storage(path, if depth == 0 { 32 } else { 24 })?;
        let mut item = Item { properties, ..Item::default() };
        for storage in storages {
            if storage.name().starts_with("__recip") {
                item.recipients.push(self.storage(storage.path(), 8)?.0);
            } else if storage.name().starts_with("__attach") && self.extent == Extent::Whole {
                item.attach(self.attachment(storage.path(), depth));
            }
        }
        Ok(item)
    }

    fn attachment(&mut self, path: &Path, depth: u64) -> Result<Attachment, ContainerError> {
        let (properties, storages) = self.storage(path, 8)?;
        let mut attachment = Attachment { properties, message: None };
        let is_object = |storage: &&Entry| storage.name().eq_ignore_ascii_case(ATTACHED_OBJECT);
        let Some(object) = storages.iter().find(is_object).map(Entry::path).map(PathBuf::from)
        else {
            return Ok(attachment);
        };
        if self.file.exists(object.join(FIXED_PROPERTIES)) {
            attachment.message = Some(self.message(&object, depth + 1)?);
        } else {
            // An OLE object keeps its payload in one stream, beside a few small ones about it.
            let streams =
                self.file.read_storage(&object).map_err(damaged)?.filter(Entry::is_stream);
            if let Some(payload) = streams.max_by_key(Entry::len) {
                let payload = self.stream(&payload)?;
                attachment.properties.set(Tag::AttachData, value_type::BINARY, payload);
            }
        }
        Ok(attachment)
    }

    /// The properties in a storage, and the storages under it.
    fn storage(
        &mut self,
        path: &Path,
        header_bytes: usize,
    ) -> Result<(Properties, Vec<Entry>), ContainerError> {
        let (streams, storages): (Vec<_>, _) =
            self.file.read_storage(path).map_err(damaged)?.partition(Entry::is_stream);
        let mut properties = Properties::default();
        for stream in streams {
            if stream.name() == FIXED_PROPERTIES {
                let table = self.stream(&stream)?;
                let rows = table.get(header_bytes..).unwrap_or_default();
                for row in rows.chunks_exact(FIXED_PROPERTY_BYTES) {
                    if let Some((tag, kind @ (value_type::INTEGER | value_type::TIME))) =
                        little_endian(row, 0, 4).and_then(Tag::with_type)
                    {
                        properties.set(tag, kind, table.slice_ref(&row[8..]));
                    }
                }
            } else if let Some(digits) = stream.name().strip_prefix(VALUE_PREFIX)
                && let Some((tag, kind)) =
                    u64::from_str_radix(digits, 16).ok().and_then(Tag::with_type)
                && (self.extent == Extent::Whole
                    || !matches!(tag, Tag::Body | Tag::Html | Tag::CompressedRtf))
            {
                properties.set(tag, kind, self.stream(&stream)?);
            }
        }
        Ok((properties, storages))
    }

    fn stream(&mut self, entry: &Entry) -> Result<Bytes, ContainerError> {
        self.bytes_read = self.bytes_read.saturating_add(entry.len());
        MESSAGE_SIZE.check(self.bytes_read)?;
        let mut content = Vec::new();
        let mut stream = self.file.open_stream(entry.path()).map_err(damaged)?;
        stream.read_to_end(&mut content).map_err(damaged)?;
        Ok(content.into())
    }
}
