//! Folders, pipes, reports and presets.

use std::process::Stdio;

use super::*;

#[test]
fn a_folder_is_mirrored_and_one_bad_file_does_not_stop_the_rest() {
    let folder = Folder::new();
    let clip = fs::read(folder.path("in.wav")).unwrap();
    fs::create_dir_all(folder.path("takes/day 2")).unwrap();
    for (name, bytes) in [
        ("a.wav", &clip[..]),
        ("a.mp3", &clip),
        ("day 2/b.aiff", &clip),
        ("day 2/nameless", &clip),
        ("broken.wav", b"RIFF"),
        ("notes.txt", b"the second take is better"),
        ("._a.wav", b"left by a Mac"),
    ] {
        fs::write(folder.path("takes").join(name), bytes).unwrap();
    }
    folder.succeeds("render in.wav alone.wav");

    // The second time, its own output lies inside the input.
    for _ in 0..2 {
        let done = folder.command("render takes takes/clean --force --json").output().unwrap();
        assert_eq!(done.status.code(), Some(1));
        assert!(String::from_utf8(done.stderr).unwrap().contains("Cleaned 4 of 5"));
        let report: serde_json::Value = serde_json::from_slice(&done.stdout).unwrap();
        assert!(report[2]["error"].as_str().unwrap().contains("broken.wav"));
    }
    for name in ["a.wav", "a.mp3.wav", "day 2/b.wav", "day 2/nameless.wav"] {
        let cleaned = fs::read(folder.path("takes/clean").join(name)).unwrap();
        assert!(cleaned == fs::read(folder.path("alone.wav")).unwrap(), "{name}");
    }
    folder.fails("render takes takes --force", "is the input", "another folder");
    folder.fails("render takes in.wav --force", "is a folder", "Name a folder");
}

#[test]
fn a_pipe_gives_what_a_file_does() {
    let folder = Folder::new();
    folder.succeeds("render in.wav out.wav");
    let mut command = folder.command("render - -");
    let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut render = piped.spawn().unwrap();
    let mut input = fs::File::open(folder.path("in.wav")).unwrap();
    std::io::copy(&mut input, &mut render.stdin.take().unwrap()).unwrap();
    let done = render.wait_with_output().unwrap();
    assert!(done.status.success() && done.stdout == fs::read(folder.path("out.wav")).unwrap());
    folder.fails("render in.wav - --json", "two outputs", "a file of its own");
}

#[test]
fn it_saves_a_picture_and_a_report_and_never_over_an_input() {
    let folder = Folder::new();
    folder.succeeds("render in.wav out.wav --plot out.png --json out.json");
    assert!(fs::read(folder.path("out.png")).unwrap().starts_with(b"\x89PNG"));
    let report: serde_json::Value =
        serde_json::from_slice(&fs::read(folder.path("out.json")).unwrap()).unwrap();
    assert_eq!(report["frames"], samples(1.5));
    assert!(report["pauses_dbfs"]["after"].as_f64() < report["pauses_dbfs"]["before"].as_f64());
    for option in ["--plot", "--json"] {
        folder.fails(&format!("render in.wav new.wav --force {option} in.wav"), "an input", "name");
    }
}

#[cfg(unix)]
#[test]
fn a_full_disk_leaves_no_half_file() {
    let folder = Folder::new();
    for name in ["out.wav", "out.flac"] {
        let script = format!("ulimit -f 40; exec \"$0\" render in.wav {name}");
        let mut shell = Command::new("sh");
        shell.current_dir(&folder.0).args(["-c", &script, env!("CARGO_BIN_EXE_sordino")]);
        let done = shell.output().unwrap();
        assert!(String::from_utf8(done.stderr).unwrap().contains("Free some space"), "{name}");
        assert_eq!((done.status.code(), folder.contents().len()), (Some(1), 1));
    }
}

#[test]
fn a_presets_file_gives_what_its_lines_do() {
    let folder = Folder::new();
    let clip = fs::read(folder.path("in.wav")).unwrap();
    fs::write(folder.path("mine.txt"), "format = 1\r\nmaterial = voice\r\nmix = 70%\r\n").unwrap();
    let expected = folder.render(&clip, "--set material=voice --set mix=70");
    assert!(folder.render(&clip, "--preset mine.txt") == expected);
    fs::write(folder.path("mine.txt"), "format = 1\nmix = lots\n").unwrap();
    folder.fails("render in.wav new.wav --preset mine.txt", "line 2", "0 to 100%");
}

#[test]
fn completions_name_the_options() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(Folder::new().succeeds(&format!("completions {shell}")).contains("prime"));
    }
}
