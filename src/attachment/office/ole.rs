//! Walks a compound file: the document in each storage, its macros, and its OLE objects (MS-OLEDS).

use bytes::Bytes;
use memchr::memmem;

use super::{Document, Failure, Reference, drawing, excel, powerpoint, vba, word};
use crate::attachment::windows::{ansi, split_at_nul, terminated_utf16, utf16};
use crate::container::compound::{CompoundFile, Entry};
use crate::limits::NESTING;
use crate::little_endian::LittleEndian;

/// The class id that stands before every web address in a hyperlink or a linked object.
const URL_MONIKER: &[u8] = b"\xe0\xc9\xea\x79\xf9\xba\xce\x11\x8c\x82\x00\xaa\x00\x4b\xa9\x0b";
/// The same for a path.
const FILE_MONIKER: &[u8] = b"\x03\x03\0\0\0\0\0\0\xc0\0\0\0\0\0\0\x46";

pub(super) fn is_compound(bytes: &[u8]) -> bool {
    bytes.starts_with(b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1")
}

/// Reads a compound file that lies at `path`, so many levels inside the document.
pub(super) fn read(
    bytes: &Bytes,
    path: &str,
    depth: u64,
    document: &mut Document,
) -> Result<(), Failure> {
    let (mut file, root) = CompoundFile::open(bytes)?;
    read_storage(&mut file, &root, path, depth, document)
}

/// Reads an object's data as part of the document if it is a compound file, or else passes it on.
pub(super) fn embed(
    path: &str,
    data: Bytes,
    depth: u64,
    document: &mut Document,
) -> Result<(), Failure> {
    if is_compound(&data) {
        return read(&data, path, depth, document);
    }
    if data.starts_with(b"ActiveMime") {
        document.found.leave_unread(path, "macros or objects in ActiveMime are not read");
    }
    document.found.add_part(if path.is_empty() { "object" } else { path }, data);
    Ok(())
}

/// One folder of a compound file.
pub(super) struct Storage<'a> {
    file: &'a CompoundFile,
    /// In the order of their names.
    members: &'a [Entry],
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

fn read_storage(
    file: &mut CompoundFile,
    entry: &Entry,
    path: &str,
    depth: u64,
    document: &mut Document,
) -> Result<(), Failure> {
    NESTING.check(depth)?;
    let mut members = file.members(entry)?;
    members.sort_by(|one, other| one.name().cmp(other.name()));
    let storage = Storage { file, members: &members };
    let outcome = match entry.name() {
        b"vba" => vba::read(&storage, document),
        _ => read_streams(&storage, path, depth, document),
    };
    if let Err(why) = outcome {
        document.found.leave_unread(path, why);
    }
    // Beside the code of a project lie only its forms.
    let is_project = members.iter().any(|it| it.name() == b"vba" && !it.is_stream);
    let is_wanted = |name: &[u8]| match name {
        b"msodatastore" | b"_xmlsignatures" | b"_sx_db_cur" | [..b' ', ..] => false,
        name => !is_project || name == b"vba" || depth == 0,
    };
    for inner in members.iter().filter(|it| !it.is_stream && is_wanted(it.name())) {
        let path = within(path, &ansi(inner.name()));
        if let Err(why) = read_storage(file, inner, &path, depth + 1, document) {
            document.found.leave_unread(&path, why);
        }
    }
    Ok(())
}

fn within(path: &str, name: &str) -> String {
    if path.is_empty() { name.to_owned() } else { format!("{path}/{name}") }
}

fn read_streams(
    storage: &Storage,
    path: &str,
    depth: u64,
    document: &mut Document,
) -> Result<(), Failure> {
    let (mut is_known, mut has_content) = (false, false);
    for stream in storage.streams() {
        let content = |document: &Document| storage.content(stream, document);
        match stream.name() {
            b"worddocument" => word::read(&content(document)?, storage, document)?,
            b"workbook" | b"book" => excel::read(&content(document)?, document)?,
            b"powerpoint document" => powerpoint::read(&content(document)?, depth, document)?,
            b"pictures" | b"data" => {
                let content = content(document)?;
                drawing::find_pictures(&content, document);
                find_targets(&content, Reference::Link, document);
                continue;
            }
            b"\x01ole10native" => {
                read_package(&content(document)?.slice(stream.len.min(4)..), path, document)
            }
            name @ (b"package" | b"contents" | b"package_stream") => {
                document.found.add_file(within(path, &ansi(name)), content(document)?);
            }
            b"\x01ole" => {
                find_targets(&content(document)?, Reference::Object, document);
                continue;
            }
            b"equation native" => {
                document.found.add_trait("equation editor object");
                return Err("an Equation Editor object is not read".into());
            }
            // The settings of a VBA project, whose code is a storage of its own.
            b"project" => {
                is_known = true;
                continue;
            }
            // Streams about the content start with a control character.
            name => {
                has_content |= name.first().is_some_and(|first| *first >= b' ');
                continue;
            }
        }
        is_known = true;
        if depth > 0 {
            document.found.add_trait("embedded object");
        }
    }
    if has_content && !is_known {
        return Err("an OLE object of this kind is not read".into());
    }
    Ok(())
}

/// Finds the monikers in which hyperlinks and linked objects keep their targets (MS-OSHARED 2.3.7).
pub(super) fn find_targets(stream: &[u8], reference: Reference, document: &mut Document) {
    /// No real address is longer, and a bound keeps overlapping ones cheap.
    const LONGEST: usize = 8192;
    let sized = |at: usize| stream.span(at + 4, stream.size_at(at).filter(|&len| len <= LONGEST)?);
    for url in memmem::find_iter(stream, URL_MONIKER).filter_map(|at| sized(at + 16)) {
        document.add_reference(reference, &terminated_utf16(url), "");
    }
    let paths = memmem::find_iter(stream, FILE_MONIKER).filter_map(|at| sized(at + 18));
    for (path, _) in paths.filter_map(split_at_nul) {
        document.add_reference(reference, &ansi(path), "");
    }
}

/// Passes on the file that the Packager wraps, or else the data as it is, such as a bitmap.
pub(super) fn read_package(native: &Bytes, path: &str, document: &mut Document) {
    match packaged_file(native) {
        Some((name, content)) => document.found.add_file(name, native.slice_ref(content)),
        None => document.found.add_part(within(path, "object"), native.clone()),
    }
}

/// A label, the source's path, the path to unpack to and the content; then the names in UTF-16.
fn packaged_file(native: &[u8]) -> Option<(String, &[u8])> {
    let (label, rest) = split_at_nul(native.strip_prefix(b"\x02\0")?)?;
    let (_source, rest) = split_at_nul(rest)?;
    let (target, rest) = split_at_nul(rest.get(8..)?)?;
    let (content, rest) = rest.get(4..)?.split_at_checked(rest.size_at(0)?)?;
    let wide_target = rest.size_at(0).and_then(|len| rest.span(4, len.checked_mul(2)?));
    let target = wide_target.filter(|it| !it.is_empty()).map_or_else(|| ansi(target), utf16);
    let (label, name) = (ansi(label), target.rsplit(['\\', '/']).next()?);
    // The label is the original name, unless its author has chosen it to mislead.
    let extension = |name: &str| name.rsplit('.').next().map(str::to_lowercase);
    let is_honest = label.is_ascii() && extension(&label) == extension(name);
    Some((if is_honest || name.is_empty() { label } else { name.to_owned() }, content))
}
