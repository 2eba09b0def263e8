//! The parameters: each one's name, range and text, and where it lives in the engine's settings.

mod assign;
mod kind;
mod table;
mod text;

use sordino_dsp::Settings;

pub use self::assign::assign;
pub use self::kind::{Kind, Tap, Value};
pub use self::table::PARAMETERS;
pub use self::text::ValueError;

/// One thing that a user can set.
pub struct Parameter {
    /// Its name on the command line and in saved state. It never changes.
    pub id: &'static str,
    /// Its name in a host.
    pub name: &'static str,
    /// What it does, in a sentence.
    pub help: &'static str,
    /// The values that it takes.
    pub kind: Kind,
    /// Reads it from the settings.
    pub get: fn(&Settings) -> Value,
    /// Writes a value of its kind into the settings.
    pub set: fn(&mut Settings, Value),
}

impl Parameter {
    /// The parameter with this ID, in any case.
    pub fn find(id: &str) -> Option<&'static Self> {
        PARAMETERS.iter().find(|parameter| parameter.id.eq_ignore_ascii_case(id.trim()))
    }

    /// Its value in the default preset.
    pub fn default_value(&self) -> Value {
        (self.get)(&Settings::default())
    }
}
