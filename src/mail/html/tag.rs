//! One start tag, with only the attributes that matter.

use std::borrow::Cow;

use htmlize::Context;

use crate::lanes;

#[derive(Clone, Copy)]
pub(super) enum Attribute {
    Action,
    Background,
    BackgroundColour,
    Charset,
    Class,
    Colour,
    Content,
    Download,
    /// A script that runs without a click.
    Handler,
    Hidden,
    Href,
    HttpEquiv,
    Size,
    Source,
    Style,
    Type,
    Width,
}

impl Attribute {
    #[inline]
    pub fn named(name: &[u8]) -> Option<Self> {
        Some(match name {
            b"action" | b"formaction" => Self::Action,
            b"background" => Self::Background,
            b"bgcolor" => Self::BackgroundColour,
            b"charset" => Self::Charset,
            b"download" => Self::Download,
            b"src" | b"data" => Self::Source,
            b"class" => Self::Class,
            b"color" => Self::Colour,
            b"content" => Self::Content,
            b"onload" | b"onerror" | b"onbegin" | b"onpageshow" => Self::Handler,
            b"hidden" => Self::Hidden,
            b"href" | b"xlink:href" => Self::Href,
            b"http-equiv" => Self::HttpEquiv,
            b"size" => Self::Size,
            b"style" => Self::Style,
            b"type" => Self::Type,
            b"width" => Self::Width,
            _ => return None,
        })
    }
}

/// The values lie in the page, as they were written.
#[derive(Default)]
pub(super) struct Tag<'a> {
    pub name: lanes::Name,
    values: [&'a str; Attribute::Width as usize + 1],
    /// One bit for each [`Attribute`] that the tag has.
    present: u32,
    /// The same for those whose values need [`decode`].
    encoded: u32,
}

impl<'a> Tag<'a> {
    pub fn reset(&mut self, name: lanes::Name) {
        (self.name, self.present, self.encoded) = (name, 0, 0);
    }

    /// Of two attributes with one name, a browser uses the first.
    pub fn add(&mut self, attribute: Attribute, value: &'a str, is_encoded: bool) {
        if !self.has(attribute) {
            self.values[attribute as usize] = value;
            self.present |= 1 << attribute as usize;
            self.encoded |= u32::from(is_encoded) << attribute as usize;
        }
    }

    pub fn has(&self, attribute: Attribute) -> bool {
        self.present & 1 << attribute as usize != 0
    }

    #[inline]
    pub fn get(&self, attribute: Attribute) -> Option<Cow<'a, str>> {
        let value = self.values[attribute as usize];
        self.has(attribute).then(|| match self.encoded & 1 << attribute as usize {
            0 => Cow::Borrowed(value),
            _ => decode_value(value),
        })
    }

    /// The length of a value as it is written.
    pub fn len_of(&self, attribute: Attribute) -> usize {
        if self.has(attribute) { self.values[attribute as usize].len() } else { 0 }
    }

    /// As [`Self::get`], without the cost of decoding the addresses that fill a page.
    pub fn unless_web_address(&self, attribute: Attribute) -> Option<Cow<'a, str>> {
        let is_other = self.has(attribute) && !self.values[attribute as usize].starts_with("http");
        is_other.then(|| self.get(attribute))?
    }

    pub fn is_refresh(&self) -> bool {
        self.get(Attribute::HttpEquiv).is_some_and(|value| value.eq_ignore_ascii_case("refresh"))
    }
}

fn decode_value(value: &str) -> Cow<'_, str> {
    match without_nul(value) {
        Cow::Borrowed(value) => decode(value, Context::Attribute),
        Cow::Owned(value) => decode(&value, Context::Attribute).into_owned().into(),
    }
}

/// Outside ordinary text, a browser takes a NUL for the replacement character.
pub(super) fn without_nul(text: &str) -> Cow<'_, str> {
    match memchr::memchr(0, text.as_bytes()) {
        Some(_) => text.replace('\0', "\u{fffd}").into(),
        None => text.into(),
    }
}

/// Resolves character references, and makes every line end a line feed.
pub(super) fn decode(text: &str, context: Context) -> Cow<'_, str> {
    match memchr::memchr(b'\r', text.as_bytes()).is_some() {
        true => htmlize::unescape_in(text.replace("\r\n", "\n").replace('\r', "\n"), context),
        false => htmlize::unescape_in(text, context),
    }
}
