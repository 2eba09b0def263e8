//! `--preset` and `--set`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;
use sordino_dsp::Settings;
use sordino_plugin::parameters::assign;
use sordino_plugin::presets::{PRESETS, Preset};
use sordino_plugin::saved::{self, Shelf};

#[derive(Args)]
pub struct Choices {
    /// Where to start: default, voice, music, reference, hum, line-enhancer, a preset that you
    /// saved in the editor, or a preset's file
    #[arg(long, value_name = "NAME", default_value = "default")]
    pub preset: String,
    /// Change a parameter, as in noise.reduction=12dB. `sordino params` lists them
    #[arg(long = "set", value_name = "ID=VALUE")]
    assignments: Vec<String>,
}

impl Choices {
    /// The settings for audio at `rate`, which times are turned into taps with.
    pub fn settings(&self, rate: f32) -> Result<Settings> {
        let mut settings = match Preset::find(&self.preset) {
            Some(preset) => preset.settings(),
            None => saved::load(&self.preset_file()?, rate)?,
        };
        self.assignments.iter().try_for_each(|text| assign(&mut settings, text, rate).map(drop))?;
        Ok(settings)
    }

    fn preset_file(&self) -> Result<PathBuf> {
        let shelf = Shelf::of_user();
        let file = Some(PathBuf::from(&self.preset)).filter(|path| path.is_file());
        file.or_else(|| shelf.find(&self.preset)).with_context(|| {
            let built_in = PRESETS.iter().map(|preset| preset.name.to_owned());
            let names = built_in.chain(shelf.names()).collect::<Vec<_>>().join(", ");
            format!(
                "there is no preset '{}', and no such file. Choose one of: {names}",
                self.preset
            )
        })
    }
}
