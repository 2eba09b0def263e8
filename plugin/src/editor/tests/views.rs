//! What the editor says and shows of the engine.

use sordino_tests::measure::gain_db;
use sordino_tests::signals::*;

use super::*;
use crate::editor::analyser::{POINTS, RANGE_HZ};

/// Two seconds of a sidechain, and its echo.
fn bleed() -> [Vec<f32>; 2] {
    let reference = hiss(samples(2.0), -20.0, 1);
    [through(&reference, &room(100, 2)), reference]
}

fn status(rig: &Rig, stage: &str) -> String {
    let label = rig.harness.get_by_label_contains(&format!("{stage}: ")).value().unwrap();
    label.split_once(": ").unwrap().1.into()
}

#[test]
fn each_stage_says_what_it_is_doing() {
    let (mut rig, [echo, reference]) = (Rig::new(Page::Spectrum, &["noise.reduction=23"]), bleed());
    assert_eq!(status(&rig, "Noise"), "Waiting for audio");
    assert!(rig.shows("Latency 10.0 ms"));
    rig.play(&fan(samples(3.0), -40.0, 1), &[]);
    assert_eq!(
        ["Filter", "Noise"].map(|stage| status(&rig, stage)),
        ["No sidechain connected", "Removing 23 dB"]
    );
    rig.play(&echo, &reference);
    assert!(status(&rig, "Filter").starts_with("Removing"));
    rig.play(&echo, &[]);
    assert_eq!(status(&rig, "Filter"), "The sidechain is silent");
    rig.told();
    assert_eq!(status(&rig, "Filter"), "Waiting for audio");

    let mut rig =
        Rig::new(Page::Spectrum, &["noise.on=off", "filter.rule=fixed", "filter.step=100"]);
    rig.play(&fan(samples(0.1), -40.0, 1), &[]);
    rig.play(&echo, &reference);
    assert_eq!(
        ["Filter", "Noise"].map(|stage| status(&rig, stage)),
        ["Step too large: filter restarted", "Off"]
    );
    assert!(rig.shows("Latency 0.0 ms"));
}

/// The number that follows `words` on the page.
fn figure_after(rig: &Rig, words: &str) -> f32 {
    let label = rig.harness.get_by_label_contains(words).value().unwrap();
    label.split_once(words).unwrap().1.split(' ').next().unwrap().parse().unwrap()
}

#[test]
fn the_filter_tells_the_delay_and_the_drift_or_how_late_the_sidechain_is() {
    let sound = fan(samples(8.0), -20.0, 1);
    let later = |seconds: f32, ppm: f32| -> Vec<f32> {
        let at = |n: usize| {
            let time = n as f64 * (1.0 - 1e-6 * f64::from(ppm)) - f64::from(seconds * RATE);
            let (whole, share) = (time.max(0.0) as usize, time.fract().max(0.0) as f32);
            sound[whole] + share * (sound[whole + 1] - sound[whole])
        };
        (0..sound.len()).map(at).collect()
    };
    let mut rig = Rig::new(Page::Filter, &[]);
    rig.play(&later(0.12, 50.0), &sound);
    assert!((figure_after(&rig, "Delay: ") - 120.0).abs() < 1.0);
    assert!((figure_after(&rig, "drift: ") - 50.0).abs() < 5.0);

    let mut rig = Rig::new(Page::Filter, &[]);
    rig.play(&sound, &later(0.03, 0.0));
    assert!((figure_after(&rig, "Sidechain is ") - 30.0).abs() < 1.0);
}

#[test]
fn the_hum_page_tells_the_mains_frequency_and_how_much_is_removed() {
    let (mut rig, room_tone) = (Rig::new(Page::Hum, &[]), hiss(samples(4.0), -60.0, 1));
    rig.play(&room_tone[..samples(1.0)], &[]);
    assert_eq!(status(&rig, "Hum"), "No hum found");
    rig.play(&add(&room_tone, &note(room_tone.len(), 59.97, 12, -40.0)), &[]);
    assert_eq!(figure_after(&rig, "The mains is at "), 59.97);
    assert_eq!(status(&rig, "Hum"), "Removing 20 dB");
}

#[test]
fn a_dimmed_control_says_why() {
    for (page, set, name, why) in [
        (Page::Filter, "filter.algorithm=lms", "Filter Free Taps", "Choose PWS"),
        (Page::Filter, "filter.algorithm=lms", "Filter Shared Step", "no shared weight"),
        (Page::Filter, "filter.source=sidechain", "Filter Delay", "source is the sidechain"),
        (Page::Filter, "filter.freeze=on", "Filter Step", "Freeze is on"),
        (Page::Hum, "hum.on=off", "Hum Mains: 50", "stage is off"),
        (Page::Noise, "noise.algorithm=wslms", "Noise Step", "no free weights"),
        (Page::Noise, "noise.on=off", "Reduction", "stage is off"),
        (Page::Noise, "bypass=on", "Mix", "Bypass is on"),
    ] {
        let mut rig = Rig::new(page, &[set]);
        rig.point_at(name);
        rig.told();
        assert!(rig.harness.query_by_label_contains(why).is_some(), "{name}");
    }
}

#[test]
fn the_meters_and_the_spectrum_read_true() {
    let mut rig = Rig::new(Page::Spectrum, &["material=voice", "noise.reduction=12", "output=-6"]);
    rig.play(&hiss(samples(3.0), -40.0, 1), &[]);
    let readings = &rig.harness.state().readings;
    assert!((readings.reduction.db - 12.0).abs() < 0.5);
    assert!((readings.input.held_db - readings.output.held_db - 18.0).abs() < 1.0);

    // A sixth of an octave holds this share of white noise.
    let (low, high) = RANGE_HZ.into_inner();
    let band_db = |point: usize| {
        let hz = low * (high / low).powf(point as f32 / (POINTS - 1) as f32);
        10.0 * (0.1156 * hz / (RATE / 2.0)).log10()
    };
    for (curve, dbfs) in readings.analyser.curves.iter().zip([-40.0, -58.0, -40.0]) {
        let mean =
            (POINTS / 2..POINTS).map(|i| curve[i] - band_db(i)).sum::<f32>() / (POINTS / 2) as f32;
        assert!((mean - dbfs).abs() < 1.5, "{mean} for {dbfs} dBFS");
    }
}

#[test]
fn the_weights_become_the_path_as_the_learning_curve_falls() {
    let sets =
        ["filter.rule=normalised", "filter.algorithm=pws", "filter.length=300", "filter.free=100"];
    let (mut rig, reference) = (Rig::new(Page::Filter, &sets), hiss(samples(3.0), -20.0, 1));
    let path = [room(100, 2), vec![0.02; 200]].concat();
    rig.play(&through(&reference, &path), &reference);

    let readings = rig.harness.state().readings.stage(Stage::Filter);
    assert_eq!((readings.weights.length, readings.weights.free.len()), (300, 100));
    assert!(
        readings.weights.free.iter().zip(&path).all(|(weight, tap)| (weight - tap).abs() < 1e-3)
    );
    assert!((readings.weights.shared - 0.02).abs() < 1e-4);
    let errors = &readings.error.points;
    assert!(errors.back().unwrap().unwrap() < 1e-3 * errors[0].unwrap());
}

#[test]
fn freeze_holds_the_filter_and_relearn_starts_it_again() {
    let sets = ["filter.rule=normalised", "noise.on=off", "filter.length=200"];
    let (mut rig, [echo, reference]) = (Rig::new(Page::Filter, &sets), bleed());
    let weights =
        |rig: &Rig| rig.harness.state().readings.stage(Stage::Filter).weights.free.clone();
    rig.play(&echo, &reference);
    rig.click("Filter Freeze");
    let learned = weights(&rig);
    rig.play(&hiss(echo.len(), -20.0, 3), &reference);
    assert_eq!(weights(&rig), learned);
    rig.play(&echo, &reference);
    assert!(status(&rig, "Filter").starts_with("Frozen, removing"));

    rig.told();
    rig.click("Filter Relearn");
    rig.assert_one_gesture("filter.freeze");
    let left = rig.play(&echo, &reference);
    let gain = |from: usize| gain_db(&echo[from..][..1_000], &left[from..][..1_000]);
    assert!(gain(500) > -10.0 && gain(90_000) < -40.0, "{} and {} dB", gain(500), gain(90_000));
}

#[test]
fn a_freeze_with_nothing_to_hold_says_so_and_goes_on_learning() {
    let (mut rig, noise) =
        (Rig::new(Page::Spectrum, &["noise.freeze=on"]), fan(samples(3.0), -40.0, 1));
    let left = rig.play(&noise, &[]);
    assert_eq!(status(&rig, "Noise"), "Cannot stay frozen: learning");
    assert!(gain_db(&noise[96_000..], &left[96_000..]) < -12.0);
}

#[test]
fn the_audio_thread_allocates_nothing_to_be_watched_frozen_or_relearned() {
    let sets = ["filter.length=65536", "noise.algorithm=lms", "noise.length=1000"];
    let (mut rig, [mut echo, reference]) = (Rig::new(Page::Spectrum, &sets), bleed());
    let mut settings = rig.host.settings();
    for (round, block) in echo.chunks_mut(600).take(24).enumerate() {
        (settings.filter.freeze, settings.noise.freeze) = (round % 4 > 1, round % 4 > 1);
        for stage in crate::link::STAGES {
            let link = &rig.host.params.link;
            if round % 4 == 3 {
                link.set_memory(stage, &link.memory(stage))
            } else {
                link.relearn(stage)
            }
        }
        let allocations = allocation_counter::measure(|| {
            rig.processor.set(&settings);
            rig.processor.process(&mut [block], &[&reference]);
        });
        assert_eq!((allocations.count_total, allocations.count_current), (0, 0));
        rig.harness.step();
    }
    assert_eq!(rig.harness.state().readings.stage(Stage::Filter).weights.free.len(), 65_536);
}
