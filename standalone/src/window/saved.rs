//! The window's settings, and the file that holds them.

use std::collections::BTreeMap;
use std::fs;
use std::io::ErrorKind;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};
use serde::{Deserialize, Serialize};
use sordino_dsp::Settings;
use sordino_plugin::editor::Host;
use sordino_plugin::link::STAGES;
use sordino_plugin::parameters::{PARAMETERS, Parameter, Value};

use crate::destination::{Destination, Inputs};
use crate::live::{BUFFERS_MS, Controls, Plan};

/// It goes up when a field changes its meaning. A parameter may be added or dropped without.
const VERSION: u64 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Saved {
    version: u64,
    pub plan: Plan,
    /// The window's, in points.
    pub size: [f32; 2],
    parameters: BTreeMap<String, Value>,
    /// What each frozen stage has learned.
    frozen: BTreeMap<String, Vec<f32>>,
}

impl Saved {
    pub fn new(plan: &Plan, controls: &Controls, size: [f32; 2]) -> Self {
        let settings = controls.settings();
        let frozen = STAGES.into_iter().filter(|&stage| settings.is_frozen(stage));
        Self {
            version: VERSION,
            plan: plan.clone(),
            size,
            parameters: PARAMETERS.iter().map(|p| (p.id.into(), (p.get)(&settings))).collect(),
            frozen: frozen
                .map(|stage| (format!("{stage:?}"), controls.link.memory(stage)))
                .collect(),
        }
    }

    /// A parameter that is missing gets its default, and one out of range the nearer end.
    pub fn controls(&self) -> Arc<Controls> {
        let mut settings = Settings::default();
        for Parameter { id, kind, set, .. } in &PARAMETERS {
            if let Some(&value) = self.parameters.get(*id) {
                set(&mut settings, kind.value(kind.position(value)));
            }
        }
        let controls = Controls::new(&settings);
        for stage in STAGES {
            if let Some(memory) = self.frozen.get(&format!("{stage:?}")) {
                controls.link.set_memory(stage, memory);
            }
        }
        controls
    }

    fn parse(bytes: &[u8]) -> Result<Self> {
        let fields: serde_json::Value = serde_json::from_slice(bytes)?;
        ensure!(fields["version"].as_u64() <= Some(VERSION), "a newer Sordino wrote them");
        let saved: Self = serde_json::from_value(fields)?;
        ensure!(BUFFERS_MS.contains(&saved.plan.buffer_ms.into()), "the buffer is out of range");
        Ok(saved)
    }
}

/// Where the settings are kept.
pub struct Shelf {
    path: Option<PathBuf>,
    /// What was last stored, or failed to be.
    last: Option<Saved>,
}

impl Shelf {
    pub fn in_settings_folder() -> Self {
        Self {
            path: dirs::config_dir().map(|folder| folder.join("sordino/settings.json")),
            last: None,
        }
    }

    /// A file that cannot be read is set aside, so that saving does not destroy it.
    pub fn load(&mut self) -> Result<Option<Saved>> {
        let Some(path) = self.path.clone() else { return Ok(None) };
        let why = match fs::read(&path) {
            Ok(bytes) => match Saved::parse(&bytes) {
                Ok(saved) => return Ok(Some(saved)),
                Err(why) => why,
            },
            Err(why) if why.kind() == ErrorKind::NotFound => return Ok(None),
            Err(why) => why.into(),
        };
        let aside = path.with_extension("unreadable.json");
        let kept = if fs::rename(&path, &aside).is_ok() { aside } else { path };
        Err(anyhow!(
            "The settings could not be read ({why}), so Sordino has started afresh. They are kept in {}",
            kept.display()
        ))
    }

    /// Replaces the file, whole or not at all, if anything has changed.
    pub fn store(&mut self, saved: Saved) -> Result<()> {
        if self.last.as_ref() == Some(&saved) {
            return Ok(());
        }
        let bytes = serde_json::to_vec_pretty(self.last.insert(saved))?;
        let path = self.path.as_ref().context("there is no home folder. Set HOME")?;
        // If this fails, the next step says why.
        let _ = path.parent().map(fs::create_dir_all);
        Destination::new(path, &Inputs::default(), true)?.publish_bytes(&bytes)
    }
}

#[cfg(test)]
mod tests {
    use sordino_dsp::Stage;

    use super::*;
    use crate::live::{Channel, Input};

    fn shelf(folder: &tempfile::TempDir) -> Shelf {
        Shelf { path: Some(folder.path().join("settings.json")), last: None }
    }

    fn example() -> Saved {
        let mut settings = Settings::default();
        (settings.noise.reduction_db, settings.noise.freeze) = (9.5, true);
        settings.filter.adaptation.step = Some(0.02);
        let controls = Controls::new(&settings);
        controls.link.set_memory(Stage::Noise, &[0.1, 2e-9]);
        let plan = Plan {
            input: Input::File("talk.wav".into()),
            channel: Channel::Stereo,
            ..Plan::default()
        };
        Saved::new(&plan, &controls, [950.0, 700.0])
    }

    #[test]
    fn devices_parameters_and_what_is_frozen_come_back_as_they_were_left() {
        let folder = tempfile::tempdir().unwrap();
        assert_eq!(shelf(&folder).load().unwrap(), None);
        shelf(&folder).store(example()).unwrap();

        let loaded = shelf(&folder).load().unwrap().unwrap();
        assert_eq!(Saved::new(&loaded.plan, &loaded.controls(), loaded.size), example());
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    }

    #[test]
    fn wild_unknown_and_missing_parameters_do_no_harm() {
        let values =
            [("mix", Some(9.0)), ("material", Some(-3.0)), ("noise.on", None), ("gone", None)];
        let parameters = values.map(|(id, value)| (id.into(), value)).into();
        let settings = Saved { parameters, ..example() }.controls().settings();
        assert_eq!((settings.mix, settings.output_db), (1.0, 0.0));
    }

    #[test]
    fn a_file_that_cannot_be_read_is_explained_and_kept() {
        let good = serde_json::to_string(&example()).unwrap();
        for (text, cause) in [
            ("", "EOF"),
            (&good[..good.len() / 2], "EOF"),
            ("[1, 2]", "invalid type"),
            (&good.replace(r#""version":1"#, r#""version":2"#), "a newer Sordino"),
            (&good.replace(r#""Stereo""#, r#"{"Only":0}"#), "nonzero"),
            (&good.replace(r#""buffer_ms":10"#, r#""buffer_ms":0"#), "buffer"),
        ] {
            let folder = tempfile::tempdir().unwrap();
            fs::write(folder.path().join("settings.json"), text).unwrap();
            let message = shelf(&folder).load().unwrap_err().to_string();
            assert!(message.contains(cause) && message.contains("kept in"), "{message}");

            shelf(&folder).store(example()).unwrap();
            assert_eq!(
                fs::read_to_string(folder.path().join("settings.unreadable.json")).unwrap(),
                text
            );
        }
    }
}
