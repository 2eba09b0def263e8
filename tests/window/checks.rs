use std::fs;
use std::process::Command;
use std::time::{Duration, Instant};

use sordino_plugin::editor::theme::{BACKDROP, KEPT};
use sordino_plugin::editor::{MIN_SIZE, SIZE};
use sordino_tests::clap_host::{Host, bundle};
use sordino_tests::measure::gain_db;
use sordino_tests::samples;
use sordino_tests::screen::Screen;
use sordino_tests::signals::fan;

const PIXELS: [u32; 2] = [SIZE.x as u32, SIZE.y as u32];

/// A name, the check, and the options of its X server.
type Check = (&'static str, fn(&Screen), &'static [&'static str]);

macro_rules! checks {
    ($($check:ident: $options:expr,)*) => {
        const CHECKS: &[Check] = &[$((stringify!($check), $check, $options)),*];
    };
}

checks! {
    a_real_keyboard_types_a_value: &[],
    the_size_follows_the_corner_and_comes_back_with_the_project: &[],
    fifty_rounds_of_open_and_close_leak_nothing: &[],
    with_no_opengl_the_host_survives_and_the_audio_works: &["-extension", "GLX"],
    the_host_survives_destroying_the_window_under_the_editor: &[],
}

/// Runs each check in a process of its own.
pub fn run() {
    let Ok(wanted) = std::env::var("SORDINO_CHECK") else {
        for (name, ..) in CHECKS {
            let status =
                Command::new(std::env::current_exe().unwrap()).env("SORDINO_CHECK", name).status();
            assert!(status.unwrap().success(), "{name} failed");
            println!("test {name} ... ok");
        }
        return;
    };
    let (_, check, options) = CHECKS.iter().find(|(name, ..)| *name == wanted).unwrap();
    // SAFETY: this process has started no other thread.
    check(&unsafe { Screen::start(options) });
}

fn active_host() -> Host {
    let mut host = Host::new(&bundle(), "Mono");
    host.set("Material", "voice");
    host.activate();
    host
}

/// Keeps the host and its audio going until `done`.
#[track_caller]
fn until(host: &mut Host, mut done: impl FnMut(&mut Host) -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !done(host) {
        assert!(Instant::now() < deadline, "it never happened");
        host.process(&mut [vec![fan(1_200, -40.0, 1)]], &mut [vec![0.0; 1_200]], 0..1_200);
        host.idle(Duration::from_millis(10));
    }
}

/// Returns the parent window, once the editor has been drawn in it.
fn open(screen: &Screen, host: &mut Host) -> u32 {
    let parent = screen.window();
    assert!(host.open_editor(parent));
    let drawn = |pixels: Vec<[u8; 3]>| {
        [BACKDROP, KEPT].iter().all(|colour| pixels.contains(&[colour.r(), colour.g(), colour.b()]))
    };
    until(host, |_| drawn(screen.pixels([220, 400])));
    parent
}

fn assert_cleans(host: &mut Host) {
    let (noise, mut output) = (fan(samples(3.0), -40.0, 1), [vec![0.0; samples(3.0)]]);
    let mut ports = [vec![noise.clone()]];
    (0..30).for_each(|i| host.process(&mut ports, &mut output, 4_800 * i..4_800 * (i + 1)));
    assert!(gain_db(&noise[samples(2.0)..], &output[0][samples(2.0)..]) < -12.0);
}

fn a_real_keyboard_types_a_value(screen: &Screen) {
    let mut host = active_host();
    open(screen, &mut host);
    let before = screen.pixels([220, 400]);
    screen.hand("mousemove 108 200 click 3");
    until(&mut host, |_| screen.pixels([220, 400]) != before);
    screen.hand("sleep 0.5 key --delay 50 minus 7 comma 5 space d B Return");
    until(&mut host, |host| host.text("Reduction") == "7.5 dB");
}

fn the_size_follows_the_corner_and_comes_back_with_the_project(screen: &Screen) {
    let mut host = active_host();
    open(screen, &mut host);
    assert_eq!(host.editor_size(), PIXELS);
    let [x, y] = PIXELS.map(|pixels| pixels - 4);
    screen.hand(&format!("mousemove {x} {y} sleep 0.3 mousedown 1 sleep 0.3 mousemove 500 300"));
    let smallest = [MIN_SIZE.x as u32, MIN_SIZE.y as u32];
    until(&mut host, |host| host.editor_size() == smallest);
    screen.hand("mouseup 1");
    host.resize_editor(smallest.map(|pixels| 2 * pixels + 100), 2.0);
    until(&mut host, |host| host.editor_size() == smallest.map(|pixels| 2 * pixels + 100));

    let mut reopened = active_host();
    assert!(reopened.load(&host.save()));
    open(screen, &mut reopened);
    assert_eq!(
        reopened.editor_size(),
        smallest.map(|pixels| pixels + 50),
        "in points, at any scale"
    );
}

fn fifty_rounds_of_open_and_close_leak_nothing(screen: &Screen) {
    let mut host = active_host();
    let mut rounds = |count| {
        for _ in 0..count {
            let parent = open(screen, &mut host);
            host.close_editor();
            until(&mut host, |_| screen.children(parent) == 0);
            screen.destroy(parent);
        }
        host.idle(Duration::from_millis(500));
        let [threads, files] =
            ["task", "fd"].map(|list| fs::read_dir(format!("/proc/self/{list}")).unwrap().count());
        // SAFETY: it only reads the allocator's counters.
        let heap = unsafe { libc::mallinfo2() };
        (threads, files, heap.uordblks + heap.hblkhd)
    };
    let (before, after) = (rounds(3), rounds(50));
    println!("threads, files and bytes: {before:?} before, {after:?} after");
    assert_eq!((before.0, before.1), (after.0, after.1));
    // Mesa keeps a few kilobytes each time that it is loaded. A leaked editor would be megabytes.
    assert!(after.2 < before.2 + 50 * 20_000);
}

fn with_no_opengl_the_host_survives_and_the_audio_works(screen: &Screen) {
    // SAFETY: the plugin, which starts threads, has yet to be loaded.
    unsafe { std::env::set_var("__EGL_VENDOR_LIBRARY_FILENAMES", "") };
    let mut host = active_host();
    for _ in 0..2 {
        assert!(!host.open_editor(screen.window()));
        host.close_editor();
    }
    assert_cleans(&mut host);
}

fn the_host_survives_destroying_the_window_under_the_editor(screen: &Screen) {
    let mut host = active_host();
    screen.destroy(open(screen, &mut host));
    assert_cleans(&mut host);
    host.idle(Duration::from_millis(300));
    host.close_editor();
    open(screen, &mut host);
}
