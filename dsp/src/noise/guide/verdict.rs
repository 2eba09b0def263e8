//! Turns what the network hears from moment to moment into a verdict that does not pump.

use super::layers::DB_PER_NAT;
use crate::noise::FRAME_S;
use crate::noise::decibels::from_db;
use crate::noise::material::Detector;

/// The verdict weighs this much of the latest sound. Pauses do not count, and so change nothing.
const MEMORY_S: f32 = 1.5;
/// It starts as if it had heard this much music, which does the lesser harm.
const DOUBT_S: f32 = 0.03;
/// The share of speech in that sound up to which all is music, and from which all is speech.
const SPEECH_SHARE: (f32, f32) = (0.45, 0.7);
/// A held note makes it music. But with this share of speech, this lately, the note is a machine's.
const SURE_SHARE: (f32, f32) = (0.92, 0.97);
const LATELY_S: (f32, f32) = (3.0, 4.0);

pub struct Verdict {
    heard_s: f32,
    speech: f32,
    since_speech_s: f32,
}

impl Verdict {
    pub fn new() -> Self {
        Self { heard_s: DOUBT_S, speech: 0.0, since_speech_s: 0.0 }
    }

    /// Takes two frames' logits of nothing, speech and music.
    #[inline(always)]
    pub fn learn(&mut self, logits: [f32; 3]) {
        let [nothing, speech, music] = logits.map(|logit| from_db(DB_PER_NAT * logit));
        let is_speech = speech > nothing + music;
        self.since_speech_s = if is_speech { 0.0 } else { self.since_speech_s + 2.0 * FRAME_S };
        let sounding = (speech + music) / (nothing + speech + music);
        if sounding > 0.5 {
            let seconds = 2.0 * FRAME_S * sounding;
            self.heard_s = (self.heard_s + seconds).min(MEMORY_S);
            let share = (speech / (speech + music)).max(1e-6);
            self.speech += seconds / self.heard_s * (share - self.speech);
        }
    }

    /// From 0 for music to 1 for speech. The network's window is too short to be sure of a held
    /// note, so the `rules` are asked about that.
    pub fn voice(&self, rules: &Detector) -> f32 {
        let sure = ramp(self.speech, SURE_SHARE) * (1.0 - ramp(self.since_speech_s, LATELY_S));
        ramp(self.speech, SPEECH_SHARE) * rules.unheld().max(sure)
    }
}

/// From 0 at one end to 1 at the other.
fn ramp(x: f32, (from, to): (f32, f32)) -> f32 {
    ((x - from) / (to - from)).clamp(0.0, 1.0)
}
