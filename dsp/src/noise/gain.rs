//! Turns each band's power and noise into a gain.
//!
//! The gain is Wiener's, snr / (1 + snr). One band in one frame is far too noisy to give that SNR,
//! and would twitter. So it is a weighted sum, in dB, of what the band's neighbours and past say.

use super::bands::{self, BANDS, BIN_HZ, Bands, blur, follow};
use super::decibels::{from_db, greater, lesser, share, to_db};
use super::harmonics::Harmonics;
use super::{FRAME_S, pace};

/// Declares `Weights` and the blend of two of them from one list.
macro_rules! weights {
    ($($(#[$doc:meta])* $field:ident,)*) => {
        /// How much each piece of evidence counts. The values were tuned for PESQ and SDR.
        struct Weights {
            $($(#[$doc])* $field: f32,)*
        }

        impl Weights {
            #[inline(always)]
            fn between(from: &Self, to: &Self, part: f32) -> Self {
                Self { $($field: from.$field + part * (to.$field - from.$field),)* }
            }
        }
    };
}

weights! {
    /// The SNR with no evidence either way.
    bias_db,
    /// The band's SNR in this frame.
    own,
    /// The SNR that the last frame's gain left in it: the decision-directed estimate.
    previous,
    /// Its SNR over the last syllable.
    recent,
    /// Its SNR over the last seconds, which tells where this source has its power.
    usual,
    /// The SNR of the 27 bands around it.
    broad,
    /// How near it lies to a harmonic of the voice.
    harmonic,
    /// How far the whole spectrum has sunk into the noise. This takes pauses down to the limit.
    pause,
    /// How far the level has sunk under the programme's. What is left then is seldom the speaker.
    quiet,
    /// For each decade above 1 kHz.
    tilt_db,
    /// For the bands below a voice.
    rumble_db,
}

const VOICE: Weights = Weights {
    bias_db: -10.7,
    own: 0.12,
    previous: 0.78,
    recent: 0.28,
    usual: 0.47,
    broad: 0.83,
    harmonic: 1.1,
    pause: 3.0,
    quiet: 0.32,
    tilt_db: -5.1,
    rumble_db: -10.5,
};

const MUSIC: Weights = Weights {
    bias_db: -20.8,
    own: 0.45,
    previous: 0.26,
    recent: 1.2,
    usual: 1.2,
    broad: 0.59,
    harmonic: 0.0,
    pause: 8.2,
    quiet: 0.0,
    tilt_db: 0.93,
    rumble_db: 0.0,
};

/// In an average, no band or frame counts for more than this, or it would speak for all the rest.
const MOST_SNR_DB: f32 = 15.5;
/// About one syllable.
const RECENT_S: f32 = 0.08;
/// About one sentence.
const USUAL_S: f32 = 2.9;
/// A spectrum whose mean SNR is under this is a pause.
const PAUSE_DB: f32 = 4.1;
/// A pause ends at once, for the first consonant's sake, and begins this slowly, for the last one's.
const PAUSE_S: f32 = 0.092;
/// A pause of this long is followed by this much sound that could be a first consonant.
const LONG_PAUSE_S: f32 = 1.5;
const WAKING_S: f32 = 0.15;
/// The programme's level is followed this quickly.
const LEVEL_S: f32 = 0.056;
/// Where `quiet` stops growing and where it starts, relative to the programme.
const QUIET_DB: (f32, f32) = (-26.0, -6.0);
/// Under this, power is more often traffic or a knock than a voice.
const RUMBLE_HZ: f32 = 113.0;
/// A recording with this SNR above the rumble is a clean one, and its sub-bass is left as it is.
const CLEAN_DB: f32 = 28.0;
/// The bands of that sub-bass, up to 80 Hz.
const SUB_BASS: usize = 3;

pub struct Gain {
    voice_bands: usize,
    harmonics: Harmonics,
    previous: Bands,
    recent: Bands,
    usual: Bands,
    /// The whole spectrum's mean SNR, held for a moment.
    activity: f32,
    /// How long the last pause has lasted, and how long ago a long one ended.
    paused_s: f32,
    awake_s: f32,
    /// The power above the rumble, now and over the last seconds.
    level: f32,
    programme: f32,
    /// From 1 under `RUMBLE_HZ` to 0 above it.
    rumble: Bands,
    decades: Bands,
}

impl Gain {
    pub fn new(voice_bands: usize) -> Self {
        let hz = |band: usize| band as f32 * BIN_HZ;
        Self {
            voice_bands,
            harmonics: Harmonics::new(),
            previous: [0.0; BANDS],
            recent: [1.0; BANDS],
            usual: [2.0; BANDS],
            activity: 1.0,
            paused_s: 0.0,
            awake_s: WAKING_S,
            level: 0.0,
            programme: 0.0,
            rumble: bands::each!(|b| 1.0 / (1.0 + (hz(b) / RUMBLE_HZ).powi(6))),
            decades: bands::each!(|b| (0.2 + 0.8 * hz(b) / 1e3).log10()),
        }
    }

    /// The gains for one frame. `voice` goes from 0 for music to 1 for speech.
    #[inline(always)]
    pub fn next(&mut self, power: &Bands, noise: &Bands, voice: f32) -> Bands {
        let w = Weights::between(&MUSIC, &VOICE, voice);

        // Averages are taken of powers and not of dB, so that they do not depend on how many bins or
        // channels a band has.
        let snr = bands::each!(|b| lesser(power[b] / noise[b], 1e12));
        let capped = bands::each!(|b| lesser(greater(snr[b], 0.01), from_db(MOST_SNR_DB)));
        let near = blur::<1>(&capped);
        let broad = blur::<9>(&blur::<3>(&near));
        follow(&mut self.recent, &capped, pace(RECENT_S));
        follow(&mut self.usual, &near, pace(USUAL_S));
        let own_db = bands::each!(|b| to_db(1.0 + snr[b]));
        let comb_db = self.harmonics.comb(&own_db);
        let frame_db =
            w.bias_db + w.pause * self.pause_db(&capped) + w.quiet * self.quiet_db(power);

        let mut gain = bands::each!(|b| share(
            frame_db
                + w.own * own_db[b]
                + w.previous * to_db(1.0 + self.previous[b])
                + w.recent * to_db(self.recent[b])
                + w.usual * to_db(self.usual[b])
                + w.broad * to_db(broad[b])
                + w.harmonic * comb_db[b]
                + w.tilt_db * self.decades[b]
                + w.rumble_db * self.rumble[b]
        ));
        self.previous = bands::each!(|b| greater(gain[b], 1e-4).powi(2) * snr[b]);

        let clean = share(4.0 * (to_db(self.programme / self.above_rumble(noise)) - CLEAN_DB));
        gain[..SUB_BASS].iter_mut().for_each(|gain| *gain = gain.max(clean));
        gain
    }

    /// 0 while anything sounds, and negative in a pause.
    #[inline(always)]
    fn pause_db(&mut self, snr: &Bands) -> f32 {
        let mean = bands::sum(self.voice_bands, |b| snr[b]) / self.voice_bands as f32;
        self.activity = mean.max(self.activity + pace(PAUSE_S) * (mean - self.activity));
        let pause_db = (to_db(self.activity) - PAUSE_DB).min(0.0);
        self.paused_s = if pause_db < 0.0 { self.paused_s + FRAME_S } else { 0.0 };
        self.awake_s = if self.paused_s > LONG_PAUSE_S { 0.0 } else { self.awake_s + FRAME_S };
        pause_db
    }

    /// Whether a sound has just broken a long pause.
    pub fn is_waking(&self) -> bool {
        self.paused_s == 0.0 && self.awake_s < WAKING_S
    }

    /// 0 near the programme's level, and negative well under it.
    #[inline(always)]
    fn quiet_db(&mut self, power: &Bands) -> f32 {
        let level = self.above_rumble(power);
        self.level += pace(LEVEL_S) * (level - self.level);
        self.programme += pace(USUAL_S) * (level - self.programme);
        to_db(self.level / self.programme).clamp(QUIET_DB.0, QUIET_DB.1) - QUIET_DB.1
    }

    #[inline(always)]
    fn above_rumble(&self, power: &Bands) -> f32 {
        bands::sum(self.voice_bands, |b| power[b] * (1.0 - self.rumble[b]))
    }
}
