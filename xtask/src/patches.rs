//! Our fixes to three libraries, applied to copies of their source under `target/`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use sordino_tests::files::target;

use crate::bundle::copy_all;
use crate::system;

const PATCHES: [(&str, &str); 3] = [
    // Its VST3 wrapper crashes on the null pointers that some hosts pass for an unconnected
    // sidechain, and checks the sidechain's width against the wrong bus. Its CLAP wrapper reads past
    // the host's ports when the sidechain is left out, and asks for a restart from within activation.
    ("nice-plug", include_str!("../patches/nice-plug.patch")),
    // On X11, each window leaks a keymap, and closing one may return before its thread has ended.
    ("baseview", include_str!("../patches/baseview.patch")),
    // It panics inside the host when OpenGL fails.
    ("egui-baseview", include_str!("../patches/egui-baseview.patch")),
];

/// The Cargo configuration that builds with the patched copies. Unlike `[patch]`, a `paths`
/// override leaves Cargo.lock alone.
pub fn config() -> Result<String> {
    let copies = PATCHES.into_iter().map(|(name, patch)| patched(name, patch));
    Ok(format!("paths={}", serde_json::to_string(&copies.collect::<Result<Vec<_>>>()?)?))
}

/// A patched copy of a crate's source, made once for each version of the patch.
fn patched(name: &str, patch: &str) -> Result<PathBuf> {
    let copy = target().join("patched").join(name);
    let stamp = copy.join("applied.patch");
    if fs::read_to_string(&stamp).is_ok_and(|applied| applied == patch) {
        return Ok(copy);
    }

    copy_all(&source(name)?, &copy)?;
    // Git may have checked the patch out with Windows line ends.
    for part in patch.replace('\r', "").split("--- a/").skip(1) {
        let file = copy.join(part.lines().next().unwrap_or_default());
        let part = format!("--- a/{part}");
        let patched = diffy::apply(&fs::read_to_string(&file)?, &diffy::Patch::from_str(&part)?);
        fs::write(&file, patched.with_context(|| format!("cannot patch {}", file.display()))?)?;
    }
    fs::write(stamp, patch)?;
    Ok(copy)
}

fn source(name: &str) -> Result<PathBuf> {
    let answer = system::cargo("metadata --locked --format-version 1").output()?;
    ensure!(answer.status.success(), "{}", String::from_utf8_lossy(&answer.stderr));
    let metadata: serde_json::Value = serde_json::from_slice(&answer.stdout)?;
    let mut packages = metadata["packages"].as_array().into_iter().flatten();
    let manifest = packages.find(|p| p["name"] == name).and_then(|p| p["manifest_path"].as_str());
    Ok(Path::new(manifest.with_context(|| format!("{name} is not a dependency"))?)
        .with_file_name(""))
}
