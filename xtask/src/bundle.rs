//! The release build: the program, both bundles and the VST3 presets.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use sordino_plugin::presets::{PRESETS, Preset};
use sordino_plugin::{VST3_CLASS_ID, state};
use sordino_tests::files::target;

use crate::system;

/// Unpatched, nice-plug's VST3 wrapper crashes on the null pointers that some hosts pass for an
/// unconnected sidechain, and checks the sidechain's width against the wrong bus. Its CLAP wrapper
/// reads past the host's ports when the sidechain is left out.
const PATCH: &str = include_str!("../nice-plug-sidechain.patch");

pub fn folder() -> PathBuf {
    target().join("bundled")
}

pub fn build() -> Result<()> {
    // A `paths` override, unlike `[patch]`, leaves Cargo.lock alone.
    let patched = format!("paths=[{}]", serde_json::to_string(&patched_nice_plug()?)?);
    let mut cargo = system::cargo("build --release --locked -p sordino -p sordino-plugin --config");
    system::run(cargo.arg(patched))?;
    nice_plug_xtask::bundle(&target(), "sordino-plugin", &["--release".into()], false)?;

    let presets = folder().join("presets");
    fs::create_dir_all(&presets)?;
    for preset in &PRESETS {
        fs::write(presets.join(format!("{}.vstpreset", preset.name)), vst3_preset(preset)?)?;
    }
    Ok(())
}

/// A patched copy of the crate's source, made once for each version of the patch.
fn patched_nice_plug() -> Result<PathBuf> {
    let copy = target().join("patched/nice-plug");
    let stamp = copy.join("applied.patch");
    if fs::read_to_string(&stamp).is_ok_and(|applied| applied == PATCH) {
        return Ok(copy);
    }

    copy_all(&nice_plug_source()?, &copy)?;
    // Git may have checked the patch out with Windows line ends.
    for part in PATCH.replace('\r', "").split("--- a/").skip(1) {
        let file = copy.join(part.lines().next().unwrap_or_default());
        let patch = format!("--- a/{part}");
        let patched = diffy::apply(&fs::read_to_string(&file)?, &diffy::Patch::from_str(&patch)?);
        fs::write(&file, patched.with_context(|| format!("cannot patch {}", file.display()))?)?;
    }
    fs::write(stamp, PATCH)?;
    Ok(copy)
}

fn nice_plug_source() -> Result<PathBuf> {
    let answer = system::cargo("metadata --locked --format-version 1").output()?;
    ensure!(answer.status.success(), "{}", String::from_utf8_lossy(&answer.stderr));
    let metadata: serde_json::Value = serde_json::from_slice(&answer.stdout)?;
    let mut packages = metadata["packages"].as_array().into_iter().flatten();
    let manifest =
        packages.find(|p| p["name"] == "nice-plug").and_then(|p| p["manifest_path"].as_str());
    Ok(Path::new(manifest.context("nice-plug is not a dependency")?).with_file_name(""))
}

/// Copies a file or a folder. Each file is replaced and not rewritten, as a host may have it loaded.
pub fn copy_all(from: &Path, to: &Path) -> Result<()> {
    if from.is_dir() {
        return fs::read_dir(from)?.try_for_each(|entry| {
            let entry = entry?;
            copy_all(&entry.path(), &to.join(entry.file_name()))
        });
    }
    let draft = to.with_extension("new");
    fs::create_dir_all(to.with_file_name(""))
        .and_then(|()| fs::copy(from, &draft))
        .and_then(|_| fs::rename(&draft, to))
        .with_context(|| format!("cannot write {}", to.display()))
}

/// A `.vstpreset` file: a header, the plugin's state, and a list that says where the state is.
fn vst3_preset(preset: &Preset) -> Result<Vec<u8>> {
    const HEADER_BYTES: u64 = 48;
    let state = serde_json::to_vec(&state::from_settings(&preset.settings()))?;
    let class = VST3_CLASS_ID.map(|byte| format!("{byte:02X}")).concat();
    let (one, size) = (1u32.to_le_bytes(), state.len() as u64);
    let header = [b"VST3", &one, class.as_bytes(), &(HEADER_BYTES + size).to_le_bytes()].concat();
    let list =
        [b"List", &one, b"Comp", &HEADER_BYTES.to_le_bytes()[..], &size.to_le_bytes()].concat();
    Ok([header, state, list].concat())
}
