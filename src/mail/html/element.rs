//! The kinds of element that differ in how their text is shown.

/// The elements that are told apart. One that is not listed is `Unknown`, and inline.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Element {
    Anchor,
    Span,
    Font,
    Emphasis,
    Unknown,
    /// Its content is not text: `title` and the like.
    Unshown,
    Script,
    StyleSheet,
    // From here on each element parts the words around it.
    Void,
    Paragraph,
    Item,
    Cell,
    Row,
    Table,
    Division,
    Block,
}

pub(super) const ELEMENTS: usize = Element::Block as usize + 1;

impl Element {
    pub fn named(name: &[u8]) -> Option<Self> {
        Some(match name {
            b"a" => Self::Anchor,
            b"span" => Self::Span,
            b"font" => Self::Font,
            b"b" | b"i" | b"u" | b"em" | b"strong" => Self::Emphasis,
            b"script" => Self::Script,
            b"title" | b"iframe" | b"noembed" | b"noframes" => Self::Unshown,
            b"style" => Self::StyleSheet,
            b"br" | b"hr" | b"img" | b"input" | b"area" | b"meta" | b"link" | b"base" | b"col" => {
                Self::Void
            }
            b"p" => Self::Paragraph,
            b"li" | b"dd" | b"dt" | b"option" => Self::Item,
            b"td" | b"th" => Self::Cell,
            b"tr" => Self::Row,
            b"table" => Self::Table,
            b"div" => Self::Division,
            [b'h', b'1'..=b'6'] | b"body" | b"center" | b"blockquote" | b"ul" | b"ol" | b"pre" => {
                Self::Block
            }
            b"form" | b"section" | b"article" | b"header" | b"footer" | b"button" => Self::Block,
            b"html" | b"head" | b"tbody" | b"wbr" => return None,
            _ => Self::Unknown,
        })
    }

    pub fn parts_words(self) -> bool {
        self as usize >= Self::Void as usize
    }
}
