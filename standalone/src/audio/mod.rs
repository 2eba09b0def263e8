//! Audio files, streamed in and out.

mod decoder;
mod edit_list;
mod opus;
mod packets;
mod queue;
mod reader;
mod resampler;
mod wav;
mod writer;

pub use self::reader::{NotAudio, Reader, STANDARD_STREAM};
pub use self::wav::{Format, Tape};
pub use self::writer::{Container, Writer, has_audio_extension};
