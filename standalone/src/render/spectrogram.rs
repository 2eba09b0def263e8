//! Two spectrograms on one scale, of any length in constant memory.

use std::f32::consts::PI;
use std::ops::Range;
use std::sync::Arc;

use anyhow::{Result, anyhow};
use plotters::coord::Shift;
use plotters::prelude::*;
use realfft::{RealFftPlanner, RealToComplex};

const PIXELS: (u32, u32) = (1200, 660);
const WINDOW_S: f32 = 0.021;
const TOP_HZ: f32 = 16_000.0;
/// When there are this many columns, each two become one.
const MAX_COLUMNS: usize = 2048;
/// The level of a sine that would be as bright.
const SCALE_DBFS: Range<f32> = -100.0..-25.0;
const FONT: &str = "sans-serif";

pub struct Spectrogram {
    rate: f32,
    fft: Arc<dyn RealToComplex<f32>>,
    window: Vec<f32>,
    /// The mean of the channels, from the start of the next window.
    pending: Vec<f32>,
    frames: usize,
    windows: usize,
    windows_per_column: usize,
    /// The sum of the windows' powers, up to `TOP_HZ`.
    columns: Vec<Vec<f32>>,
}

impl Spectrogram {
    pub fn new(rate: f32) -> Self {
        let size = ((WINDOW_S * rate) as usize).next_power_of_two();
        let hann = |n: usize| (PI * n as f32 / size as f32).sin().powi(2) * 4.0 / size as f32;
        Self {
            rate,
            fft: RealFftPlanner::new().plan_fft_forward(size),
            window: (0..size).map(hann).collect(),
            pending: vec![0.0; size / 2],
            frames: 0,
            windows: 0,
            windows_per_column: 1,
            columns: vec![],
        }
    }

    /// Takes in this `range` of each channel.
    pub fn add(&mut self, channels: &[Vec<f32>], range: Range<usize>) {
        let mean = |n: usize| channels.iter().map(|x| x[n]).sum::<f32>() / channels.len() as f32;
        self.frames += range.len();
        self.pending.extend(range.map(mean).map(|x| if x.is_finite() { x } else { 0.0 }));
        let (size, mut start, mut bins) = (self.window.len(), 0, self.fft.make_output_vec());
        while let Some(samples) = self.pending.get(start..start + size) {
            let mut frame: Vec<_> = samples.iter().zip(&self.window).map(|(x, w)| x * w).collect();
            self.fft.process(&mut frame, &mut bins).expect("the lengths are the plan's");
            self.column().iter_mut().zip(&bins).for_each(|(sum, bin)| *sum += bin.norm_sqr());
            (start, self.windows) = (start + size / 2, self.windows + 1);
        }
        self.pending.drain(..start);
    }

    /// The one that the next window belongs to.
    fn column(&mut self) -> &mut [f32] {
        if self.windows == MAX_COLUMNS * self.windows_per_column {
            let sum = |[a, b]: &[Vec<f32>; 2]| a.iter().zip(b).map(|(a, b)| a + b).collect();
            self.columns = self.columns.as_chunks().0.iter().map(sum).collect();
            self.windows_per_column *= 2;
        }
        let (index, bins) = (self.windows / self.windows_per_column, self.bin(1.0) + 1);
        self.columns.resize_with(index + 1, || vec![0.0; bins]);
        &mut self.columns[index]
    }

    fn top_hz(&self) -> f32 {
        TOP_HZ.min(self.rate / 2.0)
    }

    /// The bin at this share of the height.
    fn bin(&self, height: f32) -> usize {
        (height * self.top_hz() / self.rate * self.window.len() as f32).round() as usize
    }

    fn paint(&self, area: &DrawingArea<BitMapBackend, Shift>, title: &str) -> Result<()> {
        let seconds = self.frames.max(1) as f32 / self.rate;
        let mut chart = ChartBuilder::on(area)
            .caption(title, (FONT, 24))
            .margin(8)
            .x_label_area_size(42)
            .y_label_area_size(50)
            .build_cartesian_2d(0.0..seconds, 0.0..self.top_hz() / 1e3)?;
        let mut axes = chart.configure_mesh();
        axes.disable_mesh().label_style((FONT, 17)).x_desc("seconds").y_desc("kHz").draw()?;

        let canvas = chart.plotting_area().strip_coord_spec();
        let (width, height) = canvas.dim_in_pixel();
        for x in 0..width {
            let column = self.columns.get(self.columns.len() * x as usize / width as usize);
            for y in 0..height {
                let sum = column.map_or(0.0, |c| c[self.bin(1.0 - y as f32 / height as f32)]);
                let dbfs = 10.0 * (sum / self.windows_per_column as f32 + 1e-20).log10();
                canvas.draw_pixel((x as i32, y as i32), &colour(dbfs))?;
            }
        }
        Ok(())
    }
}

/// A PNG file.
pub fn draw(panels: [(&str, Spectrogram); 2]) -> Result<Vec<u8>> {
    plotters::style::register_font(FONT, FontStyle::Normal, epaint_default_fonts::UBUNTU_LIGHT)
        .map_err(|_| anyhow!("the font is damaged"))?;
    let mut pixels = vec![u8::MAX; 3 * (PIXELS.0 * PIXELS.1) as usize];
    {
        let page = BitMapBackend::with_buffer(&mut pixels, PIXELS).into_drawing_area();
        let (plots, legend) = page.split_horizontally(PIXELS.0 - 90);
        for (area, (title, spectrogram)) in plots.split_evenly((2, 1)).iter().zip(panels) {
            spectrogram.paint(area, title)?;
        }
        paint_legend(&legend.margin(37, 50, 0, 12))?;
    }
    let mut file = vec![];
    let mut encoder = png::Encoder::new(&mut file, PIXELS.0, PIXELS.1);
    encoder.set_color(png::ColorType::Rgb);
    encoder.write_header()?.write_image_data(&pixels)?;
    Ok(file)
}

fn paint_legend(area: &DrawingArea<BitMapBackend, Shift>) -> Result<()> {
    let mut scale =
        ChartBuilder::on(area).y_label_area_size(60).build_cartesian_2d(0.0..1.0f32, SCALE_DBFS)?;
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
    Ok(())
}

fn colour(dbfs: f32) -> RGBColor {
    ViridisRGB::get_color_normalized(dbfs, SCALE_DBFS.start, SCALE_DBFS.end)
}
