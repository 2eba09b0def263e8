//! Turns power and noise into a gain for each band.

use super::bands::{self, BANDS, Bands, blur};
use super::decibels::{from_db, greater, lesser, share, to_db};
use super::harmonics::Harmonics;
use super::pace;

#[derive(Clone, Copy)]
struct Weights {
    bias_db: f32,
    own: f32,
    near: f32,
    wide: f32,
    broad: f32,
    frame: f32,
    previous: f32,
    previous_near: f32,
    recent: f32,
    lingering: f32,
    usual: f32,
    harmonic: f32,
    pause: f32,
    rumble_db: f32,
    tilt_db: f32,
}

const VOICE: Weights = Weights {
    bias_db: -9.3, //~ -20 5
    own: 0.08, //~ -0.5 2
    near: -0.14, //~ -1 1
    wide: 0.39, //~ -1 1
    broad: 0.34, //~ -1 1
    frame: 0.09, //~ -1 1
    previous: 0.54, //~ -0.5 1
    previous_near: -0.02, //~ -0.5 1
    recent: 0.36, //~ -1 1
    lingering: -0.3, //~ -1 1
    usual: 0.52, //~ -1 1
    harmonic: 0.67, //~ -0.5 2
    pause: 7.3, //~ 0 15
    rumble_db: -6.1, //~ -25 5
    tilt_db: -2.2, //~ -8 8
};

const MUSIC: Weights = Weights {
    bias_db: -2.1, //~ -20 10
    own: 0.92, //~ -0.5 2
    near: 0.21, //~ -1 1
    wide: 0.01, //~ -1 1
    broad: 0.07, //~ -1 1
    frame: 0.06, //~ -1 1
    previous: 0.12, //~ -0.5 1
    previous_near: 0.28, //~ -0.5 1
    recent: 0.42, //~ -1 2
    lingering: 0.18, //~ -1 1
    usual: 0.18, //~ -1 1
    harmonic: 0.0,
    pause: 5.7, //~ 0 15
    rumble_db: 0.0,
    tilt_db: -3.4, //~ -8 8
};

const OWN_FLOOR_DB: f32 = -9.7; //~ -12 8
const PREVIOUS_FLOOR_DB: f32 = -4.8; //~ -20 8
const CONTEXT_CAP_DB: f32 = 20.4; //~ 5 30
const RECENT_S: f32 = 0.081; //~ 0.005 0.2 log
const LINGERING_S: f32 = 0.076; //~ 0.02 0.6 log
const USUAL_S: f32 = 2.4; //~ 0.3 8 log
const PAUSE_S: f32 = 0.33; //~ 0.02 0.5 log
const PAUSE_RISE_S: f32 = 0.016; //~ 0.001 0.05 log
const PAUSE_DB: f32 = 2.1; //~ 0.5 7
const RUMBLE_BAND: f32 = 4.04; //~ 1.5 6

pub struct Gain {
    voice_bands: usize,
    harmonics: Harmonics,
    previous: Bands,
    recent: Bands,
    lingering: Bands,
    usual: Bands,
    activity: f32,
    rumble: Bands,
    tilt: Bands,
}

impl Gain {
    pub fn new(bands: usize) -> Self {
        Self {
            voice_bands: bands.min(bands::VOICE_BANDS) / 16 * 16,
            harmonics: Harmonics::new(),
            previous: [0.0; BANDS],
            recent: [1.0; BANDS],
            lingering: [1.0; BANDS],
            usual: [2.0; BANDS],
            activity: 1.0,
            rumble: bands::each(|b| 1.0 / (1.0 + (b as f32 / RUMBLE_BAND).powi(6))),
            tilt: bands::each(|b| ((b as f32 + 8.0) / 32.0).log10()),
        }
    }

    #[inline(always)]
    pub fn next(&mut self, power: &Bands, noise: &Bands, voice: f32) -> Bands {
        macro_rules! between {
            ($($field:ident),*) => { Weights { $($field: MUSIC.$field + voice * (VOICE.$field - MUSIC.$field)),* } };
        }
        let w = between!(bias_db, own, near, wide, broad, frame, previous, previous_near, recent, lingering, usual, harmonic, pause, rumble_db, tilt_db);
        let snr = bands::each(|b| lesser(power[b] / noise[b], 1e12));
        let (own_floor, previous_floor, cap) = (from_db(OWN_FLOOR_DB), from_db(PREVIOUS_FLOOR_DB), from_db(CONTEXT_CAP_DB));
        let own = bands::each(|b| to_db(snr[b] + own_floor));
        let capped = bands::each(|b| lesser(snr[b], cap) + 0.01);
        let near = blur::<1>(&capped);
        let wide = blur::<3>(&near);
        let broad = blur::<9>(&wide);
        let frame = bands::sum(self.voice_bands, |b| capped[b]) / self.voice_bands as f32;
        self.activity += pace(if frame > self.activity { PAUSE_RISE_S } else { PAUSE_S }) * (frame - self.activity);
        for b in 0..BANDS {
            self.recent[b] += pace(RECENT_S) * (capped[b] - self.recent[b]);
            self.lingering[b] += pace(LINGERING_S) * (wide[b] - self.lingering[b]);
            self.usual[b] += pace(USUAL_S) * (near[b] - self.usual[b]);
        }
        let comb = self.harmonics.comb(&own);
        let previous_near = blur::<1>(&self.previous);
        let bias = w.bias_db + w.frame * to_db(frame) + w.pause * (to_db(self.activity) - PAUSE_DB).min(0.0);
        let gain = bands::each(|b| {
            share(bias
                + w.own * own[b]
                + w.near * to_db(near[b])
                + w.wide * to_db(wide[b])
                + w.broad * to_db(broad[b])
                + w.previous * to_db(self.previous[b] + previous_floor)
                + w.previous_near * to_db(previous_near[b] + previous_floor)
                + w.recent * to_db(self.recent[b])
                + w.lingering * to_db(self.lingering[b])
                + w.usual * to_db(self.usual[b])
                + w.harmonic * comb[b]
                + w.rumble_db * self.rumble[b]
                + w.tilt_db * self.tilt[b])
        });
        let gain = bands::each(|b| greater(gain[b], 1e-4));
        self.previous = bands::each(|b| gain[b] * gain[b] * capped[b].max(snr[b]));
        gain
    }
}
