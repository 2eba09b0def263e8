//! Judges the filters by what they leave: against each other, and against doing nothing.

use super::Grid;
use super::kalman::NO_POWER;

/// How long the two filters' errors are compared.
const RACE_S: f32 = 0.15;
/// A lead is a difference of two errors over their sum. This much of it comes about by chance.
const CHANCE_LEAD: f32 = 0.05;
/// How much of a band's lead is that of the whole spectrum. What moves, moves every band.
const COMMON_LEAD: f32 = 0.3;
/// The filter that trails by a whole lead becomes the other in this time.
const CATCH_UP_S: f32 = 0.04;
const FALL_BACK_S: f32 = 0.1;

/// How long the prediction is compared with none.
const WORTH_S: f32 = 0.3;
/// How long its usual power is averaged. No lead counts in errors under this share of that.
const USUAL_S: f32 = 2.0;
const FAINT: f32 = 0.001;
/// A band whose prediction is pure harm loses it in this time.
const LEAK_S: f32 = 0.3;
/// The prediction is used once its benefit is this far beyond chance, and until its harm is.
const PROOF: f32 = 0.35;
const DISPROOF: f32 = 0.6;

/// One block's energies in one tile.
pub struct Energies {
    pub input: f32,
    pub prediction: f32,
    pub steady_error: f32,
    pub agile_error: f32,
}

/// What to do with one tile's weights. Each is a share of the way to go in this block.
#[derive(Default)]
pub struct Verdict {
    /// For the steady filter, toward the agile one.
    pub catch_up: f32,
    /// For the agile filter, toward the steady one.
    pub fall_back: f32,
    /// For the steady filter, toward zero.
    pub leak: f32,
}

/// Averages of energies, each relative to its block's, so that a pause counts as much as a shout.
#[derive(Clone, Copy, Default)]
struct Record {
    /// Of the agile filter over the steady one.
    lead: f32,
    /// What the steady filter takes off the input.
    benefit: f32,
    /// Its prediction. The benefit is as much if that is right, and minus as much if it is unrelated.
    stake: f32,
    /// The prediction's plain mean. Where it is far weaker than that, its faults hardly matter.
    usual: f32,
}

pub struct Judge {
    grid: Grid,
    tiles: Vec<Record>,
    common_lead: f32,
    /// Whether the steady filter has shown that it cancels something.
    pub proven: bool,
}

impl Judge {
    pub fn new(grid: Grid) -> Self {
        Self { grid, tiles: vec![Record::default(); grid.tiles], common_lead: 0.0, proven: false }
    }

    pub fn clear(&mut self) {
        self.tiles.fill(Record::default());
        self.proven = false;
    }

    #[inline(always)]
    pub fn hear(&mut self, tile: usize, energies: Energies) {
        let Energies { input, prediction, steady_error, agile_error } = energies;
        let record = &mut self.tiles[tile];
        record.usual += self.grid.pace(USUAL_S) * (prediction + NO_POWER - record.usual);
        let total = input + steady_error + record.usual + NO_POWER;
        let lead = (steady_error - agile_error)
            / (steady_error + agile_error + FAINT * record.usual + NO_POWER);
        for (mean, now, seconds) in [
            (&mut record.lead, lead, RACE_S),
            (&mut record.benefit, (input - steady_error) / total, WORTH_S),
            (&mut record.stake, prediction / total, WORTH_S),
        ] {
            // The trace keeps the means from sinking into denormals.
            *mean += self.grid.pace(seconds) * (now + 1e-9 - *mean);
        }
    }

    /// Sums up a block, once every tile has been heard.
    #[inline(always)]
    pub fn conclude(&mut self) {
        let (mut lead, mut benefit, mut stake) = (0.0, 0.0, 0.0);
        for record in &self.tiles {
            lead += record.lead * record.stake;
            benefit += record.benefit;
            stake += record.stake;
        }
        self.common_lead = lead / stake;
        // By chance alone, the benefit goes with the root of the stake.
        self.proven = benefit / stake.sqrt() > if self.proven { -DISPROOF } else { PROOF };
    }

    #[inline(always)]
    pub fn verdict(&self, tile: usize) -> Verdict {
        let Record { lead, benefit, stake, .. } = self.tiles[tile];
        let lead = lead + COMMON_LEAD * (self.common_lead - lead);
        Verdict {
            catch_up: self.grid.pace(CATCH_UP_S) * (lead - CHANCE_LEAD).max(0.0),
            fall_back: self.grid.pace(FALL_BACK_S) * (-lead - CHANCE_LEAD).max(0.0),
            leak: self.grid.pace(LEAK_S) * (-benefit / stake).clamp(0.0, 1.0),
        }
    }
}
