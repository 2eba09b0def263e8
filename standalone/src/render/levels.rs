//! How loud a stream is, overall and in its pauses, in constant memory.

/// Short enough to fit between words.
const WINDOW_S: f32 = 0.05;
/// The pauses are this share of the windows, the quietest.
const PAUSES: f64 = 0.1;
/// The histogram reaches this many whole dB under full scale.
const DEPTH_DB: usize = 200;

pub struct Levels {
    window: usize,
    filled: usize,
    window_energy: f64,
    /// For each dB under full scale, how many windows were that loud, and their powers' sum.
    histogram: [(u64, f64); DEPTH_DB],
}

impl Levels {
    pub fn new(rate: f32) -> Self {
        let window = (WINDOW_S * rate) as usize;
        Self { window, filled: 0, window_energy: 0.0, histogram: [(0, 0.0); DEPTH_DB] }
    }

    /// Takes in this `range` of each channel.
    pub fn add(&mut self, channels: &[Vec<f32>], mut range: std::ops::Range<usize>) {
        while !range.is_empty() {
            let count = range.len().min(self.window - self.filled);
            let parts = channels.iter().map(|channel| energy(&channel[range.start..][..count]));
            self.window_energy += parts.sum::<f64>();
            (self.filled, range.start) = (self.filled + count, range.start + count);
            if self.filled == self.window {
                let power =
                    std::mem::take(&mut self.window_energy) / (self.window * channels.len()) as f64;
                // Digital silence is no pause in a room, and a fault has no level.
                if power.is_normal() {
                    let slot =
                        &mut self.histogram[((-10.0 * power.log10()) as usize).min(DEPTH_DB - 1)];
                    *slot = (slot.0 + 1, slot.1 + power);
                }
                self.filled = 0;
            }
        }
    }

    /// In dBFS, unless there was no sound.
    pub fn overall_db(&self) -> Option<f64> {
        self.quietest_db(1.0)
    }

    /// Likewise.
    pub fn pauses_db(&self) -> Option<f64> {
        self.quietest_db(PAUSES)
    }

    fn quietest_db(&self, share: f64) -> Option<f64> {
        let wanted = share * self.histogram.iter().map(|slot| slot.0).sum::<u64>() as f64;
        let (mut count, mut total) = (0.0, 0.0);
        for &(windows, power) in self.histogram.iter().rev() {
            if count < wanted {
                (count, total) = (count + windows as f64, total + power);
            }
        }
        (count > 0.0).then(|| 10.0 * (total / count).log10())
    }
}

/// In lanes, so that it vectorises.
fn energy(samples: &[f32]) -> f64 {
    let (groups, rest) = samples.as_chunks::<16>();
    let mut lanes = [0.0; 16];
    groups.iter().for_each(|group| lanes.iter_mut().zip(group).for_each(|(sum, x)| *sum += x * x));
    lanes.into_iter().chain(rest.iter().map(|x| x * x)).map(f64::from).sum()
}
