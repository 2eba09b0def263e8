//! Users' presets: text files of `ID = VALUE` lines, which every front end reads.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use sordino_dsp::Settings;

use crate::parameters::{Kind, PARAMETERS, Parameter, assign};
use crate::presets::Preset;

const FORMAT: u32 = 1;
const EXTENSION: &str = "sordino";
/// A whole preset has under 1 kB.
const MAX_BYTES: u64 = 64 << 10;
const MAX_NAME_CHARS: usize = 60;
/// What some system does not allow in a file's name.
const FORBIDDEN: &str = r#"/\:*?"<>|"#;

/// The parameters that choosing a preset sets. Bypass and listening are ways to compare.
pub fn parameters() -> impl Iterator<Item = &'static Parameter> {
    PARAMETERS.iter().filter(|parameter| !matches!(parameter.id, "bypass" | "listen"))
}

/// Reads a preset's file. Times in it become taps at `rate`, and what it leaves out is as in
/// `default`.
pub fn load(path: &Path, rate: f32) -> Result<Settings> {
    let (shown, mut bytes) = (path.display(), vec![]);
    File::open(path)
        .and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes))
        .with_context(|| format!("cannot read {shown}"))?;
    ensure!(
        bytes.len() as u64 <= MAX_BYTES,
        "{shown} has over {} kB, so it is no preset. Choose another file",
        MAX_BYTES >> 10
    );
    parse(&encoding_rs::UTF_8.decode(&bytes).0, rate).with_context(|| format!("cannot use {shown}"))
}

fn parse(text: &str, rate: f32) -> Result<Settings> {
    let (mut settings, mut seen) = (Settings::default(), vec![]);
    for (number, line) in (1..).zip(text.lines()) {
        let line = line.split('#').next().unwrap_or_default().trim();
        let mut take = || {
            match line.split_once('=') {
                None if line.is_empty() => {}
                Some((id, format)) if id.trim().eq_ignore_ascii_case("format") => ensure!(
                    format.trim().parse() == Ok(FORMAT),
                    "this Sordino reads presets of format {FORMAT}. Install a later one"
                ),
                _ => {
                    let (before, parameter) = (settings, assign(&mut settings, line, rate)?);
                    let id = parameter.id;
                    ensure!(
                        settings == before || !seen.contains(&id),
                        "{id} was given another value above. Delete one of the two lines"
                    );
                    seen.push(id);
                }
            }
            Ok(())
        };
        take().with_context(|| format!("line {number}"))?;
    }
    Ok(settings)
}

fn text(settings: &Settings) -> String {
    // What a frozen stage has learned belongs to one recording, and is saved with its project.
    let lines = parameters().filter(|p| !p.id.ends_with(".freeze")).map(|p| {
        let value = match (p.kind, (p.get)(settings)) {
            (Kind::Taps { .. } | Kind::Step { .. }, Some(value)) => value.to_string(),
            (Kind::Gain { .. } | Kind::Attenuation { .. }, Some(db)) => format!("{db} dB"),
            (Kind::Share, Some(share)) => format!("{}%", (100.0 * f64::from(share)) as f32),
            (kind, value) => kind.show(value, 1.0),
        };
        format!("{} = {value}\n", p.id)
    });
    format!("# A Sordino preset\nformat = {FORMAT}\n\n{}", lines.collect::<String>())
}

/// A folder of presets.
pub struct Shelf(pub PathBuf);

impl Shelf {
    /// The one that the plugin, the app and the command line share.
    pub fn of_user() -> Self {
        Self(dirs::config_dir().unwrap_or_default().join("sordino").join("presets"))
    }

    /// In alphabetical order.
    pub fn names(&self) -> Vec<String> {
        let paths = fs::read_dir(&self.0).into_iter().flatten().flatten().map(|entry| entry.path());
        let presets = paths.filter(|path| path.extension().is_some_and(|own| own == EXTENSION));
        let mut names: Vec<String> =
            presets.filter_map(|path| Some(path.file_stem()?.to_str()?.to_owned())).collect();
        names.retain(|name| !name.starts_with('.'));
        names.sort_by_key(|name| name.to_lowercase());
        names
    }

    /// The file of the preset with this name, in any case.
    pub fn find(&self, name: &str) -> Option<PathBuf> {
        let (names, name) = (self.names(), name.trim());
        let alike = || names.iter().find(|own| own.to_lowercase() == name.to_lowercase());
        names.iter().find(|own| *own == name).or_else(alike).map(|own| self.path(own))
    }

    /// Replaces any preset of this name, whole or not at all.
    pub fn save(&self, name: &str, settings: &Settings) -> Result<()> {
        let name = name.trim();
        ensure!(
            (1..=MAX_NAME_CHARS).contains(&name.chars().count())
                && !name.starts_with('.')
                && !name.contains(|c: char| c.is_control() || FORBIDDEN.contains(c)),
            "A name has 1 to {MAX_NAME_CHARS} characters, no full stop first, and none of {FORBIDDEN}"
        );
        ensure!(Preset::find(name).is_none(), "{name} is built in. Choose another name");
        let write = || -> Result<()> {
            fs::create_dir_all(&self.0)?;
            let mut draft = tempfile::NamedTempFile::new_in(&self.0)?;
            draft.write_all(text(settings).as_bytes())?;
            draft.as_file().sync_all()?;
            draft.persist(self.find(name).unwrap_or_else(|| self.path(name)))?;
            Ok(())
        };
        write().with_context(|| format!("Cannot write in {}", self.0.display()))
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.join(format!("{name}.{EXTENSION}"))
    }
}

#[cfg(test)]
mod tests {
    use sordino_dsp::Material;

    use super::*;

    fn load_bytes(bytes: &[u8]) -> Result<Settings, String> {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, bytes).unwrap();
        load(file.path(), 48_000.0).map_err(|why| format!("{why:#}"))
    }

    #[test]
    fn any_settings_come_back_as_they_were_saved() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let mut settings = Settings::default();
            for p in parameters().filter(|p| !p.id.ends_with(".freeze")) {
                let (low, high) = p.kind.positions().into_inner();
                (p.set)(&mut settings, p.kind.value(low + random.f32() * (high - low)));
            }
            let loaded = parse(&text(&settings), 44_100.0).unwrap();
            assert!((loaded.mix - settings.mix).abs() < 1e-6);
            assert_eq!(Settings { mix: settings.mix, ..loaded }, settings);
        }
    }

    #[test]
    fn one_that_was_edited_by_hand_or_on_windows_loads_the_same() {
        let mut expected = Settings::default();
        (expected.noise.material, expected.noise.reduction_db) = (Material::Voice, 12.5);
        let typed = "\u{feff}# Café\r\nFormat=1\r\n\r\n\tMaterial = Voice  # why\r\nnoise.reduction=-12,5 dB";
        let wide: Vec<u8> = typed.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let ansi = b"# Caf\xe9\r\nmaterial=voice\r\nnoise.reduction=12.5\r\n";
        for bytes in [typed.as_bytes(), &wide, ansi] {
            assert_eq!(load_bytes(bytes), Ok(expected));
        }
    }

    #[test]
    fn a_mistake_is_named_with_its_line() {
        for (text, words) in [
            ("format = 1\n\nnoise.reducton = 3", "line 3: there is no parameter"),
            ("mix = 50\noutput = loud", "line 2: 'loud' is not understood"),
            ("mix = 50\nmix = 60", "line 2: mix was given another value"),
            ("format = 2", "line 1: this Sordino reads presets of format 1"),
            (&"#".repeat(70_000), "over 64 kB"),
        ] {
            let message = load_bytes(text.as_bytes()).unwrap_err();
            assert!(message.contains(words), "{message}");
        }
    }

    #[test]
    fn no_damage_makes_it_panic_or_gives_a_value_out_of_range() {
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..3_000 {
            let mut bytes = text(&Settings::default()).into_bytes();
            let (at, byte) = (random.usize(..bytes.len()), random.u8(..));
            bytes[at] = [byte, b'9', b'-', b'e', b'\n'][random.usize(..5)];
            if let Ok(settings) = parse(&String::from_utf8_lossy(&bytes), 48_000.0) {
                let fits =
                    |p: &Parameter| (p.get)(&settings).is_none_or(|v| p.kind.range().contains(&v));
                assert!(PARAMETERS.iter().all(fits));
            }
        }
    }

    #[test]
    fn a_name_cannot_leave_the_folder_or_hide_a_built_in_preset() {
        let folder = tempfile::tempdir().unwrap();
        let shelf = Shelf(folder.path().join("presets"));
        for name in ["", "../up", r"a\b", ".hidden", "Voice"] {
            assert!(shelf.save(name, &Settings::default()).is_err(), "{name}");
        }
        ["Müller 1.5", "MÜLLER 1.5"]
            .iter()
            .for_each(|n| shelf.save(n, &Settings::default()).unwrap());
        assert_eq!(shelf.names(), ["Müller 1.5"]);
    }
}
