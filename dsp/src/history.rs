//! The recent past of a signal.

/// How far past the newest sample [`History::since`] may be read: one chunk of the widest kernel.
pub const OVERREAD: usize = 64;

/// A ring that stores each sample twice, so that any stretch of it is one slice.
pub(crate) struct History {
    samples: Vec<f32>,
    capacity: usize,
    /// Where the next sample goes. Always below `capacity`.
    next: usize,
    /// How many of the newest samples are zero, up to `capacity`.
    silence: usize,
}

impl History {
    /// A silent past of `capacity` samples.
    pub fn new(capacity: usize) -> Self {
        Self { samples: vec![0.0; 2 * capacity + OVERREAD], capacity, next: 0, silence: capacity }
    }

    pub fn clear(&mut self) {
        if !self.is_silent() {
            self.samples.fill(0.0);
            self.silence = self.capacity;
        }
    }

    /// Appends up to `capacity` samples.
    #[inline]
    pub fn push(&mut self, new: &[f32]) {
        let zeros = trailing_zeros(new);
        if zeros < new.len() {
            self.silence = 0;
        } else if self.is_silent() {
            return;
        }
        self.silence = (self.silence + zeros).min(self.capacity);

        let (before_wrap, after_wrap) = new.split_at(new.len().min(self.capacity - self.next));
        for copy in self.samples.chunks_exact_mut(self.capacity).take(2) {
            copy[self.next..][..before_wrap.len()].copy_from_slice(before_wrap);
            if !after_wrap.is_empty() {
                copy[..after_wrap.len()].copy_from_slice(after_wrap);
            }
        }
        self.next = (self.next + new.len()) % self.capacity;
    }

    /// `count` samples, oldest first, of which the last came `delay` samples before the newest.
    #[inline]
    pub fn window(&self, count: usize, delay: usize) -> &[f32] {
        &self.since(count + delay)[..count]
    }

    /// The newest `count` samples, oldest first, and after them at least [`OVERREAD`] stale ones.
    #[inline]
    pub fn since(&self, count: usize) -> &[f32] {
        &self.samples[self.next + self.capacity - count..]
    }

    /// Whether all of it is digital silence.
    pub fn is_silent(&self) -> bool {
        self.silence == self.capacity
    }

    /// How many of the newest samples are digital silence.
    pub fn silence(&self) -> usize {
        self.silence
    }
}

/// How many of the last `samples` are zero. A silent block is the usual case, and is found fast.
#[inline]
pub fn trailing_zeros(samples: &[f32]) -> usize {
    if samples.last() == Some(&0.0) && samples.iter().fold(0, |any, x| any | x.to_bits()) == 0 {
        return samples.len();
    }
    samples.iter().rev().take_while(|&&x| x == 0.0).count()
}
