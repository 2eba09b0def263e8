//! A private PulseAudio server, whose devices are null sinks.
//!
//! Sound that is played into the sink `air` is heard by the microphone, which can be unplugged.

use std::io::{Read, Write};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};
use std::{fs, thread};

use tempfile::TempDir;

/// Far longer than anything takes, even on a busy machine.
const DEADLINE: Duration = Duration::from_secs(30);
/// With spaces, a shell's symbol and letters beyond ASCII.
pub const MICROPHONE: &str = "Zoë’s $USB mic";

/// Polls until `attempt` gives something.
#[track_caller]
pub fn eventually<T>(what: &str, mut attempt: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(outcome) = attempt() {
            return outcome;
        }
        assert!(start.elapsed() < DEADLINE, "gave up waiting for {what}");
        thread::sleep(Duration::from_millis(20));
    }
}

/// Killed when it is dropped.
pub struct Process(pub Child);

impl Process {
    pub fn spawn(command: &mut Command) -> Self {
        let child = command.spawn();
        Self(child.unwrap_or_else(|why| panic!("cannot run {:?}: {why}", command.get_program())))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// All that a pipe has given so far.
pub fn collect(mut pipe: impl Read + Send + 'static) -> Arc<Mutex<Vec<u8>>> {
    let bytes = Arc::<Mutex<Vec<u8>>>::default();
    let shared = Arc::clone(&bytes);
    thread::spawn(move || {
        let mut buffer = [0; 4096];
        while let Ok(count @ 1..) = pipe.read(&mut buffer) {
            shared.lock().unwrap().extend(&buffer[..count]);
        }
    });
    bytes
}

pub struct Server {
    daemon: Option<Process>,
    home: TempDir,
}

impl Server {
    /// A home folder with no server in it yet.
    pub fn absent() -> Self {
        let server = Self { daemon: None, home: tempfile::tempdir().unwrap() };
        // In place of the system's configuration, so that no real sound card can be reached.
        server.configure_alsa("");
        server
    }

    pub fn running() -> Self {
        let mut server = Self::absent();
        server.start();
        server
    }

    pub fn configure_alsa(&self, configuration: &str) {
        fs::write(self.path("alsa.conf"), configuration).unwrap();
    }

    pub fn start(&mut self) {
        let sink = |name| {
            format!(
                "load-module module-null-sink sink_name={name} rate=48000 format=float32le norewinds=1 sink_properties=device.description={name}\n"
            )
        };
        let socket = format!(
            "load-module module-native-protocol-unix socket={} auth-anonymous=1\n",
            self.path("socket").display()
        );
        fs::write(self.path("default.pa"), sink("speakers") + &sink("air") + &socket).unwrap();

        let mut daemon = self.command("pulseaudio");
        daemon.args(["-n", "-F", "default.pa", "--exit-idle-time=-1", "--use-pid-file=no"]);
        daemon.args(["--disable-shm", "--realtime=no", "--high-priority=no"]);
        self.daemon = Some(Process::spawn(daemon.stderr(Stdio::null())));
        eventually("the server", || {
            self.command("pactl").arg("info").output().ok().filter(|o| o.status.success())
        });
        self.pactl("set-default-sink speakers");
        self.plug_microphone("rate=48000 channels=1");
    }

    pub fn stop(&mut self) {
        self.daemon = None;
    }

    pub fn plug_microphone(&self, format: &str) {
        let name = format!(r#"source_properties="device.description='{MICROPHONE}'""#);
        self.pactl(&format!(
            "load-module module-remap-source source_name=mic master=air.monitor {format} {name}"
        ));
        self.pactl("set-default-source mic");
    }

    /// One that hears only the left side of `air`.
    pub fn plug_microphone_on_the_left(&self) {
        self.plug_microphone("channels=1 master_channel_map=front-left channel_map=mono remix=no");
    }

    /// Unloads the module that was given this argument.
    pub fn unplug(&self, argument: &str) {
        let modules = self.pactl("list short modules");
        let module = modules.lines().find(|line| line.contains(argument)).unwrap();
        self.pactl(&format!("unload-module {}", module.split('\t').next().unwrap()));
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.home.path().join(name)
    }

    /// A program that knows of this server and this home alone.
    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        command.current_dir(&self.home).stdin(Stdio::null());
        command.envs(["HOME", "XDG_RUNTIME_DIR"].map(|name| (name, self.home.path())));
        command.env("ALSA_CONFIG_PATH", self.path("alsa.conf"));
        for name in ["PULSE_SERVER", "DBUS_SESSION_BUS_ADDRESS", "DBUS_SYSTEM_BUS_ADDRESS"] {
            let (scheme, file) =
                if name == "PULSE_SERVER" { ("unix:", "socket") } else { ("unix:path=", "no-bus") };
            command.env(name, format!("{scheme}{}", self.path(file).display()));
        }
        command
    }

    pub fn pactl(&self, arguments: &str) -> String {
        let done = self
            .command("pactl")
            .env("LC_ALL", "C.UTF-8")
            .args(arguments.split(' '))
            .output()
            .unwrap();
        assert!(done.status.success(), "{arguments}: {}", String::from_utf8_lossy(&done.stderr));
        String::from_utf8_lossy(&done.stdout).into()
    }

    /// How many sources people would see as "Sordino".
    pub fn virtual_microphones(&self) -> usize {
        self.pactl("list sources")
            .lines()
            .filter(|line| line.trim() == "Description: Sordino")
            .count()
    }

    /// Plays two channels into a sink, over and over.
    pub fn play(&self, sink: &str, channels: [&[f32]; 2]) -> Process {
        let frames = channels[0].iter().zip(channels[1]).flat_map(|(left, right)| [left, right]);
        let bytes: Vec<u8> = frames.flat_map(|x| x.to_le_bytes()).collect();
        let mut player = Process::spawn(self.stream("--playback", sink).stdin(Stdio::piped()));
        let mut pipe = player.0.stdin.take().unwrap();
        thread::spawn(move || while pipe.write_all(&bytes).is_ok() {});
        player
    }

    pub fn listen(&self, source: &str) -> Ear {
        let mut recorder = Process::spawn(self.stream("--record", source).stdout(Stdio::piped()));
        Ear { bytes: collect(recorder.0.stdout.take().unwrap()), _recorder: recorder }
    }

    fn stream(&self, direction: &str, device: &str) -> Command {
        let mut command = self.command("pacat");
        command.args([direction, "-d", device, "--raw", "--format=float32le", "--rate=48000"]);
        let latency =
            if direction == "--record" { "--latency-msec=50" } else { "--latency-msec=300" };
        command.args(["--channels=2", latency]).stderr(Stdio::null());
        command
    }
}

/// Another app, recording from a source.
pub struct Ear {
    _recorder: Process,
    bytes: Arc<Mutex<Vec<u8>>>,
}

impl Ear {
    /// Left and right, so far.
    pub fn heard(&self) -> [Vec<f32>; 2] {
        self.between(0, self.frames())
    }

    fn frames(&self) -> usize {
        self.bytes.lock().unwrap().len() / size_of::<[f32; 2]>()
    }

    fn between(&self, start: usize, end: usize) -> [Vec<f32>; 2] {
        let bytes = self.bytes.lock().unwrap();
        let frames = &bytes.as_chunks::<4>().0.as_chunks::<2>().0[start..end];
        [0, 1].map(|q| frames.iter().map(|frame| f32::from_le_bytes(frame[q])).collect())
    }

    /// Waits for `frames` that have yet to arrive and pass `test`, and returns them. A busy machine
    /// drops out now and then, so no one stretch can be relied on.
    #[track_caller]
    pub fn hears(
        &self,
        what: &str,
        frames: usize,
        test: impl Fn(&[f32], &[f32]) -> bool,
    ) -> [Vec<f32>; 2] {
        let mut start = self.frames();
        eventually(what, || {
            // Every stretch that has arrived, or short ones would fall behind.
            while self.frames() >= start + frames {
                let stretch = self.between(start, start + frames);
                start += frames;
                if test(&stretch[0], &stretch[1]) {
                    return Some(stretch);
                }
            }
            None
        })
    }
}
