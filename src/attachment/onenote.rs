//! The links and embedded files of a OneNote section (MS-ONESTORE).

use foldhash::HashMap;
use memchr::memmem;

use super::windows::utf16;
use super::{Analysis, Failure, Input, remote};
use crate::little_endian::LittleEndian;

/// Opens a `FileDataStoreObject`. Its length follows, and the file starts at [`HEADER_BYTES`].
const FILE_MARK: &[u8] = b"\xe7\x16\xe3\xbd\x65\x26\x11\x45\xa4\xc4\x8d\x4d\x0b\x7a\x9e\xac";
const HEADER_BYTES: usize = 36;
/// Opens a declaration, which gives a file's id in braces and then its extension.
const DECLARATION: &[u8] = b"<\0i\0f\0n\0d\0f\0>\0{\0";
const ID_CHARACTERS: usize = 36;
/// The node that says where the file with an id lies.
const REFERENCE_NODE: u32 = 0x094;
/// Stands in a paragraph before a link's target, which a quote ends.
const LINK_FIELD: &[u8] = b"H\0Y\0P\0E\0R\0L\0I\0N\0K\0 \0\"\0";
const LONGEST_LINK: usize = 4096;

/// Files are found by their marks, so those of earlier revisions are found too.
pub(super) fn analyse(file: &Input, found: &mut Analysis) -> Result<(), Failure> {
    let section = file.bytes;
    let extensions: HashMap<_, _> = memmem::find_iter(section, DECLARATION)
        .filter_map(|at| declaration(&section[at..]))
        .collect();
    let nodes = memchr::memchr_iter(REFERENCE_NODE as u8, section);
    let extensions: HashMap<_, _> = nodes
        .filter_map(|at| reference(&section[at..]))
        .filter_map(|(offset, id)| Some((offset, extensions.get(&id)?)))
        .collect();
    let (mut taken, mut count) = (0, 0);
    for at in memmem::find_iter(section, FILE_MARK) {
        if at < taken {
            continue;
        }
        count += 1;
        let name = format!("file{count}{}", extensions.get(&(at as u64)).map_or("", |it| it));
        match section.size_at(at + 16).and_then(|len| section.span(at + HEADER_BYTES, len)) {
            Some(content) => {
                taken = at + HEADER_BYTES + content.len();
                found.add_part(name, section.slice_ref(content));
            }
            None => found.leave_unread(&name, "the file is cut off"),
        }
    }
    for at in memmem::find_iter(section, LINK_FIELD) {
        let rest = &section[at + LINK_FIELD.len()..];
        let units =
            rest.chunks_exact(2).take_while(|unit| *unit != b"\"\0").take(LONGEST_LINK).count();
        if let Some(url) = remote::url(&utf16(&rest[..2 * units])) {
            found.add_link(&url, "", "");
        }
    }
    found.leave_unread("notes", "OneNote's text is not read, only its links and files");
    Ok(())
}

/// A file's id and its extension.
fn declaration(stored: &[u8]) -> Option<(u128, String)> {
    let id = utf16(stored.span(DECLARATION.len(), 2 * ID_CHARACTERS)?).replace('-', "");
    let rest = stored.get(DECLARATION.len() + 2 * ID_CHARACTERS + 2..)?;
    let extension = rest.span(4, 2 * rest.size_at(0).filter(|&len| len < 32)?)?;
    Some((u128::from_str_radix(&id, 16).ok()?, utf16(extension)))
}

/// A file's offset and its id. The node's header says how wide the offset and the length are.
fn reference(node: &[u8]) -> Option<(u64, u128)> {
    let header = node.u32_at(0).filter(|header| header & 0x3FF == REFERENCE_NODE)? as usize;
    let (offset_bytes, unit) = [(8, 1), (4, 1), (2, 8), (4, 8)][header >> 23 & 3];
    let mut id: [u8; 16] =
        node.span(4 + offset_bytes + [4, 8, 1, 2][header >> 25 & 3], 16)?.try_into().ok()?;
    // The first three fields of a GUID are little-endian.
    [0..4, 4..6, 6..8].into_iter().for_each(|field| id[field].reverse());
    Some((node.number_at(4, offset_bytes)? * unit, u128::from_be_bytes(id)))
}
