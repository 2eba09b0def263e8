//! The built CLAP bundle in a real host.

mod frozen;

use clack_extensions::params::ParamInfoFlags;
use clack_host::prelude::PluginEntry;
use serde_json::json;
use sordino_plugin::parameters::{PARAMETERS, Parameter};
use sordino_tests::clap_host::{Host, LONGEST_BLOCK, bundle, framed};
use sordino_tests::measure::{gain_db, sdr_db};
use sordino_tests::run::random_blocks;
use sordino_tests::signals::{add, fan, hiss, room, speech, through};
use sordino_tests::{between, files, samples};

type Channels = Vec<Vec<f32>>;

/// Rounding differs with the block size, and nothing else may.
const SAME_DB: f32 = 80.0;

/// Three seconds of speech, noise and the sidechain's echo, and that sidechain.
fn scene(channels: u64, sidechain_channels: u64) -> (Channels, Channels) {
    let length = samples(3.0);
    let sidechain: Channels =
        (0..sidechain_channels).map(|q| hiss(length, -30.0, 10 + q)).collect();
    let channel = |q: u64| {
        let noisy = add(&speech(-24.0)[..length], &fan(length, -40.0, q));
        let source = sidechain.iter().cycle().nth(q as usize);
        source.map_or(noisy.clone(), |source| add(&noisy, &through(source, &room(200, q))))
    };
    ((0..channels).map(channel).collect(), sidechain)
}

/// Activates the plugin, plays through it in random blocks, and takes the reported latency out.
fn bounce(host: &mut Host, input: &Channels, sidechain: &Channels) -> Channels {
    let latency = host.activate();
    let padded =
        |port: &Channels| port.iter().map(|c| [c, &vec![0.0; latency][..]].concat()).collect();
    let mut ports: Vec<Channels> = [input, sidechain].map(padded).into();
    ports.retain(|port| !port.is_empty());
    let mut output = ports[0].clone();
    for block in
        random_blocks(output[0].len(), LONGEST_BLOCK, 1).into_iter().filter(|b| !b.is_empty())
    {
        host.process(&mut ports, &mut output, block);
    }
    output.iter().map(|channel| channel[latency..].to_vec()).collect()
}

fn assert_same(a: &Channels, b: &Channels, what: &str) {
    let sdr = sdr_db(&a.concat(), &b.concat());
    assert!(sdr > SAME_DB, "{what}: {sdr} dB");
}

fn type_in(host: &mut Host, sets: &[&str]) {
    for (id, text) in sets.iter().map(|set| set.split_once('=').unwrap()) {
        host.set(Parameter::find(id).unwrap().name, text);
    }
}

#[test]
fn every_layout_gives_what_render_gives() {
    let layouts = [
        ("Mono", 1, 0),
        ("Stereo", 2, 0),
        ("Mono, mono sidechain", 1, 1),
        ("Mono, stereo sidechain", 1, 2),
        ("Stereo, mono sidechain", 2, 1),
        ("Stereo, stereo sidechain", 2, 2),
        // A host may also leave the port out.
        ("Stereo, stereo sidechain", 2, 0),
    ];
    for (layout, channels, sidechain_channels) in layouts {
        let (input, sidechain) = scene(channels, sidechain_channels);
        let output = bounce(&mut Host::new(&bundle(), layout), &input, &sidechain);
        assert_same(&files::render(&input, &sidechain, "default", &[]), &output, layout);
    }
}

#[test]
fn each_algorithm_cleans_as_render_does_after_saving_and_loading() {
    let (input, sidechain) = scene(2, 2);
    for algorithm in ["lms", "wslms", "pws"] {
        let choice = format!("noise.algorithm={algorithm}");
        let sets = [
            &choice,
            "material=voice",
            "noise.length=0.7s",
            "filter.length=5ms",
            "filter.step=0.03",
        ];
        let mut first = Host::new(&bundle(), "Stereo, stereo sidechain");
        type_in(&mut first, &sets);
        let mut second = Host::new(&bundle(), "Stereo, stereo sidechain");
        assert!(second.load(&first.save()));

        let output = bounce(&mut second, &input, &sidechain);
        assert_same(&files::render(&input, &sidechain, "default", &sets), &output, algorithm);
        let wanted = &speech(-24.0)[..input[0].len()];
        assert!(sdr_db(wanted, &output[0]) > sdr_db(wanted, &input[0]) + 6.0, "{algorithm}");
    }
}

#[test]
fn an_offline_bounce_matches_playback_and_the_next_bounce() {
    let (input, none) = scene(1, 0);
    let mut host = Host::new(&bundle(), "Mono");
    let played = bounce(&mut host, &input, &none);
    assert!(gain_db(between(&input[0], 2.0, 2.3), between(&played[0], 2.0, 2.3)) < -12.0);
    host.go_offline();
    assert_eq!(bounce(&mut host, &input, &none), played);
    assert_eq!(bounce(&mut host, &input, &none), played);
}

#[test]
fn switching_noise_off_asks_for_a_restart_that_takes_the_latency_away() {
    let mut host = Host::new(&bundle(), "Mono");
    let block =
        |host: &mut Host| host.process(&mut [vec![vec![0.1; 64]]], &mut [vec![0.0; 64]], 0..64);
    assert_eq!(host.activate(), 479);
    block(&mut host);
    assert!(!host.wants_restart());

    host.set("Noise On", "off");
    block(&mut host);
    assert!(host.wants_restart());
    block(&mut host);
    assert!(!host.wants_restart(), "it asks only once");
    assert_eq!(host.activate(), 0);
    assert!(!host.wants_restart(), "one restart is enough");
    assert!(!host.control("Noise On").flags.contains(ParamInfoFlags::IS_AUTOMATABLE));
    assert!(host.control("Bypass").flags.contains(ParamInfoFlags::IS_BYPASS));
}

#[test]
fn a_host_thread_may_end_after_the_plugin_is_unloaded() {
    for _ in 0..5 {
        let thread = std::thread::spawn(|| Host::new(&bundle(), "Mono").activate());
        assert_eq!(thread.join().unwrap(), 479);
    }
}

#[test]
fn values_are_shown_with_their_units() {
    let mut host = Host::new(&bundle(), "Mono");
    for (name, typed, shown) in [
        ("Filter Length", "20ms", "960 (20.0 ms)"),
        ("Filter Length", "65535", "65535 (1365 ms)"),
        ("Filter Length", "0", "1 (0.02 ms)"),
        ("Filter Length", "auto", "auto"),
        ("Filter Step", "0,5", "0.5"),
        ("Reduction", "-12 dB", "12.0 dB"),
        ("Mix", "50", "50%"),
        ("Noise Algorithm", "PWS", "pws"),
    ] {
        host.set(name, typed);
        assert_eq!(host.text(name), shown);
    }
}

#[test]
fn changing_the_rule_never_turns_a_relative_step_into_a_raw_mu() {
    let (input, sidechain) = scene(1, 1);
    let rendered = |sets: &[&str]| files::render(&input, &sidechain, "default", sets);
    let mut host = Host::new(&bundle(), "Mono, mono sidechain");
    host.set("Filter Step", "0.5");
    host.activate();
    host.set("Filter Rule", "fixed");
    let on_auto = rendered(&["filter.rule=fixed"]);
    host.process(&mut [input.clone(), sidechain.clone()], &mut input.clone(), 0..64);
    assert_same(&on_auto, &bounce(&mut host, &input, &sidechain), "after the change");

    let mut reopened = Host::new(&bundle(), "Mono, mono sidechain");
    assert!(reopened.load(&host.save()));
    assert_same(&on_auto, &bounce(&mut reopened, &input, &sidechain), "reopened");

    reopened.set("Filter Step", "0.01");
    let raw = rendered(&["filter.rule=fixed", "filter.step=0.01"]);
    assert_same(&raw, &bounce(&mut reopened, &input, &sidechain), "once the step is moved");
}

#[test]
fn state_of_format_1_opens_whole() {
    let mut host = Host::new(&bundle(), "Mono");
    assert!(host.load(&framed(include_bytes!("state-format-1.json"))));
    let shown: Vec<_> = PARAMETERS[..22].iter().map(|p| host.text(p.name)).collect();
    let expected = "9.0 dB|music|75%|-3.0 dB|on|on|off|pws|400 (2000 ms)|50 (250 ms)|0.1|0.01|off|wslms|\
                    4800 (100 ms)|0 (0.00 ms)|fixed|0.001|1e-6|self|48 (1.00 ms)|prediction";
    assert_eq!(shown.join("|"), expected);
    let saved: serde_json::Value = serde_json::from_slice(&host.save()[8..]).unwrap();
    assert_eq!(saved["fields"]["format"], "1");
}

#[test]
fn damaged_state_is_refused_or_made_safe() {
    let mut host = Host::new(&bundle(), "Mono");
    host.set("Mix", "10%");
    assert!(!host.load(&framed(b"{\"params\": [")));
    assert_eq!(host.text("Mix"), "10%");

    let params =
        json!({"material": {"i32": 99}, "output": {"f32": 1e30}, "filter.length": {"string": "?"}});
    assert!(host.load(&framed(json!({"params": params, "fields": {}}).to_string().as_bytes())));
    let shown = ["Material", "Output", "Filter Length", "Mix"].map(|name| host.text(name));
    assert_eq!(shown, ["music", "24.0 dB", "auto", "100%"]);
}

#[test]
fn sweeping_every_parameter_in_a_host_allocates_nothing() {
    // The plugin is linked in here, and not loaded, so that this program's allocator sees it.
    // SAFETY: nice-plug's entry is a `clap_plugin_entry`, which lives as long as the program.
    let entry = unsafe {
        PluginEntry::load_from_raw(&*(&raw const sordino_plugin::clap_entry).cast(), c"")
    };
    let mut host = Host::new(&entry.unwrap(), "Stereo, stereo sidechain");
    let (input, sidechain) = scene(2, 2);
    let (mut output, mut ports) = (input.clone(), [input, sidechain]);
    let (controls, mut random) = (host.controls.clone(), fastrand::Rng::with_seed(3));
    host.activate();

    let allocations = allocation_counter::measure(|| {
        for (start, control) in (0..samples(3.0)).step_by(100).zip(controls.iter().cycle()) {
            host.automate(control.id, random.f64() * control.max);
            host.process(&mut ports, &mut output, start..start + 100);
        }
    });
    assert_eq!(allocations.count_total, 0);
    assert!(output.concat().iter().all(|x| x.is_finite()));
}
