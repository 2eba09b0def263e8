//! `sordino live`: the live host with no window.

mod meter;

use std::io::BufRead;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use clap::Args;
use sordino_plugin::editor::Host;
use sordino_plugin::parameters::{Parameter, assign};

use self::meter::Meter;
use crate::choices::Choices;
use crate::devices::{Inventory, Role, System};
use crate::live::{
    BUFFERS_MS, Channel, Controls, DEFAULT_BUFFER_MS, Input, Plan, Recorder, Session, State,
};
use crate::signals;

/// Often enough for a meter, and for Ctrl-C to feel immediate.
const REFRESH: Duration = Duration::from_millis(100);

#[derive(Args)]
pub struct Job {
    /// The microphone
    #[arg(long, value_name = "DEVICE", default_value = "default")]
    input: String,
    /// A WAV file to play over and over in place of the microphone
    #[arg(long = "loop", value_name = "FILE", conflicts_with = "input")]
    file: Option<PathBuf>,
    /// What to take from the input: mono (its first two channels, mixed), stereo, or one's number
    #[arg(long, default_value = "mono")]
    channel: Channel,
    /// Where to play, in place of the virtual microphone
    #[arg(long, value_name = "DEVICE")]
    output: Option<String>,
    /// An input that hears the unwanted sound alone. `default` is what the computer plays
    #[arg(long, value_name = "DEVICE")]
    reference: Option<String>,
    #[command(flatten)]
    choices: Choices,
    /// Keep the cleaned sound in a new WAV file
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// The devices' buffer. A longer one drops out less, and adds delay
    #[arg(long, value_name = "MS", default_value_t = DEFAULT_BUFFER_MS,
          value_parser = clap::value_parser!(u32).range(BUFFERS_MS))]
    buffer: u32,
}

impl Job {
    /// Runs until it is told to stop, and returns a summary.
    pub fn run(&self) -> Result<String> {
        let stop = signals::stop_flag()?;
        let mut system = System::default();
        let plan = self.plan(&system.survey_afresh())?;
        let rate = plan.rate(&mut system)?;
        let controls = Controls::new(&self.choices.settings(rate as f32)?);
        let start_recorder = |path: &PathBuf| Recorder::start(path, rate, self.channel.width());
        let (recorder, tap) = self.record.as_ref().map(start_recorder).transpose()?.unzip();

        let heading = match &plan.reference {
            Some(reference) => {
                format!("Cleaning {}, with {} as the reference", plan.input, reference.name)
            }
            None => format!("Cleaning {}", plan.input),
        };
        let session = Session::start(system, plan, Arc::clone(&controls), tap);
        if let State::Failed(why) | State::Running { warning: Some(why), .. } =
            session.status().state
        {
            drop(session);
            recorder.into_iter().for_each(Recorder::discard);
            bail!(why);
        }

        let meter = Meter::new()?;
        meter.say(&format!("{heading}. Type ID=VALUE to change a parameter, or Ctrl-C to stop"));
        let voice = meter.clone();
        signals::keep_running_in_the_background();
        thread::spawn(move || take_orders(&controls, rate as f32, &voice));

        let recorded = show(session, recorder, meter, &stop);
        recorded.context("the recording is incomplete")
    }

    fn plan(&self, inventory: &Inventory) -> Result<Plan> {
        let find = |role, query: &str| inventory.find(role, query).cloned();
        Ok(Plan {
            input: match &self.file {
                Some(path) => Input::File(path.clone()),
                None => Input::Device(find(Role::Input, &self.input)?),
            },
            channel: self.channel,
            reference: self.reference.as_deref().map(|q| find(Role::Reference, q)).transpose()?,
            output: self.output.as_deref().map(|q| find(Role::Output, q)).transpose()?,
            buffer_ms: self.buffer,
        })
    }
}

/// Shows the session until `stop` is raised, ends it, and returns a summary.
fn show(
    session: Session,
    mut recorder: Option<Recorder>,
    mut meter: Meter,
    stop: &AtomicBool,
) -> Result<String> {
    let (mut said, mut recorded) = (None, Ok(String::new()));
    while !stop.load(Ordering::Relaxed) {
        let state = session.status().state;
        if said.as_ref() != Some(&state) {
            meter.say(&said.insert(state).to_string());
        }
        // A full disk is no reason to cut off a call.
        if let Some(recorder) = recorder.take_if(|recorder| recorder.has_stopped()) {
            recorded = recorder.finish().inspect_err(|why| meter.say(&format!("warning: {why:#}")));
        }
        meter.draw(&session);
        thread::sleep(REFRESH);
    }
    let summary = format!("Stopped: {}\n", session.timing());
    meter.clear();
    drop(session);
    Ok(summary + &recorder.map_or(recorded, Recorder::finish)?)
}

/// Carries out `ID=VALUE` lines until standard input ends.
fn take_orders(controls: &Controls, rate: f32, meter: &Meter) {
    for line in std::io::stdin().lock().split(b'\n').map_while(Result::ok) {
        let (line, mut settings) = (String::from_utf8_lossy(&line), controls.settings());
        if line.trim().is_empty() {
            continue;
        }

        match assign(&mut settings, line.trim(), rate) {
            Ok(parameter @ Parameter { id, kind, get, .. }) => {
                controls.set(parameter, get(&settings));
                meter.say(&format!("{id} = {}", kind.show(get(&settings), rate)));
            }
            Err(why) => meter.say(&format!("error: {why:#}")),
        }
    }
}
