//! Sordino's parameters and presets, which every front end shares, and the VST3 and CLAP plugin.

#![warn(missing_docs)]

mod host_params;
pub mod parameters;
mod plugin;
pub mod presets;
pub mod state;

pub use plugin::exports::clap_entry;
pub use plugin::{Sordino, VST3_CLASS_ID};
