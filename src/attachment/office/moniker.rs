//! Monikers, in which hyperlinks and linked objects keep their targets (MS-OSHARED 2.3.7).

use memchr::memmem;

use super::{Document, Reference};
use crate::attachment::windows::{ansi, split_at_nul, terminated_utf16};
use crate::little_endian::LittleEndian;

/// The class id that stands before every web address in a hyperlink or a linked object.
const URL_MONIKER: &[u8] = b"\xe0\xc9\xea\x79\xf9\xba\xce\x11\x8c\x82\x00\xaa\x00\x4b\xa9\x0b";
/// The same for a path.
const FILE_MONIKER: &[u8] = b"\x03\x03\0\0\0\0\0\0\xc0\0\0\0\0\0\0\x46";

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
