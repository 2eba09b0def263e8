//! The engine inside a VST3 or CLAP host.

use std::sync::Arc;

use nice_plug::prelude::*;
use sordino_dsp::Config;

use crate::host_params::HostParams;
use crate::link::Processor;
use crate::state;
use crate::window::Opener;

/// What VST3 hosts and preset files know the plugin by. It never changes.
pub const VST3_CLASS_ID: [u8; 16] = *b"SordinoDenoiser1";

const NONE: &[NonZeroU32] = &[];
const MONO: &[NonZeroU32] = &[new_nonzero_u32(1)];
const STEREO: &[NonZeroU32] = &[new_nonzero_u32(2)];

/// The plugin.
pub struct Sordino {
    params: Arc<HostParams>,
    /// There is one while the plugin is active.
    processor: Option<Processor>,
    restart_requested: bool,
}

impl Default for Sordino {
    fn default() -> Self {
        Self { params: Arc::new(HostParams::new()), processor: None, restart_requested: false }
    }
}

const fn layout(
    name: &'static str,
    channels: u32,
    sidechain: &'static [NonZeroU32],
) -> AudioIOLayout {
    AudioIOLayout {
        main_input_channels: NonZeroU32::new(channels),
        main_output_channels: NonZeroU32::new(channels),
        aux_input_ports: sidechain,
        names: PortNames {
            layout: Some(name),
            aux_inputs: &["Sidechain"],
            ..PortNames::const_default()
        },
        ..AudioIOLayout::const_default()
    }
}

impl Plugin for Sordino {
    const NAME: &'static str = "Sordino";
    const VENDOR: &'static str = "Sordino";
    const URL: &'static str = "";
    const EMAIL: &'static str = "";
    const VERSION: &'static str = env!("CARGO_PKG_VERSION");
    const SAMPLE_ACCURATE_AUTOMATION: bool = true;
    const AUDIO_IO_LAYOUTS: &'static [AudioIOLayout] = &[
        layout("Stereo, stereo sidechain", 2, STEREO),
        layout("Stereo, mono sidechain", 2, MONO),
        layout("Mono, mono sidechain", 1, MONO),
        layout("Mono, stereo sidechain", 1, STEREO),
        layout("Stereo", 2, NONE),
        layout("Mono", 1, NONE),
    ];

    type Editor = Opener;
    type SysExMessage = ();
    type BackgroundTask = ();

    fn params(&self) -> Arc<dyn Params> {
        self.params.clone()
    }

    fn editor(&mut self, _: AsyncExecutor<Self>) -> Option<Opener> {
        Some(Opener(Arc::clone(&self.params)))
    }

    fn filter_state(state: &mut PluginState) {
        state::complete(state);
    }

    fn activate(
        &mut self,
        layout: &AudioIOLayout,
        buffer: &BufferConfig,
        context: &mut impl ActivateContext<Self>,
    ) -> bool {
        let channels = layout.main_input_channels.map_or(0, NonZeroU32::get);
        let config = Config::new(buffer.sample_rate, channels as usize);
        self.restart_requested = false;
        self.processor = Processor::new(config, &self.params.settings(), &self.params.link).ok();
        let latency = self.processor.as_ref().map(|processor| processor.engine().latency());
        latency.inspect(|&samples| context.set_latency_samples(samples as u32)).is_some()
    }

    fn deactivate(&mut self) {
        if let Some(mut processor) = self.processor.take() {
            // A freeze that came after the last block has yet to be kept.
            processor.set(&self.params.settings());
        }
    }

    fn reset(&mut self) {
        if let Some(processor) = &mut self.processor {
            processor.reset();
        }
    }

    fn process(
        &mut self,
        buffer: &mut Buffer,
        aux: &mut AuxiliaryBuffers,
        context: &mut impl ProcessContext<Self>,
    ) -> ProcessStatus {
        let Some(processor) = &mut self.processor else { return ProcessStatus::Normal };
        processor.set(&self.params.settings());

        let stale = processor.engine().latency_is_stale();
        if stale && !self.restart_requested {
            context.request_restart();
        }
        self.restart_requested = stale;

        let sidechain = aux.inputs.first().map_or(&[][..], |port| port.as_slice_immutable());
        let references: [&[f32]; 2] = [sidechain.first(), sidechain.last()]
            .map(|channel| channel.map_or(&[][..], |samples| samples));
        processor.process(buffer.as_slice(), &references);
        ProcessStatus::Tail(processor.engine().latency() as u32)
    }
}

impl ClapPlugin for Sordino {
    const CLAP_ID: &'static str = "audio.sordino.sordino";
    const CLAP_DESCRIPTION: Option<&'static str> = Some("Adaptive noise reducer");
    const CLAP_MANUAL_URL: Option<&'static str> = None;
    const CLAP_SUPPORT_URL: Option<&'static str> = None;
    const CLAP_FEATURES: &'static [ClapFeature] = &[
        ClapFeature::AudioEffect,
        ClapFeature::Restoration,
        ClapFeature::Mono,
        ClapFeature::Stereo,
    ];
}

impl Vst3Plugin for Sordino {
    const VST3_CLASS_ID: [u8; 16] = VST3_CLASS_ID;
    const VST3_SUBCATEGORIES: &'static [Vst3SubCategory] =
        &[Vst3SubCategory::Fx, Vst3SubCategory::Restoration];
}

#[allow(missing_docs, reason = "the entry points are generated")]
pub(crate) mod exports {
    use super::*;

    nice_export_clap!(Sordino);
    nice_export_vst3!(Sordino);
}
