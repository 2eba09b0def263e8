//! How far behind its inputs the output reads, so that a late callback is not missed.

/// On top of the longest wait that has been seen, this covers an idle desktop's scheduling.
const MARGIN_S: f64 = 0.0015;
/// Sound that is later than this is an outage, which no cushion fit for a conversation would cover.
const OUTAGE_S: f64 = 0.06;
/// Room for the longest buffer and an outage, twice over.
const MOST_S: f64 = 0.3;
/// After this long without a close call the cushion shrinks, so that one bad moment is not paid for
/// all week.
const CALM_S: f64 = 300.0;
/// In seconds a second: no more than a clock's drift.
const SHRINKING: f64 = 50e-6;

/// Starts as small as it can, grows by what it lacked, and creeps back.
pub struct Cushion {
    seconds: f64,
    since_close_call_s: f64,
}

impl Cushion {
    /// For inputs that keep a frame waiting for up to `wait_s`.
    pub fn covering(wait_s: f64) -> Self {
        Self { seconds: (wait_s + MARGIN_S).min(MOST_S), since_close_call_s: 0.0 }
    }

    pub fn seconds(&self) -> f64 {
        self.seconds
    }

    /// Takes note of sound that came `late_s` too late. Returns whether the cushion grew.
    pub fn widen(&mut self, late_s: f64) -> bool {
        let before = self.seconds;
        if late_s < OUTAGE_S {
            *self = Self::covering(before + late_s);
        }
        self.seconds > before
    }

    /// Takes note of a block, and of how long the inputs have lately kept a frame waiting.
    pub fn pass(&mut self, block_s: f64, wait_s: f64) {
        let is_close = self.seconds < wait_s + MARGIN_S;
        self.since_close_call_s = if is_close { 0.0 } else { self.since_close_call_s + block_s };
        if self.since_close_call_s > CALM_S {
            self.seconds -= SHRINKING * block_s;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The dropouts over an hour of 10 ms blocks, of which one in every 3000 is `late_s` late.
    fn hour(cushion: &mut Cushion, late_s: f64) -> usize {
        let drops_out = |block: &usize| {
            let wait_s = 0.01 + if block.is_multiple_of(3_000) { late_s } else { 0.0 };
            cushion.pass(0.01, wait_s);
            wait_s > cushion.seconds() && cushion.widen(wait_s - cushion.seconds())
        };
        (0..360_000).filter(drops_out).count()
    }

    #[test]
    fn the_cushion_stays_while_it_is_needed_and_is_given_back_afterwards() {
        let mut cushion = Cushion::covering(0.01);
        assert_eq!(hour(&mut cushion, 0.015), 1);
        assert!((0.025..0.027).contains(&cushion.seconds()), "{}", cushion.seconds());
        assert_eq!(hour(&mut cushion, 0.0), 0);
        assert!((0.011..0.012).contains(&cushion.seconds()), "{}", cushion.seconds());
    }
}
