//! The charset that a page declares in its own markup.

use std::borrow::Cow;

use super::tag::{Attribute, Tag};
use super::tokens::{self, Sink};
use crate::mail::charset;

/// The standard asks for the declaration within 1024 bytes, but Word writes it later.
const HEAD_BYTES: usize = 4096;

/// A page as text. Its `meta` element counts only where the MIME `label` names no charset.
pub(crate) fn decode<'a>(label: &str, page: &'a [u8]) -> Cow<'a, str> {
    let declared = charset::is_default(label).then(|| declared_charset(page)).flatten();
    charset::decode(declared.as_deref().unwrap_or(label), page)
}

/// The label in a page's `meta` element.
pub(crate) fn declared_charset(page: &[u8]) -> Option<String> {
    let mut declared = Declared(None);
    tokens::read(&String::from_utf8_lossy(&page[..page.len().min(HEAD_BYTES)]), &mut declared);
    // Markup that could be read as ASCII is not in UTF-16, whatever it says.
    declared.0.filter(|it| !charset::named(it).name().starts_with("UTF-16"))
}

struct Declared(Option<String>);

impl Sink<'_> for Declared {
    fn start_tag(&mut self, tag: &Tag) {
        if self.0.is_none() && tag.name.as_bytes() == b"meta" {
            self.0 = tag.get(Attribute::Charset).map(Cow::into_owned).or_else(|| {
                let content = tag.get(Attribute::Content)?.to_ascii_lowercase();
                let label =
                    content.split_once("charset")?.1.trim_start_matches([' ', '=', '"', '\'']);
                label.split([';', ' ', '"', '\'']).next().map(str::to_owned)
            });
        }
    }

    fn end_tag(&mut self, _: &[u8]) {}

    fn text(&mut self, _: &str) {}

    fn space(&mut self) {}
}
