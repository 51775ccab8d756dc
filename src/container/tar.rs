//! The files in a tar archive.

use std::io::{self, BufReader, Read};

use super::{Child, ContainerError, Content, Visitor};
use crate::limits::ARCHIVE_ENTRIES;
use crate::record::Origin;

pub(super) fn unpack(reader: impl Read, visit: &mut Visitor) -> Result<(), ContainerError> {
    let mut archive = tar::Archive::new(BufReader::new(reader));
    archive.set_ignore_zeros(true);
    for (index, entry) in archive.entries()?.enumerate() {
        ARCHIVE_ENTRIES.check(index as u64 + 1)?;
        let mut entry = entry.map_err(|error: io::Error| ContainerError::damaged("tar", error))?;
        if !entry.header().entry_type().is_file() {
            continue;
        }
        let name = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
        let origin = Origin { offset: Some(entry.raw_file_position()), ..Origin::default() };
        if visit(Child::file(name, origin, Ok(Content::Stream(&mut entry)))).is_break() {
            break;
        }
    }
    Ok(())
}
