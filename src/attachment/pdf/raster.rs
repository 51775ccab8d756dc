//! Paints polygons and pictures, with one sample to a pixel and no smoothing.

use kurbo::{Affine, Point, Rect};

use crate::attachment::picture::Grey;

/// Closed outlines that are filled together.
#[derive(Clone, Default)]
pub(super) struct Outlines {
    pub points: Vec<Point>,
    /// Where in `points` each outline starts.
    pub starts: Vec<usize>,
}

impl Outlines {
    pub fn add(&mut self, outline: impl IntoIterator<Item = Point>) {
        self.starts.push(self.points.len());
        self.points.extend(outline);
    }

    pub fn iter(&self) -> impl Iterator<Item = &[Point]> {
        let ends = self.starts.iter().copied().skip(1).chain([self.points.len()]);
        self.starts.iter().zip(ends).map(|(&start, end)| &self.points[start..end])
    }
}

pub(super) fn bounds(points: &[Point]) -> Rect {
    let first = points.first().copied().unwrap_or_default();
    points.iter().fold(Rect::from_points(first, first), |bounds, &point| bounds.union_pt(point))
}

/// The pixels whose centres lie from `low` to `high`.
fn covered(low: f64, high: f64, count: usize) -> std::ops::Range<usize> {
    let index = |edge: f64| ((edge + 0.5) as usize).min(count);
    index(low).min(index(high))..index(high)
}

/// An upper bound on how often the outlines cross a row, which is the cost of filling them.
pub(super) fn crossings(outlines: &Outlines, to_canvas: Affine, canvas: &Grey) -> u64 {
    let rows = edges(outlines, to_canvas)
        .map(|(from, to)| 1 + covered(from.y.min(to.y), from.y.max(to.y), canvas.height).len());
    rows.sum::<usize>() as u64
}

fn edges(outlines: &Outlines, to_canvas: Affine) -> impl Iterator<Item = (Point, Point)> {
    outlines.iter().flat_map(move |outline| {
        let next = outline.iter().cycle().skip(1);
        outline.iter().zip(next).map(move |(&from, &to)| (to_canvas * from, to_canvas * to))
    })
}

pub(super) fn fill(
    canvas: &mut Grey,
    outlines: &Outlines,
    to_canvas: Affine,
    is_even_odd: bool,
    grey: u8,
) {
    let mut crossings = Vec::new();
    for (from, to) in edges(outlines, to_canvas) {
        let (slope, turn) = ((to.x - from.x) / (to.y - from.y), if to.y > from.y { 1 } else { -1 });
        for y in covered(from.y.min(to.y), from.y.max(to.y), canvas.height) {
            let x = from.x + (y as f64 + 0.5 - from.y) * slope;
            crossings.push((y as u32, covered(x, x, canvas.width).end as u32, turn));
        }
    }
    crossings.sort_unstable();
    for row in crossings.chunk_by(|a, b| a.0 == b.0) {
        let (line, mut winding) = (canvas.row_mut(row[0].0 as usize), 0_i32);
        for &[(_, left, turn), (_, right, _)] in row.array_windows() {
            winding += turn;
            if if is_even_odd { winding % 2 != 0 } else { winding != 0 } {
                line[left as usize..right as usize].fill(grey);
            }
        }
    }
}

/// `place` takes the unit square to the canvas. With `ink`, the picture is a stencil for it.
pub(super) fn paste(canvas: &mut Grey, picture: &Grey, place: Affine, ink: Option<u8>) {
    let area = place.transform_rect_bbox(Rect::new(0.0, 0.0, 1.0, 1.0));
    let (width, height) = (picture.width as f64, picture.height as f64);
    let to_picture = Affine::new([width, 0.0, 0.0, -height, 0.0, height]) * place.inverse();
    for y in covered(area.y0, area.y1, canvas.height) {
        for x in covered(area.x0, area.x1, canvas.width) {
            let at = to_picture * Point::new(x as f64 + 0.5, y as f64 + 0.5);
            if (0.0..width).contains(&at.x) && (0.0..height).contains(&at.y) {
                let pixel = &mut canvas.row_mut(y)[x];
                *pixel = match (picture.row(at.y as usize)[at.x as usize], ink) {
                    (grey, None) => grey,
                    (..128, Some(ink)) => ink,
                    _ => *pixel,
                };
            }
        }
    }
}
