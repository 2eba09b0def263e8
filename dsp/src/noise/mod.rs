//! The Noise stage: predicts each band's unwanted power, and turns the band down by as much.

mod bands;
mod ceiling;
mod closeup;
mod decibels;
mod gain;
mod guide;
mod harmonics;
mod lesson;
mod material;
mod memory;
mod minimum;
mod predictor;
mod residual;
mod stft;
mod tracker;

use fearless_simd::{Level, Simd, dispatch};
use realfft::num_complex::Complex32;

pub use self::bands::{BANDS, band_hz, total};
use self::bands::{Bands, NO_POWER};
use self::ceiling::Ceiling;
use self::closeup::CloseUp;
pub use self::decibels::{from_db, greater, lesser, to_db};
use self::gain::Gain;
use self::guide::{Advice, Frame, Guide, NARROW};
pub use self::lesson::guide_features;
use self::material::Detector;
pub use self::memory::MAX_MEMORY;
pub use self::predictor::MAX_LENGTH;
use self::residual::Residual;
use self::stft::{Analysis, Synthesis};
use self::tracker::Tracker;
use crate::history::History;
use crate::ramp::Blend;
use crate::scope::Scope;
use crate::settings::{Material, NoiseSettings};
use crate::{BLOCK, Block};

/// The time from one frame to the next, and so one tap of the Noise stage's filter.
pub const FRAME_S: f32 = 0.005;

/// How long a change of the reduction or the material takes.
const GLIDE_S: f32 = 0.02;

/// How far a one-pole average with a time constant of `seconds` moves in one frame.
#[inline(always)]
fn pace(seconds: f32) -> f32 {
    FRAME_S / (FRAME_S + seconds)
}

pub struct NoiseStage {
    simd: Level,
    rate: f32,
    settings: NoiseSettings,
    hop: usize,
    /// Samples since the last frame.
    position: usize,
    /// Samples since the input was last digitally silent for a whole hop.
    sounding: usize,
    inputs: Vec<History>,
    spectra: Vec<Vec<Complex32>>,
    /// For each channel, two hops of what is to be taken away.
    removed: Vec<Vec<f32>>,
    /// One value for each bin: first its power, then the share of it that is removed.
    bins: Vec<f32>,
    analysis: Analysis,
    synthesis: Synthesis,
    tracker: Tracker,
    residual: Residual,
    closeup: CloseUp,
    ceiling: Ceiling,
    detector: Detector,
    gain: Gain,
    guide: Guide,
    /// The lowest gain, gliding.
    least_gain: f32,
    /// From 0 for music to 1 for voice, gliding.
    voice: f32,
    /// From 0 with the guide off to 1 with it on, gliding.
    guided: f32,
}

impl NoiseStage {
    pub fn new(simd: Level, rate: f32, channels: usize, settings: &NoiseSettings) -> Self {
        let (analysis, synthesis) = stft::plan(rate);
        let (size, hop) = (analysis.size(), stft::hop(rate));
        let voice_bands = bands::voice_bands(size / 2 + 1);
        Self {
            simd,
            rate,
            settings: *settings,
            hop,
            position: 0,
            sounding: 0,
            inputs: (0..channels).map(|_| History::new(closeup::ZOOM * size)).collect(),
            spectra: vec![analysis.make_spectrum(); channels],
            removed: vec![vec![0.0; 2 * hop]; channels],
            bins: vec![0.0; size / 2 + 1],
            residual: Residual::new(&analysis, rate, voice_bands),
            analysis,
            synthesis,
            tracker: Tracker::new(settings, voice_bands),
            closeup: CloseUp::new(size),
            ceiling: Ceiling::new(),
            detector: Detector::new(),
            gain: Gain::new(voice_bands),
            guide: Guide::new(size, hop, channels),
            least_gain: 1.0,
            voice: 0.0,
            guided: 0.0,
        }
    }

    /// The synthesis window is two hops long, and its first sample leaves as its last comes in.
    pub fn latency(&self) -> usize {
        2 * self.hop - 1
    }

    pub fn set(&mut self, settings: &NoiseSettings) {
        self.settings = *settings;
        self.tracker.set(settings);
    }

    pub fn voice(&self) -> f32 {
        self.voice
    }

    pub fn describe(&self, scope: &mut Scope) {
        let (shape, free, shared) = self.tracker.predictor.weights();
        scope.noise.fill(shape, free.iter().copied(), shared);
        scope.noise_error = self.tracker.predictor.relative_error();
        scope.noise_power = self.noise();
    }

    pub fn relearn(&mut self) {
        self.tracker.clear();
        self.residual.forget_weights();
        self.closeup.clear();
        self.guide.clear();
        (self.ceiling, self.detector) = (Ceiling::new(), Detector::new());
    }

    /// Ends every glide at once.
    pub fn settle(&mut self) {
        [self.least_gain, self.voice, self.guided] = self.targets();
    }

    /// Forgets the audio, and keeps the noise that it has learned.
    pub fn reset(&mut self) {
        self.inputs.iter_mut().for_each(History::clear);
        self.residual.forget_input();
        self.removed.iter_mut().for_each(|removed| removed.fill(0.0));
        (self.position, self.sounding) = (0, 0);
    }

    /// Replaces `blocks` with the later, cleaned signal, as far as `late` says.
    pub fn process(
        &mut self,
        blocks: &mut [Block],
        sidechain: &[Block; 2],
        frames: usize,
        mut late: Blend,
    ) {
        if late.rests_at(Blend::FIRST) {
            // It still listens, so that it has a past to fade in from.
            self.inputs
                .iter_mut()
                .zip(blocks)
                .for_each(|(input, block)| input.push(&block[..frames]));
            return;
        }
        let (mut start, mut cleaned) = (0, [0.0; BLOCK]);
        while start < frames {
            // A frame is due with the last sample of its hop, so that one goes through alone.
            let count = (self.hop - 1 - self.position).clamp(1, frames - start);
            for (input, block) in self.inputs.iter_mut().zip(&*blocks) {
                input.push(&block[start..start + count]);
            }
            self.residual.hear(sidechain, start..start + count);
            self.position = (self.position + count) % self.hop;
            if self.position == 0 {
                dispatch!(self.simd, simd => self.frame(simd));
            }
            let latency = self.latency();
            for ((block, input), removed) in blocks.iter_mut().zip(&self.inputs).zip(&self.removed)
            {
                let parts =
                    input.window(count, latency).iter().zip(&removed[self.position + 1 - count..]);
                cleaned.iter_mut().zip(parts).for_each(|(out, (x, noise))| *out = x - noise);
                late.apply(&mut block[start..start + count], &cleaned);
            }
            late.advance(count);
            start += count;
        }
    }

    #[inline(always)]
    fn frame<S: Simd>(&mut self, simd: S) {
        let power = self.analyse();
        self.learn(&power);
        self.glide();

        let noise = self.noise();
        let unwanted = self.with_residual(&power, noise);
        let (mut gain, mut turn) = (self.gain.next(&power, &unwanted, self.voice), None);
        if self.guided > 0.0 && (self.voice > 0.0 || self.settings.material != Material::Music) {
            let frame = self.features(&power);
            let advice = self.guide.advise(simd, &frame, &gain);
            turn = Some(self.heed(&advice, &bands::each!(|b| noise[b] / unwanted[b]), &mut gain));
        }

        // Subtracting what is removed, not rebuilding what is kept, is exact where nothing is.
        bands::spread(&bands::each!(|b| 1.0 - greater(gain[b], self.least_gain)), &mut self.bins);
        for (spectrum, removed) in self.spectra.iter_mut().zip(&mut self.removed) {
            self.synthesis.run(spectrum, &self.bins, turn.as_slice().as_flattened(), removed);
        }
    }

    #[inline(always)]
    fn features(&mut self, power: &Bands) -> Frame {
        let teaches = self.is_clear_of_silence();
        self.guide.features.next(&self.spectra, power, &self.tracker.noise(), teaches)
    }

    /// Moves `gain` toward the guide's, and returns the imaginary part of what is removed.
    ///
    /// An echo of speech is speech to the guide. So it may raise a band's gain only as far as what
    /// is unwanted there is `plain` noise. And a hiss that breaks a long pause may be an "s" or a chair,
    /// which nothing can tell in time, so that keeps the gain that it has.
    #[inline(always)]
    fn heed(&self, advice: &Advice, plain: &Bands, gain: &mut Bands) -> [f32; NARROW] {
        let trust = self.guided * self.voice;
        let spared = f32::from(self.gain.is_waking());
        let allowed = bands::each!(|b| lesser(
            greater(advice.real[b], spared * gain[b]),
            gain[b] + plain[b] * (1.0 - gain[b])
        ));
        *gain = bands::each!(|b| gain[b] + trust * (allowed[b] - gain[b]));
        let mut turn = advice.imaginary;
        for (b, turn) in turn.iter_mut().enumerate() {
            *turn *= -trust * (1.0 - self.least_gain) * lesser(allowed[b] / advice.real[b], 1.0);
        }
        turn
    }

    /// Each band's noise: what was tracked, and under music no more than the ceiling.
    #[inline(always)]
    fn noise(&self) -> Bands {
        let (tracked, ceiling) = (self.tracker.noise(), self.ceiling.power());
        bands::each!(|b| {
            let under_music = lesser(tracked[b], ceiling[b]);
            (1.0 - self.voice) * under_music + self.voice * tracked[b]
        })
    }

    /// Adds what is left of the sidechain. Music has too few pauses to tell that by, and is spared.
    #[inline(always)]
    fn with_residual(&mut self, power: &Bands, noise: Bands) -> Bands {
        if !self.residual.analyse(&mut self.analysis, &mut self.bins) {
            return noise;
        }
        let residual = self.residual.predict(power, &noise, self.is_clear_of_silence());
        bands::each!(|b| noise[b] + self.voice * residual[b])
    }

    fn is_clear_of_silence(&self) -> bool {
        self.sounding >= self.analysis.size() * 3 / 4
    }

    /// Each band's power, averaged over the channels so that one gain keeps their image.
    #[inline(always)]
    fn analyse(&mut self) -> Bands {
        let weight = 1.0 / self.inputs.len() as f32;
        self.bins.fill(NO_POWER);
        for (input, spectrum) in self.inputs.iter().zip(&mut self.spectra) {
            self.analysis.run(
                input.window(self.analysis.size(), 0),
                spectrum,
                weight,
                &mut self.bins,
            );
        }
        bands::pool(&self.bins)
    }

    /// Digital silence is a mute or an edit, and says nothing about the noise. Only windows that
    /// are clear of it teach.
    #[inline(always)]
    fn learn(&mut self, power: &Bands) {
        let silent = self.inputs.iter().all(|input| input.silence() >= self.hop);
        self.sounding = if silent { 0 } else { self.sounding.saturating_add(self.hop) };
        if self.is_clear_of_silence() && !self.settings.freeze {
            self.tracker.learn(power);
        }
        let minds_music = self.settings.material != Material::Voice;
        if minds_music && self.sounding >= self.closeup.size() && self.closeup.look(&self.inputs) {
            self.ceiling.learn(&self.closeup);
            self.detector.learn(&self.closeup);
        }
    }

    #[inline(always)]
    fn glide(&mut self) {
        let targets = self.targets();
        let values = [&mut self.least_gain, &mut self.voice, &mut self.guided];
        for (value, target) in values.into_iter().zip(targets) {
            let gap = target - *value;
            *value = if gap.abs() < 1e-4 { target } else { *value + pace(GLIDE_S) * gap };
        }
    }

    fn targets(&self) -> [f32; 3] {
        let NoiseSettings { on, reduction_db, guide, material, .. } = self.settings;
        let voice = match material {
            Material::Auto if guide => self.guide.verdict.voice(&self.detector),
            Material::Auto => self.detector.voice(),
            Material::Voice => 1.0,
            Material::Music => 0.0,
        };
        [if on { from_db(-reduction_db.max(0.0) / 2.0) } else { 1.0 }, voice, f32::from(guide)]
    }
}
