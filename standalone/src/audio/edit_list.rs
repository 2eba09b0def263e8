//! Which part of an M4A file is the recording. Symphonia also gives the encoder's padding.

use std::fs::File;
use std::io::{BufReader, Read, Seek, SeekFrom};
use std::ops::Range;

use mp4parse::TrackType;
use symphonia::core::formats::{FormatReader, Track};

/// Real files have a handful of boxes ahead of their index.
const MAX_BOXES: usize = 100;
/// In frames: a few packets.
const MAX_PADDING: u64 = 8192;
/// An edit list counts in 1000ths or 600ths of a second.
const TICK_S: f64 = 0.002;

/// By the edit list, in seconds.
pub fn of_mp4(file: &File) -> Option<Range<f64>> {
    let size = find_index(file)?;
    let movie = mp4parse::read_mp4(&mut BufReader::new(file.take(size))).ok()?;
    let track = movie.tracks.iter().find(|track| track.track_type == TrackType::Audio)?;
    let start = track.media_time?.0 as f64 / track.timescale?.0 as f64;
    // A fragmented file does not know its length, and says zero.
    let length = track.edited_duration.filter(|length| length.0 > 0);
    let ticks = movie.timescale?.0 as f64;
    Some(start..length.map_or(f64::INFINITY, |length| start + length.0 as f64 / ticks))
}

/// Goes to the `moov` box and returns its size. mp4parse would read all of the audio to get there.
fn find_index(mut file: &File) -> Option<u64> {
    let mut at = 0;
    for _ in 0..MAX_BOXES {
        let mut header = [[0; 4]; 4];
        file.seek(SeekFrom::Start(at))
            .and_then(|_| file.read_exact(header.as_flattened_mut()))
            .ok()?;
        let size = match u32::from_be_bytes(header[0]) {
            1 => u64::from_be_bytes(header[2..].as_flattened().try_into().ok()?),
            size => size.into(),
        };
        match &header[1] {
            b"moov" => return file.seek(SeekFrom::Start(at)).ok().map(|_| size),
            id if at == 0 && id != b"ftyp" => break,
            _ => at = at.checked_add(size)?,
        }
    }
    None
}

/// The edit list's clock is coarse, so the track's own length counts unless that is longer. An edit
/// that ends long before that may be the first of several, and must not lose the rest.
pub fn in_frames(seconds: Range<f64>, rate: u32, track: &Track) -> Range<u64> {
    let frame = |seconds: f64| (seconds * f64::from(rate)).round() as u64;
    let (start, end) = (frame(seconds.start), frame(seconds.end));
    let stated = track.num_frames.filter(|&stated| stated.abs_diff(end) <= MAX_PADDING);
    start..stated.map_or(u64::MAX, |stated| if stated > end + frame(TICK_S) { end } else { stated })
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
