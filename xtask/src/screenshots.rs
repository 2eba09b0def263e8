//! Pictures of the built plugin's editor at work on the demo audio.

use std::f32::consts::TAU;
use std::path::Path;
use std::time::Duration;

use anyhow::{Result, ensure};
use plotters::prelude::{BitMapBackend, DrawingBackend};
use sordino_plugin::editor::{MAX_SIZE, MIN_SIZE, SIZE};
use sordino_tests::clap_host::{Host, bundle};
use sordino_tests::screen::Screen;
use sordino_tests::signals::*;
use sordino_tests::{RATE, files, samples};

/// Long enough to fill a learning curve. It ends in the middle of a word.
const SECONDS: f32 = 19.0;
/// The audio is played this much faster than real time.
const HASTE: f32 = 2.5;
const BLOCK: usize = 1_200;

struct Scene {
    page: &'static str,
    sets: &'static [(&'static str, &'static str)],
    /// The input and the sidechain.
    ports: [Vec<f32>; 2],
}

fn scenes() -> [Scene; 4] {
    let length = samples(SECONDS);
    let noisy = looped(&files::read("assets/noisy.wav".as_ref())[0], length);
    let voice = looped(&speech(-24.0), length);
    let pulsing =
        shaped(&fan(length, -34.0, 1), |n| 2f32.powf((TAU * 6.0 * n as f32 / RATE).sin()));
    let machine = hiss(length, -24.0, 2);
    let path = [vec![0.0; 1_100], room(4_000, 3)].concat();
    let quiet = add(&shaped(&voice, |_| 0.3), &fan(length, -62.0, 4));
    let bleed = add(&quiet, &through(&machine, &shaped(&path, |_| 0.5)));
    let humming = add(&quiet, &buzz(length, 50.0, 40, -38.0));
    let silence = || vec![0.0; length];
    [
        Scene { page: "spectrum", sets: &[], ports: [noisy, silence()] },
        Scene { page: "filter", sets: &[], ports: [bleed, machine] },
        Scene { page: "hum", sets: &[], ports: [humming, silence()] },
        Scene {
            page: "noise",
            sets: &[("Noise Algorithm", "pws"), ("Material", "voice")],
            ports: [add(&voice, &pulsing), silence()],
        },
    ]
}

pub fn run() -> Result<()> {
    // SAFETY: xtask has started no other thread.
    let screen = unsafe { Screen::start(&[]) };
    screen.hand("mousemove 2040 1270");
    let others = files::target().join("screenshots");
    std::fs::create_dir_all(&others)?;

    for Scene { page, sets, ports } in scenes() {
        let mut host = Host::new(&bundle(), "Mono, mono sidechain");
        sets.iter().for_each(|(name, text)| host.set(name, text));
        host.set_field("editor_page", page);
        host.activate();
        ensure!(host.open_editor(screen.window()), "the editor did not open");
        let (mut output, mut ports) = ([ports[0].clone()], ports.map(|channel| vec![channel]));
        let mut play = |host: &mut Host, from_s: f32| {
            for start in (samples(from_s)..output[0].len()).step_by(BLOCK) {
                host.process(&mut ports, &mut output, start..start + BLOCK);
                host.idle(Duration::from_secs_f32(BLOCK as f32 / RATE / HASTE));
            }
        };
        play(&mut host, 0.0);

        for (size, scale, path) in [
            (SIZE, 1.0, others.join(format!("{page}.png"))),
            (MIN_SIZE, 1.0, others.join(format!("{page}-smallest.png"))),
            (MAX_SIZE, 1.0, others.join(format!("{page}-largest.png"))),
            (SIZE, 2.0, Path::new("assets").join(format!("editor-{page}.png"))),
        ] {
            let [width, height] = [size.x, size.y].map(|points| (points * scale) as u32);
            host.resize_editor([width, height], scale.into());
            play(&mut host, SECONDS - 3.0);
            host.idle(Duration::from_millis(200));
            let pixels = screen.pixels([width, height]);
            let mut picture = BitMapBackend::new(&path, (width, height));
            picture.blit_bitmap((0, 0), (width, height), pixels.as_flattened())?;
            picture.present()?;
            println!("Wrote {}", path.display());
        }
    }
    Ok(())
}
