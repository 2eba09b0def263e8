//! Two spectrograms on one scale.

use std::f32::consts::PI;
use std::ops::Range;
use std::path::Path;

use anyhow::{Result, anyhow};
use plotters::coord::Shift;
use plotters::prelude::*;
use realfft::RealFftPlanner;
use sordino_tests::RATE;

const PIXELS: (u32, u32) = (1200, 660);
const WINDOW: usize = 1024;
const TOP_KHZ: f32 = 12.0;
/// The level of a sine that would be as bright.
const SCALE_DBFS: Range<f32> = -95.0..-25.0;
pub const FONT: &str = "sans-serif";

/// A white picture, with a font to write on it.
pub fn page(path: &Path, pixels: (u32, u32)) -> Result<DrawingArea<BitMapBackend<'_>, Shift>> {
    plotters::style::register_font(FONT, FontStyle::Normal, epaint_default_fonts::UBUNTU_LIGHT)
        .map_err(|_| anyhow!("the font is damaged"))?;
    let page = BitMapBackend::new(path, pixels).into_drawing_area();
    page.fill(&WHITE)?;
    Ok(page)
}

pub fn draw(path: &Path, panels: [(&str, &[f32]); 2]) -> Result<()> {
    let page = page(path, PIXELS)?;
    let (plots, legend) = page.split_horizontally(PIXELS.0 - 90);

    for (area, (title, signal)) in plots.split_evenly((2, 1)).iter().zip(panels) {
        let mut chart = ChartBuilder::on(area)
            .caption(title, (FONT, 24))
            .margin(8)
            .x_label_area_size(42)
            .y_label_area_size(50)
            .build_cartesian_2d(0.0..signal.len() as f32 / RATE, 0.0..TOP_KHZ)?;
        let mut axes = chart.configure_mesh();
        axes.disable_mesh().label_style((FONT, 17)).x_desc("seconds").y_desc("kHz").draw()?;

        let canvas = chart.plotting_area().strip_coord_spec();
        let (width, height) = canvas.dim_in_pixel();
        for x in 0..width {
            let levels =
                levels_dbfs(&signal[(signal.len() - WINDOW) * x as usize / width as usize..]);
            for y in 0..height {
                let hz = 1e3 * TOP_KHZ * (height - y) as f32 / height as f32;
                let bin = (hz / RATE * WINDOW as f32).round() as usize;
                canvas.draw_pixel((x as i32, y as i32), &colour(levels[bin]))?;
            }
        }
    }

    let mut scale = ChartBuilder::on(&legend.margin(37, 50, 0, 12))
        .y_label_area_size(60)
        .build_cartesian_2d(0.0..1.0f32, SCALE_DBFS)?;
    let mut axes = scale.configure_mesh();
    axes.disable_mesh()
        .label_style((FONT, 17))
        .y_label_formatter(&|db| format!("{db}"))
        .y_desc("dBFS")
        .draw()?;
    let steps = (SCALE_DBFS.start as i32..SCALE_DBFS.end as i32).map(|db| db as f32);
    scale.draw_series(
        steps.map(|db| Rectangle::new([(0.0, db), (1.0, db + 1.0)], colour(db).filled())),
    )?;
    Ok(page.present()?)
}

fn colour(dbfs: f32) -> RGBColor {
    ViridisRGB::get_color_normalized(dbfs, SCALE_DBFS.start, SCALE_DBFS.end)
}

/// The spectrum of the first window of `signal`.
fn levels_dbfs(signal: &[f32]) -> Vec<f32> {
    let hann = |n: usize| (PI * n as f32 / WINDOW as f32).sin().powi(2) * 4.0 / WINDOW as f32;
    let fft = RealFftPlanner::new().plan_fft_forward(WINDOW);
    let (mut frame, mut bins) =
        (sordino_tests::signals::shaped(&signal[..WINDOW], hann), fft.make_output_vec());
    fft.process(&mut frame, &mut bins).expect("the lengths are the plan's");
    bins.iter().map(|bin| 10.0 * (bin.norm_sqr() + 1e-20).log10()).collect()
}
