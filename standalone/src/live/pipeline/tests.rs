//! The bridges and the engine together, on simulated clocks.

use std::f64::consts::TAU;

use sordino_dsp::{Config, Settings};
use sordino_tests::measure::{gain_db, level_db};

use super::*;
use crate::live::Controls;
use crate::live::bridge::{Inlet, bridge};
use crate::live::simulation::{Callback, Desk};

struct Bench {
    desk: Desk,
    inlets: Vec<Inlet>,
    pipeline: Pipeline,
}

impl Bench {
    /// With the Noise stage off, so that the engine passes or cancels and adds no delay.
    fn new(desk: Desk, inputs: usize) -> Self {
        let (rate, mut settings) = (desk.output_rate as u32, Settings::default());
        settings.noise.on = false;
        let processor = Processor::new(Config::new(rate as f32, 1), &Controls::new(&settings));
        let bridges = (0..inputs).map(|_| bridge(desk.input_rate as u32, rate, 1).unwrap());
        let (inlets, mut outlets): (_, Vec<_>) = bridges.unzip();
        let pipeline = Pipeline::new(Parts {
            input: outlets.remove(0),
            reference: outlets.pop(),
            processor: processor.unwrap(),
            recording: None,
            gauges: Arc::default(),
            rate,
            channels: 1,
        });
        Self { desk, inlets, pipeline }
    }

    /// What comes out while each input hears `sound`, a function of true time. `disturb` says when
    /// the callback that is due at a time reaches each input, if at all.
    fn run(
        &mut self,
        seconds: f64,
        sound: impl Fn(f64) -> f64,
        mut disturb: impl FnMut(usize, f64) -> Option<f64>,
    ) -> Vec<f32> {
        let (desk, mut captured, mut output) = (self.desk, 0, Vec::new());
        let mut queues = vec![std::collections::VecDeque::new(); self.inlets.len()];
        let frame = |n: usize| [sound(desk.captured_at(n as f64 / desk.input_rate)) as f32; 2];
        for callback in desk.callbacks(seconds) {
            match callback {
                Callback::Input { at_s, frames } => {
                    for (q, queue) in queues.iter_mut().enumerate() {
                        queue.extend(
                            disturb(q, at_s).map(|at_s| (at_s, captured..captured + frames)),
                        );
                    }
                    captured += frames;
                }
                Callback::Output { at_s: now_s, frames, .. } => {
                    output.reserve(frames);
                    let allocations = allocation_counter::measure(|| {
                        for (queue, inlet) in queues.iter_mut().zip(&mut self.inlets) {
                            while let Some((at_s, block)) = queue.pop_front_if(|b| b.0 <= now_s) {
                                inlet.write(at_s, block.map(frame));
                            }
                        }
                        self.pipeline.render(now_s, frames, |[left, _]| output.push(left));
                    });
                    assert_eq!(allocations.count_total, 0);
                }
            }
        }
        output
    }

    fn dropouts(&self) -> u32 {
        self.pipeline.gauges.dropouts.load(Relaxed)
    }
}

fn undisturbed(_input: usize, at_s: f64) -> Option<f64> {
    Some(at_s)
}

fn tone(hz: f64) -> impl Fn(f64) -> f64 {
    move |time_s| 0.5 * (TAU * hz * time_s).sin()
}

/// The most by which a sample strays from a tone of `hz` through its neighbours. One dropped or
/// repeated sample of a 1 kHz tone gives 0.03 on average.
fn worst_kink(signal: &[f32], hz: f64, rate: f64) -> f32 {
    let twice_cosine = 2.0 * (TAU * hz / rate).cos() as f32;
    signal.windows(3).map(|x| (x[0] - twice_cosine * x[1] + x[2]).abs()).fold(0.0, f32::max)
}

#[test]
fn a_tone_crosses_unbroken_between_any_rates_and_callback_sizes() {
    for (input_rate, output_rate, input_frames, output_frames, ppm) in [
        (48_000.0, 48_000.0, [480, 480], [480, 480], 200.0),
        (44_100.0, 48_000.0, [1024, 1024], [64, 64], -200.0),
        (16_000.0, 44_100.0, [160, 160], [1, 2000], 200.0),
        (192_000.0, 48_000.0, [1, 500], [0, 300], -200.0),
    ] {
        let desk =
            Desk { input_rate, output_rate, input_frames, output_frames, ppm, ..Desk::default() };
        let mut bench = Bench::new(desk, 1);
        let output = bench.run(10.0, tone(1000.0), undisturbed).split_off(output_rate as usize);
        assert_eq!(bench.dropouts(), 0, "{input_rate} Hz");
        assert!(worst_kink(&output, 1000.0, output_rate) < 2e-4, "{input_rate} Hz");
        assert!((level_db(&output) + 9.03).abs() < 0.02, "{input_rate} Hz");
    }
}

#[test]
fn the_resampler_is_flat_to_20_khz() {
    let output = Bench::new(Desk::default(), 1).run(2.0, tone(20_000.0), undisturbed);
    assert!((level_db(&output[48_000..]) + 9.03).abs() < 0.1);
}

#[test]
fn the_delay_is_two_buffers_and_under_3_ms_and_is_reported_as_it_is() {
    let mut bench = Bench::new(Desk { ppm: 200.0, jitter_s: 0.0002, ..Desk::default() }, 1);
    // A ramp carries the time of its capture. Each block starts to play when it is asked for.
    let output = bench.run(10.0, |time_s| time_s / 10.0, undisturbed);
    let delay_s =
        (output.len() + 480) as f64 / 48_000.0 - 10.0 * f64::from(output[output.len() - 1]);
    println!("{:.2} ms", delay_s * 1e3);
    assert!((0.020..0.023).contains(&delay_s));
    assert!((bench.pipeline.gauges.delay_s() - delay_s).abs() < 0.0003);
}

#[test]
fn a_device_that_keeps_running_late_costs_one_dropout_and_then_none() {
    let mut bench = Bench::new(Desk::default(), 1);
    let stalls = |_, at_s: f64| Some(if at_s % 2.0 > 1.975 { at_s.ceil() } else { at_s });
    let output = bench.run(12.0, tone(1000.0), stalls);
    assert_eq!(bench.dropouts(), 1);
    assert!(worst_kink(&output[3 * 48_000..], 1000.0, 48_000.0) < 2e-4);
}

#[test]
fn after_a_device_loses_some_sound_it_is_back_within_a_second() {
    for lost_s in [0.01, 0.05, 0.3, 5.0] {
        let mut bench = Bench::new(Desk::default(), 1);
        let loses = |_, at_s| Some(at_s).filter(|at_s| !(2.0..2.0 + lost_s).contains(at_s));
        let output = bench.run(5.0 + lost_s, tone(1000.0), loses);
        let end = &output[output.len() - 2 * 48_000..];
        assert_eq!(bench.dropouts(), 1, "{lost_s} s");
        assert!(worst_kink(end, 1000.0, 48_000.0) < 5e-4 && level_db(end) > -9.1, "{lost_s} s");
    }
}

#[test]
fn a_reference_with_jitter_of_its_own_is_cancelled_and_may_pause() {
    let chord =
        |time_s: f64| [220.0, 997.0, 3100.0].map(|hz| tone(hz)(time_s)).iter().sum::<f64>() / 3.0;
    let desk = Desk { ppm: 200.0, jitter_s: 0.0, ..Desk::default() };
    let (mut bench, mut random) = (Bench::new(desk, 2), fastrand::Rng::with_seed(1));
    let output = bench.run(12.0, chord, |input, at_s| {
        (input == 0 || !(3.0..5.0).contains(&at_s)).then(|| at_s + 0.001 * random.f64())
    });
    let removed_db = -gain_db(&output[4 * 48_000..5 * 48_000], &output[10 * 48_000..]);
    println!("{removed_db:.1} dB");
    assert!(removed_db > 30.0);
    assert_eq!(bench.dropouts(), 0);
}
