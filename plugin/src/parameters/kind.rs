//! The kinds of value, and how each lies along a host's slider.

use std::ops::RangeInclusive;

use sordino_dsp::NOISE_FRAME_S;

/// A number in the parameter's unit, or the index of a choice. `None` is `auto`.
pub type Value = Option<f32>;

/// The stretch at the bottom of a step's slider that means `auto`, in decades.
const AUTO_DECADES: f32 = 0.5;
/// Gives each doubling of a length a fair share of its slider.
const TAPS_SKEW: f32 = 0.25;

/// The values that a parameter takes.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs, reason = "the fields are plain limits")]
pub enum Kind {
    /// Off or on.
    Switch,
    /// One of these. Saved state holds the index, so a new choice goes at the end.
    Choice(&'static [&'static str]),
    /// A gain in dB, up or down.
    Gain { max: f32 },
    /// An attenuation in dB. It may be typed with or without a minus sign.
    Attenuation { max: f32 },
    /// From 0 to 1, written as a percentage.
    Share,
    /// A whole number of taps, which may be typed as a time.
    Taps { min: usize, max: usize, tap: Tap, auto: bool },
    /// A step size, on a logarithmic scale, or `auto`.
    Step { min: f32, max: f32 },
}

/// The time from one tap to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tap {
    /// One sample.
    Sample,
    /// One frame of the Noise stage.
    Frame,
}

impl Tap {
    pub(super) fn seconds(self, rate: f32) -> f64 {
        match self {
            Self::Sample => 1.0 / f64::from(rate),
            Self::Frame => f64::from(NOISE_FRAME_S),
        }
    }
}

impl Kind {
    /// The lowest and highest value.
    pub fn range(self) -> RangeInclusive<f32> {
        match self {
            Self::Switch | Self::Share => 0.0..=1.0,
            Self::Choice(names) => 0.0..=(names.len() - 1) as f32,
            Self::Gain { max } => -max..=max,
            Self::Attenuation { max } => 0.0..=max,
            Self::Taps { min, max, .. } => min as f32..=max as f32,
            Self::Step { min, max } => min..=max,
        }
    }

    /// Whether `auto` is one of the values.
    pub fn has_auto(self) -> bool {
        matches!(self, Self::Taps { auto: true, .. } | Self::Step { .. })
    }

    /// Where a value lies on the slider, and so in saved state. `auto` is below the lowest number.
    pub fn position(self, value: Value) -> f32 {
        let (min, max) = self.range().into_inner();
        match (self, value) {
            (Self::Step { .. }, None) => min.log10() - AUTO_DECADES,
            (Self::Step { .. }, Some(step)) => step.clamp(min, max).log10(),
            (_, None) if self.has_auto() => min - 1.0,
            (_, value) => value.unwrap_or(min).clamp(min, max),
        }
    }

    /// Both ends of the slider.
    pub fn positions(self) -> RangeInclusive<f32> {
        self.position(None)..=self.position(Some(*self.range().end()))
    }

    /// The power that bends a slider's positions, so that low ones get more of its length.
    pub fn skew(self) -> f32 {
        if matches!(self, Self::Taps { .. }) { TAPS_SKEW } else { 1.0 }
    }

    /// How far along its slider a number lies, from 0 to 1.
    pub fn along(self, number: f32) -> f32 {
        let (first, last) = self.positions().into_inner();
        ((self.position(Some(number)) - first) / (last - first)).powf(self.skew())
    }

    /// The number that lies this far along its slider, rounded.
    pub fn at(self, along: f32) -> f32 {
        let (first, last) = self.positions().into_inner();
        let value = self.value(first + along.powf(self.skew().recip()) * (last - first));
        self.rounded(value.unwrap_or(*self.range().start()))
    }

    /// A number with no more digits than are shown.
    pub fn rounded(self, number: f32) -> f32 {
        self.parse(&self.show(Some(number), 1.0), 1.0).ok().flatten().unwrap_or(number)
    }

    /// The value at a position. Any number gives a valid one.
    pub fn value(self, position: f32) -> Value {
        let (min, max) = self.range().into_inner();
        let value = match self {
            Self::Step { .. } if position < min.log10() - AUTO_DECADES / 2.0 => return None,
            Self::Step { .. } => five_digits(position),
            Self::Taps { auto: true, .. } if position < min - 0.5 => return None,
            Self::Switch | Self::Choice(_) | Self::Taps { .. } => position.round(),
            Self::Gain { .. } | Self::Attenuation { .. } | Self::Share => position,
        };
        Some(value.max(min).min(max))
    }
}

/// Ten to the `decades`, rounded so that a typed step comes back from the slider exactly.
fn five_digits(decades: f32) -> f32 {
    let unit = 10f64.powi(decades.clamp(-30.0, 30.0).floor() as i32 - 4);
    ((10f64.powf(decades.into()) / unit).round() * unit) as f32
}
