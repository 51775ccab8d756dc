//! The part of CSS that decides whether text can be seen. In doubt, it can.

use foldhash::HashSet;
use memchr::{memchr_iter, memchr2_iter};

use super::tokens::{Attribute, Tag};

/// What an element passes on to its content.
#[derive(Clone, Copy, Default)]
pub(super) struct Style {
    /// Nothing inside can be seen, whatever its own style.
    pub is_removed: bool,
    is_invisible: bool,
    /// Layouts set `font-size: 0` on a cell and a real size on what it holds.
    is_tiny: bool,
    colour: Option<Colour>,
    background: Option<Colour>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Colour {
    Transparent,
    Rgb(u32),
}

impl Style {
    pub fn hides_text(self) -> bool {
        let blends_in = self.colour.is_some() && self.colour == self.background;
        self.is_removed
            || self.is_invisible
            || self.is_tiny
            || blends_in
            || self.colour == Some(Colour::Transparent)
    }

    /// A class may set any size or colour, so what was inherited is no longer known.
    pub fn apply_classes(&mut self, classes: &[u8], hidden: &HashSet<Vec<u8>>) {
        let is_hidden = !hidden.is_empty()
            && classes.split(u8::is_ascii_whitespace).any(|class| hidden.contains(class));
        *self = Self { is_removed: self.is_removed || is_hidden, ..Self::default() };
    }

    pub fn apply_attributes(&mut self, tag: &Tag) {
        self.is_removed |= tag.get(Attribute::Hidden).is_some();
        self.is_tiny &= tag.get(Attribute::Size).is_none();
        if tag.name() == b"a" {
            self.colour = None;
        } else if let Some(value) = tag.get(Attribute::Colour) {
            self.colour = colour(value);
        }
        if let Some(value) = tag.get(Attribute::BackgroundColour) {
            self.set_background(value);
        }
        if let Some(declarations) = tag.get(Attribute::Style) {
            self.apply(declarations);
        }
        if tag.get(Attribute::Background).is_some() {
            self.background = None;
        }
    }

    fn set_background(&mut self, value: &[u8]) {
        let found = colour(value);
        if found != Some(Colour::Transparent) {
            self.background = found;
        }
    }

    fn apply(&mut self, declarations: &[u8]) {
        let (mut is_undisplayed, mut is_flat, mut is_clipped, mut has_image) = Default::default();
        let mut start = 0;
        for end in memchr_iter(b';', declarations).chain([declarations.len()]) {
            let declaration = declarations[start..end].trim_ascii_start();
            start = end + 1;
            let value_of = |name: &str| value_of(declaration, name);
            let is = |value: &[u8], word: &str| value.eq_ignore_ascii_case(word.as_bytes());
            // Most declarations are about something else, and their first letter shows it.
            match declaration.first().map(u8::to_ascii_lowercase) {
                Some(b'b') => {
                    if let Some(value) = value_of("background-color").or(value_of("background")) {
                        self.set_background(value);
                    }
                    has_image |= value_of("background-image").is_some();
                }
                Some(b'c') if let Some(value) = value_of("color") => self.colour = colour(value),
                Some(b'd') if let Some(value) = value_of("display") => {
                    is_undisplayed = is(value, "none");
                }
                Some(b'f') if let Some(value) = value_of("font-size").or(value_of("font")) => {
                    let is_absolute = value.ends_with(b"px") || value.ends_with(b"pt");
                    self.is_tiny = number(value)
                        .is_some_and(|size| size <= if is_absolute { 1.0 } else { 0.05 });
                }
                Some(b'h' | b'm')
                    if let Some(value) = value_of("max-height").or(value_of("height")) =>
                {
                    is_flat |= number(value) == Some(0.0);
                }
                Some(b'o') => {
                    is_clipped |= value_of("overflow").is_some_and(|value| is(value, "hidden"));
                    self.is_removed |= value_of("opacity").and_then(number) == Some(0.0);
                }
                Some(b'v') if let Some(value) = value_of("visibility") => {
                    self.is_invisible = is(value, "hidden");
                }
                _ => {}
            }
        }
        self.is_removed |= is_undisplayed || (is_flat && is_clipped);
        if has_image {
            self.background = None;
        }
    }
}

/// The value of a declaration, if it sets this property.
#[inline]
fn value_of<'a>(declaration: &'a [u8], property: &str) -> Option<&'a [u8]> {
    let (name, rest) = declaration.split_at_checked(property.len())?;
    let value = rest.trim_ascii_start().strip_prefix(b":")?;
    name.eq_ignore_ascii_case(property.as_bytes())
        .then(|| value.split(|&byte| byte == b'!').next().unwrap_or(value).trim_ascii())
}

fn number(value: &[u8]) -> Option<f32> {
    let digits = value.iter().take_while(|byte| byte.is_ascii_digit() || **byte == b'.').count();
    str::from_utf8(&value[..digits]).ok()?.parse().ok()
}

fn colour(value: &[u8]) -> Option<Colour> {
    let hex = |digits: &[u8], width: u32| {
        digits.iter().try_fold(0, |rgb: u32, digit| {
            let nibble = char::from(*digit).to_digit(16)?;
            Some(rgb << width | nibble << (width - 4) | nibble)
        })
    };
    match value {
        [b'#', digits @ ..] if digits.len() == 6 => hex(digits, 4).map(Colour::Rgb),
        [b'#', digits @ ..] if digits.len() == 3 => hex(digits, 8).map(Colour::Rgb),
        _ if value.eq_ignore_ascii_case(b"white") => Some(Colour::Rgb(0xff_ffff)),
        _ if value.eq_ignore_ascii_case(b"black") => Some(Colour::Rgb(0)),
        _ if value.eq_ignore_ascii_case(b"transparent") => Some(Colour::Transparent),
        _ => None,
    }
}

/// Keeps `hidden` to the classes that a style sheet removes from view on every screen.
pub(super) fn find_hidden_classes(sheet: &[u8], hidden: &mut HashSet<Vec<u8>>) {
    let (mut depth, mut start, mut selectors) = (0_usize, 0, &sheet[..0]);
    for at in memchr2_iter(b'{', b'}', sheet) {
        let before = &sheet[start..at];
        start = at + 1;
        if sheet[at] == b'{' {
            depth += 1;
            selectors = before;
            continue;
        }
        let selectors = std::mem::take(&mut selectors).split(|&byte| byte == b',');
        let mut classes = selectors.filter_map(|it| it.trim_ascii().strip_prefix(b".")).peekable();
        if classes.peek().is_some() && memchr::memmem::find(before, b"display").is_some() {
            let mut style = Style::default();
            style.apply(before);
            for class in classes {
                if !style.is_removed {
                    hidden.remove(class);
                } else if depth == 1 {
                    hidden.insert(class.to_vec());
                }
            }
        }
        depth = depth.saturating_sub(1);
    }
}
