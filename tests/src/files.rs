//! WAV files, through a library that shares no code with Sordino's own, and the built products.

use std::path::{Path, PathBuf};
use std::process::Command;

use hound::{SampleFormat, WavReader, WavSpec, WavWriter};

use crate::RATE;

/// The top of the repository.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// Where Cargo builds.
pub fn target() -> PathBuf {
    root().join(std::env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into()))
}

/// The release build of `sordino`.
pub fn program() -> PathBuf {
    target().join("release").join(format!("sordino{}", std::env::consts::EXE_SUFFIX))
}

/// The channels of a file, with full scale at 1.
pub fn read(path: &Path) -> Vec<Vec<f32>> {
    let mut reader = WavReader::open(path).unwrap();
    let WavSpec { channels, bits_per_sample, sample_format, .. } = reader.spec();
    let full_scale = 2f32.powi(i32::from(bits_per_sample) - 1);
    let all: Vec<f32> = match sample_format {
        SampleFormat::Float => reader.samples().map(Result::unwrap).collect(),
        SampleFormat::Int => {
            reader.samples::<i32>().map(|x| x.unwrap() as f32 / full_scale).collect()
        }
    };
    let count = usize::from(channels);
    (0..count).map(|q| all.iter().skip(q).step_by(count).copied().collect()).collect()
}

/// Writes 32-bit floats at [`RATE`].
pub fn write(path: &Path, channels: &[Vec<f32>]) {
    let spec = WavSpec {
        channels: channels.len() as u16,
        sample_rate: RATE as u32,
        bits_per_sample: 32,
        sample_format: SampleFormat::Float,
    };
    let mut writer = WavWriter::create(path, spec).unwrap();
    for n in 0..channels[0].len() {
        channels.iter().for_each(|channel| writer.write_sample(channel[n]).unwrap());
    }
    writer.finalize().unwrap();
}

/// What the release build of `sordino render` makes of `input`.
pub fn render(
    input: &[Vec<f32>],
    reference: &[Vec<f32>],
    preset: &str,
    sets: &[&str],
) -> Vec<Vec<f32>> {
    let folder = tempfile::tempdir().unwrap();
    let mut command = Command::new(program());
    command.current_dir(&folder).args(["render", "in.wav", "out.wav", "--preset", preset]);
    command.args(sets.iter().flat_map(|set| ["--set", set]));
    write(&folder.path().join("in.wav"), input);
    if !reference.is_empty() {
        write(&folder.path().join("reference.wav"), reference);
        command.args(["--reference", "reference.wav"]);
    }
    let done = command.output().expect("`cargo xtask bundle` builds the program");
    assert!(done.status.success(), "{}", String::from_utf8_lossy(&done.stderr));
    read(&folder.path().join("out.wav"))
}
