//! The live host: devices in, the engine, a device out.
//!
//! ```text
//! input or file ──► bridge ──┐
//!                            ├──► processor ──► output
//! reference ──────► bridge ──┘         └──────► recorder
//! ```
//!
//! Every device has a clock of its own. The engine runs on the output's, in its callback, and a
//! bridge resamples each input to it. A supervisor thread opens all this as a route, and opens
//! another whenever a device comes or goes. Front ends see only the [`Session`].

mod bridge;
mod clock;
mod cushion;
mod gauges;
mod looper;
mod pipeline;
mod plan;
mod processor;
mod recorder;
mod route;
mod session;
#[cfg(test)]
mod simulation;
mod supervisor;

pub use self::plan::{BUFFERS_MS, Channel, DEFAULT_BUFFER_MS, Input, Plan};
pub use self::processor::Controls;
pub use self::recorder::Recorder;
pub use self::session::Session;
pub use self::supervisor::{State, Status};

/// Left and right. Mono sound is on both.
type Frame = [f32; 2];

/// The most frames that are resampled and cleaned at once. Callbacks are cut to this.
const BLOCK: usize = 512;
