//! PDF documents.

use memchr::memmem;

use super::{Analysis, Failure, Input, markers};
use crate::identify::FileKind;

pub(super) fn analyse(file: &Input, found: &mut Analysis) -> Result<(), Failure> {
    markers::find(FileKind::Pdf, file.bytes, found);
    targets(file.bytes).for_each(|target| found.add_link(target, "", ""));
    Ok(())
}

/// The targets of link annotations, where they are not compressed.
fn targets(content: &[u8]) -> impl Iterator<Item = &str> {
    memmem::find_iter(content, "/URI").filter_map(|at| {
        let string = content[at + "/URI".len()..].trim_ascii_start().strip_prefix(b"(")?;
        str::from_utf8(&string[..memchr::memchr2(b'(', b')', string)?]).ok()
    })
}
