//! The figures in docs/measurements.md, measured on the private server of the tests.
//!
//! `cargo bench -p sordino --bench live -- MINUTES` sets the length of the long run.

#[cfg(target_os = "linux")]
#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../tests/live/program.rs"]
mod program;
#[cfg(target_os = "linux")]
#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../tests/live/server.rs"]
mod server;

fn main() {
    #[cfg(target_os = "linux")]
    figures::print(std::env::args().find_map(|word| word.parse().ok()).unwrap_or(10));
}

#[cfg(target_os = "linux")]
mod figures {
    use std::time::{Duration, Instant};
    use std::{fs, thread};

    use sordino_tests::measure::peak;
    use sordino_tests::signals::{add, fan, hiss, speech};
    use sordino_tests::{RATE, samples};

    use crate::program::{Program, command};
    use crate::server::Server;

    pub fn print(minutes: u64) {
        [5, 10, 20].into_iter().for_each(delay);
        replug();
        long_run(minutes);
    }

    /// The microphone hears the left side of a sink and Sordino plays into the right, so one
    /// recording holds both on one clock.
    fn delay(buffer_ms: u32) {
        let server = Server::running();
        server.unplug("source_name=mic");
        server.plug_microphone_on_the_left();
        server.pactl(
            "load-module module-remap-sink sink_name=right master=air channels=1 \
             master_channel_map=front-right channel_map=mono remix=no",
        );
        let noise = hiss(samples(1.0), -20.0, 1);
        let _source = server.play("air", [&noise, &vec![0.0; noise.len()]]);
        let ear = server.listen("air.monitor");
        let options = format!("live --output right --buffer {buffer_ms} --set bypass=on");
        let mut sordino = Program::spawn(&mut command(&server, &options));
        thread::sleep(Duration::from_secs(10));

        let [sent, returned] = ear.hears("the noise", samples(0.3), |_, right| peak(right) > 0.0);
        let (end, length) = (sent.len(), samples(0.05));
        let likeness = |lag: usize| -> f32 {
            sent[end - length - lag..]
                .iter()
                .zip(&returned[end - length..])
                .map(|(a, b)| a * b)
                .sum()
        };
        let lag = (0..end - length).max_by(|&a, &b| likeness(a).total_cmp(&likeness(b))).unwrap();
        let measured_ms = 1e3 * lag as f32 / RATE;
        println!("--buffer {buffer_ms}: {measured_ms:.1} ms measured. {}", sordino.summary());
    }

    fn replug() {
        let (server, noise) = (Server::running(), hiss(samples(1.0), -20.0, 1));
        let _source = server.play("air", [&noise, &noise]);
        let mut sordino = Program::spawn(&mut command(&server, "live"));
        sordino.says("Sending");
        let ear = server.listen("sordino");
        let mut times_s = [(); 9].map(|()| {
            server.unplug("source_name=mic");
            ear.hears("silence", samples(0.5), |left, _| peak(left) == 0.0);
            let start = Instant::now();
            server.plug_microphone("channels=1");
            ear.hears("the noise", samples(0.01), |left, _| peak(left) > 0.0);
            start.elapsed().as_secs_f32()
        });
        times_s.sort_by(f32::total_cmp);
        println!("Back after a replug: median {:.2} s, worst {:.2} s", times_s[4], times_s[8]);
    }

    fn long_run(minutes: u64) {
        let (server, clean) = (Server::running(), speech(-24.0));
        let noisy = add(&clean, &fan(clean.len(), -40.0, 1));
        let _talker = server.play("air", [&noisy, &noisy]);
        let mut sordino = Program::spawn(&mut command(&server, "live"));
        let process = format!("/proc/{}", sordino.id());
        let read = |path: &str| fs::read_to_string(path).unwrap();
        let number =
            |text: &str| -> f64 { text.split_whitespace().next().unwrap().parse().unwrap() };

        let mut spent_ns = 0.0;
        for minute in 1..=minutes {
            thread::sleep(Duration::from_secs(60));
            let threads = fs::read_dir(format!("{process}/task")).unwrap().map(Result::unwrap);
            let total_ns: f64 =
                threads.map(|t| number(&read(&format!("{}/schedstat", t.path().display())))).sum();
            let percent = 100.0 * (total_ns - std::mem::replace(&mut spent_ns, total_ns)) / 60e9;
            let megabytes =
                number(read(&format!("{process}/status")).split_once("VmRSS:").unwrap().1) / 1024.0;
            let load = number(&read("/proc/loadavg"));
            println!("Minute {minute}: {percent:.2}% of a core, {megabytes:.1} MB, load {load}");
        }
        println!("{}", sordino.summary());
    }
}
