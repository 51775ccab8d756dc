//! What an HTML body shows: its visible text, links, images and forms.

mod style;
mod tokens;

use encoding_rs::UTF_8;
use foldhash::HashSet;

use self::style::Style;
use self::tokens::{Attribute, Sink, Tag};
use super::link::Links;
use super::text::{is_invisible, is_space};

/// Elements nested deeper are not tracked, and all their text counts as visible.
const DEEPEST: usize = 4096;

#[derive(Default)]
pub(super) struct Page {
    pub text: String,
    pub hidden_chars: usize,
    pub images: usize,
    pub has_form: bool,
    pub has_field: bool,
    pub has_password_field: bool,
}

pub(super) fn read(html: &str, links: &mut Links) -> Page {
    let mut reader = Reader {
        page: Page::default(),
        text: Vec::with_capacity(html.len() / 4),
        links,
        open: Vec::with_capacity(64),
        open_counts: [0; ELEMENTS],
        hidden_classes: HashSet::default(),
        has_style_sheet: false,
        base: String::new(),
        target: None,
        run_start: 0,
    };
    tokens::read(html, &mut reader);
    reader.end_run();
    Page { text: String::from_utf8(reader.text).unwrap_or_default(), ..reader.page }
}

/// Preview text is padded with hundreds of blanks, which hide nothing and so do not count.
fn printed_characters(text: &[u8]) -> usize {
    if text.is_ascii() {
        return text.iter().filter(|&&byte| byte > b' ').count();
    }
    let characters = str::from_utf8(text).unwrap_or_default().chars();
    characters.filter(|&it| !is_space(it) && !is_invisible(it)).count()
}

/// The elements that are told apart. One that is not listed is `Unknown`, and inline.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Element {
    Anchor,
    Span,
    Font,
    Emphasis,
    Unknown,
    /// Its content is not text: `script`, `title` and the like.
    Unshown,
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

const ELEMENTS: usize = Element::Block as usize + 1;

impl Element {
    fn named(name: &[u8]) -> Option<Self> {
        Some(match name {
            b"a" => Self::Anchor,
            b"span" => Self::Span,
            b"font" => Self::Font,
            b"b" | b"i" | b"u" | b"em" | b"strong" => Self::Emphasis,
            b"script" | b"title" | b"iframe" | b"noembed" | b"noframes" => Self::Unshown,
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

    fn parts_words(self) -> bool {
        self as usize >= Self::Void as usize
    }
}

struct Reader<'a> {
    page: Page,
    text: Vec<u8>,
    links: &'a mut Links,
    open: Vec<(Element, Style)>,
    /// How many of each element are open, so that a stray end tag costs no search.
    open_counts: [usize; ELEMENTS],
    hidden_classes: HashSet<Vec<u8>>,
    has_style_sheet: bool,
    base: String,
    /// Where the text from `run_start` on leads, if it lies in a link.
    target: Option<String>,
    run_start: usize,
}

impl Reader<'_> {
    fn style(&self) -> Style {
        let innermost = self.open.last().filter(|_| self.open.len() < DEEPEST);
        innermost.map(|(_, style)| *style).unwrap_or_default()
    }

    fn close(&mut self, element: Element) {
        while self.open_counts[element as usize] > 0
            && let Some((closed, _)) = self.open.pop()
        {
            self.open_counts[closed as usize] -= 1;
            if closed == element {
                break;
            }
        }
    }

    /// Closes the elements whose end tag may be left out before `next`.
    fn close_implied(&mut self, next: Element) {
        use Element::{Anchor, Cell, Item, Paragraph, Row, Void};
        while let Some(&(open, _)) = self.open.last() {
            match (open, next) {
                (Anchor, Anchor) | (Item, Item) | (Cell, Cell | Row) | (Row, Row) => {}
                (Paragraph, _) if next.parts_words() && next != Void => {}
                _ => break,
            }
            self.close(open);
        }
    }

    /// Ends a stretch of text that lies wholly inside or wholly outside a link.
    fn end_run(&mut self) {
        let run = UTF_8.decode_without_bom_handling(&self.text[self.run_start..]).0;
        match self.target.take() {
            Some(target) => self.links.add(&target, &run),
            None => self.links.add_bare(&run),
        }
        self.run_start = self.text.len();
    }

    fn absolute(&self, target: &str) -> String {
        let is_relative =
            !self.base.is_empty() && !target.contains(':') && !target.starts_with("//");
        if is_relative { format!("{}/{target}", self.base) } else { target.to_owned() }
    }

    fn note_purpose(&mut self, tag: &Tag, style: Style) {
        match tag.name() {
            b"a" => {
                self.end_run();
                self.target = tag.text(Attribute::Href).map(|href| self.absolute(href));
            }
            b"img" => {
                let is_pixel = matches!(tag.get(Attribute::Width), Some(b"0" | b"1" | b"1px"));
                self.page.images += usize::from(!style.is_removed && !is_pixel);
            }
            b"base" => {
                let base = tag.text(Attribute::Href).unwrap_or_default().trim_end_matches('/');
                // Every relative link repeats it, so its length must be bounded.
                self.base = base[..base.floor_char_boundary(300)].to_owned();
            }
            b"form" => {
                self.page.has_form = true;
                self.links.add(tag.text(Attribute::Action).unwrap_or_default(), "");
            }
            b"input" => {
                let kind = tag.get(Attribute::Type).unwrap_or(b"text").to_ascii_lowercase();
                self.page.has_password_field |= kind == b"password";
                self.page.has_field |= matches!(&*kind, b"text" | b"password" | b"email" | b"tel");
            }
            b"meta" => {
                let refresh = tag.text(Attribute::Content).filter(|_| tag.is_refresh());
                if let Some((_, target)) = refresh.and_then(|content| content.split_once('=')) {
                    self.links.add(target.trim_matches(['\'', '"', ' ']), "");
                }
            }
            b"link" => {}
            _ => {
                if let Some(href) = tag.text(Attribute::Href) {
                    self.links.add(&self.absolute(href), "");
                }
            }
        }
    }
}

impl Sink for Reader<'_> {
    fn start_tag(&mut self, tag: &Tag) {
        let Some(element) = Element::named(tag.name()) else { return };
        self.close_implied(element);
        let mut style = self.style();
        if let Some(classes) = tag.get(Attribute::Class).filter(|_| self.has_style_sheet) {
            style.apply_classes(classes, &self.hidden_classes);
        }
        style.apply_attributes(tag);
        self.note_purpose(tag, style);
        if element.parts_words() && !style.is_removed {
            self.text.push(b' ');
        }
        if element != Element::Void && self.open.len() < DEEPEST {
            self.open_counts[element as usize] += 1;
            self.open.push((element, style));
        }
    }

    fn end_tag(&mut self, name: &[u8]) {
        let Some(element) = Element::named(name) else { return };
        if element == Element::Anchor {
            self.end_run();
        } else if element.parts_words() && !self.style().is_removed {
            self.text.push(b' ');
        }
        self.close(element);
    }

    fn text(&mut self, text: &[u8]) {
        match self.open.last() {
            Some((Element::Unshown, _)) => {}
            Some((Element::StyleSheet, _)) => {
                self.has_style_sheet = true;
                style::find_hidden_classes(text, &mut self.hidden_classes);
            }
            _ if text.trim_ascii_start().is_empty() => {
                if !self.style().is_removed {
                    self.text.push(b' ');
                }
            }
            _ if self.style().hides_text() => self.page.hidden_chars += printed_characters(text),
            _ => self.text.extend_from_slice(text),
        }
    }
}
