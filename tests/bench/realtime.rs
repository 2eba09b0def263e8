//! What an audio thread feels: its worst callbacks, and the memory behind them.

use sordino_dsp::{Config, Engine, Settings};
use sordino_tests::clap_host::{Host, bundle};
use sordino_tests::signals::{add, buzz, delayed, room, through};
use sordino_tests::{RATE, run, samples};

use crate::interfaces::scene;
use crate::{Report, race, time};

const FRAMES: usize = 64;

pub fn callbacks(report: &mut Report) {
    println!("The CLAP plugin's 99.9th-percentile callback, stereo, {FRAMES} frames at {RATE} Hz");
    let [input, reference] = scene(60.0);
    let echo = delayed(&through(&reference, &room(4_000, 1)), 0.01);
    let troubled = add(&add(&input, &echo), &buzz(input.len(), 50.0, 40, -36.0));
    let cases = [
        ("default", false, &[][..]),
        ("with an echo and hum", true, &[]),
        ("and LMS over 5 s in Noise", true, &[("Noise Algorithm", "lms"), ("Noise Length", "5s")]),
    ];
    for (name, referenced, sets) in cases {
        let mut host = Host::new(&bundle(), "Stereo, stereo sidechain");
        sets.iter().for_each(|(name, text)| host.set(name, text));
        host.activate();
        let (input, sidechain) = if referenced {
            (&troubled, reference.clone())
        } else {
            (&input, vec![0.0; input.len()])
        };
        let (mut ports, mut output) =
            ([vec![input.clone(); 2], vec![sidechain; 2]], vec![input.clone(); 2]);

        let callback =
            |i| time(|| host.process(&mut ports, &mut output, FRAMES * i..FRAMES * (i + 1)));
        let mut times: Vec<f64> = (0..input.len() / FRAMES).map(callback).collect();
        times.sort_by(f64::total_cmp);
        let percent = |rank: usize| 100.0 * times[rank] * f64::from(RATE) / FRAMES as f64;
        let label = format!("{name} (worst {:.1}%), of the deadline", percent(times.len() - 1));
        report.check(
            &label,
            percent(times.len() * 999 / 1000),
            "%",
            0.0..=if referenced { 30.0 } else { 20.0 },
        );
    }
}

pub fn muting(report: &mut Report) {
    println!("The cost after ten minutes of silence, over the cost with sound");
    let [input, reference] = scene(2.0);
    let (zeros, denormals) = (vec![0.0; samples(2.0)], vec![1e-41; samples(2.0)]);
    let cases = [
        ("zeros", &zeros, &zeros),
        ("denormals", &denormals, &denormals),
        ("zeros, while the sidechain plays", &zeros, &reference),
    ];
    for (name, silence, sidechain) in cases {
        let [mut sounding, mut muted] = [(); 2].map(|()| run::engine(1, &Settings::default()));
        run::play(&mut muted, &input, &reference);
        (0..300).for_each(|_| drop(run::play(&mut muted, silence, sidechain)));
        let [sound, mute] =
            race([&mut || drop(run::play(&mut sounding, &input, &reference)), &mut || {
                drop(run::play(&mut muted, silence, sidechain))
            }]);
        report.check(name, mute / sound, "×", 0.0..=1.2);
    }
}

pub fn memory(report: &mut Report) {
    println!("The memory of one stereo engine, whatever its settings");
    for rate in [48_000.0, 96_000.0, 192_000.0] {
        let used = allocation_counter::measure(|| {
            drop(Engine::new(Config::new(rate, 2), &Settings::default()))
        });
        report.check(&format!("at {rate} Hz"), used.bytes_max as f64 / 1e6, " MB", 0.0..=32.0);
    }
}
