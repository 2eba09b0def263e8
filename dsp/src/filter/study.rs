//! What the filters on samples show to the theory.

use super::step::Steps;
use crate::scope::FRAMES;
use crate::settings::{FilterSettings, Settings};

/// The part of a [`Scope`](crate::Scope) that [`Evidence`](crate::theory::Evidence) reads. It is
/// empty unless a filter on samples has been learning.
pub struct Study {
    /// x(n) and e(n) in the first channel, and in the second if that is linked to it.
    pub(crate) channels: [[Vec<f32>; 2]; 2],
    pub(crate) settings: FilterSettings,
    pub(crate) steps: Steps,
    /// How many samples the weights have learned from since they were zero.
    pub(crate) age: u64,
}

impl Default for Study {
    fn default() -> Self {
        Self {
            channels: [(); 2].map(|()| [(); 2].map(|()| Vec::with_capacity(FRAMES))),
            settings: Settings::default().filter,
            steps: Steps::default(),
            age: 0,
        }
    }
}

impl Study {
    pub(crate) fn clear(&mut self) {
        self.channels.as_flattened_mut().iter_mut().for_each(Vec::clear);
    }
}
