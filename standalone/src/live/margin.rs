//! How much sound is kept in hand for an input callback that comes late.

/// Covers an idle desktop's scheduling.
const LEAST_S: f64 = 0.002;
/// More would be felt in a conversation, and a machine that needs it drops out anyway.
const MOST_S: f64 = 0.064;
/// Trouble that comes this soon after other trouble is the same dropout.
const DROPOUT_S: f64 = 0.5;
/// After this long without a close call the margin shrinks, so one bad moment is not paid for all
/// week.
const CALM_S: f64 = 300.0;
/// In seconds a second: no more than a clock's drift.
const SHRINKING: f64 = 20e-6;

/// Starts small, doubles when it runs out, and creeps back.
pub struct Margin {
    seconds: f64,
    since_close_call_s: f64,
    since_dropout_s: f64,
}

impl Margin {
    pub fn new() -> Self {
        Self { seconds: LEAST_S, since_close_call_s: 0.0, since_dropout_s: DROPOUT_S }
    }

    pub fn seconds(&self) -> f64 {
        self.seconds
    }

    /// Takes note of a block that left `spare_s` of input over, or lacked some, and of whether it
    /// was `broken` in another way. Returns whether a new dropout began with it.
    pub fn note(&mut self, block_s: f64, spare_s: f64, broken: bool) -> bool {
        let dropout = (broken || spare_s < 0.0) && self.since_dropout_s >= DROPOUT_S;
        self.since_dropout_s = if dropout { 0.0 } else { self.since_dropout_s + block_s };
        self.since_close_call_s =
            if spare_s < LEAST_S { 0.0 } else { self.since_close_call_s + block_s };
        if dropout && spare_s < 0.0 {
            self.seconds = (2.0 * (self.seconds - spare_s)).min(MOST_S);
        } else if self.since_close_call_s > CALM_S {
            self.seconds = (self.seconds - SHRINKING * block_s).max(LEAST_S);
        }
        dropout
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The dropouts over an hour in which a callback is `late_s` late once every `period` blocks.
    fn hour(margin: &mut Margin, late_s: f64, period: usize) -> usize {
        let late = |block: usize| if block.is_multiple_of(period) { late_s } else { 0.0 };
        (0..360_000)
            .filter(|&block| margin.note(0.01, margin.seconds() - late(block), false))
            .count()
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
