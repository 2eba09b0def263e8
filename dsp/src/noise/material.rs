//! Tells speech from music, for `material=auto`.
//!
//! Speech comes in bursts and never holds a pitch. Anything else, and any doubt, is taken for music,
//! which does the lesser harm. A tone that has always been there is a machine's, and is no note.

use super::closeup::{CloseUp, LOOK_S, NOTE_BANDS, ZOOM};
use super::decibels::{from_db, greater, lesser, share, to_db};

const FINE_BINS: usize = ZOOM * NOTE_BANDS;

/// A partial that stays in one fine bin for this long is being held.
const HELD_S: f32 = 0.38;
/// It must stand this far over the valleys around it, and over any drone in that bin.
const OVER_VALLEY_DB: f32 = 19.9;
const OVER_DRONE_DB: f32 = 1.6;
/// What sounds in the first moments is a drone. Later tones become one only this slowly.
const FIRST_MOMENTS_S: f32 = 0.35;
const DRONE_RISE_DB_PER_S: f32 = 0.22;

/// A burst is whatever exceeds the lowest recent level by this much.
const OVER_LOWEST_DB: f32 = 6.9;
/// How fast that level is forgotten.
const LOWEST_RISE_DB_PER_S: f32 = 5.2;

/// The verdict weighs the last few sentences or bars by their power, so a pause does not change it.
const MEMORY_S: f32 = 7.7;
/// In speech, held partials have less than this share of the bursts' power.
const HELD_DB: f32 = -20.4;
/// And bursts have more than this share of all power.
const BURSTS_DB: f32 = -4.0;
/// The odds in dB that each dB either side of those two is worth.
const ODDS_PER_HELD: f32 = 4.2;
const ODDS_PER_BURSTS: f32 = 1.1;

pub struct Detector {
    held_db: [f32; FINE_BINS],
    drone_db: [f32; FINE_BINS],
    lowest: f32,
    /// The mean power in held partials, in bursts, and in all.
    held: f32,
    bursts: f32,
    total: f32,
    unheld: f32,
    bursting: f32,
}

impl Detector {
    pub fn new() -> Self {
        let (held_db, drone_db) = ([0.0; FINE_BINS], [0.0; FINE_BINS]);
        Self {
            held_db,
            drone_db,
            lowest: f32::INFINITY,
            held: 0.0,
            bursts: 0.0,
            total: 0.0,
            unheld: 0.0,
            bursting: 0.0,
        }
    }

    /// From 0 for music to 1 for speech.
    pub fn voice(&self) -> f32 {
        rounded(self.unheld * self.bursting)
    }

    /// From 0 while notes are being held to 1.
    pub fn unheld(&self) -> f32 {
        rounded(self.unheld)
    }

    #[inline(always)]
    pub fn learn(&mut self, view: &CloseUp) {
        let (held, total) = (self.held_power(view), view.note_power());
        self.lowest = total.min(self.lowest * from_db(LOWEST_RISE_DB_PER_S * LOOK_S));
        let bursts = (total - from_db(OVER_LOWEST_DB) * self.lowest).max(0.0);
        for (mean, now) in
            [(&mut self.held, held), (&mut self.bursts, bursts), (&mut self.total, total)]
        {
            // The trace of the total keeps the means from sinking into denormals.
            *mean += view.pace(MEMORY_S) * (now + 1e-9 * total - *mean);
        }

        self.unheld = share(ODDS_PER_HELD * (HELD_DB - to_db(self.held / self.bursts)));
        self.bursting = share(ODDS_PER_BURSTS * (to_db(self.bursts / self.total) - BURSTS_DB));
    }

    #[inline(always)]
    fn held_power(&mut self, view: &CloseUp) -> f32 {
        let pace = view.pace(HELD_S);
        let rise_db = if view.heard_s() < FIRST_MOMENTS_S {
            f32::INFINITY
        } else {
            DRONE_RISE_DB_PER_S * LOOK_S
        };
        let mut excess = [0.0; FINE_BINS];
        for (bins, valley_db) in excess.as_chunks_mut::<ZOOM>().0.iter_mut().zip(&view.valleys_db) {
            *bins = [valley_db + OVER_VALLEY_DB; ZOOM];
        }
        for (k, (excess, &power)) in excess.iter_mut().zip(&view.power).enumerate() {
            self.held_db[k] += pace * (to_db(power) - self.held_db[k]);
            self.drone_db[k] = lesser(self.drone_db[k] + rise_db, self.held_db[k]);
            let bar_db = greater(*excess, self.drone_db[k] + OVER_DRONE_DB);
            *excess = greater(from_db(self.held_db[k]) - from_db(bar_db), 0.0);
        }
        // The first bin holds any offset, which is no note.
        excess[ZOOM..].iter().sum()
    }
}

/// So that near certainty is exactly 0 or 1.
fn rounded(share: f32) -> f32 {
    (share * 1e3).round() / 1e3
}
