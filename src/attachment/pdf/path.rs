//! The path that a page is building, as straight lines on the page.

use kurbo::{Affine, CubicBez, ParamCurve, Point};

use super::drawing::Paint;
use super::raster::Outlines;
use crate::limits::{LimitExceeded, PDF_PAGE_POINTS};

/// A clip with fewer outlines is a frame, and no stencil of a code.
const STENCIL_OUTLINES: usize = 16;

#[derive(Default)]
pub(super) struct Path {
    outlines: Outlines,
    /// If it is to clip, whether by the even-odd rule.
    clips: Option<bool>,
}

impl Path {
    pub fn extend(
        &mut self,
        operator: &[u8],
        numbers: &[f64],
        to_page: Affine,
    ) -> Result<(), LimitExceeded> {
        let at = |x, y| to_page * Point::new(x, y);
        let (last, outlines) = (self.outlines.points.last().copied(), &mut self.outlines);
        let mut curve = |from, [first, second, to]: [Point; 3]| {
            let curve = CubicBez::new(from, first, second, to);
            outlines.points.extend([curve.eval(0.5), to]);
        };
        match (operator, numbers, last) {
            (b"c", &[a, b, c, d, x, y], Some(from)) => curve(from, [at(a, b), at(c, d), at(x, y)]),
            (b"v", &[c, d, x, y], Some(from)) => curve(from, [from, at(c, d), at(x, y)]),
            (b"y", &[a, b, x, y], Some(from)) => curve(from, [at(a, b), at(x, y), at(x, y)]),
            (b"l", &[x, y], Some(_)) => outlines.points.push(at(x, y)),
            (b"m", &[x, y], _) => outlines.add([at(x, y)]),
            (b"re", &[x, y, width, height], _) => {
                let (right, top) = (x + width, y + height);
                outlines.add([at(x, y), at(right, y), at(right, top), at(x, top), at(x, y)]);
            }
            (b"h", _, Some(_)) => self.close(),
            _ => {}
        }
        PDF_PAGE_POINTS.check(self.outlines.points.len() as u64)
    }

    fn close(&mut self) {
        let first = self.outlines.starts.last().map(|&start| self.outlines.points[start]);
        self.outlines.points.extend(first);
    }

    pub fn clip(&mut self, is_even_odd: bool) {
        self.clips = Some(is_even_odd);
    }

    pub fn filled<'a>(self, is_even_odd: bool) -> Paint<'a> {
        Paint::Shape { outlines: self.outlines, is_even_odd }
    }

    /// A code in a colour gradient is drawn by clipping to its modules.
    pub fn clipped<'a>(self) -> Option<Paint<'a>> {
        let is_even_odd = self.clips.filter(|_| self.outlines.starts.len() >= STENCIL_OUTLINES)?;
        Some(self.filled(is_even_odd))
    }

    /// Each straight piece as a band, with the corners between pieces filled.
    pub fn stroked<'a>(mut self, width: f64, is_closed: bool) -> Paint<'a> {
        if is_closed {
            self.close();
        }
        let mut outlines = Outlines::default();
        for outline in self.outlines.iter() {
            for &[from, to] in outline.array_windows().filter(|[from, to]| from != to) {
                let along = (to - from).normalize() * width / 2.0;
                let to = if outline.len() > 2 { to + along } else { to };
                let across = along.turn_90();
                outlines.add([from + across, to + across, to - across, from - across]);
            }
        }
        Paint::Shape { outlines, is_even_odd: false }
    }
}
