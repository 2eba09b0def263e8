//! What a front end holds: it hands in a plan, and reads how things stand.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, Receiver, Sender, TryRecvError};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, JoinHandle};

use super::gauges::Gauges;
use super::plan::Plan;
use super::processor::Controls;
use super::recorder::Tap;
use super::route::Rig;
use super::supervisor::{Status, Supervisor};
use crate::devices::System;

pub struct Session {
    status: Arc<Mutex<Status>>,
    gauges: Arc<Gauges>,
    supervisor: Option<(Sender<Plan>, JoinHandle<()>)>,
}

impl Session {
    /// Returns after a first try, whose outcome is in the status.
    pub fn start(system: System, plan: Plan, controls: Arc<Controls>, tap: Option<Tap>) -> Self {
        let gauges = Arc::<Gauges>::default();
        let mut supervisor =
            Supervisor::new(Rig { system, controls, gauges: Arc::clone(&gauges), tap });
        let status = Arc::new(Mutex::new(supervisor.reconcile(&plan)));

        let ((sender, plans), shared) = (mpsc::channel(), Arc::clone(&status));
        let thread = thread::spawn(move || supervise(supervisor, plan, &plans, &shared));
        Self { status, gauges, supervisor: Some((sender, thread)) }
    }

    pub fn status(&self) -> Status {
        self.status.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Moves to another plan, or just takes a new look at the devices.
    pub fn follow(&self, plan: Plan) {
        if let Some((plans, _)) = &self.supervisor {
            let _ = plans.send(plan);
        }
    }

    /// The dropouts, and the delay from the input to the output with what their drivers report.
    pub fn timing(&self) -> String {
        let dropouts = self.gauges.dropouts.load(Relaxed);
        let plural = if dropouts == 1 { "" } else { "s" };
        format!("{:.0} ms delay, {dropouts} dropout{plural}", self.gauges.delay_s() * 1e3)
    }

    /// The input's and the output's, since the last call.
    pub fn take_peaks(&self) -> [f32; 2] {
        self.gauges.peaks.each_ref().map(|peak| peak.swap(0.0, Relaxed))
    }

    /// Stops the sound and removes the virtual microphone, as dropping it does.
    pub fn stop(&mut self) {
        if let Some((plans, thread)) = self.supervisor.take() {
            drop(plans);
            let _ = thread.join();
        }
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.stop();
    }
}

fn supervise(
    mut supervisor: Supervisor,
    mut plan: Plan,
    plans: &Receiver<Plan>,
    status: &Mutex<Status>,
) {
    loop {
        let changed = supervisor.watch();
        match plans.try_recv() {
            Ok(new) => plan = plans.try_iter().last().unwrap_or(new),
            Err(TryRecvError::Empty) if changed => {}
            Err(TryRecvError::Empty) => continue,
            Err(TryRecvError::Disconnected) => return,
        }
        let latest = supervisor.reconcile(&plan);
        *status.lock().unwrap_or_else(PoisonError::into_inner) = latest;
    }
}
