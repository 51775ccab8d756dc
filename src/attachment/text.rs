//! Plain text files.

use super::{Analysis, Failure, Input, office, page};
use crate::mail::{charset, html};

/// What Windows looks for near the start of an XML file to open it in an office program.
const FLAT_DOCUMENTS: [&str; 3] = ["<?mso-application", "<office:document", ":wordDocument"];

pub(super) fn analyse(file: &Input, found: &mut Analysis) -> Result<(), Failure> {
    let text = charset::decode(file.charset, file.bytes);
    let head = text[..text.floor_char_boundary(1024)].trim_start();
    if head.starts_with('<') && FLAT_DOCUMENTS.iter().any(|mark| head.contains(mark)) {
        return office::analyse_flat(&text, file, found);
    }
    // Word opens a saved web page under any of its own extensions.
    if head.get(..13).is_some_and(|name| name.eq_ignore_ascii_case("MIME-Version:")) {
        return page::analyse_archive(file, found);
    }
    found.add_text(&text, "");
    // Word and Excel take markup for a page, however it starts.
    if head.starts_with('<') {
        found.with_links("", |links| html::read(&text, links));
    }
    // Excel takes such a cell of a CSV file for a formula.
    let mut cells = text.split([',', ';', '\t', '\n']).map(|cell| cell.trim_start_matches('"'));
    if text.contains("'!")
        && cells.any(|cell| cell.starts_with(['=', '+', '-', '@']) && office::is_dde(cell))
    {
        found.add_trait(office::DDE);
    }
    // NULs between the letters are UTF-16 without its byte order mark.
    if charset::is_garbled(&text) || text.trim_end_matches('\0').contains('\0') {
        return Err("its text is neither UTF-8 nor UTF-16 with a byte order mark".into());
    }
    Ok(())
}
