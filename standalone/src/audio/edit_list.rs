//! Which part of an M4A file is the recording. Symphonia also gives the encoder's padding.

use std::fs::File;
use std::io::{BufRead, BufReader, Seek};
use std::ops::Range;

use mp4parse::TrackType;
use symphonia::core::formats::{FormatReader, Track};

/// By the edit list, in seconds.
pub fn of_mp4(mut file: &File) -> Option<Range<f64>> {
    file.rewind().ok()?;
    let mut file = BufReader::new(file);
    file.fill_buf().ok()?.get(4..8).filter(|id| id == b"ftyp")?;
    let movie = mp4parse::read_mp4(&mut file).ok()?;
    let track = movie.tracks.iter().find(|track| track.track_type == TrackType::Audio)?;
    let start = track.media_time?.0 as f64 / track.timescale?.0 as f64;
    // A fragmented file does not know its length, and says zero.
    let length = track.edited_duration.filter(|length| length.0 > 0);
    let ticks = movie.timescale?.0 as f64;
    Some(start..length.map_or(f64::INFINITY, |length| start + length.0 as f64 / ticks))
}

/// The edit list's clock is coarse, so the track's own length counts where it is shorter.
pub fn in_frames(seconds: Range<f64>, rate: u32, track: &Track) -> Range<u64> {
    let frame = |seconds: f64| (seconds * f64::from(rate)).round() as u64;
    let stated = track.num_frames.filter(|_| seconds.end.is_finite()).unwrap_or(u64::MAX);
    frame(seconds.start)..frame(seconds.end).min(stated)
}

/// By the tag that Apple's encoders write: in hexadecimal, a zero, the delay, the padding and the
/// length.
pub fn of_itunes(container: &mut dyn FormatReader) -> Option<Range<u64>> {
    let metadata = container.metadata();
    let tags = &metadata.current()?.media.tags;
    let text = tags.iter().find(|tag| tag.raw.key.ends_with(":iTunSMPB"))?.raw.value.to_string();
    let field = |index| u64::from_str_radix(text.split_whitespace().nth(index)?, 16).ok();
    let (delay, length) = (field(1)?, field(3).filter(|&length| length > 0)?);
    Some(delay..delay.saturating_add(length))
}
