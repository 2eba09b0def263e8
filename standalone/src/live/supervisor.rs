//! Keeps a plan running while devices and the sound server come and go.

use std::fmt;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::plan::Plan;
use super::route::{Rig, Route};
use crate::devices::{Device, Inventory, Role};

/// How often the streams are looked at, and so how soon a new plan is noticed.
const TICK: Duration = Duration::from_millis(100);
/// How often something that is missing or has failed is tried again, unless it is announced.
const RETRY: Duration = Duration::from_millis(500);

#[derive(Clone, Debug, PartialEq)]
pub enum State {
    /// Sound flows to the output of this name, with the reference unless there is a `warning`.
    Running { output: String, warning: Option<String> },
    /// The device of this name is unplugged.
    Waiting(String),
    /// The cause and the remedy. It is tried again all the same.
    Failed(String),
}

impl fmt::Display for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Running { output, warning: None } => write!(f, "Sending to {output}"),
            Self::Running { output, warning: Some(warning) } => {
                write!(f, "Sending to {output} without the reference: {warning}")
            }
            Self::Waiting(device) => write!(f, "Waiting for {device} to be plugged in"),
            Self::Failed(why) => write!(f, "Silent: {why}"),
        }
    }
}

/// How things stand.
#[derive(Clone, Debug, PartialEq)]
pub struct Status {
    pub state: State,
    pub inventory: Inventory,
    /// How many channels the input has, once it is open.
    pub input_channels: Option<usize>,
}

pub struct Supervisor {
    rig: Rig,
    /// The route, and the part of the plan that it carries out.
    running: Option<(Plan, Route)>,
    /// When to survey again if nothing is announced. Never, while all is well.
    retry_at: Option<Instant>,
}

impl Supervisor {
    pub fn new(rig: Rig) -> Self {
        Self { rig, running: None, retry_at: None }
    }

    /// Waits a moment, and returns whether there is reason to [`Supervisor::reconcile`].
    pub fn watch(&mut self) -> bool {
        let news = self.rig.system.wait(TICK);
        if self.running.as_ref().is_some_and(|(_, route)| !route.is_alive()) {
            self.running = None;
            self.rig.gauges.dropouts.fetch_add(1, Relaxed);
            return true;
        }
        if self.rig.controls.wants_restart.swap(false, Relaxed) {
            self.running = None;
            return true;
        }
        news || self.retry_at.is_some_and(|time| time <= Instant::now())
    }

    /// Runs as much of `plan` as the devices allow.
    pub fn reconcile(&mut self, plan: &Plan) -> Status {
        let mut inventory = self.rig.system.survey();

        let state = self
            .follow(plan, &mut inventory)
            .unwrap_or_else(|why| State::Failed(format!("{why:#}")));
        if !matches!(state, State::Running { .. }) {
            self.running = None;
        }
        let is_well = matches!(state, State::Running { warning: None, .. });
        self.retry_at = (!is_well).then(|| Instant::now() + RETRY);
        let input_channels = self.running.as_ref().map(|(_, route)| route.input_channels);
        Status { state, inventory, input_channels }
    }

    fn follow(&mut self, plan: &Plan, inventory: &mut Inventory) -> Result<State> {
        self.rig.system.offer_microphone(plan.output.is_none())?;
        if plan.output.is_none() && inventory.virtual_microphone.is_none() {
            self.running = None;
            *inventory = self.rig.system.survey();
        }

        let (outlet, output) = plan.outlet(inventory)?;
        let absent = |role, device: Option<&Device>| {
            device
                .filter(|device| inventory.get(role, &device.id).is_none())
                .map(|d| d.name.clone())
        };
        let needed =
            absent(Role::Input, plan.input.device()).or(absent(Role::Output, plan.output.as_ref()));
        if let Some(name) = needed {
            return Ok(State::Waiting(name));
        }

        let unplugged = absent(Role::Reference, plan.reference.as_ref());
        let reference = plan.reference.clone().filter(|_| unplugged.is_none());
        let possible = Plan { reference, ..plan.clone() };
        let route = match self.running.take().filter(|(running, _)| *running == possible) {
            Some((_, route)) => route,
            None => Route::open(&possible, &outlet, &self.rig)?,
        };
        let warning =
            unplugged.map(|name| format!("{name} is unplugged")).or(route.reference_fault.clone());
        self.running = Some((possible, route));
        Ok(State::Running { output, warning })
    }
}

impl Drop for Supervisor {
    fn drop(&mut self) {
        self.running = None;
        // If the server is gone, so is the microphone.
        let _ = self.rig.system.offer_microphone(false);
    }
}
