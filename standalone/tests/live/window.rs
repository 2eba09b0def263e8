//! The app's window, on a private screen.

use std::fs;
use std::process::Stdio;

use sordino_tests::screen::Screen;

use crate::program::{Program, command, fails};
use crate::server::{MICROPHONE, Process, Server, eventually};
use crate::{hears_tone, tone};

const SETTINGS: &str = ".config/sordino/settings.json";

/// A screen with a window manager.
struct Desktop {
    _manager: Process,
    screen: Screen,
}

impl Desktop {
    fn start(server: &Server) -> Self {
        let (screen, mut openbox) = (Screen::apart(&[]), server.command("openbox"));
        openbox.envs(screen.environment()).args(["--startup", "touch managed"]);
        let manager = Process::spawn(openbox.stdout(Stdio::null()).stderr(Stdio::null()));
        eventually("the window manager", || server.path("managed").exists().then_some(()));
        Self { _manager: manager, screen }
    }

    fn open(&self, server: &Server) -> Program {
        let program = Program::spawn(command(server, "").envs(self.screen.environment()));
        self.wait_for("Sordino");
        program
    }

    #[track_caller]
    fn wait_for(&self, title: &str) {
        eventually(title, || self.screen.shows(title).then_some(()));
    }

    /// Works the window until `done`, since one that has yet to draw takes no input.
    #[track_caller]
    fn insist(&self, action: &str, mut done: impl FnMut() -> bool) {
        eventually(action, || {
            done().then_some(()).or_else(|| {
                self.screen.hand(&format!("{action} sleep 0.5"));
                None
            })
        });
    }
}

fn saved(server: &Server) -> serde_json::Value {
    serde_json::from_slice(&fs::read(server.path(SETTINGS)).unwrap_or_default()).unwrap_or_default()
}

#[test]
fn it_asks_before_an_app_loses_its_microphone_and_opens_again_as_it_was_left() {
    let (server, tone) = (Server::running(), tone());
    let (desktop, _source) = (Desktop::start(&server), server.play("air", [&tone, &tone]));
    let mut sordino = desktop.open(&server);
    let call = server.listen("sordino");
    let click_bypass = "getactivewindow mousemove --window %1 926 28 sleep 0.3 click 1 sleep 1";
    desktop.insist(click_bypass, || saved(&server)["parameters"]["bypass"] == 1.0);
    hears_tone(&call, 0.0);

    desktop.insist("key alt+F4 sleep 1", || desktop.screen.shows("Quit Sordino?"));
    hears_tone(&call, 0.0);
    desktop.insist("key Escape", || desktop.screen.shows("Sordino"));

    drop(call);
    desktop.screen.hand("sleep 1 key alt+F4");
    assert_eq!(sordino.exit_code(), Some(0));
    assert_eq!(server.virtual_microphones(), 0);

    let _sordino = desktop.open(&server);
    hears_tone(&server.listen("sordino"), 0.0);
}

#[test]
fn it_starts_with_corrupt_settings_a_missing_device_or_no_sound_server() {
    let mut server = Server::running();
    let desktop = Desktop::start(&server);
    fs::create_dir_all(server.path(SETTINGS).parent().unwrap()).unwrap();
    fs::write(server.path(SETTINGS), "{\"plan\": ").unwrap();
    let mut sordino = desktop.open(&server);
    sordino.says("The settings could not be read");
    assert_eq!(sordino.ends_on(libc::SIGTERM), Some(0));
    assert_eq!(saved(&server)["plan"]["input"]["Device"]["name"], MICROPHONE);

    server.unplug("source_name=mic");
    assert_eq!(desktop.open(&server).ends_on(libc::SIGTERM), Some(0));
    server.stop();
    assert_eq!(desktop.open(&server).ends_on(libc::SIGTERM), Some(0));
    assert_eq!(saved(&server)["plan"]["input"]["Device"]["name"], MICROPHONE);
}

#[test]
fn with_no_screen_it_points_to_the_command_that_needs_none() {
    let server = Server::running();
    fails(&server, "", "cannot show a window", "`sordino live`");
    assert_eq!(server.virtual_microphones(), 0);
}
