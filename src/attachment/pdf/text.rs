//! Joins the glyphs of a page into words and lines, by where they stand.

use kurbo::{Point, Rect, Vec2};

/// A gap of more ems than this is a space. Kerning stays below it, and the tightest space above.
const WORD_GAP: f64 = 0.13;

/// A step of more ems than this, across the line or back along it, starts a new line.
const LINE_STEP: f64 = 0.5;

/// Glyphs on one page whose places are kept. A dense page has 10,000.
const MOST_PLACES: usize = 100_000;

#[derive(Default)]
pub(super) struct Text {
    text: String,
    /// The middle of each glyph, and where its letters start in `text`.
    places: Vec<(Point, usize)>,
    /// Where the last glyph began and ended.
    last: Option<(Point, Point)>,
    /// Glyphs whose font tells their letters, not counting spaces.
    pub readable: usize,
    pub unreadable: usize,
}

impl Text {
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// Adds a glyph that reaches from `start` to `end`. `em` points along the line.
    pub fn push(&mut self, letters: &str, start: Point, end: Point, em: Vec2) {
        if let Some((last_start, last_end)) = self.last.replace((start, end)) {
            let (step, unit) = (start - last_end, em.hypot2());
            // Bold is often made by printing a glyph twice.
            if (start - last_start).hypot2() < unit / 400.0 && self.text.ends_with(letters) {
                return;
            }
            if step.cross(em).abs() > LINE_STEP * unit || step.dot(em) < -2.0 * unit {
                self.separate('\n');
            } else if step.dot(em) > WORD_GAP * unit {
                self.separate(' ');
            }
        }
        match letters {
            "" => self.unreadable += 1,
            " " => self.separate(' '),
            _ => {
                self.readable += 1;
                if self.places.len() < MOST_PLACES {
                    self.places.push((start.midpoint(end) + em.turn_90() / 3.0, self.text.len()));
                }
                self.text.push_str(letters);
            }
        }
    }

    /// From the first word that reaches into an area to the last.
    pub fn words_in(&self, area: Rect) -> &str {
        let mut inside = self.places.iter().filter(|place| area.contains(place.0)).map(|it| it.1);
        let Some(first) = inside.next() else { return "" };
        let last = inside.next_back().unwrap_or(first);
        let start = self.text[..first].rfind([' ', '\n']).map_or(0, |space| space + 1);
        let end = self.text[last..].find([' ', '\n']).map_or(self.text.len(), |space| last + space);
        &self.text[start..end]
    }

    /// Adds text that has no place on the page, such as a note.
    pub fn push_line(&mut self, line: &str) {
        self.separate('\n');
        self.text.push_str(line);
        self.readable += line.trim().len();
        self.separate('\n');
    }

    fn separate(&mut self, separator: char) {
        if !self.text.is_empty() && !self.text.ends_with([' ', '\n']) {
            self.text.push(separator);
        }
    }
}

/// A text string, which is Unicode if it starts with a byte order mark.
pub(super) fn decode(string: &[u8]) -> String {
    // PDF's own encoding differs from this one in some punctuation only.
    encoding_rs::WINDOWS_1252.decode(string).0.trim_end_matches('\0').to_owned()
}
