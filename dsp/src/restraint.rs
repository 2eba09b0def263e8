//! Withholds a prediction for as long as taking it away would make the signal louder.
//!
//! That happens when a gate shuts ahead of the plugin, or a loudspeaker is unplugged. Two sounds can
//! also cancel each other by chance, so the shorter the view, the more harm it must show.

use crate::NEGLIGIBLE;
use crate::noise::{greater, lesser};

/// One view of the harm.
#[derive(Clone, Copy)]
pub struct Limit {
    /// How long the powers are averaged.
    pub seconds: f32,
    /// The rise in level at which none of the prediction is used. At half as many dB, all of it is.
    pub rise_db: f32,
}

pub struct Restraint<const N: usize> {
    paces: [f32; N],
    /// The ratios of power at which the prediction's share reaches 0, and how far below it is 1.
    limits: [f32; N],
    spans: [f32; N],
    input: [f32; N],
    residual: [f32; N],
}

impl<const N: usize> Restraint<N> {
    pub fn new(limits: [Limit; N], rate: f32) -> Self {
        let ratios = limits.map(|limit| 10f32.powf(limit.rise_db / 10.0));
        Self {
            paces: limits.map(|limit| 1.0 / (limit.seconds * rate)),
            limits: ratios,
            spans: ratios.map(|ratio| ratio - ratio.sqrt()),
            input: [0.0; N],
            residual: [0.0; N],
        }
    }

    pub fn reset(&mut self) {
        (self.input, self.residual) = ([0.0; N], [0.0; N]);
    }

    /// Takes as much of `prediction` from `signal` as is safe.
    #[inline(always)]
    pub fn subtract(&mut self, signal: &mut [f32], prediction: &[f32]) {
        let (mut input, mut residual) = (self.input, self.residual);
        for (d, y) in signal.iter_mut().zip(prediction) {
            let [before, after] = [*d, *d - y].map(|x| x * x + NEGLIGIBLE * NEGLIGIBLE);
            let mut share = 1.0;
            for i in 0..N {
                let (pace, kept) = (self.paces[i], 1.0 - self.paces[i]);
                input[i] = kept * input[i] + pace * before;
                residual[i] = kept * residual[i] + pace * after;
                let (room, span) =
                    (self.limits[i] * input[i] - residual[i], self.spans[i] * input[i]);
                if room < span {
                    share = lesser(share, greater(room / span, 0.0));
                }
            }
            *d -= share * y;
        }
        (self.input, self.residual) = (input, residual);
    }
}
