//! Catches a diverging filter before it is heard.

/// An error this many times the input's peak is no longer a poor prediction but a runaway.
const OVER_PEAK: f32 = 4.0;
/// Near full scale there is less room. Twice the peak is a prediction with the wrong sign.
const OVER_LOUD_PEAK: f32 = 2.0;
/// An error 40 dB under full scale hurts nobody, and is no reason to lose what was learned.
const HARMLESS: f32 = 0.01;
/// The peak is remembered through any pause in speech.
const PEAK_S: f32 = 10.0;

pub struct Guard {
    peak: f32,
    /// Of the peak, in one sample.
    loss: f32,
}

impl Guard {
    pub fn new(rate: f32) -> Self {
        Self { peak: 0.0, loss: 1.0 / (PEAK_S * rate) }
    }

    /// Allows for the prediction of an input that peaks this high, as in a linked channel.
    pub fn allow_for(&mut self, peak: f32) {
        self.peak = self.peak.max(peak);
    }

    /// Whether the `errors` left of this `input` are safe to play.
    #[inline(always)]
    pub fn passes(&mut self, input: &[f32], errors: &[f32]) -> bool {
        let faded = self.peak * (1.0 - self.loss * input.len() as f32);
        self.peak = faded.max(peak(input)).max(HARMLESS / OVER_PEAK);
        let limit = (OVER_PEAK * self.peak).min((OVER_LOUD_PEAK * self.peak).max(1.0));
        peak(errors) <= limit
    }
}

/// The largest magnitude, or NaN if there is one. Magnitudes order as their bits do.
#[inline(always)]
pub fn peak(samples: &[f32]) -> f32 {
    f32::from_bits(samples.iter().fold(0, |most, x| most.max(x.abs().to_bits())))
}
