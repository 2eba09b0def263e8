//! What is listed, and what is explained instead of done.

use std::fs;

use sordino_tests::files;

use crate::program::{Program, command, fails};
use crate::server::{MICROPHONE, Server};
use crate::tone;

#[test]
fn devices_are_listed_by_the_names_that_people_know_and_sordino_is_not_among_them() {
    let server = Server::running();
    let _sordino = Program::live(&server, "--input 1");
    let listing = command(&server, "devices").output().unwrap().stdout;
    assert_eq!(
        String::from_utf8(listing).unwrap(),
        format!(
            "Microphones, for --input or --reference:
   1  {MICROPHONE}  (default input)
What the computer plays, for --reference or --input:
   2  Monitor of air
   3  Monitor of speakers  (default reference)
Outputs, for --output:
   4  air
   5  speakers  (default output)
"
        )
    );
}

#[test]
fn a_mistake_is_explained_and_leaves_nothing_behind() {
    let server = Server::running();
    fs::write(server.path("old.wav"), "precious").unwrap();
    files::write(&server.path("empty.wav"), &[vec![]]);
    for (arguments, cause, remedy) in [
        ("--input yeti", "no input device is 'yeti'", MICROPHONE),
        ("--reference monitor", "fits several", "Monitor of speakers"),
        ("--output 1", "no output device is '1'", "5  speakers"),
        ("--channel 2 --record new.wav", "has no channel 2", "up to 1"),
        ("--input speakers --output speakers", "would howl", "Choose another"),
        ("--reference default --output default", "would howl", "Choose another"),
        ("--set mix=loud", "is not understood", "0 to 100%"),
        ("--record old.wav", "already exists", "another name"),
        ("--record new.mp3", "would hold WAV", ".wav"),
        ("--record nowhere/new.wav", "cannot create", "Choose a folder"),
        ("--loop old.wav", "not WAV, AIFF", "Export it again"),
        ("--loop empty.wav", "holds no sound", "another file"),
    ] {
        fails(&server, &format!("live {arguments}"), cause, remedy);
    }
    assert_eq!(fs::read(server.path("old.wav")).unwrap(), b"precious");
    assert!(!server.path("new.wav").exists());
    assert!(!server.pactl("list short modules").contains("sordino"));
}

#[test]
fn a_second_sordino_leaves_the_first_one_s_microphone_alone() {
    let server = Server::running();
    let _first = Program::live(&server, "");
    let modules = server.pactl("list short modules");

    fails(&server, "live", "another Sordino has", "choose an output");
    fails(&server, "live --input sordino --output speakers", "no input device", MICROPHONE);
    assert_eq!(Program::live(&server, "--output speakers").ends_on(libc::SIGINT), Some(0));
    assert_eq!(server.pactl("list short modules"), modules);
}

#[test]
fn with_no_sound_server_it_says_so() {
    let server = Server::absent();
    files::write(&server.path("tone.wav"), &[tone()]);
    fails(&server, "live", "no input device", "start the sound server");
    fails(&server, "live --loop tone.wav", "no sound server answers", "Start PulseAudio");
    let listing = command(&server, "devices").output().unwrap();
    assert!(listing.status.success() && listing.stdout.starts_with(b"There is no audio device"));
}
