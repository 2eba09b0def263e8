//! Frozen stages, saved with the project.

use super::*;

const LAYOUT: &str = "Stereo, stereo sidechain";

/// A host that has learned from `input` and was then frozen.
fn frozen(input: &Channels, sidechain: &Channels, sets: &[&str], freeze: &str) -> Host {
    let mut host = Host::new(&bundle(), LAYOUT);
    type_in(&mut host, sets);
    bounce(&mut host, input, sidechain);
    host.set(freeze, "on");
    host.process(&mut [input.clone(), sidechain.clone()], &mut input.clone(), 0..1);
    host
}

fn echoes() -> (Channels, Channels) {
    let sidechain: Channels = (0..2).map(|q| hiss(samples(3.0), -20.0, q)).collect();
    (sidechain.iter().zip(2..).map(|(x, seed)| through(x, &room(200, seed))).collect(), sidechain)
}

/// The gain over the first block, in the channel that keeps the most.
fn first_block_db(host: &mut Host, input: &Channels, sidechain: &Channels) -> f32 {
    let mut output = input.clone();
    host.process(&mut [input.clone(), sidechain.clone()], &mut output, 0..512);
    let gains =
        input.iter().zip(output).map(|(input, output)| gain_db(&input[..512], &output[..512]));
    gains.fold(f32::MIN, f32::max)
}

#[test]
fn a_frozen_filter_cancels_from_the_first_block_wherever_it_is_loaded() {
    let (input, sidechain) = echoes();
    for algorithm in ["filter.algorithm=lms", "filter.algorithm=pws"] {
        let mut host = frozen(&input, &sidechain, &["noise.on=off", algorithm], "Filter Freeze");
        let state = host.save();
        host.activate();
        assert!(first_block_db(&mut host, &input, &sidechain) < -25.0, "activated again");

        let mut reopened = Host::new(&bundle(), LAYOUT);
        assert!(reopened.load(&state));
        assert!(reopened.save() == state, "nothing is lost, even if it never plays");
        reopened.activate();
        assert!(first_block_db(&mut reopened, &input, &sidechain) < -25.0, "reopened");

        let mut running = Host::new(&bundle(), LAYOUT);
        running.set("Noise On", "off");
        running.activate();
        assert!(running.load(&state));
        assert!(first_block_db(&mut running, &input, &sidechain) < -25.0, "loaded while active");
    }
}

#[test]
fn a_frozen_noise_print_works_at_once_and_does_not_take_in_a_new_sound() {
    let noise: Channels = (0..2).map(|q| fan(samples(3.0), -50.0, q)).collect();
    let (louder, silence) =
        (vec![hiss(samples(3.0), -25.0, 3); 2], vec![vec![0.0; samples(3.0)]; 2]);
    for material in ["material=voice", "material=auto"] {
        let mut reopened = Host::new(&bundle(), LAYOUT);
        assert!(reopened.load(&frozen(&noise, &silence, &[material], "Noise Freeze").save()));
        let left = bounce(&mut reopened, &noise, &silence);
        let gain = gain_db(between(&noise[0], 0.0, 0.1), between(&left[0], 0.0, 0.1));
        assert!(gain < -12.0, "{material}: {gain} dB");
        // The guide knows hiss when it hears it, whatever the print says.
        reopened.set("Noise Guide", "off");
        assert!(sdr_db(&louder[0], &bounce(&mut reopened, &louder, &silence)[0]) > 20.0);
    }
}

#[test]
fn a_damaged_memory_leaves_the_stage_learning() {
    let (input, sidechain) = echoes();
    let mut host = frozen(&input, &sidechain, &["noise.on=off"], "Filter Freeze");
    // Not Base64; too short; not numbers; and a filter of one tap at 44.1 kHz.
    for memory in ["?", "AAAA", &"/".repeat(800), "AEQsRwAAAAAAAIA/AACAPwAAAAAAAIA/"] {
        host.set_field("frozen_filter", memory);
        let left = bounce(&mut host, &input, &sidechain);
        assert!(
            gain_db(between(&input[0], 2.5, 3.0), between(&left[0], 2.5, 3.0)) < -20.0,
            "{memory}"
        );
    }
}
