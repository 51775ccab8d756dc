//! Web pages and SVG images.

use super::{Analysis, Failure, Input, markers};
use crate::identify::FileKind;
use crate::mail::html;

/// A page with less visible text than this is a shell around its script.
const BLANK_PAGE_CHARS: usize = 200;

pub(super) fn analyse(file: &Input, found: &mut Analysis) -> Result<(), Failure> {
    let markup = encoding_rs::UTF_8.decode(file.bytes).0;
    markers::find(FileKind::Html, markup.as_bytes(), found);
    let page = found.with_links("", |links| html::read(&markup, links));
    if page.has_password_field {
        found.add_trait("password field");
    }
    if page.text.split_whitespace().map(str::len).sum::<usize>() < BLANK_PAGE_CHARS {
        found.add_trait("nearly blank");
    }
    found.add_text(&page.text, "");
    Ok(())
}
