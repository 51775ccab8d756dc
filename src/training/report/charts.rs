//! The charts of an evaluation, as SVG.

use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

const SIZE: (u32, u32) = (460, 340);
const INK: RGBColor = RGBColor(0x1f, 0x5f, 0xa8);
const GRID: RGBColor = RGBColor(0xe4, 0xe7, 0xeb);
const FONT: (&str, u32) = ("sans-serif", 16);

/// Why a chart could not be drawn.
pub type ChartError = DrawingAreaErrorKind<std::io::Error>;

/// A line through `points`, on axes named `x` and `y`.
pub fn line(points: &[(f64, f64)], x: &str, y: &str) -> Result<String, ChartError> {
    let span = |values: Vec<f64>| {
        let low = values.iter().copied().fold(f64::INFINITY, f64::min);
        let high = values.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        let margin = ((high - low) * 0.02).max(1e-4);
        low - margin..high + margin
    };
    let (xs, ys) = points.iter().copied().unzip();
    let mut svg = String::new();
    {
        let area = SVGBackend::with_string(&mut svg, SIZE).into_drawing_area();
        let mut chart = ChartBuilder::on(&area)
            .margin(12)
            .x_label_area_size(44)
            .y_label_area_size(72)
            .build_cartesian_2d(span(xs), span(ys))?;
        chart
            .configure_mesh()
            .x_desc(x)
            .y_desc(y)
            .x_labels(6)
            .y_labels(6)
            .x_label_formatter(&tick)
            .y_label_formatter(&tick)
            .label_style(FONT)
            .light_line_style(TRANSPARENT)
            .bold_line_style(GRID)
            .draw()?;
        chart.draw_series(LineSeries::new(points.iter().copied(), INK.stroke_width(2)))?;
        area.present()?;
    }
    Ok(svg)
}

/// One bar for each name, first on top.
pub fn bars(bars: &[(String, f64)]) -> Result<String, ChartError> {
    const ROW: i32 = 22;
    const LETTER_WIDTH: i32 = 8;
    const LONGEST_BAR: f64 = 380.0;
    const LONGEST_NAME: usize = 60;
    let longest = bars.iter().map(|bar| bar.0.chars().count()).max().unwrap_or(0);
    let names_end = longest.min(LONGEST_NAME) as i32 * LETTER_WIDTH;
    let largest = bars.iter().map(|bar| bar.1).fold(f64::MIN_POSITIVE, f64::max);
    let mut svg = String::new();
    {
        let size = (2 * SIZE.0, ROW as u32 * bars.len() as u32);
        let area = SVGBackend::with_string(&mut svg, size).into_drawing_area();
        let style = TextStyle::from(FONT);
        for (top, (name, value)) in (0..).step_by(ROW as usize).zip(bars) {
            let skipped = name.chars().count().saturating_sub(LONGEST_NAME);
            let name: String = name.chars().skip(skipped).collect();
            let end = names_end + 8 + (value / largest * LONGEST_BAR) as i32;
            area.draw_text(
                &name,
                &style.pos(Pos::new(HPos::Right, VPos::Top)),
                (names_end, top + 4),
            )?;
            area.draw(&Rectangle::new(
                [(names_end + 8, top + 3), (end, top + ROW - 3)],
                INK.filled(),
            ))?;
            area.draw_text(&format!("{value:.3}"), &style, (end + 6, top + 4))?;
        }
        area.present()?;
    }
    Ok(svg)
}

/// A number without the digits that floating point adds. Adding zero turns -0 into 0.
fn tick(value: &f64) -> String {
    ((value * 1e5).round() / 1e5 + 0.0).to_string()
}
