//! WAV, with its broadcast (BWF) and 64-bit (RF64) forms.
//!
//! The general crates convert one sample a call, which costs as much as the engine does, and refuse
//! the wrong sizes that recorders and pipes leave in a header.

mod format;
mod reader;
mod tape;
mod writer;

use std::path::Path;

pub use self::format::Format;
pub use self::reader::Reader;
pub use self::tape::Tape;
pub use self::writer::Writer;

/// A size that is too large for its field, or was not known yet.
const UNKNOWN_SIZE: u32 = u32::MAX;

/// The chunks that still hold for the cleaned audio, such as `bext`, `cue ` and `iXML`, whole.
#[derive(Clone, Default)]
pub struct Notes {
    before_audio: Vec<u8>,
    after_audio: Vec<u8>,
}

pub fn cannot_write(path: &Path, why: impl std::fmt::Display) -> anyhow::Error {
    let name = path.display();
    anyhow::anyhow!("cannot write {name}: {why}. Free some space, or choose another place")
}

fn chunk(id: &[u8; 4], body: &[u8]) -> Vec<u8> {
    [id, &(body.len() as u32).to_le_bytes(), body, &[0][..body.len() % 2]].concat()
}
