//! Sordino's parameters, presets and editor, which every front end shares, and the VST3 and CLAP plugin.

#![warn(missing_docs)]

pub mod editor;
mod host_params;
pub mod link;
pub mod parameters;
mod plugin;
pub mod presets;
pub mod saved;
pub mod state;
mod window;

pub use plugin::exports::clap_entry;
pub use plugin::{Sordino, VST3_CLASS_ID};
