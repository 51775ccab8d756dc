//! HTML wherever an attachment holds it: in a page, a script or an invitation.

use super::Analysis;
use crate::mail::html;

/// Adds what markup shows, links to and holds in `data:` URIs.
pub(super) fn read(markup: &str, found: &mut Analysis) -> html::Page {
    let mut page = found.with_links("", |links| html::read(markup, links));
    found.add_text(&page.text, "");
    page.script_sources.iter().for_each(|source| found.add_link(source, "", "script"));
    for (number, file) in (1..).zip(page.embedded.drain(..)) {
        let subtype =
            file.media_type.rsplit('/').next().unwrap_or_default().trim_end_matches("+xml");
        match file.name {
            Some(name) => found.add_file(name, file.content),
            None if subtype.ends_with("script") => {
                page.script.push_str(&String::from_utf8_lossy(&file.content));
            }
            None => found.add_part(format!("data{number}.{subtype}"), file.content),
        }
    }
    page
}
