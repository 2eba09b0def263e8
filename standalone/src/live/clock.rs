//! Holds the delay between two clocks steady, by saying how fast to read.
//!
//! The level of a buffer saws up and down by a whole callback, so it is worked out from timestamps
//! instead. Callbacks run late but never early, so the earliest of many shows where a clock really
//! is. That matters to the Filter stage, which cancels only while the input and the reference keep
//! their alignment to a fraction of a sample.

/// How long a look at the clocks takes, and the fewest callbacks that it goes by.
const GLANCE_S: f64 = 0.15;
const GLANCE_CALLBACKS: u32 = 4;
/// The loop's memory grows from the first, to lock quickly, to the second, to hold still.
const SHORTEST_MEMORY_S: f64 = 6.0;
const LONGEST_MEMORY_S: f64 = 60.0;
/// The speed changes this often within the loop's memory. Each change then goes by several seconds
/// of callbacks, which sees through the slow beat between a server's blocks and a stream's.
const CORRECTIONS: f64 = 10.0;
/// Far more than crystals differ by, and under 9 cents.
pub const MAX_DEVIATION: f64 = 0.005;
/// An error of this share of the delay is no drift and no beat: a device has lost some time.
const STEP: f64 = 0.75;
/// A change of delay that is under a sample long is followed by the speed, and any other at once.
const CREEP_S: f64 = 1e-5;

/// When the writer captured its first frame, had it kept to its nominal rate since.
#[derive(Clone, Copy)]
pub struct Origin {
    /// Going by the newest frame that it has delivered.
    pub earliest_s: f64,
    /// Going by the frame that was kept waiting longest since the reader last looked.
    pub latest_s: f64,
}

/// What the reader must do before its next block.
#[derive(Clone, Copy)]
pub struct Course {
    /// How far to jump ahead. It is zero except at the start and after a dropout.
    pub jump_s: f64,
    /// Relative to the nominal rate.
    pub speed: f64,
    /// Whether the jump is there to mend a step.
    pub slipped: bool,
}

/// The extremes of timing over some callbacks.
#[derive(Clone, Copy)]
struct Span {
    writer: Origin,
    /// The reader's origin, likewise, less the delay that is wanted.
    reader_s: f64,
    length_s: f64,
    callbacks: u32,
}

impl Span {
    const EMPTY: Self = Self {
        writer: Origin { earliest_s: f64::INFINITY, latest_s: f64::NEG_INFINITY },
        reader_s: f64::INFINITY,
        length_s: 0.0,
        callbacks: 0,
    };

    fn absorb(&mut self, other: Self) {
        self.writer.earliest_s = self.writer.earliest_s.min(other.writer.earliest_s);
        self.writer.latest_s = self.writer.latest_s.max(other.writer.latest_s);
        self.reader_s = self.reader_s.min(other.reader_s);
        self.length_s += other.length_s;
        self.callbacks += other.callbacks;
    }

    fn wait_s(&self) -> f64 {
        (self.writer.latest_s - self.writer.earliest_s).max(0.0)
    }

    /// How much longer the delay is than it should be.
    fn error_s(&self) -> f64 {
        self.reader_s - self.writer.earliest_s
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Lock {
    /// Streams start in fits, so the first glance says nothing.
    WarmingUp,
    Finding,
    Held,
    /// The last glance showed a step. One alone may be a busy moment.
    Doubted,
}

pub struct Clock {
    lock: Lock,
    glance: Span,
    since_correction: Span,
    /// How much of the writer's sound has been read.
    read_s: f64,
    delay_s: f64,
    /// Over the last glance.
    wait_s: f64,
    memory_s: f64,
    /// How much faster the writer's clock runs.
    drift: f64,
    speed: f64,
}

impl Clock {
    pub fn new() -> Self {
        Self {
            lock: Lock::WarmingUp,
            glance: Span::EMPTY,
            since_correction: Span::EMPTY,
            read_s: 0.0,
            delay_s: 0.0,
            wait_s: 0.0,
            memory_s: SHORTEST_MEMORY_S,
            drift: 0.0,
            speed: 1.0,
        }
    }

    pub fn is_locked(&self) -> bool {
        matches!(self.lock, Lock::Held | Lock::Doubted)
    }

    /// The longest that a frame has lately waited to be delivered: a callback's length, or more if
    /// callbacks come late or in bursts. No shorter delay can work.
    pub fn wait_s(&self) -> f64 {
        // A start is a busy moment, so the calmer glance counts.
        if self.is_locked() { self.wait_s } else { self.wait_s.min(self.glance.wait_s()) }
    }

    /// Plans a block of `block_s` that is asked for at `now_s`, so that its last frame is
    /// `delay_s` old. Until the lock is found there is no course, and nothing may be read.
    pub fn steer(
        &mut self,
        now_s: f64,
        block_s: f64,
        writer: Origin,
        delay_s: f64,
    ) -> Option<Course> {
        let was_locked = self.is_locked();
        let back_s = Some(delay_s - self.delay_s).filter(|s| s.abs() > CREEP_S).unwrap_or(0.0);
        self.delay_s = delay_s;

        let reader_s = now_s - delay_s - (self.read_s - back_s + block_s);
        self.glance.absorb(Span { writer, reader_s, length_s: block_s, callbacks: 1 });
        let seen = self.glance.length_s >= GLANCE_S && self.glance.callbacks >= GLANCE_CALLBACKS;
        let step_s = if seen { self.judge_glance() } else { 0.0 };

        let start_s = self.read_s + step_s - back_s;
        self.read_s = start_s + block_s * self.speed;
        let jump_s = if was_locked { step_s - back_s } else { start_s };
        let slipped = was_locked && step_s != 0.0;
        self.is_locked().then_some(Course { jump_s, speed: self.speed, slipped })
    }

    /// Returns how far to jump.
    fn judge_glance(&mut self) -> f64 {
        let glance = std::mem::replace(&mut self.glance, Span::EMPTY);
        self.wait_s = glance.wait_s();
        let stepped = glance.error_s().abs() > STEP * self.delay_s;
        match (self.lock, stepped) {
            (Lock::WarmingUp, _) => self.lock = Lock::Finding,
            (Lock::Held, true) => self.lock = Lock::Doubted,
            (Lock::Finding, _) | (Lock::Doubted, true) => {
                (self.lock, self.since_correction) = (Lock::Held, Span::EMPTY);
                return glance.error_s();
            }
            (Lock::Held | Lock::Doubted, false) => {
                self.lock = Lock::Held;
                self.since_correction.absorb(glance);
                if self.since_correction.length_s >= self.memory_s / CORRECTIONS {
                    self.correct();
                }
            }
        }
        0.0
    }

    /// A proportional and integral loop. With gains of 4/T and 6/T², it is the least-squares fit
    /// of a straight line to the last T seconds.
    fn correct(&mut self) {
        let span = std::mem::replace(&mut self.since_correction, Span::EMPTY);
        let bounded = |deviation: f64| deviation.clamp(-MAX_DEVIATION, MAX_DEVIATION);
        self.memory_s = (self.memory_s + span.length_s).min(LONGEST_MEMORY_S);
        self.drift =
            bounded(self.drift + 6.0 * span.error_s() * span.length_s / self.memory_s.powi(2));
        self.speed = 1.0 + bounded(self.drift + 4.0 * span.error_s() / self.memory_s);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::live::simulation::{Callback, Desk};

    #[test]
    fn over_eight_hours_at_200_ppm_either_way_the_delay_holds_and_nothing_slips() {
        for ppm in [-200.0, 200.0] {
            let (desk, mut clock) = (Desk { ppm, ..Desk::default() }, Clock::new());
            let (mut writer, mut written_s, mut read_s) = (Span::EMPTY.writer, 0.0, 0.0);
            let (mut shortest_s, mut longest_s) = (f64::MAX, f64::MIN);
            for callback in desk.callbacks(8.0 * 3600.0) {
                match callback {
                    Callback::Input { at_s, frames } => {
                        writer.latest_s = at_s - written_s;
                        written_s += frames as f64 / desk.input_rate;
                        writer.earliest_s = at_s - written_s;
                    }
                    Callback::Output { at_s, due_s, frames } if written_s > 0.0 => {
                        let (locked, block_s) =
                            (clock.is_locked(), frames as f64 / desk.output_rate);
                        let Some(course) = clock.steer(at_s, block_s, writer, 0.012) else {
                            continue;
                        };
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
                    Callback::Output { .. } => {}
                }
            }
            println!("{ppm:+} ppm: {:.3} to {:.3} ms", shortest_s * 1e3, longest_s * 1e3);
            assert!(longest_s - shortest_s < 0.0005);
        }
    }
}
