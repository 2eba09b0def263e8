//! Holds the delay between two clocks steady, by saying how fast to read.
//!
//! The level of a buffer saws up and down by a whole callback, so the delay is taken from
//! timestamps instead. Callbacks run late but never early, so the earliest of several shows where
//! a clock really is, to within microseconds. That matters to the Filter stage, which cancels only
//! while the input and the reference keep their alignment to a fraction of a sample.

/// The delay is measured this often, over no fewer callbacks than this.
const WINDOW_S: f64 = 0.1;
const WINDOW_CALLBACKS: u32 = 4;
/// The loop's memory grows from the first, to lock quickly, to the second, to hold still.
const SHORTEST_MEMORY_S: f64 = 2.0;
const LONGEST_MEMORY_S: f64 = 60.0;
/// Far more than crystals differ by, and under 9 cents.
pub const MAX_DEVIATION: f64 = 0.005;
/// An error of this share of the delay is no drift: a device has lost some time.
const STEP: f64 = 0.5;

/// The earliest timing over one window.
#[derive(Clone, Copy)]
struct Window {
    /// When the writer captured its first frame, if it kept to the nominal rate since.
    written_from_s: f64,
    /// When the reader must have started, likewise, less the delay that is wanted.
    read_from_s: f64,
    length_s: f64,
    callbacks: u32,
}

impl Window {
    const EMPTY: Self = Self {
        written_from_s: f64::INFINITY,
        read_from_s: f64::INFINITY,
        length_s: 0.0,
        callbacks: 0,
    };
}

#[derive(Clone, Copy, PartialEq)]
enum Lock {
    /// Streams start in fits, so their first window says nothing.
    WarmingUp,
    Finding,
    Held,
    /// The last window showed a step. One alone may be a busy moment.
    Doubted,
}

/// What the reader must do before its next block.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Course {
    /// How far to jump ahead. It is zero except at the start and after a dropout.
    pub jump_s: f64,
    /// Relative to the nominal rate.
    pub speed: f64,
    /// Whether the jump is there to mend a step.
    pub slipped: bool,
}

pub struct Clock {
    window: Window,
    lock: Lock,
    /// How much of the writer's sound has been read.
    read_s: f64,
    delay_s: f64,
    memory_s: f64,
    /// How much faster the writer's clock runs.
    drift: f64,
    speed: f64,
}

impl Clock {
    pub fn new() -> Self {
        Self {
            window: Window::EMPTY,
            lock: Lock::WarmingUp,
            read_s: 0.0,
            delay_s: 0.0,
            memory_s: SHORTEST_MEMORY_S,
            drift: 0.0,
            speed: 1.0,
        }
    }

    /// Until it is, there is no telling where to read.
    pub fn is_locked(&self) -> bool {
        matches!(self.lock, Lock::Held | Lock::Doubted)
    }

    /// Whether any block has been planned.
    pub fn has_started(&self) -> bool {
        self.delay_s > 0.0
    }

    /// Plans a block of `block_s` that is asked for at `now_s`, so that its last frame is
    /// `delay_s` old. A longer delay is taken at once, and a shorter one by reading faster.
    pub fn steer(&mut self, now_s: f64, block_s: f64, written_from_s: f64, delay_s: f64) -> Course {
        let jump_s = (self.delay_s - delay_s).min(0.0);
        self.delay_s = delay_s;

        let read_from_s = now_s - delay_s - (self.read_s + jump_s + block_s);
        let Window { length_s, callbacks, .. } = self.window;
        self.window = Window {
            written_from_s: self.window.written_from_s.min(written_from_s),
            read_from_s: self.window.read_from_s.min(read_from_s),
            length_s: length_s + block_s,
            callbacks: callbacks + 1,
        };
        let full = self.window.length_s >= WINDOW_S && self.window.callbacks >= WINDOW_CALLBACKS;
        let step_s = if full { self.close_window() } else { 0.0 };

        self.read_s += jump_s + step_s + block_s * self.speed;
        Course { jump_s: jump_s + step_s, speed: self.speed, slipped: step_s != 0.0 }
    }

    /// Returns how far to jump.
    fn close_window(&mut self) -> f64 {
        let window = std::mem::replace(&mut self.window, Window::EMPTY);
        let late_s = window.read_from_s - window.written_from_s;
        let stepped = late_s.abs() > STEP * self.delay_s;
        let jump_s;
        (self.lock, jump_s) = match (self.lock, stepped) {
            (Lock::WarmingUp, _) => (Lock::Finding, 0.0),
            (Lock::Finding, _) | (Lock::Doubted, true) => (Lock::Held, late_s),
            (Lock::Held, true) => (Lock::Doubted, 0.0),
            (Lock::Held | Lock::Doubted, false) => {
                self.correct(late_s, window.length_s);
                (Lock::Held, 0.0)
            }
        };
        jump_s
    }

    /// A proportional and integral loop. With gains of 4/T and 6/T², it is the least-squares fit
    /// of a straight line to the last T seconds.
    fn correct(&mut self, late_s: f64, elapsed_s: f64) {
        let bounded = |deviation: f64| deviation.clamp(-MAX_DEVIATION, MAX_DEVIATION);
        self.memory_s = (self.memory_s + elapsed_s).min(LONGEST_MEMORY_S);
        self.drift = bounded(self.drift + 6.0 * late_s * elapsed_s / self.memory_s.powi(2));
        self.speed = 1.0 + bounded(self.drift + 4.0 * late_s / self.memory_s);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::live::simulation::{Callback, Desk};

    #[test]
    fn over_eight_hours_at_200_ppm_either_way_the_delay_holds_and_nothing_slips() {
        for ppm in [-200.0, 200.0] {
            let desk = Desk { ppm, ..Desk::default() };
            let (mut clock, mut written_s, mut written_from_s) = (Clock::new(), 0.0, 0.0);
            let (mut read_s, mut shortest_s, mut longest_s) = (0.0, f64::MAX, f64::MIN);
            for callback in desk.callbacks(8.0 * 3600.0) {
                match callback {
                    Callback::Input { at_s, frames } => {
                        written_s += frames as f64 / desk.input_rate;
                        written_from_s = at_s - written_s;
                    }
                    Callback::Output { at_s, due_s, frames } => {
                        let (locked, block_s) =
                            (clock.is_locked(), frames as f64 / desk.output_rate);
                        let course = clock.steer(at_s, block_s, written_from_s, 0.012);
                        read_s += course.jump_s + block_s * course.speed;
                        if locked {
                            assert!(
                                course.jump_s == 0.0 && read_s <= written_s,
                                "a slip at {at_s} s"
                            );
                            let delay_s = due_s - desk.captured_at(read_s);
                            (shortest_s, longest_s) =
                                (shortest_s.min(delay_s), longest_s.max(delay_s));
                        }
                    }
                }
            }
            println!("{ppm:+} ppm: {:.3} to {:.3} ms", shortest_s * 1e3, longest_s * 1e3);
            assert!(shortest_s > 0.0115 && longest_s - shortest_s < 0.0005);
        }
    }
}
