//! What passes between an engine on the audio thread and the rest of a front end.
//!
//! The audio thread touches only atomics and ring buffers. The editor lends it empty scopes, and
//! gets them back full, so with no editor open it records nothing.

mod processor;
mod slate;

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Mutex, PoisonError};

use atomic_float::AtomicF32;
use ringbuf::traits::{Consumer, Producer, Split};
use ringbuf::{HeapCons, HeapProd, HeapRb};
use sordino_dsp::{Scope, Stage};

pub use self::processor::Processor;
use self::slate::Slate;

/// The stages that can be frozen.
pub const STAGES: [Stage; 2] = [Stage::Filter, Stage::Noise];
/// The time that one scope covers, and so the time between two pictures.
pub const SCOPE_S: f32 = 0.025;
/// Enough that an editor may fall a few pictures behind.
const SCOPES: usize = 8;

/// One is shared by a front end's [`Processor`] and its editor, and outlives both.
pub struct Link {
    rate: AtomicF32,
    latency: AtomicUsize,
    watched: AtomicBool,
    /// In the order of [`STAGES`].
    stages: [StageLink; 2],
    /// Never locked on the audio thread.
    lender: Mutex<Option<Lender>>,
}

struct StageLink {
    relearn: AtomicBool,
    /// Freeze is on, but what was frozen is missing or does not fit, so the stage is learning.
    thawed: AtomicBool,
    memory: Slate,
}

/// One side's ends of the two rings that scopes go round in.
struct Ends {
    outgoing: HeapProd<Box<Scope>>,
    incoming: HeapCons<Box<Scope>>,
}

struct Lender {
    ends: Ends,
    lent: usize,
}

impl Default for Link {
    fn default() -> Self {
        Self {
            rate: AtomicF32::new(48_000.0),
            latency: AtomicUsize::new(0),
            watched: AtomicBool::new(false),
            stages: STAGES.map(|stage| StageLink {
                relearn: AtomicBool::new(false),
                thawed: AtomicBool::new(false),
                memory: Slate::new(stage.max_memory()),
            }),
            lender: Mutex::new(None),
        }
    }
}

impl Link {
    /// The sample rate of the latest processor, in Hz.
    pub fn rate(&self) -> f32 {
        self.rate.load(Relaxed)
    }

    /// Its latency, in samples.
    pub fn latency(&self) -> usize {
        self.latency.load(Relaxed)
    }

    /// What a stage had learned when it was last frozen, to be saved.
    pub fn memory(&self, stage: Stage) -> Vec<f32> {
        self.stage(stage).memory.copy()
    }

    /// Gives a stage a saved memory, which it takes as soon as it is frozen.
    pub fn set_memory(&self, stage: Stage, memory: &[f32]) {
        self.stage(stage).memory.replace(memory);
    }

    pub(crate) fn relearn(&self, stage: Stage) {
        self.stage(stage).relearn.store(true, Relaxed);
    }

    pub(crate) fn is_thawed(&self, stage: Stage) -> bool {
        self.stage(stage).thawed.load(Relaxed)
    }

    fn stage(&self, stage: Stage) -> &StageLink {
        &self.stages[stage as usize]
    }

    /// Lays new rings, and returns the audio thread's ends.
    fn connect(&self) -> Ends {
        let [(lend, borrow), (give_back, take_back)] =
            [(); 2].map(|()| HeapRb::new(SCOPES).split());
        let lender = Lender { ends: Ends { outgoing: lend, incoming: take_back }, lent: 0 };
        *self.lender.lock().unwrap_or_else(PoisonError::into_inner) = Some(lender);
        Ends { outgoing: give_back, incoming: borrow }
    }
}

/// The audio thread records for as long as this lives.
pub(crate) struct Watch(Arc<Link>);

impl Watch {
    pub fn new(link: &Arc<Link>) -> Self {
        let watch = Self(Arc::clone(link));
        // What is left from the last time is stale.
        watch.take(|_| {});
        link.watched.store(true, Relaxed);
        watch
    }

    /// Shows `read` each scope that has come back, oldest first, and lends it again.
    pub fn take(&self, mut read: impl FnMut(&Scope)) {
        let mut lender = self.0.lender.lock().unwrap_or_else(PoisonError::into_inner);
        let Some(Lender { ends, lent }) = &mut *lender else { return };
        ends.outgoing.push_iter((*lent..SCOPES).map(|_| Box::default()));
        *lent = SCOPES;
        ends.outgoing.push_iter(ends.incoming.pop_iter().map(|mut scope| {
            read(&scope);
            scope.clear();
            scope
        }));
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.0.watched.store(false, Relaxed);
    }
}
