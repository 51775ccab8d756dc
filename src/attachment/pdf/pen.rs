//! The text state (ISO 32000, section 9.3), which gives each glyph its place on the page.

use std::cell::RefCell;
use std::rc::Rc;

use hayro_syntax::object::Object;
use kurbo::{Affine, Point, Vec2};

use super::drawing::Paint;
use super::font::Font;
use super::raster::Outlines;
use super::shown::Shown;
use crate::limits::{ATTACHMENT_TEXT, LimitExceeded};

/// Strings are shown in pieces of so many bytes, between which the limits are checked.
const PIECE: usize = 1 << 16;

/// Nobody reads letters whose em is under this share of the page, 1 point on A4.
const SMALLEST_EM: f64 = 1.0 / 840.0;

#[derive(Clone, Default)]
pub(super) struct Pen {
    font: Option<Rc<RefCell<Font>>>,
    size: f64,
    letter_spacing: f64,
    word_spacing: f64,
    /// The horizontal scale, less one.
    widening: f64,
    leading: f64,
    /// Glyphs are neither filled nor stroked, as in the text layer of a scan.
    is_invisible: bool,
    line: Affine,
    /// How far along the line the pen is.
    advance: f64,
}

impl Pen {
    pub fn choose(&mut self, font: Rc<RefCell<Font>>, size: f64) {
        (self.font, self.size) = (Some(font), size);
    }

    /// Follows one text instruction. `operand` is the one that is not a number.
    pub fn step(
        &mut self,
        operator: &[u8],
        numbers: &[f64],
        operand: Option<&Object>,
        to_page: Affine,
        grey: u8,
        shown: &mut Shown,
    ) -> Result<(), LimitExceeded> {
        match (operator, numbers) {
            (b"BT", _) => (self.line, self.advance) = (Affine::IDENTITY, 0.0),
            (b"Tm", &[a, b, c, d, e, f]) => {
                (self.line, self.advance) = (Affine::new([a, b, c, d, e, f]), 0.0);
            }
            (b"Td", &[x, y]) => self.start_line(x, y),
            (b"TD", &[x, y]) => {
                self.leading = -y;
                self.start_line(x, y);
            }
            (b"T*" | b"'", _) => self.start_line(0.0, -self.leading),
            (b"\"", &[words, letters]) => {
                (self.word_spacing, self.letter_spacing) = (words, letters);
                self.start_line(0.0, -self.leading);
            }
            (b"Tc", &[spacing]) => self.letter_spacing = spacing,
            (b"Tw", &[spacing]) => self.word_spacing = spacing,
            (b"Tz", &[percent]) => self.widening = percent / 100.0 - 1.0,
            (b"TL", &[leading]) => self.leading = leading,
            (b"Tr", &[mode]) => self.is_invisible = mode == 3.0 || mode == 7.0,
            _ => {}
        }
        let to_page = to_page * self.line;
        let mut follow = |part: &Object| match part {
            Object::String(string) => {
                string.chunks(PIECE).try_for_each(|piece| self.show(piece, to_page, grey, shown))
            }
            Object::Number(back) => {
                self.advance -= back.as_f64() / 1000.0 * self.size * (1.0 + self.widening);
                Ok(())
            }
            _ => Ok(()),
        };
        match operand {
            Some(Object::Array(parts)) => parts.iter().try_for_each(|part| follow(&part)),
            Some(string) => follow(string),
            None => Ok(()),
        }
    }

    fn start_line(&mut self, x: f64, y: f64) {
        (self.line, self.advance) = (self.line.pre_translate(Vec2::new(x, y)), 0.0);
    }

    fn show(
        &mut self,
        string: &[u8],
        to_page: Affine,
        grey: u8,
        shown: &mut Shown,
    ) -> Result<(), LimitExceeded> {
        let [a, b, c, d, x, y] = to_page.as_coeffs();
        let (origin, along, up) = (Point::new(x, y), Vec2::new(a, b), Vec2::new(c, d) * self.size);
        let scale = 1.0 + self.widening;
        let em = along * self.size * scale;
        let (page, readable) = (shown.drawing.page, shown.text.readable);
        let is_in_sight = !self.is_invisible
            && page.contains(origin + along * self.advance)
            && up.hypot() >= SMALLEST_EM * page.size().min_side();
        let mut blocks = Outlines::default();
        self.font.get_or_insert_default().borrow_mut().each_glyph(string, |glyph| {
            let start = origin + along * self.advance;
            let end = start + em * glyph.width;
            let spacing =
                self.letter_spacing + if glyph.is_space { self.word_spacing } else { 0.0 };
            self.advance += (glyph.width * self.size + spacing) * scale;
            if let Some((low, high)) = block(glyph.letters) {
                blocks.add([start + up * low, end + up * low, end + up * high, start + up * high]);
            }
            // Letters that are spaced out evenly are still one word.
            let slack = (self.letter_spacing / self.size).clamp(0.0, 0.2);
            shown.text.push(glyph.letters, start, end + em * slack, em);
        });
        if is_in_sight {
            shown.letters_in_sight += shown.text.readable - readable;
        }
        if !blocks.points.is_empty() {
            shown.drawing.add(Paint::Shape { outlines: blocks, is_even_odd: false }, grey)?;
        }
        ATTACHMENT_TEXT.check(shown.text.as_str().len() as u64)
    }
}

/// From where to where above the baseline, in ems, a block character that codes are typed in reaches.
fn block(letters: &str) -> Option<(f64, f64)> {
    match letters {
        "█" | "■" | "⬛" => Some((-0.25, 0.9)),
        "▀" => Some((0.325, 0.9)),
        "▄" => Some((-0.25, 0.325)),
        _ => None,
    }
}
