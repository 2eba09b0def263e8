//! The program on small and large jobs.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use sordino_tests::clap_host::{Host, bundle};
use sordino_tests::files::{self, program};

use crate::interfaces::scene;
use crate::{Report, race, time};

fn render(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(program());
    command.current_dir(folder).args(["render", "--force"]).args(arguments.split(' '));
    command.stdout(Stdio::null());
    command
}

fn job(mut command: Command) -> impl FnMut() {
    move || assert!(command.status().unwrap().success(), "{command:?}")
}

fn folder_of(clips: &[(String, f32)]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("in")).unwrap();
    for (name, seconds) in clips {
        files::write(&folder.path().join("in").join(name), &scene(*seconds)[..1]);
    }
    folder
}

pub fn start(report: &mut Report) {
    println!("Starting");
    let folder = folder_of(&[("tiny.wav".into(), 0.01)]);
    let [program] = race([&mut job(render(folder.path(), "in/tiny.wav out.wav"))]);
    report.check("the program, to render 10 ms", 1e3 * program, " ms", 0.0..=30.0);
    let plugin = time(|| _ = Host::new(&bundle(), "Stereo, stereo sidechain").activate());
    report.check("the CLAP plugin, loaded and activated", 1e3 * plugin, " ms", 0.0..=100.0);
}

pub fn length(report: &mut Report) {
    println!("Ten times the audio");
    let folder = folder_of(&[("short.wav".into(), 20.0), ("long.wav".into(), 200.0)]);
    let [short, long] = ["short", "long"].map(|name| format!("in/{name}.wav {name}.wav"));
    let times =
        race([&mut job(render(folder.path(), &short)), &mut job(render(folder.path(), &long))]);
    report.check("the time for 200 s over that for 20 s", times[1] / times[0], "×", 0.0..=10.5);
    #[cfg(target_os = "linux")]
    for (seconds, arguments) in [(20, short), (200, long)] {
        let megabytes = peak_megabytes(render(folder.path(), &arguments));
        report.check(&format!("peak memory for {seconds} s"), megabytes, " MB", 1.0..=100.0);
    }
}

/// The last high-water mark that was seen before it ended.
#[cfg(target_os = "linux")]
fn peak_megabytes(mut command: Command) -> f64 {
    let (mut child, mut kilobytes) = (command.spawn().unwrap(), 0.0);
    while child.try_wait().unwrap().is_none() {
        let status = fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
        let mark = status.split_once("VmHWM:").and_then(|(_, rest)| rest.split_whitespace().next());
        kilobytes = mark.map_or(kilobytes, |mark| mark.parse().unwrap());
    }
    kilobytes / 1024.0
}

pub fn folder(report: &mut Report) {
    println!("A folder of twelve files");
    let folder = folder_of(&(0..12).map(|i| (format!("{i}.wav"), 15.0)).collect::<Vec<_>>());
    let [mut one, mut two] = ["1", "2"].map(|cores| {
        let mut command = render(folder.path(), "in out");
        command.env("RAYON_NUM_THREADS", cores);
        job(command)
    });
    let [one, two] = race([&mut one, &mut two]);
    report.check("on two cores over one", one / two, "×", 1.8..=f64::INFINITY);
}
