//! The program, as a user runs it.

mod formats;
mod scripts;

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use sordino_dsp::Settings;
use sordino_plugin::parameters::PARAMETERS;
use sordino_plugin::presets::PRESETS;
use sordino_tests::measure::{gain_db, peak};
use sordino_tests::signals::{add, fan, hiss, room, speech, through};
use sordino_tests::{between, files, run, samples};

/// A folder that holds `in.wav`.
struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        files::write(&folder.path("in.wav"), &[noisy()]);
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_sordino"));
        command.current_dir(&self.0).args(arguments.split(' '));
        command
    }

    fn contents(&self) -> Vec<(PathBuf, Option<Vec<u8>>)> {
        let paths = fs::read_dir(&self.0).unwrap().map(|entry| entry.unwrap().path());
        let mut contents: Vec<_> = paths.map(|path| (path.clone(), fs::read(path).ok())).collect();
        contents.sort();
        contents
    }

    /// Returns all that it printed.
    fn succeeds(&self, arguments: &str) -> String {
        let done = self.command(arguments).output().unwrap();
        let printed = String::from_utf8([done.stdout, done.stderr].concat()).unwrap();
        assert!(done.status.success(), "{arguments}: {printed}");
        printed
    }

    /// It must name the cause and the remedy, and change no file.
    fn fails(&self, arguments: &str, cause: &str, remedy: &str) {
        let (before, done) = (self.contents(), self.command(arguments).output().unwrap());
        let message = String::from_utf8(done.stderr).unwrap();
        assert_eq!(done.status.code(), Some(1), "{arguments}: {message}");
        assert!(message.contains(cause) && message.contains(remedy), "{arguments}: {message}");
        assert!(self.contents() == before, "{arguments} changed a file");
    }

    /// The file that these bytes are rendered to.
    fn render(&self, wav: &[u8], options: &str) -> Vec<u8> {
        fs::write(self.path("given.wav"), wav).unwrap();
        self.succeeds(format!("render given.wav out.wav --force {options}").trim_end());
        fs::read(self.path("out.wav")).unwrap()
    }
}

fn noisy() -> Vec<f32> {
    add(&speech(-24.0)[..samples(1.5)], &fan(samples(1.5), -36.0, 1))
}

fn chunk(id: &[u8; 4], body: &[u8]) -> Vec<u8> {
    [id, &(body.len() as u32).to_le_bytes(), body, &[0][..body.len() % 2]].concat()
}

fn format(tag: u16, channels: u16, rate: u32, bits: u16) -> Vec<u8> {
    let frame = channels * bits / 8;
    let words = |a: u16, b: u16| [a.to_le_bytes(), b.to_le_bytes()].concat();
    let rates = [rate, rate * u32::from(frame)].map(u32::to_le_bytes).concat();
    chunk(b"fmt ", &[words(tag, channels), rates, words(frame, bits)].concat())
}

fn wav(chunks: &[&[u8]]) -> Vec<u8> {
    chunk(b"RIFF", &[b"WAVE", &chunks.concat()[..]].concat())
}

fn random_bytes(count: usize) -> Vec<u8> {
    let mut random = fastrand::Rng::with_seed(1);
    (0..count).map(|_| random.u8(..)).collect()
}

#[test]
fn the_output_is_the_engines_with_the_latency_taken_out() {
    let folder = Folder::new();
    let summary = folder.succeeds("render in.wav out.wav");
    assert!(files::read(&folder.path("out.wav")) == [run::clean(&Settings::default(), &noisy())]);
    assert!(summary.contains("1.5 s, mono, 48000 Hz, 32-bit float") && summary.contains("Pauses"));
}

#[test]
fn bypass_gives_back_the_very_file_at_any_width_and_length() {
    let folder = Folder::new();
    for (channels, rate, bits) in
        [(1, 8_000, 8), (2, 44_100, 16), (1, 96_000, 24), (6, 192_000, 24)]
    {
        for frames in [0, 1, 333, 20_001] {
            let audio = random_bytes(frames * usize::from(channels * bits / 8));
            let file = wav(&[&format(1, channels, rate, bits), &chunk(b"data", &audio)]);
            assert!(
                folder.render(&file, "--set bypass=on") == file,
                "{bits} bits, {frames} frames"
            );
        }
    }
}

#[test]
fn wide_samples_keep_their_format() {
    let (folder, signal) = (Folder::new(), hiss(1_000, -20.0, 1));
    let integers: Vec<u8> =
        signal.iter().flat_map(|x| ((x * 1e9) as i32 | 1).to_le_bytes()).collect();
    let doubles: Vec<u8> =
        signal.iter().flat_map(|&x| (f64::from(x) / 3.0).to_le_bytes()).collect();
    for (header, audio) in
        [(format(1, 2, 48_000, 32), integers), (format(3, 2, 48_000, 64), doubles)]
    {
        let output = folder.render(&wav(&[&header, &chunk(b"data", &audio)]), "--set bypass=on");
        assert!(output[12..].starts_with(&header) && output.ends_with(&audio));
    }
}

#[test]
fn integer_output_saturates_and_says_so() {
    let folder = Folder::new();
    let audio = [20_000i16, -20_000, 100].map(i16::to_le_bytes).concat();
    fs::write(folder.path("loud.wav"), wav(&[&format(1, 1, 48_000, 16), &chunk(b"data", &audio)]))
        .unwrap();
    let printed = folder.succeeds("render loud.wav out.wav --set mix=0 --set output=20");
    let mut reader = hound::WavReader::open(folder.path("out.wav")).unwrap();
    assert_eq!(
        reader.samples().map(Result::unwrap).collect::<Vec<i16>>(),
        [32_767, -32_768, 1_000]
    );
    assert!(printed.contains("2 samples were clipped"));
}

#[test]
fn files_as_recorders_leave_them_give_the_same_result() {
    let (folder, header, audio) = (Folder::new(), format(1, 1, 48_000, 16), random_bytes(4_000));
    let (data, odd) = (chunk(b"data", &audio), chunk(b"JUNK", b"odd"));
    let sized = |size: u32| [b"data", &size.to_le_bytes(), &audio[..]].concat();
    let expected = folder.render(&wav(&[&header, &data]), "");
    for (what, file) in [
        ("other chunks", wav(&[&odd, &header, &odd, &data, &odd])),
        ("a crash", wav(&[&header, &sized(0)])),
        ("a crash long after the last header", wav(&[&header, &sized(1_000)])),
        ("a tag at the end", [wav(&[&header, &data]), b"TAG".to_vec(), vec![b'a'; 125]].concat()),
        ("filler with no pad byte", wav(&[&odd[..11], &header, &data])),
        ("zeros after the last chunk", [wav(&[&header, &data, &odd]), vec![0; 9_000]].concat()),
        ("a pipe", wav(&[&header, &sized(u32::MAX)])),
        ("cut short in mid-sample", [wav(&[&header, &sized(9_000)]), vec![1]].concat()),
    ] {
        assert!(folder.render(&file, "") == expected, "{what}");
    }
    let empty = wav(&[&header, &chunk(b"data", &[])]);
    assert!(folder.render(&wav(&[&header, &chunk(b"data", &[]), &odd]), "") == empty);
}

#[test]
fn no_damage_to_a_header_makes_it_panic() {
    let (folder, mut random) = (Folder::new(), fastrand::Rng::with_seed(2));
    for _ in 0..150 {
        let mut file = wav(&[&format(1, 2, 48_000, 16), &chunk(b"data", &random_bytes(400))]);
        (0..2).for_each(|_| {
            file[random.usize(12..44)] = [0, 1, 255, random.u8(..)][random.usize(..4)]
        });
        fs::write(folder.path("bad.wav"), &file).unwrap();
        let done = folder.command("render bad.wav out.wav --force").output().unwrap();
        assert!(matches!(done.status.code(), Some(0 | 1)), "{:?}", &file[..44]);
    }
}

#[test]
fn a_reference_is_cancelled_and_is_silent_after_its_end() {
    let (folder, reference) = (Folder::new(), hiss(samples(3.0), -20.0, 1));
    let echo = through(&reference, &room(100, 2));
    files::write(&folder.path("in.wav"), std::slice::from_ref(&echo));
    files::write(&folder.path("ref.wav"), &[between(&reference, 0.0, 2.0).to_vec()]);
    folder.succeeds(
        "render in.wav out.wav --reference ref.wav --preset reference --set filter.length=5ms",
    );
    let output = files::read(&folder.path("out.wav")).remove(0);
    let gain = gain_db(between(&echo, 1.0, 2.0), between(&output, 1.0, 2.0));
    assert!(gain < -50.0, "{gain} dB");
    assert!(between(&output, 2.1, 3.0) == between(&echo, 2.1, 3.0));

    let diverging = "--reference ref.wav --set filter.rule=fixed --set filter.step=50";
    assert!(
        folder.succeeds(&format!("render in.wav out.wav --force {diverging}")).contains("diverged")
    );
    assert!(peak(&files::read(&folder.path("out.wav"))[0]) < 1.0);
}

#[test]
fn each_mistake_gets_its_cause_and_remedy_and_harms_nothing() {
    let folder = Folder::new();
    let file = |name, bytes: &[u8]| fs::write(folder.path(name), bytes).unwrap();
    let silent = |header: Vec<u8>| wav(&[&header, &chunk(b"data", &[0; 132])]);
    file("song.mp3", b"Words, and so on and so forth");
    file("empty.wav", b"");
    file("headless.wav", &wav(&[&format(1, 1, 48_000, 16)]));
    file("gsm.wav", &silent(format(0x31, 1, 48_000, 4)));
    file("slow.wav", &silent(format(1, 1, 4_000, 16)));
    file("wide.wav", &silent(format(1, 33, 48_000, 16)));
    fs::hard_link(folder.path("in.wav"), folder.path("link.wav")).unwrap();
    for (arguments, cause, remedy) in [
        ("missing.wav out.wav", "cannot open missing.wav", "Check its name"),
        (". empty.wav", "is a folder", "Name a folder"),
        ("song.mp3 out.wav", "not WAV, AIFF", "Export it"),
        ("empty.wav out.wav", "it is empty", "Export it"),
        ("headless.wav out.wav", "ends before its audio", "Export it"),
        ("gsm.wav out.wav", "unusual kind", "Export it"),
        ("slow.wav out.wav", "4000 Hz", "resample"),
        ("wide.wav out.wav", "33 channels", "1 to 32"),
        ("in.wav ./in.wav --force", "is an input", "another name"),
        ("in.wav link.wav --force", "is an input", "another name"),
        ("in.wav empty.wav", "already exists", "--force"),
        ("in.wav . --force", "is a folder", "Name a file"),
        ("in.wav out.mp3", "does not write", ".wav or .flac"),
        ("in.wav nowhere/out.wav", "cannot write in", "folder that exists"),
        ("in.wav out.wav --preset loud", "no preset 'loud'", "voice, music"),
        ("in.wav out.wav --set noise.reducton=3", "no parameter", "Did you mean noise.reduction?"),
        ("in.wav out.wav --set mix", "has no value", "ID=VALUE"),
        ("in.wav out.wav --set noise.reduction=200", "out of range", "0 to 60 dB"),
        ("in.wav out.wav --set noise.algorithm=rls", "not understood", "lms, wslms, pws"),
        ("in.wav out.wav --set filter.output=prediction", "nothing to predict", "--reference"),
    ] {
        folder.fails(&format!("render {arguments}"), cause, remedy);
    }
    folder.succeeds("render in.wav empty.wav --force");
    assert_eq!(files::read(&folder.path("empty.wav"))[0].len(), noisy().len());
}

#[cfg(unix)]
#[test]
fn an_interrupted_render_leaves_nothing_behind() {
    for signal in ["INT", "TERM", "HUP"] {
        let folder = Folder::new();
        // Hours of silence, which take no room.
        fs::write(folder.path("long.wav"), wav(&[&format(1, 1, 48_000, 16), &chunk(b"data", &[])]))
            .unwrap();
        fs::File::options()
            .write(true)
            .open(folder.path("long.wav"))
            .unwrap()
            .set_len(1 << 31)
            .unwrap();
        let count = || fs::read_dir(&folder.0).unwrap().count();

        let mut render = folder.command("render long.wav out.wav").spawn().unwrap();
        while count() == 2 && render.try_wait().unwrap().is_none() {
            std::thread::yield_now();
        }
        Command::new("sh")
            .args(["-c", &format!("kill -{signal} {}", render.id())])
            .status()
            .unwrap();
        assert_eq!((render.wait().unwrap().code(), count()), (Some(130), 2), "{signal}");
    }
}

#[test]
fn the_listing_the_help_and_the_manual_name_every_parameter_and_preset() {
    let folder = Folder::new();
    let (listing, help) = (folder.succeeds("params"), folder.succeeds("render --help"));
    let manual = fs::read_to_string(files::root().join("docs/parameters.md")).unwrap();
    for name in PARAMETERS.iter().map(|p| p.id).chain(PRESETS.iter().map(|p| p.name)) {
        assert!(
            listing.contains(&format!("  {name} ")) && manual.contains(&format!("`{name}`")),
            "{name}"
        );
    }
    assert!(PRESETS.iter().all(|preset| help.contains(preset.name)));
}
