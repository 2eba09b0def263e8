//! A list of numbers that any thread may write or read, and that the audio thread never waits for.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU64, AtomicUsize, fence};
use std::thread::yield_now;

use atomic_float::AtomicF32;

/// Counts the writes. It is odd during one, and a read that spans a change of it is thrown away.
pub type Edition = u64;

pub struct Slate {
    values: Box<[AtomicF32]>,
    length: AtomicUsize,
    edition: AtomicU64,
}

impl Slate {
    pub fn new(capacity: usize) -> Self {
        let values = (0..capacity).map(|_| AtomicF32::new(0.0)).collect();
        Self { values, length: AtomicUsize::new(0), edition: AtomicU64::new(0) }
    }

    pub fn edition(&self) -> Edition {
        self.edition.load(Acquire)
    }

    /// Writes over the edition `seen`, unless another has come since. A list that is too long
    /// leaves the slate empty.
    pub fn try_write(&self, seen: Edition, values: &[f32]) -> Option<Edition> {
        self.edition.compare_exchange(seen & !1, seen | 1, Acquire, Relaxed).ok()?;
        fence(Release);
        let values = if values.len() <= self.values.len() { values } else { &[] };
        self.values.iter().zip(values).for_each(|(slot, &value)| slot.store(value, Relaxed));
        self.length.store(values.len(), Relaxed);
        self.edition.store((seen | 1) + 1, Release);
        Some((seen | 1) + 1)
    }

    /// Replaces `values` with the list, unless it is being written.
    pub fn try_read(&self, values: &mut Vec<f32>) -> Option<Edition> {
        let edition = self.edition();
        values.clear();
        values
            .extend(self.values[..self.length.load(Relaxed)].iter().map(|slot| slot.load(Relaxed)));
        fence(Acquire);
        (edition.is_multiple_of(2) && self.edition.load(Relaxed) == edition).then_some(edition)
    }

    /// For threads that may wait.
    pub fn replace(&self, values: &[f32]) {
        while self.try_write(self.edition(), values).is_none() {
            yield_now();
        }
    }

    /// Likewise.
    pub fn copy(&self) -> Vec<f32> {
        let mut values = vec![];
        while self.try_read(&mut values).is_none() {
            yield_now();
        }
        values
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reader_never_sees_a_mix_of_two_writers_lists() {
        let slate = Slate::new(500);
        std::thread::scope(|threads| {
            for length in [300, 500] {
                let (slate, list) = (&slate, vec![length as f32; length]);
                threads.spawn(move || (0..2_000).for_each(|_| slate.replace(&list)));
            }
            for list in (0..2_000).map(|_| slate.copy()) {
                assert!(list.iter().all(|&x| x == list.len() as f32));
            }
        });
        assert_eq!(slate.edition(), 2 * 4_000);
    }

    #[test]
    fn a_write_does_not_cover_one_that_it_has_not_seen() {
        let slate = Slate::new(1);
        let seen = slate.edition();
        slate.replace(&[1.0]);
        assert_eq!(slate.try_write(seen, &[2.0]), None);
        assert_eq!(slate.copy(), [1.0]);
    }
}
