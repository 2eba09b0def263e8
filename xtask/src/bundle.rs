//! The release build: the program, both bundles and the VST3 presets.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use sordino_plugin::presets::{PRESETS, Preset};
use sordino_plugin::{VST3_CLASS_ID, state};
use sordino_tests::files::target;

use crate::{patches, system};

pub fn folder() -> PathBuf {
    target().join("bundled")
}

pub fn build() -> Result<()> {
    system::require(&["pkg-config", "libasound2-dev"])?;
    let mut cargo = system::cargo("build --release --locked -p sordino -p sordino-plugin --config");
    system::run(cargo.arg(patches::config()?))?;
    nice_plug_xtask::bundle(&target(), "sordino-plugin", &["--release".into()], false)?;

    let presets = folder().join("presets");
    fs::create_dir_all(&presets)?;
    for preset in &PRESETS {
        fs::write(presets.join(format!("{}.vstpreset", preset.name)), vst3_preset(preset)?)?;
    }
    Ok(())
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
