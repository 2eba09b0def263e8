//! What the editor costs its own thread and the audio thread.

use std::sync::Arc;

use sordino_dsp::{Algorithm, Config, MAX_FILTER_LENGTH, MAX_NOISE_LENGTH, Settings};
use sordino_plugin::editor::{Editor, Host, Page, SIZE, theme};
use sordino_plugin::link::{Link, Processor, SCOPE_S};
use sordino_plugin::parameters::{Parameter, Value};
use sordino_tests::{RATE, run, samples};

use crate::interfaces::scene;
use crate::{ROUNDS, Report, time};

type Job<'a> = &'a mut dyn FnMut(&mut [&mut [f32]]);

struct Untouched(Settings);

impl Host for Untouched {
    fn settings(&self) -> Settings {
        self.0
    }
    fn set(&self, _: &Parameter, _: Value) {}
}

/// A stereo processor, and its editor if that is open.
struct Front {
    settings: Settings,
    processor: Processor,
    editor: Option<Editor>,
    context: egui::Context,
}

impl Front {
    fn new(settings: Settings, open: bool) -> Self {
        let (link, context) = (Arc::new(Link::default()), egui::Context::default());
        theme::install(&context);
        let processor = Processor::new(Config::new(RATE, 2), &settings, &link).unwrap();
        let editor = open.then(|| Editor::new(Arc::new(Untouched(settings)), &link));
        Self { settings, processor, editor, context }
    }

    fn process(&mut self, channels: &mut [&mut [f32]], reference: &[f32]) {
        self.processor.set(&self.settings);
        self.processor.process(channels, &[reference]);
    }

    /// Everything up to the triangles that the graphics card gets.
    fn draw(&mut self) {
        let Some(editor) = &mut self.editor else { return };
        let screen = egui::Rect::from_min_size(egui::Pos2::ZERO, SIZE);
        let input = egui::RawInput { screen_rect: Some(screen), ..Default::default() };
        let mut output = self.context.run_ui(input, |ui| editor.show(ui, screen));
        std::hint::black_box(self.context.tessellate(std::mem::take(&mut output.shapes), 1.0));
        output.drop_without_applying_deltas();
    }
}

pub fn frames(report: &mut Report) {
    println!(
        "The median time to build and tessellate a frame of the editor, with LMS at the longest L"
    );
    let mut settings = Settings::default();
    settings.filter.adaptation.length = Some(MAX_FILTER_LENGTH);
    settings.noise.adaptation.length = Some(MAX_NOISE_LENGTH);
    settings.noise.adaptation.algorithm = Algorithm::Lms;
    let (mut front, [input, reference]) = (Front::new(settings, true), scene(4.0));
    for page in Page::ALL {
        front.editor.as_mut().unwrap().page = page;
        let scopes = input.chunks(samples(SCOPE_S)).zip(reference.chunks(samples(SCOPE_S)));
        let mut times: Vec<f64> = scopes
            .map(|(input, reference)| {
                front.process(&mut [&mut input.to_vec(), &mut input.to_vec()], reference);
                time(|| front.draw())
            })
            .collect();
        times.sort_by(f64::total_cmp);
        report.check(&format!("{page:?}"), 1e3 * times[times.len() / 2], " ms", 0.0..=2.0);
    }
}

pub fn audio_thread(report: &mut Report) {
    println!("What the editor adds to the audio thread: the default preset, stereo, no sidechain");
    let [input, _] = scene(4.0);
    for frames in [64, 512] {
        // Each stretch's best time, so that an interruption spoils one stretch and not a round.
        let stretch = samples(SCOPE_S).next_multiple_of(frames);
        let mut best = vec![[f64::MAX; 3]; input.len() / stretch];
        for _ in 0..ROUNDS {
            let mut engine = run::engine(2, &Settings::default());
            let [mut closed, mut open] =
                [false, true].map(|open| Front::new(Settings::default(), open));
            for (input, best) in input.chunks(stretch).zip(&mut best) {
                open.draw();
                let jobs: [Job; 3] = [
                    &mut |channels| {
                        engine.set(&Settings::default());
                        engine.process(channels, &[&[]]);
                    },
                    &mut |channels| closed.process(channels, &[]),
                    &mut |channels| open.process(channels, &[]),
                ];
                for (job, best) in jobs.into_iter().zip(best) {
                    let (mut left, mut right) = (input.to_vec(), input.to_vec());
                    let blocks = left.chunks_mut(frames).zip(right.chunks_mut(frames));
                    *best =
                        best.min(time(|| blocks.for_each(|(left, right)| job(&mut [left, right]))));
                }
            }
        }
        let [bare, closed, open] =
            [0, 1, 2].map(|job| best.iter().map(|times| times[job]).sum::<f64>());
        report.check(
            &format!("closed, blocks of {frames}"),
            100.0 * (closed / bare - 1.0),
            "%",
            f64::MIN..=2.0,
        );
        report.check(
            &format!("open, blocks of {frames}"),
            100.0 * (open / bare - 1.0),
            "%",
            f64::MIN..=10.0,
        );
    }
}
