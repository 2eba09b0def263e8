//! Streaming WAV input and output.
//!
//! The general crates convert one sample a call, which costs as much as the engine does, and refuse
//! the wrong sizes that recorders and pipes leave in a header.

mod format;
mod reader;
mod tape;
mod writer;

pub use self::format::Format;
pub use self::reader::Reader;
pub use self::tape::Tape;
pub use self::writer::Writer;
