//! Gains that move without a click.

/// Long enough not to click, short enough to feel immediate.
const RAMP_S: f32 = 0.02;

/// A gain that moves to its target in a straight line.
#[derive(Clone, Copy)]
pub(crate) struct Ramp {
    target: f32,
    slope: f32,
    remaining: usize,
    duration: usize,
}

impl Ramp {
    pub fn new(value: f32, rate: f32) -> Self {
        Self { target: value, slope: 0.0, remaining: 0, duration: (RAMP_S * rate) as usize }
    }

    pub fn aim(&mut self, target: f32) {
        if target != self.target {
            self.slope = (target - self.at(0)) / self.duration as f32;
            self.target = target;
            self.remaining = self.duration;
        }
    }

    /// The value `frames` from now.
    #[inline(always)]
    pub fn at(&self, frames: usize) -> f32 {
        self.target - self.slope * self.remaining.saturating_sub(frames) as f32
    }

    /// Scales `samples`, and moves on by as many.
    #[inline(always)]
    pub fn apply(&mut self, samples: &mut [f32]) {
        if !self.rests_at(1.0) {
            samples.iter_mut().enumerate().for_each(|(n, x)| *x *= self.at(n));
            self.advance(samples.len());
        }
    }

    pub fn advance(&mut self, frames: usize) {
        self.remaining = self.remaining.saturating_sub(frames);
    }

    pub fn finish(&mut self) {
        self.remaining = 0;
    }

    pub fn rests_at(&self, value: f32) -> bool {
        self.remaining == 0 && self.target == value
    }
}

/// A weighted sum of two signals, whose weights ramp.
#[derive(Clone, Copy)]
pub(crate) struct Blend([Ramp; 2]);

impl Blend {
    /// The weights that leave the first signal as it is.
    pub const FIRST: [f32; 2] = [1.0, 0.0];
    /// The weights that replace it with the second.
    pub const SECOND: [f32; 2] = [0.0, 1.0];

    pub fn new(rate: f32) -> Self {
        Self(Self::FIRST.map(|weight| Ramp::new(weight, rate)))
    }

    pub fn aim(&mut self, weights: [f32; 2]) {
        self.0.iter_mut().zip(weights).for_each(|(ramp, weight)| ramp.aim(weight));
    }

    /// Writes the sum over `first`. The ramps stay put, so that every channel gets the same.
    #[inline(always)]
    pub fn apply(&self, first: &mut [f32], second: &[f32]) {
        let [a, b] = self.0;
        let pairs = first.iter_mut().zip(second);
        if a.remaining + b.remaining > 0 {
            pairs.enumerate().for_each(|(i, (x, y))| *x = a.at(i) * *x + b.at(i) * y);
        } else if !self.rests_at(Self::FIRST) {
            pairs.for_each(|(x, y)| *x = a.target * *x + b.target * y);
        }
    }

    pub fn advance(&mut self, frames: usize) {
        self.0.iter_mut().for_each(|ramp| ramp.advance(frames));
    }

    pub fn finish(&mut self) {
        self.0.iter_mut().for_each(Ramp::finish);
    }

    pub fn rests_at(&self, weights: [f32; 2]) -> bool {
        self.0[0].rests_at(weights[0]) && self.0[1].rests_at(weights[1])
    }
}
