//! What other apps hear.

use sordino_tests::measure::{level_db, peak};
use sordino_tests::signals::{add, fan, hiss, room, speech, through};
use sordino_tests::{files, samples};

use crate::program::{Program, command};
use crate::server::{MICROPHONE, Server, eventually};
use crate::{hears_silence, hears_tone, tone};

/// The level of the pauses and of the loud syllables. Digital silence is a dropout, and no pause.
fn quiet_and_loud_db(signal: &[f32]) -> [f32; 2] {
    let windows = signal.chunks_exact(samples(0.05)).filter(|window| !window.contains(&0.0));
    let mut levels: Vec<_> = windows.map(level_db).collect();
    levels.sort_by(f32::total_cmp);
    [10, 90].map(|percent| levels.get(levels.len() * percent / 100).map_or(f32::NAN, |&db| db))
}

#[test]
fn noisy_speech_reaches_other_apps_clean_and_nothing_reaches_the_speakers() {
    let server = Server::running();
    let speakers = server.listen("speakers.monitor");
    let clean = &speech(-24.0)[..samples(4.0)];
    let noisy = add(clean, &fan(clean.len(), -40.0, 1));
    let _talker = server.play("air", [&noisy, &noisy]);
    let mut sordino = Program::live(&server, "");

    let [noise_db, speech_db] = quiet_and_loud_db(&noisy);
    let [left, right] = server.listen("sordino").hears("clean speech", noisy.len(), |left, _| {
        let [quiet_db, loud_db] = quiet_and_loud_db(left);
        quiet_db < noise_db - 12.0 && (loud_db - speech_db).abs() < 1.5
    });
    assert!(left == right, "a mono microphone is heard on both sides");

    assert!(sordino.summary().contains(" ms delay, "));
    assert!(!server.pactl("list short modules").contains("sordino"));
    hears_silence(&speakers);
    assert_eq!(peak(&speakers.heard().concat()), 0.0);
}

#[test]
fn lines_on_standard_input_change_parameters_and_closing_it_stops_nothing() {
    let (server, tone) = (Server::running(), tone());
    let _source = server.play("air", [&tone, &tone]);
    let mut sordino = Program::live(&server, "--set mix=0");
    let ear = server.listen("sordino");
    hears_tone(&ear, 0.0);

    sordino.types("outptu=-6");
    sordino.says("Did you mean output?");
    sordino.types("output = -6 dB");
    sordino.says("output = -6.0 dB");
    // This switch takes a new engine.
    sordino.types("noise.on=off");
    sordino.close_input();
    sordino.says("noise.on = off");
    hears_tone(&ear, -6.0);
    assert_eq!(sordino.ends_on(libc::SIGTERM), Some(0));
    assert_eq!(server.virtual_microphones(), 0);
}

#[test]
fn a_chosen_channel_of_a_44_khz_interface_is_heard_on_both_sides_of_a_chosen_output() {
    let (server, tone) = (Server::running(), tone());
    server.unplug("source_name=mic");
    server.plug_microphone("rate=44100 format=s24le channels=2");
    let _source = server.play("air", [&vec![0.0; tone.len()], &tone]);
    let speakers = server.listen("speakers.monitor");

    for (channel, gain_db) in [("2", 0.0), ("mono", -6.02)] {
        let options = format!("--input zoë --output speak --channel {channel} --set bypass=on");
        let _sordino = Program::live(&server, &options);
        hears_tone(&speakers, gain_db);
        assert_eq!(server.virtual_microphones(), 0);
    }
    let _sordino = Program::live(&server, "--output default --channel stereo --set bypass=on");
    speakers.hears("the right side alone", samples(0.2), |left, right| {
        peak(left) == 0.0 && peak(right) > 0.1
    });
}

#[test]
fn what_the_reference_also_hears_is_cancelled() {
    let server = Server::running();
    server.unplug("source_name=mic");
    server.plug_microphone_on_the_left();
    server.pactl("load-module module-remap-source source_name=second master=air.monitor channels=1 master_channel_map=front-right channel_map=mono remix=no");
    let machine = fan(samples(2.0), -24.0, 1);
    let bleed = through(&machine, &room(samples(0.005), 2));
    let _source = server.play("air", [&bleed, &machine]);

    let _sordino = Program::live(&server, "--reference second --preset reference");
    server.listen("sordino").hears("the bleed to go", samples(0.3), |left, _| {
        !left.contains(&0.0) && level_db(left) < level_db(&bleed) - 10.0
    });
}

#[test]
fn both_speakers_are_cancelled_from_one_microphone() {
    let server = Server::running();
    // The microphone hears the left speaker alone, which no mix of the two would predict.
    server.unplug("source_name=mic");
    server.plug_microphone_on_the_left();
    let [left, right] = [1, 2].map(|seed| fan(samples(2.0), -24.0, seed));
    let _source = server.play("air", [&left, &right]);

    let _sordino = Program::live(&server, "--reference air.monitor --preset reference");
    server.listen("sordino").hears("the echo to go", samples(0.3), |heard, _| {
        !heard.contains(&0.0) && level_db(heard) < level_db(&left) - 15.0
    });
}

#[test]
fn a_file_loops_in_place_of_the_microphone() {
    let server = Server::running();
    files::write(&server.path("short.wav"), &[tone()[..samples(0.033)].to_vec()]);
    let _sordino = Program::live(&server, "--loop short.wav --set bypass=on");
    hears_tone(&server.listen("sordino"), 0.0);
}

#[test]
fn a_recording_is_whole_after_a_kill_and_the_next_start_clears_the_stale_microphone() {
    let (server, noise) = (Server::running(), hiss(samples(1.0), -30.0, 1));
    let _source = server.play("air", [&noise, &noise]);
    let mut sordino = Program::live(&server, "--record talk.wav --set mix=0 --set output=-6");
    let length = || server.path("talk.wav").metadata().unwrap().len() as usize / size_of::<f32>();
    eventually("two seconds of recording", || (length() > samples(2.0)).then_some(()));
    assert_eq!(sordino.ends_on(libc::SIGKILL), None);

    let recorded = files::read(&server.path("talk.wav")).remove(0);
    assert!(recorded.len() > samples(1.0));
    assert!((quiet_and_loud_db(&recorded)[1] + 36.0).abs() < 1.0);

    // Even if it has been made the default meanwhile.
    server.pactl("set-default-source sordino");
    let mut sordino = Program::spawn(&mut command(&server, "live"));
    sordino.says(&format!("Cleaning {MICROPHONE}"));
    assert_eq!(server.virtual_microphones(), 1);
    assert_eq!(sordino.ends_on(libc::SIGHUP), Some(0));
    assert_eq!(server.virtual_microphones(), 0);
}

#[test]
fn integer_devices_work_without_a_sound_server() {
    let (server, tone) = (Server::running(), tone());
    let _source = server.play("air", [&tone, &tone]);
    let (socket, speakers) = (server.path("socket"), server.listen("speakers.monitor"));
    // The server stands in for a sound card that ALSA alone knows, and that takes only integers.
    server.configure_alsa(&format!(
        r#"pcm.default {{ type linear hint.description "Card"
               slave.format S16_LE
               slave.pcm {{ type mmap_emul slave.pcm {{ type pulse server "unix:{}" }} }} }}"#,
        socket.display()
    ));
    let mut live = command(&server, "live --input card --output card --buffer 40 --set bypass=on");
    let mut sordino =
        Program::spawn(live.env("PULSE_SERVER", format!("unix:{}", server.path("none").display())));
    sordino.says("Sending to Card");
    hears_tone(&speakers, 0.0);
}
