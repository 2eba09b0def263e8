//! The most noise that there can be under music.
//!
//! Any tracker takes a held note for noise in the end. The valleys between partials hold no notes,
//! but may hold reverberation and cymbals. So they count only while they look like noise, even and
//! unchanging, or when their recent minimum lies well under the programme.

use super::bands::{self, BANDS, Bands, NO_POWER, blur, follow};
use super::closeup::{CloseUp, LOOK_S, NOTE_BANDS, ZOOM};
use super::decibels::{from_db, greater, lesser, share, to_db};
use super::minimum::SlidingMinimum;

/// The lowest valleys of plain noise lie about this far under its mean.
const VALLEY_DEPTH_DB: f32 = 12.4;

/// The valleys' change is measured against their mean over this long, and averaged over `UNREST_S`.
const TREND_S: f32 = 0.9;
const UNREST_S: f32 = 0.83;
/// The odds in dB that the valleys are noise: this, less a weight for each dB of change over the
/// whole spectrum and for each dB that the peaks nearby stand over them.
const NOISE_ODDS_DB: f32 = 49.3;
const ODDS_PER_UNREST: f32 = 16.0;
const ODDS_PER_PEAK: f32 = 29.6;
/// The peaks of plain noise stand about this far over its valleys.
const NOISE_PEAKS_DB: f32 = 7.0;
/// Valleys that are surely noise are believed within this time. They stay believed under any music,
/// until the valleys dip below them.
const BELIEF_S: f32 = 0.088;

/// Longer than most notes ring.
const FLOOR_WINDOW_S: f32 = 3.2;
/// A minimum over less than this much audio is trusted by less than half.
const FLOOR_WARM_S: f32 = 0.22;
/// The programme's level is its mean over a few bars.
const PROGRAMME_S: f32 = 6.0;

pub struct Ceiling {
    trend_db: Bands,
    unrest_db: f32,
    /// The valleys' power when they last looked like noise.
    believed: Bands,
    floor_db: SlidingMinimum,
    programme: f32,
    power: Bands,
}

impl Ceiling {
    pub fn new() -> Self {
        Self {
            trend_db: [0.0; BANDS],
            unrest_db: 0.0,
            believed: [0.0; BANDS],
            floor_db: SlidingMinimum::new(FLOOR_WINDOW_S / LOOK_S),
            programme: 0.0,
            power: [NO_POWER; BANDS],
        }
    }

    /// One that already believes in this much noise.
    pub fn at(power: Bands) -> Self {
        let depth = from_db(VALLEY_DEPTH_DB);
        Self { believed: power.map(|power| power / depth), power, ..Self::new() }
    }

    pub fn power(&self) -> &Bands {
        &self.power
    }

    #[inline(always)]
    pub fn learn(&mut self, view: &CloseUp) {
        self.believe(view);
        let floor = self.trusted_floor(view);
        let depth = from_db(VALLEY_DEPTH_DB);
        self.power = bands::each!(|b| depth * greater(self.believed[b], floor[b]));
    }

    #[inline(always)]
    fn believe(&mut self, view: &CloseUp) {
        let valleys_db = &view.valleys_db;
        follow(&mut self.trend_db, valleys_db, view.pace(TREND_S));
        let change_db = blur::<3>(&bands::each!(|b| valleys_db[b] - self.trend_db[b]));
        let unrest_db = bands::sum(NOTE_BANDS, |b| change_db[b].abs()) / NOTE_BANDS as f32;
        self.unrest_db += view.pace(UNREST_S) * (unrest_db - self.unrest_db);

        let odds_db = NOISE_ODDS_DB - ODDS_PER_UNREST * self.unrest_db;
        let pace = LOOK_S / (LOOK_S + BELIEF_S);
        self.believed = bands::each!(|b| {
            let odds_db = odds_db - ODDS_PER_PEAK * (view.peaks_db[b] - NOISE_PEAKS_DB);
            let (valley, believed) = (from_db(valleys_db[b]), self.believed[b]);
            let moved = believed + pace * share(greater(odds_db, -100.0)) * (valley - believed);
            lesser(moved, valley)
        });
    }

    #[inline(always)]
    fn trusted_floor(&mut self, view: &CloseUp) -> Bands {
        let floor_db = self.floor_db.push(&view.valleys_db);
        let floor = bands::each!(|b| from_db(floor_db[b]));
        self.programme += view.pace(PROGRAMME_S) * (view.note_power() - self.programme);

        let under_db = to_db(self.programme / (ZOOM as f32 * bands::sum(NOTE_BANDS, |b| floor[b])));
        let warmth = view.heard_s() / (view.heard_s() + FLOOR_WARM_S);
        let trust = warmth * share(under_db);
        bands::each!(|b| greater(trust * floor[b], NO_POWER))
    }
}
