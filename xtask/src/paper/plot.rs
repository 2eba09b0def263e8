//! Panels of curves, one above the other.

use std::ops::Range;
use std::path::Path;

use anyhow::{Result, anyhow};
use plotters::coord::Shift;
use plotters::prelude::*;

use super::report::figure;

const FONT: &str = "sans-serif";
const PANEL_PIXELS: (u32, u32) = (900, 380);
/// The legend has this much of the width to itself, so that it hides no curve.
const LEGEND_PIXELS: u32 = 190;
/// Okabe and Ito's, which colour-blind readers can tell apart.
const COLOURS: [RGBColor; 4] =
    [RGBColor(0, 114, 178), RGBColor(230, 159, 0), RGBColor(0, 158, 115), RGBColor(0, 0, 0)];

pub struct Figure {
    pub file: &'static str,
    pub panels: Vec<Panel>,
}

pub struct Panel {
    pub title: String,
    /// Across and up.
    pub axes: [&'static str; 2],
    /// Whether each ten times further across is one step.
    pub logarithmic: bool,
    pub curves: Vec<Curve>,
}

/// A name and some points.
pub type Curve = (String, Vec<(f64, f64)>);

impl Panel {
    pub fn new(title: &str, axes: [&'static str; 2], curves: Vec<Curve>) -> Self {
        Self { title: title.into(), axes, logarithmic: false, curves }
    }

    fn across(&self, x: f64) -> f64 {
        if self.logarithmic { x.log10() } else { x }
    }

    /// What the points span, with a `margin` as a share of that.
    fn span(&self, coordinate: impl Fn(&(f64, f64)) -> f64, margin: f64) -> Range<f64> {
        let values = self.curves.iter().flat_map(|(_, points)| points).map(coordinate);
        let (low, high) = values.fold((f64::MAX, f64::MIN), |(a, b), x| (a.min(x), b.max(x)));
        low - margin * (high - low)..high + margin * (high - low)
    }
}

impl Figure {
    pub fn draw(&self, folder: &Path) -> Result<()> {
        let (path, (width, height)) = (folder.join(self.file), PANEL_PIXELS);
        let page = page(&path, (width, height * self.panels.len() as u32))?;
        for (area, panel) in page.split_evenly((self.panels.len(), 1)).iter().zip(&self.panels) {
            let (area, legend) = area.split_horizontally(width - LEGEND_PIXELS);
            let mut chart = ChartBuilder::on(&area)
                .caption(&panel.title, (FONT, 22))
                .margin(10)
                .margin_right(24)
                .x_label_area_size(44)
                .y_label_area_size(60)
                .build_cartesian_2d(
                    panel.span(|point| panel.across(point.0), 0.0),
                    panel.span(|point| point.1, 0.04),
                )?;
            let label = |x: &f64| figure(*x).parse().unwrap_or(*x).to_string();
            chart
                .configure_mesh()
                .max_light_lines(0)
                .label_style((FONT, 16))
                .x_labels(if panel.logarithmic { 6 } else { 10 })
                .x_label_formatter(&|x| label(&if panel.logarithmic { 10f64.powf(*x) } else { *x }))
                .y_label_formatter(&label)
                .x_desc(panel.axes[0])
                .y_desc(panel.axes[1])
                .draw()?;

            for (row, ((name, points), colour)) in (2..).zip(panel.curves.iter().zip(COLOURS)) {
                let pen = colour.stroke_width(if points.len() < 200 { 2 } else { 1 });
                let line: Vec<_> = points.iter().map(|&(x, y)| (panel.across(x), y)).collect();
                chart.draw_series([PathElement::new(line, pen)])?;
                let sample = [(0, 24 * row), (20, 24 * row)];
                legend.draw(&PathElement::new(sample, colour.stroke_width(3)))?;
                legend.draw(&Text::new(name.as_str(), (28, 24 * row - 8), (FONT, 16)))?;
            }
        }
        Ok(page.present()?)
    }
}

/// A white picture, with a font to write on it.
fn page(path: &Path, pixels: (u32, u32)) -> Result<DrawingArea<BitMapBackend<'_>, Shift>> {
    plotters::style::register_font(FONT, FontStyle::Normal, epaint_default_fonts::UBUNTU_LIGHT)
        .map_err(|_| anyhow!("the font is damaged"))?;
    let page = BitMapBackend::new(path, pixels).into_drawing_area();
    page.fill(&WHITE)?;
    Ok(page)
}
