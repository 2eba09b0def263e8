//! How much sound is kept in hand for an input callback that comes late.

/// On top of the longest wait that was seen at the start, this covers an idle desktop's scheduling.
const LEAST_S: f64 = 0.0015;
/// More would be felt in a conversation, and a machine that needs it drops out anyway.
const MOST_S: f64 = 0.064;
/// After this long without a close call the margin shrinks, so one bad moment is not paid for all
/// week.
const CALM_S: f64 = 300.0;
/// In seconds a second: no more than a clock's drift.
const SHRINKING: f64 = 20e-6;

/// Starts small, grows by what it lacked, and creeps back.
pub struct Margin {
    seconds: f64,
    since_close_call_s: f64,
}

impl Margin {
    pub fn new() -> Self {
        Self { seconds: LEAST_S, since_close_call_s: 0.0 }
    }

    pub fn seconds(&self) -> f64 {
        self.seconds
    }

    /// Takes note of sound that came `late_s` too late. Returns whether that widened the margin.
    /// It does not for an outage, which no margin would have covered.
    pub fn widen(&mut self, late_s: f64) -> bool {
        let before = self.seconds;
        if late_s < MOST_S {
            self.seconds = (self.seconds + late_s + LEAST_S).min(MOST_S);
        }
        self.seconds > before
    }

    /// Takes note of a block that left `spare_s` of sound over.
    pub fn pass(&mut self, block_s: f64, spare_s: f64) {
        self.since_close_call_s =
            if spare_s < LEAST_S { 0.0 } else { self.since_close_call_s + block_s };
        if self.since_close_call_s > CALM_S {
            self.seconds = (self.seconds - SHRINKING * block_s).max(LEAST_S);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The dropouts over an hour in which a callback is `late_s` late once every `period` blocks.
    fn hour(margin: &mut Margin, late_s: f64, period: usize) -> usize {
        let late = |block: usize| if block.is_multiple_of(period) { late_s } else { 0.0 };
        let drops_out = |block: &usize| {
            let spare_s = margin.seconds() - late(*block);
            margin.pass(0.01, spare_s);
            spare_s < 0.0 && margin.widen(-spare_s)
        };
        (0..360_000).filter(drops_out).count()
    }

    #[test]
    fn the_margin_stays_while_it_is_needed_and_is_given_back_afterwards() {
        let mut margin = Margin::new();
        assert_eq!(hour(&mut margin, 0.015, 3_000), 1);
        assert!((0.015..0.02).contains(&margin.seconds()), "{}", margin.seconds());
        assert_eq!(hour(&mut margin, 0.0, 1), 0);
        assert!(margin.seconds() < 1.01 * LEAST_S);
    }
}
