//! What a page paints, kept to find codes that are drawn as shapes or put together from pieces.
//!
//! Painting whole pages would cost more than all other reading. A code needs many corners close
//! together, so only such patches are painted.

use std::borrow::Cow;

use hayro_syntax::object::{Dict, Stream};
use kurbo::{Affine, Rect};

use super::image;
use super::raster::{self, Outlines};
use crate::attachment::picture::{self, Grey, Search};
use crate::container::Budget;
use crate::limits::{LimitExceeded, MESSAGE_PIXELS, PDF_PAGE_POINTS};

/// Cells on each side of the page. A module of the largest code fits into one.
const CELLS: usize = 24;

/// The corners that a patch needs. The smallest code has about 300, however it is drawn.
const CODE_CORNERS: usize = 160;

/// A shape that is so many times longer than wide is a rule, and no row of modules.
const RULE_ASPECT: f64 = 40.0;

/// So is one that is thinner than this share of the page, a fifth of a millimetre on A4.
const THINNEST_MODULE: f64 = 1.0 / 1400.0;

/// A picture of more pixels than this is taken to be no mere piece of a code.
const LARGEST_PIECE: usize = 1_000_000;

/// Pixels on the longer side of a painted patch, by the share of the page that it takes up.
const PAGE_PIXELS: f64 = 2400.0;
const FEWEST_PIXELS: f64 = 400.0;
const MOST_PIXELS: f64 = 1600.0;

/// Sorting the places where outlines cross a row costs as much as searching so many pixels.
const CROSSING_COST: u64 = 64;

pub(super) enum Paint<'a> {
    Shape { outlines: Outlines, is_even_odd: bool },
    Picture { picture: Piece<'a>, place: Affine },
}

/// A picture on the page.
pub(super) enum Piece<'a> {
    Stored(Stream<'a>),
    Inline { grey: Grey, is_stencil: bool },
}

impl Piece<'_> {
    /// The pixels, and whether they are a stencil. A damaged picture is named by its own search.
    fn decode(&self, budget: &Budget) -> Result<Option<(Cow<'_, Grey>, bool)>, LimitExceeded> {
        match self {
            Self::Inline { grey, is_stencil } => Ok(Some((Cow::Borrowed(grey), *is_stencil))),
            Self::Stored(picture) => match image::decode(picture, &Dict::empty(), budget) {
                Ok(grey) => Ok(Some((Cow::Owned(grey), image::is_stencil(picture.dict())))),
                Err(error) => error.downcast().map_or(Ok(None), |limit| Err(*limit)),
            },
        }
    }
}

struct Mark<'a> {
    paint: Paint<'a>,
    grey: u8,
    bounds: Rect,
}

pub(super) struct Drawing<'a> {
    pub page: Rect,
    /// How much of the page lies under pictures, counting each in full.
    pictured_area: f64,
    marks: Vec<Mark<'a>>,
    /// For each cell that a possible part of a code touches, the corners and extent of such parts.
    cells: Vec<Option<(usize, Rect)>>,
    points: u64,
}

impl<'a> Drawing<'a> {
    pub fn new(page: Rect) -> Self {
        Self { page, pictured_area: 0.0, marks: Vec::new(), cells: Vec::new(), points: 0 }
    }

    /// Whether pictures take up enough of the page to be what it is about.
    pub fn is_pictured(&self) -> bool {
        self.pictured_area > self.page.area() / 4.0
    }

    pub fn add(&mut self, paint: Paint<'a>, grey: u8) -> Result<(), LimitExceeded> {
        let bounds = match &paint {
            Paint::Shape { outlines, .. } => {
                let thinnest = THINNEST_MODULE * self.page.size().max_side();
                let mut is_rule = true;
                for outline in outlines.iter() {
                    let bounds = raster::bounds(outline);
                    let size = bounds.size();
                    if size.min_side() > thinnest.max(size.max_side() / RULE_ASPECT) {
                        is_rule = false;
                        self.count(bounds, outline.len());
                    }
                }
                if is_rule {
                    return Ok(());
                }
                self.points += outlines.points.len() as u64;
                raster::bounds(&outlines.points)
            }
            Paint::Picture { picture, place } => {
                let (width, height) = match picture {
                    Piece::Stored(picture) => image::size(picture.dict()),
                    Piece::Inline { grey, .. } => (grey.width, grey.height),
                };
                let bounds = place.transform_rect_bbox(Rect::new(0.0, 0.0, 1.0, 1.0));
                self.pictured_area += bounds.intersect(self.page).area();
                if width.saturating_mul(height) > LARGEST_PIECE
                    && matches!(picture, Piece::Stored(_))
                {
                    return Ok(());
                }
                let [a, b, c, d, ..] = place.as_coeffs();
                let stretch = a.hypot(b) * height as f64 / (c.hypot(d) * width as f64);
                // One picture is searched by itself, unless only its place gives it its true shape.
                let is_true = (0.8..1.25).contains(&stretch);
                self.count(bounds, if is_true { CODE_CORNERS / 2 } else { CODE_CORNERS });
                self.points += 16
                    + if let Piece::Inline { grey, .. } = picture {
                        grey.pixels.len() as u64 / 64
                    } else {
                        0
                    };
                bounds
            }
        };
        self.marks.push(Mark { paint, grey, bounds });
        PDF_PAGE_POINTS.check(self.points)
    }

    fn count(&mut self, part: Rect, mut corners: usize) {
        let is_backdrop = corners < CODE_CORNERS / 2 && part.area() > self.page.area() / 16.0;
        if is_backdrop || !part.overlaps(self.page) {
            return;
        }
        self.cells.resize(CELLS * CELLS, None);
        let part = part.intersect(self.page);
        let cell = self.page.size().max_side() / CELLS as f64;
        let index = |offset: f64| ((offset / cell) as usize).min(CELLS - 1);
        for y in index(part.y0 - self.page.y0)..=index(part.y1 - self.page.y0) {
            for x in index(part.x0 - self.page.x0)..=index(part.x1 - self.page.x0) {
                let (sum, extent) = self.cells[y * CELLS + x].get_or_insert((0, part));
                *sum += std::mem::take(&mut corners);
                *extent = extent.union(part);
            }
        }
    }

    /// The extent of each group of neighbouring cells that has the corners for a code.
    fn patches(&mut self) -> Vec<Rect> {
        let mut patches = Vec::new();
        for first in 0..self.cells.len() {
            let Some((mut corners, mut patch)) = self.cells[first].take() else { continue };
            let mut pending = vec![first];
            while let Some(cell) = pending.pop() {
                let around = |at: usize| at.saturating_sub(1)..CELLS.min(at + 2);
                for y in around(cell / CELLS) {
                    for next in around(cell % CELLS).map(|x| y * CELLS + x) {
                        if let Some((more, extent)) = self.cells[next].take() {
                            (corners, patch) = (corners + more, patch.union(extent));
                            pending.push(next);
                        }
                    }
                }
            }
            if corners >= CODE_CORNERS {
                patches.push(patch);
            }
        }
        patches
    }

    pub fn search(mut self, search: &mut Search) -> Result<(), LimitExceeded> {
        for mark in &self.marks {
            if let Paint::Picture { picture: Piece::Inline { grey, .. }, .. } = &mark.paint {
                search.look_at(grey)?;
            }
        }
        for patch in self.patches() {
            let margin = patch.size().min_side() / 10.0;
            let canvas = self.paint(patch.inflate(margin, margin), search.budget)?;
            search.look_at(&canvas)?;
        }
        Ok(())
    }

    fn paint(&self, patch: Rect, budget: &Budget) -> Result<Grey, LimitExceeded> {
        let side = patch.size().max_side();
        let pixels = PAGE_PIXELS * side / self.page.size().max_side();
        let scale = pixels.clamp(FEWEST_PIXELS, MOST_PIXELS) / side;
        let to_canvas = Affine::new([scale, 0.0, 0.0, -scale, -patch.x0 * scale, patch.y1 * scale]);
        let (width, height) = ((patch.width() * scale) as usize, (patch.height() * scale) as usize);
        picture::charge(budget, width, height)?;
        let mut canvas = Grey::white(width, height);
        let mut has_detail = false;
        for mark in self.marks.iter().filter(|mark| mark.bounds.overlaps(patch)) {
            // Clipping is not modelled, so what would hide the whole patch counts as clipped away.
            let covers = mark.bounds.contains_rect(patch);
            if covers && has_detail {
                continue;
            }
            has_detail |= !covers;
            let area = (mark.bounds.intersect(patch).area() * scale * scale) as u64;
            match &mark.paint {
                Paint::Shape { outlines, is_even_odd } => {
                    let crossings = raster::crossings(outlines, to_canvas, &canvas);
                    budget.spend(MESSAGE_PIXELS, area / 16 + crossings * CROSSING_COST)?;
                    raster::fill(&mut canvas, outlines, to_canvas, *is_even_odd, mark.grey);
                }
                Paint::Picture { picture, place } => {
                    budget.spend(MESSAGE_PIXELS, 2 * area)?;
                    if let Some((grey, is_stencil)) = picture.decode(budget)? {
                        let ink = is_stencil.then_some(mark.grey);
                        raster::paste(&mut canvas, &grey, to_canvas * *place, ink);
                    }
                }
            }
        }
        Ok(canvas)
    }
}
