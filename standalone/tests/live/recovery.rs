//! Devices and the server, going and coming back.

use sordino_tests::measure::{level_db, peak};
use sordino_tests::samples;

use crate::program::Program;
use crate::server::{MICROPHONE, Server};
use crate::{TONE_DBFS, hears_silence, hears_tone, tone};

#[test]
fn an_unplugged_microphone_is_waited_for_and_no_other_takes_its_place() {
    let (server, tone) = (Server::running(), tone());
    // Whichever source the server falls back on, there is sound on it.
    let _sources = ["air", "speakers"].map(|sink| server.play(sink, [&tone, &tone]));
    server.pactl("load-module module-remap-source source_name=laptop master=air.monitor");
    let mut sordino = Program::live(&server, "--set bypass=on");
    let ear = server.listen("sordino");
    hears_tone(&ear, 0.0);

    server.unplug("source_name=mic");
    sordino.says(&format!("Waiting for {MICROPHONE}"));
    hears_silence(&ear);

    server.plug_microphone("rate=16000 format=s16le channels=1");
    sordino.says("Sending to Sordino");
    hears_tone(&ear, 0.0);
}

#[test]
fn an_unplugged_output_is_waited_for_and_not_one_sample_reaches_the_speakers() {
    let (server, tone) = (Server::running(), tone());
    let plug = || server.pactl("load-module module-null-sink sink_name=phones norewinds=1");
    let _source = server.play("air", [&tone, &tone]);
    plug();
    let speakers = server.listen("speakers.monitor");
    let mut sordino = Program::live(&server, "--output phones --set bypass=on");
    hears_tone(&server.listen("phones.monitor"), 0.0);

    server.unplug("sink_name=phones");
    sordino.says("Waiting for");
    hears_silence(&speakers);
    assert_eq!(peak(&speakers.heard().concat()), 0.0);

    plug();
    hears_tone(&server.listen("phones.monitor"), 0.0);
}

#[test]
fn the_microphone_runs_on_while_its_reference_is_unplugged() {
    let (server, tone) = (Server::running(), tone());
    let plug =
        || server.pactl("load-module module-remap-source source_name=second master=air.monitor");
    let _source = server.play("air", [&tone, &tone]);
    plug();
    let mut sordino = Program::live(&server, "--reference second --preset reference");
    let ear = server.listen("sordino");

    server.unplug("source_name=second");
    sordino.says("without the reference");
    hears_tone(&ear, 0.0);

    plug();
    sordino.says("Sending to Sordino\n");
    ear.hears("the tone to be cancelled", samples(0.2), |left, _| {
        !left.contains(&0.0) && level_db(left) < TONE_DBFS - 10.0
    });
}

#[test]
fn a_mixer_cannot_move_the_sound_to_the_speakers() {
    let (server, tone) = (Server::running(), tone());
    let _sordino = Program::live(&server, "--set bypass=on");
    let streams = server.pactl("list short sink-inputs");
    let arguments = ["move-sink-input", streams.split('\t').next().unwrap(), "speakers"];
    assert!(!server.command("pactl").args(arguments).output().unwrap().status.success());

    let _source = server.play("air", [&tone, &tone]);
    hears_tone(&server.listen("sordino"), 0.0);
    hears_silence(&server.listen("speakers.monitor"));
}

#[test]
fn the_virtual_microphone_is_back_after_the_server_restarts() {
    let (mut server, tone) = (Server::running(), tone());
    let mut sordino = Program::live(&server, "--set bypass=on");

    server.stop();
    sordino.says("no sound server answers");
    server.start();
    sordino.says("Sending to Sordino");

    let _source = server.play("air", [&tone, &tone]);
    hears_tone(&server.listen("sordino"), 0.0);
    assert_eq!(server.virtual_microphones(), 1);
}
