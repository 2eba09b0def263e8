//! An output file that appears whole or not at all, and never in place of an input.

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use tempfile::NamedTempFile;

/// Names that promise a format which the file would not have.
const OTHER_FORMATS: [&str; 8] = ["aac", "aif", "aiff", "flac", "m4a", "mp3", "ogg", "opus"];

/// Dropped before [`Destination::publish`], it leaves nothing behind.
pub struct Destination {
    draft: NamedTempFile,
    path: PathBuf,
    overwrite: bool,
}

impl Destination {
    pub fn new<'a>(
        path: &Path,
        inputs: impl Iterator<Item = &'a Path>,
        overwrite: bool,
    ) -> Result<Self> {
        let shown = path.display();
        check_extension(path)?;
        if path.exists() {
            ensure!(path.is_file(), "{shown} is a folder or a device. Name a file for the output");
            for input in inputs {
                let same = same_file::is_same_file(input, path).unwrap_or(false);
                ensure!(
                    !same,
                    "{shown} is an input, and is never overwritten. Choose another name"
                );
            }
            ensure!(
                overwrite,
                "{shown} already exists. Add --force to replace it, or choose another name"
            );
        }

        // Through any link, so that the file is replaced and the link is not.
        let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let folder = path.parent().unwrap_or(&path);
        // Created as any other file is, and not for its owner's eyes only.
        let draft = tempfile::Builder::new()
            .prefix(".sordino-")
            .make_in(folder, |name| File::create_new(name));
        let draft = draft.map_err(|error| error.kind()).or_else(|why| {
            bail!(
                "cannot write in {}: {why}. Choose a folder that exists and is writable",
                folder.display()
            )
        })?;
        Ok(Self { draft, path, overwrite })
    }

    pub fn file(&self) -> &File {
        self.draft.as_file()
    }

    pub fn publish(self) -> Result<()> {
        let Self { draft, path, overwrite } = self;
        let published =
            if overwrite { draft.persist(&path) } else { draft.persist_noclobber(&path) };
        published
            .map(drop)
            .map_err(|failure| failure.error)
            .with_context(|| format!("cannot create {}. Choose another name", path.display()))
    }
}

/// Refuses a name that promises another format than WAV.
pub fn check_extension(path: &Path) -> Result<()> {
    let extension = path.extension().unwrap_or_default();
    ensure!(
        !OTHER_FORMATS.iter().any(|other| extension.eq_ignore_ascii_case(other)),
        "{} would hold WAV, the only format that Sordino writes. End its name with .wav",
        path.display()
    );
    Ok(())
}
