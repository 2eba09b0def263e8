//! What an engine shows of its work.

use crate::filter::Study;
use crate::noise::BANDS;
use crate::settings::Shape;
use crate::{Block, MAX_FILTER_LENGTH, MAX_NOISE_LENGTH};

/// The most frames that a [`Scope`] records. Any more are left out.
pub(crate) const FRAMES: usize = 16_384;

/// The state of the stages.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Telemetry {
    /// How often the Filter stage has diverged and started again.
    pub filter_restarts: u32,
    /// Whether the Filter stage has anything but digital silence to predict from.
    pub filter_hears: bool,
    /// Where the `auto` rule has found the sidechain's echo.
    pub alignment: Alignment,
    /// The frequency of the hum that the Hum stage has found.
    pub mains_hz: Option<f32>,
    /// Whether it is taking that hum away. It waits while the hum is gated or out of step.
    pub hum_cancels: bool,
    /// How the Noise stage treats what it hears, from 0 for music to 1 for speech.
    pub voice: f32,
}

/// How the sidechain lies against its echo in the input. Under other rules than `auto` it is empty.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Alignment {
    /// How long after the sidechain its echo begins, once that is known.
    pub delay_s: Option<f32>,
    /// How long after its echo the sidechain comes, if it is too late to be cancelled.
    pub late_s: Option<f32>,
    /// How fast the delay grows, in millionths of a second a second.
    pub drift_ppm: f32,
    /// The lag of the filter's first tap, in samples.
    pub first_tap: usize,
    /// Whether the prediction has proved its worth, and is being taken from the input.
    pub cancels: bool,
}

/// A stretch of an engine's work, for plots and meters. It has all the room that it will need, so
/// an audio thread can fill it: [`Engine::record`](crate::Engine::record) for each block, and then
/// [`Engine::describe`](crate::Engine::describe).
pub struct Scope {
    /// The state at the end of the stretch.
    pub telemetry: Telemetry,
    /// The first two channels of the input, as late as the output. A second may be empty.
    pub input: [Vec<f32>; 2],
    /// The same of the output.
    pub output: [Vec<f32>; 2],
    /// The energy that went into the Filter stage, if it had anything to predict from.
    pub filter_input: f32,
    /// The energy that it could not predict.
    pub filter_error: f32,
    /// The energy that went into the Hum stage, while it knew of any hum.
    pub hum_input: f32,
    /// The energy that it left.
    pub hum_error: f32,
    /// The energy that all stages left of [`Scope::input`], ahead of mix, level and bypass.
    pub cleaned: f32,
    /// The Filter stage's weights, in the first channel.
    pub filter: Weights,
    /// What the theory needs to know of that filter.
    pub study: Study,
    /// The Noise stage's weights.
    pub noise: Weights,
    /// The mean square of the Noise stage's last errors, each relative to its prediction.
    pub noise_error: f32,
    /// The noise in each band, as the power of white noise that is as dense. The bands lie at
    /// [`noise_band_hz`](crate::noise_band_hz).
    pub noise_power: [f32; BANDS],
}

/// The weights of equation (5).
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Weights {
    /// L.
    pub length: usize,
    /// w_l, for l = 1 to K.
    pub free: Vec<f32>,
    /// w, which the other L - K taps share.
    pub shared: f32,
}

impl Default for Scope {
    fn default() -> Self {
        let signal = || [(); 2].map(|()| Vec::with_capacity(FRAMES));
        let weights = |most| Weights { free: Vec::with_capacity(most), ..Weights::default() };
        Self {
            telemetry: Telemetry::default(),
            input: signal(),
            output: signal(),
            filter_input: 0.0,
            filter_error: 0.0,
            hum_input: 0.0,
            hum_error: 0.0,
            cleaned: 0.0,
            filter: weights(MAX_FILTER_LENGTH),
            study: Study::default(),
            noise: weights(MAX_NOISE_LENGTH),
            noise_error: 0.0,
            noise_power: [0.0; BANDS],
        }
    }
}

impl Scope {
    /// How many frames it holds.
    pub fn frames(&self) -> usize {
        self.input[0].len()
    }

    /// Makes way for the next stretch.
    pub fn clear(&mut self) {
        self.input.iter_mut().chain(&mut self.output).for_each(Vec::clear);
        self.study.clear();
        (self.filter_input, self.filter_error, self.cleaned) = (0.0, 0.0, 0.0);
        (self.hum_input, self.hum_error) = (0.0, 0.0);
    }

    pub(crate) fn has_room(&self, frames: usize) -> bool {
        self.frames() + frames <= FRAMES
    }
}

impl Weights {
    pub(crate) fn fill(&mut self, shape: Shape, free: impl Iterator<Item = f32>, shared: f32) {
        self.free.clear();
        self.free.extend(free);
        (self.length, self.shared) = (shape.length, shared);
    }
}

/// Adds `frames` of each block to its channel.
pub(crate) fn append(channels: &mut [Vec<f32>; 2], blocks: &[Block], frames: usize) {
    channels.iter_mut().zip(blocks).for_each(|(to, from)| to.extend_from_slice(&from[..frames]));
}

/// The sum of the squares. It is taken in lanes, so that it vectorises.
#[inline(always)]
pub fn energy(samples: &[f32]) -> f32 {
    let (groups, rest) = samples.as_chunks::<16>();
    let mut lanes = [0.0; 16];
    groups.iter().for_each(|group| lanes.iter_mut().zip(group).for_each(|(sum, x)| *sum += x * x));
    crate::noise::total(lanes) + rest.iter().map(|x| x * x).sum::<f32>()
}
