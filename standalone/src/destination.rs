//! An output file that appears whole or not at all, and never in place of an input.

use std::fs::File;
use std::io::{IsTerminal, Write, stdout};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use tempfile::NamedTempFile;

use crate::audio::STANDARD_STREAM;

/// The files that a job reads, each with its size, which rules most out as being another.
#[derive(Default)]
pub struct Inputs(Vec<(PathBuf, u64)>);

impl Inputs {
    pub fn new(paths: impl Iterator<Item = PathBuf>) -> Self {
        let sized = |path: PathBuf| path.metadata().ok().map(|facts| (path, facts.len()));
        Self(paths.filter_map(sized).collect())
    }

    fn contains(&self, path: &Path) -> bool {
        let size = path.metadata().map_or(0, |facts| facts.len());
        let is_it = |input: &Path| same_file::is_same_file(input, path).unwrap_or(false);
        self.0.iter().any(|(input, own)| *own == size && is_it(input))
    }
}

/// Dropped before it is published, it leaves nothing behind.
pub struct Destination {
    /// Standard output has none.
    draft: Option<NamedTempFile>,
    path: PathBuf,
    overwrite: bool,
}

impl Destination {
    pub fn new(path: &Path, inputs: &Inputs, overwrite: bool) -> Result<Self> {
        let shown = path.display();
        if path == STANDARD_STREAM {
            return Ok(Self { draft: None, path: path.into(), overwrite });
        }
        if path.exists() {
            ensure!(path.is_file(), "{shown} is a folder or a device. Name a file for the output");
            ensure!(
                !inputs.contains(path),
                "{shown} is an input, and is never overwritten. Choose another name"
            );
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
        Ok(Self { draft: Some(draft), path, overwrite })
    }

    /// The same, for what a terminal cannot show.
    pub fn binary(path: &Path, inputs: &Inputs, overwrite: bool) -> Result<Self> {
        ensure!(
            path != STANDARD_STREAM || !stdout().is_terminal(),
            "standard output is the terminal. Pipe it into a program, or name a file"
        );
        Self::new(path, inputs, overwrite)
    }

    pub fn file(&self) -> Option<&File> {
        self.draft.as_ref().map(NamedTempFile::as_file)
    }

    pub fn publish_bytes(self, bytes: &[u8]) -> Result<()> {
        let written = match self.file() {
            Some(mut file) => file.write_all(bytes),
            None => stdout().write_all(bytes).and_then(|()| stdout().flush()),
        };
        written
            .with_context(|| format!("cannot write {}. Free some space", self.path.display()))?;
        self.publish()
    }

    pub fn publish(self) -> Result<()> {
        let Self { draft: Some(draft), path, overwrite } = self else { return Ok(()) };
        if overwrite && path.exists() {
            // Or a power cut could lose the old file and the new.
            draft
                .as_file()
                .sync_all()
                .with_context(|| format!("cannot write {}. Free some space", path.display()))?;
        }
        let published =
            if overwrite { draft.persist(&path) } else { draft.persist_noclobber(&path) };
        published
            .map(drop)
            .map_err(|failure| failure.error)
            .with_context(|| format!("cannot create {}. Choose another name", path.display()))
    }
}
