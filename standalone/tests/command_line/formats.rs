//! Files as other programs write them. ffmpeg encodes them, and decodes what Sordino writes.

use sordino_tests::measure::{difference, level_db, sdr_db};
use sordino_tests::signals::{delayed, note, shaped};

use super::*;

impl Folder {
    fn ffmpeg(&self, arguments: &str) {
        let mut ffmpeg = Command::new("ffmpeg");
        ffmpeg.current_dir(&self.0).args(["-nostdin", "-v", "error", "-y"]);
        // hound calls a lone channel "front left", which some encoders refuse.
        let arguments = arguments.replace("-i in.wav", "-i in.wav -ac 1");
        assert!(ffmpeg.args(arguments.split(' ')).status().unwrap().success(), "{arguments}");
    }

    /// What ffmpeg makes of a file.
    fn decoded(&self, name: &str) -> Vec<Vec<f32>> {
        self.ffmpeg(&format!("-i {name} -c:a pcm_f32le decoded.wav"));
        files::read(&self.path("decoded.wav"))
    }

    /// What Sordino reads from a file.
    fn passed(&self, name: &str) -> Vec<Vec<f32>> {
        self.succeeds(&format!("render {name} out.wav --force --set bypass=on"));
        self.decoded("out.wav")
    }
}

#[test]
fn lossless_files_are_read_exactly_by_content_and_not_by_name() {
    let folder = Folder::new();
    for encoding in [
        "-c:a pcm_s24le -rf64 always -write_bext 1 -f wav",
        "-ac 6 -c:a pcm_s16le -f wav",
        "-c:a pcm_mulaw -f wav",
        "-ac 2 -c:a pcm_s24be -f aiff",
        "-c:a pcm_f32be -f aiff",
        "-ac 2 -sample_fmt s16 -f flac",
        "-f flac",
        "-ac 6 -f flac",
        "-c:a alac -f ipod",
    ] {
        folder.ffmpeg(&format!("-i in.wav {encoding} given.mp3"));
        assert!(folder.passed("given.mp3") == folder.decoded("given.mp3"), "{encoding}");
    }
}

#[test]
fn lossy_files_come_out_as_long_as_their_source_and_in_time_with_it() {
    let (folder, length) = (Folder::new(), samples(1.5) + 123);
    let voice = speech(-24.0)[samples(0.7)..][..length].to_vec();
    let source = [voice.clone(), add(&delayed(&voice, 0.3), &note(length, 220.0, 3, -40.0))];
    for width in [1, 2] {
        files::write(&folder.path("in.wav"), &source[..width]);
        for encoding in [
            "-b:a 192k -f mp3",
            "-q:a 6 -c:a libvorbis -f ogg",
            "-b:a 192k -c:a libopus -f ogg",
            "-b:a 192k -c:a aac -f ipod",
            "-b:a 192k -c:a aac -movflags +faststart -f mp4",
        ] {
            folder.ffmpeg(&format!("-i in.wav -ac {width} {encoding} given"));
            let read = folder.passed("given");
            assert_eq!((read.len(), read[0].len()), (width, length), "{encoding}");
            for (source, read) in source.iter().zip(&read) {
                assert!(sdr_db(source, read) > 15.0, "{encoding}: {} dB", sdr_db(source, read));
            }
        }
    }
}

#[test]
fn opus_in_every_mode_decodes_as_libopus_does_and_surround_is_refused() {
    let folder = Folder::new();
    for mode in [
        "-b:a 8k -application voip",
        "-b:a 16k -application voip -frame_duration 60",
        "-b:a 28k -application voip",
        "-ac 2 -b:a 32k",
        "-b:a 64k -frame_duration 2.5",
    ] {
        folder.ffmpeg(&format!("-i in.wav {mode} given.opus"));
        let read = folder.passed("given.opus").remove(0);
        folder.ffmpeg("-request_sample_fmt flt -c:a libopus -i given.opus -c:a pcm_f32le ref.wav");
        let sdr = sdr_db(&files::read(&folder.path("ref.wav"))[0], &read);
        assert!(sdr > 35.0, "{mode}: {sdr} dB");
    }
    folder.ffmpeg("-i in.wav -ac 6 six.opus");
    folder.fails("render six.opus new.wav", "only mono and stereo", "Export it");
}

#[test]
fn a_compressed_file_that_is_cut_off_gives_the_audio_that_is_there() {
    let folder = Folder::new();
    files::write(&folder.path("in.wav"), &[hiss(samples(6.0), -20.0, 1)]);
    for encoding in ["flac", "mp3", "aiff", "opus", "ogg", "mp4 -movflags +faststart"] {
        folder.ffmpeg(&format!("-i in.wav -f {encoding} given"));
        let (whole, bytes) = (folder.passed("given"), fs::read(folder.path("given")).unwrap());
        fs::write(folder.path("cut"), &bytes[..bytes.len() * 3 / 4]).unwrap();
        let (part, count) = (folder.passed("cut"), samples(3.5));
        assert!(part[0].get(..count) == Some(&whole[0][..count]), "{encoding}");
    }
}

#[test]
fn an_mp3_that_misstates_its_length_loses_nothing() {
    let folder = Folder::new();
    // Its length is guessed from the opening, which has far more bits a second than the rest.
    files::write(
        &folder.path("in.wav"),
        &[[hiss(samples(1.0), -20.0, 1), vec![0.0; samples(4.0)]].concat()],
    );
    folder.ffmpeg("-i in.wav -q:a 0 -write_xing 0 bare.mp3");
    assert!(folder.passed("bare.mp3")[0].len() >= samples(5.0));
    folder.ffmpeg("-i in.wav one.mp3");
    fs::write(folder.path("two.mp3"), fs::read(folder.path("one.mp3")).unwrap().repeat(2)).unwrap();
    assert!(folder.passed("two.mp3")[0].len() >= samples(10.0));
}

#[test]
fn what_follows_a_damaged_stretch_stays_in_time() {
    let folder = Folder::new();
    files::write(&folder.path("in.wav"), &[hiss(samples(6.0), -20.0, 1)]);
    for encoding in ["flac", "opus", "ogg"] {
        folder.ffmpeg(&format!("-i in.wav -f {encoding} given"));
        let (whole, mut bytes) =
            (folder.passed("given").remove(0), fs::read(folder.path("given")).unwrap());
        let middle = bytes.len() / 2;
        bytes[middle..middle + 50].fill(0);
        fs::write(folder.path("bad"), bytes).unwrap();
        assert!(folder.succeeds("render bad out.wav --force").contains("damaged"), "{encoding}");
        let read = folder.passed("bad").remove(0);
        assert_eq!(read.len(), whole.len(), "{encoding}");
        assert!(sdr_db(&whole[samples(5.5)..], &read[samples(5.5)..]) > 40.0, "{encoding}");
    }
}

#[test]
fn flac_output_holds_what_wav_output_does() {
    let folder = Folder::new();
    for codec in ["pcm_u8", "pcm_s16le", "pcm_s24le"] {
        folder.ffmpeg(&format!("-i in.wav -ac 2 -c:a {codec} given.wav"));
        folder.succeeds("render given.wav out.wav --force");
        folder.succeeds("render given.wav out.FLAC --force");
        assert!(fs::read(folder.path("out.FLAC")).unwrap().starts_with(b"fLaC"));
        assert!(folder.decoded("out.FLAC") == folder.decoded("out.wav"), "{codec}");
    }
}

#[test]
fn broadcast_chunks_stay_where_they_were() {
    let (folder, header) = (Folder::new(), format(1, 1, 48_000, 16));
    let notes = [chunk(b"bext", &[7; 603]), chunk(b"cue ", &[1; 28]), chunk(b"iXML", b"<BWFXML/>")];
    let data = chunk(b"data", &random_bytes(4_000));
    let file = wav(&[&header, &notes[0], &data, &notes[1], &notes[2]]);
    assert!(folder.render(&file, "--set bypass=on") == file);
    let (cleaned, audio_at) = (folder.render(&file, ""), 20 + header.len() + notes[0].len());
    assert!(cleaned != file && cleaned[..audio_at] == file[..audio_at]);
    assert!(cleaned.ends_with(&notes[1..].concat()));

    fs::write(folder.path("huge.wav"), wav(&[&header, &chunk(b"iXML", &vec![0; 17 << 20]), &data]))
        .unwrap();
    folder.fails("render huge.wav new.wav", "over 16 MB", "Export it");
}

#[test]
fn dither_keeps_a_tone_under_the_last_bit_and_leaves_silence_silent() {
    let folder = Folder::new();
    let tone = shaped(&note(samples(2.0), 1_000.0, 1, -80.0), |n| f32::from(n < samples(1.0)));
    files::write(&folder.path("in.wav"), &[tone]);
    folder.ffmpeg("-i in.wav -c:a pcm_s16le given.wav");
    let (given, options) =
        (fs::read(folder.path("given.wav")).unwrap(), "--set mix=0 --set output=-24");
    assert!(folder.render(&given, options) == folder.render(&given, options), "it is seeded");

    let wanted = shaped(&folder.decoded("given.wav")[0], |_| 10f32.powf(-24.0 / 20.0));
    let output = folder.decoded("out.wav").remove(0);
    let dot = |a: &[f32]| a.iter().zip(&wanted).map(|(a, b)| a * b).sum::<f32>();
    assert!((dot(&output) / dot(&wanted) - 1.0).abs() < 0.05);
    assert!(level_db(&difference(&output, &wanted)) < -96.0);
    assert_eq!(peak(&output[samples(1.0)..]), 0.0);
}

#[test]
fn a_reference_may_have_another_rate_width_and_format() {
    let (folder, reference) = (Folder::new(), speech(-20.0)[..samples(5.0)].to_vec());
    let echo = delayed(&through(&reference, &room(100, 2)), 0.005);
    files::write(&folder.path("in.wav"), std::slice::from_ref(&echo));
    files::write(&folder.path("ref.wav"), &[reference]);
    for encoding in ["-ar 44100 -ac 2 -f flac", "-ar 96000 -f aiff"] {
        folder.ffmpeg(&format!("-i ref.wav {encoding} ref"));
        folder.succeeds("render in.wav out.wav --force --reference ref --preset reference");
        let output = files::read(&folder.path("out.wav")).remove(0);
        let gain = gain_db(between(&echo, 3.0, 4.9), between(&output, 3.0, 4.9));
        assert!(gain < -25.0, "{encoding}: {gain} dB");
    }
}

#[test]
fn a_late_reference_is_moved_ahead_and_priming_cleans_the_first_second() {
    let (folder, reference) = (Folder::new(), fan(samples(6.0), -20.0, 1));
    let echo = through(&reference, &room(500, 2));
    let input = add(&echo, &hiss(echo.len(), -70.0, 3));
    files::write(&folder.path("in.wav"), std::slice::from_ref(&input));
    files::write(&folder.path("ref.wav"), &[[vec![0.0; samples(0.2)], reference].concat()]);
    let [cold, primed] = ["", " --prime"].map(|option| {
        let arguments = "render in.wav out.wav --force --reference ref.wav --preset reference";
        assert!(folder.succeeds(&format!("{arguments}{option}")).contains("ms late"));
        let output = files::read(&folder.path("out.wav")).remove(0);
        [0.05, 5.0].map(|s| gain_db(between(&input, s, s + 0.9), between(&output, s, s + 0.9)))
    });
    assert!(cold[0] > -20.0 && cold[1] < -30.0 && primed[0] < -30.0, "{cold:?}, {primed:?}");
}

#[test]
fn no_damage_to_a_compressed_file_makes_it_panic() {
    let (folder, mut random) = (Folder::new(), fastrand::Rng::with_seed(3));
    for encoding in ["flac", "mp3", "aiff", "opus", "ogg", "ipod"] {
        folder.ffmpeg(&format!("-i in.wav -t 0.1 -f {encoding} given"));
        for round in 0..12 {
            let mut bytes = fs::read(folder.path("given")).unwrap();
            let reach = if round % 2 == 0 { 100 } else { bytes.len() };
            (0..3).for_each(|_| bytes[random.usize(..reach)] = random.u8(..));
            fs::write(folder.path("bad"), bytes).unwrap();
            let done = folder.command("render bad out.wav --force --set bypass=on").output();
            assert!(matches!(done.unwrap().status.code(), Some(0 | 1)), "{encoding}, {round}");
        }
    }
}
