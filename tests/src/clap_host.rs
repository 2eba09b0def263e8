//! A small CLAP host.

use std::ffi::CString;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use clack_extensions::audio_ports_config::{AudioPortsConfigBuffer, PluginAudioPortsConfig};
use clack_extensions::gui::{self, GuiApiType, GuiConfiguration, GuiSize, HostGuiImpl, PluginGui};
use clack_extensions::latency::PluginLatency;
use clack_extensions::params::{ParamInfoBuffer, ParamInfoFlags, PluginParams};
use clack_extensions::render::{PluginRender, RenderMode};
use clack_extensions::state::PluginState;
use clack_host::events::event_types::ParamValueEvent;
use clack_host::prelude::*;

use crate::{RATE, files};

pub const LONGEST_BLOCK: usize = 8192;

#[derive(Default)]
struct Requests {
    restart: AtomicBool,
}

impl SharedHandler<'_> for Requests {
    fn request_restart(&self) {
        self.restart.store(true, Ordering::Relaxed);
    }
    fn request_process(&self) {}
    fn request_callback(&self) {}
}

impl HostHandlers for Requests {
    type Shared<'a> = Self;
    type MainThread<'a> = ();
    type AudioProcessor<'a> = ();

    fn declare_extensions(extensions: &mut HostExtensions<Self>, _: &Self) {
        extensions.register::<gui::HostGui>();
    }
}

/// The editor's parent window fills the screen, so any size will do.
impl HostGuiImpl for Requests {
    fn resize_hints_changed(&self) {}
    fn request_resize(&self, _: GuiSize) -> Result<(), HostError> {
        Ok(())
    }
    fn request_show(&self) -> Result<(), HostError> {
        Ok(())
    }
    fn request_hide(&self) -> Result<(), HostError> {
        Ok(())
    }
    fn closed(&self, _: bool) {}
}

/// A parameter as the plugin describes it.
#[derive(Clone)]
pub struct Control {
    pub id: ClapId,
    pub name: String,
    pub max: f64,
    pub flags: ParamInfoFlags,
}

/// One instance of the plugin. Parameters go by their names in a host.
pub struct Host {
    processor: Option<StartedPluginAudioProcessor<Requests>>,
    instance: PluginInstance<Requests>,
    pub controls: Vec<Control>,
    events: EventBuffer,
    ports: [AudioPorts; 2],
}

/// The entry point of the built bundle.
pub fn bundle() -> PluginEntry {
    // SAFETY: the library is our own plugin.
    unsafe { PluginEntry::load(files::target().join("bundled/Sordino.clap")) }
        .expect("`cargo xtask bundle` builds the plugin")
}

/// CLAP state is the length of some JSON, and then that JSON.
pub fn framed(json: &[u8]) -> Vec<u8> {
    [&(json.len() as u64).to_le_bytes(), json].concat()
}

impl Host {
    /// An inactive instance, in the port layout of this name.
    pub fn new(entry: &PluginEntry, layout: &str) -> Self {
        let info = HostInfo::new("Sordino tests", "Sordino", "", "1").unwrap();
        let descriptor = entry.get_plugin_factory().unwrap().plugin_descriptors().next().unwrap();
        let mut instance = PluginInstance::new(
            |_| Requests::default(),
            |_| (),
            entry,
            descriptor.id().unwrap(),
            &info,
        )
        .unwrap();
        let plugin = instance.plugin_handle();

        let layouts: PluginAudioPortsConfig = plugin.get_extension().unwrap();
        let named = (0..layouts.count(&plugin)).find_map(|index| {
            let mut buffer = AudioPortsConfigBuffer::new();
            layouts
                .get(&plugin, index, &mut buffer)
                .filter(|l| l.name == layout.as_bytes())
                .map(|l| l.id)
        });
        layouts.select(&plugin, named.expect(layout)).unwrap();

        let params: PluginParams = plugin.get_extension().unwrap();
        let control = |index| {
            let mut buffer = ParamInfoBuffer::new();
            let info = params.get_info(&plugin, index, &mut buffer).unwrap();
            let name = String::from_utf8_lossy(info.name).into();
            Control { id: info.id, name, max: info.max_value, flags: info.flags }
        };
        let controls = (0..params.count(&plugin)).map(control).collect();
        let ports = [(); 2].map(|()| AudioPorts::with_capacity(4, 2));
        Self { processor: None, instance, controls, events: EventBuffer::with_capacity(64), ports }
    }

    pub fn control(&self, name: &str) -> &Control {
        self.controls.iter().find(|control| control.name == name).expect(name)
    }

    /// Types a value into a parameter. An active plugin gets it with the next block.
    pub fn set(&mut self, name: &str, text: &str) {
        let (id, plugin) = (self.control(name).id, self.instance.plugin_handle());
        let params: PluginParams = plugin.get_extension().unwrap();
        let value = params.text_to_value(&plugin, id, &CString::new(text).unwrap()).expect(text);
        self.automate(id, value);
        if let Some(mut plugin) = self.instance.inactive_plugin_handle() {
            params.flush(&mut plugin, &self.events.as_input(), &mut OutputEvents::void());
            self.events.clear();
        }
    }

    pub fn automate(&mut self, id: ClapId, value: f64) {
        self.events.push(&ParamValueEvent::new(0, id, Pckn::match_all(), value));
    }

    /// A parameter's value as the plugin shows it.
    pub fn text(&mut self, name: &str) -> String {
        let (id, plugin) = (self.control(name).id, self.instance.plugin_handle());
        let params: PluginParams = plugin.get_extension().unwrap();
        let (value, mut buffer) = (params.get_value(&plugin, id).unwrap(), [0; 64]);
        String::from_utf8_lossy(params.value_to_text(&plugin, id, value, &mut buffer).unwrap())
            .into()
    }

    pub fn save(&mut self) -> Vec<u8> {
        let (plugin, mut state) = (self.instance.plugin_handle(), vec![]);
        plugin.get_extension::<PluginState>().unwrap().save(&plugin, &mut state).unwrap();
        state
    }

    /// Whether the plugin took the state.
    pub fn load(&mut self, mut state: &[u8]) -> bool {
        let plugin = self.instance.plugin_handle();
        plugin.get_extension::<PluginState>().unwrap().load(&plugin, &mut state).is_ok()
    }

    /// Saves the state, changes one of its fields, and loads it again.
    pub fn set_field(&mut self, field: &str, text: &str) {
        let mut state: serde_json::Value = serde_json::from_slice(&self.save()[8..]).unwrap();
        state["fields"][field] = text.into();
        assert!(self.load(&framed(state.to_string().as_bytes())));
    }

    /// Whether the editor opened inside this X11 window.
    pub fn open_editor(&mut self, parent: u32) -> bool {
        let plugin = self.instance.plugin_handle();
        let editor: PluginGui = plugin.get_extension().unwrap();
        let embedded = GuiConfiguration { api_type: GuiApiType::X11, is_floating: false };
        let parent = gui::Window::from_x11_handle(parent.into());
        // SAFETY: an X11 window is a number, and a wrong one is only an error.
        editor.create(&plugin, embedded).is_ok()
            && unsafe { editor.set_parent(&plugin, parent) }.is_ok()
            && editor.show(&plugin).is_ok()
    }

    pub fn close_editor(&mut self) {
        let plugin = self.instance.plugin_handle();
        plugin.get_extension::<PluginGui>().unwrap().destroy(&plugin);
    }

    /// In pixels.
    pub fn editor_size(&mut self) -> [u32; 2] {
        let plugin = self.instance.plugin_handle();
        let size = plugin.get_extension::<PluginGui>().unwrap().get_size(&plugin).unwrap();
        [size.width, size.height]
    }

    /// Gives the open editor a size in pixels, on a screen with `scale` pixels to a point.
    pub fn resize_editor(&mut self, [width, height]: [u32; 2], scale: f64) {
        let plugin = self.instance.plugin_handle();
        let editor: PluginGui = plugin.get_extension().unwrap();
        editor.set_scale(&plugin, scale).unwrap();
        editor.set_size(&plugin, GuiSize { width, height }).unwrap();
    }

    /// Lets time pass, and then does what the plugin has left for the main thread.
    pub fn idle(&mut self, time: Duration) {
        std::thread::sleep(time);
        self.instance.call_on_main_thread_callback();
    }

    pub fn go_offline(&mut self) {
        self.deactivate();
        let plugin = self.instance.plugin_handle();
        plugin.get_extension::<PluginRender>().unwrap().set(&plugin, RenderMode::Offline).unwrap();
    }

    /// Activates the plugin afresh, and returns the latency that it reports.
    pub fn activate(&mut self) -> usize {
        self.deactivate();
        let config = PluginAudioConfiguration {
            sample_rate: RATE.into(),
            min_frames_count: 1,
            max_frames_count: LONGEST_BLOCK as u32,
        };
        let stopped = self.instance.activate(|_, _| (), config).unwrap();
        self.processor = Some(stopped.start_processing().unwrap());
        let plugin = self.instance.plugin_handle();
        plugin.get_extension::<PluginLatency>().unwrap().get(&plugin) as usize
    }

    fn deactivate(&mut self) {
        if let Some(processor) = self.processor.take() {
            self.instance.deactivate(processor.stop_processing());
        }
    }

    /// Whether the plugin has asked to be activated again since the last call.
    pub fn wants_restart(&self) -> bool {
        self.instance.access_shared_handler(|asked| asked.restart.swap(false, Ordering::Relaxed))
    }

    /// Runs one `block` of each input port's channels into `output`.
    pub fn process(
        &mut self,
        inputs: &mut [Vec<Vec<f32>>],
        output: &mut [Vec<f32>],
        block: Range<usize>,
    ) {
        let (start, end, [input_ports, output_ports]) = (block.start, block.end, &mut self.ports);
        let inputs = input_ports.with_input_buffers(inputs.iter_mut().map(|port| {
            let channels =
                port.iter_mut().map(|channel| InputChannel::variable(&mut channel[start..end]));
            AudioPortBuffer { latency: 0, channels: AudioPortBufferType::f32_input_only(channels) }
        }));
        let channels = output.iter_mut().map(|channel| &mut channel[start..end]);
        let channels = AudioPortBufferType::f32_output_only(channels);
        let mut outputs =
            output_ports.with_output_buffers([AudioPortBuffer { latency: 0, channels }]);

        let (processor, events) = (self.processor.as_mut().unwrap(), self.events.as_input());
        processor
            .process(&inputs, &mut outputs, &events, &mut OutputEvents::void(), None, None)
            .unwrap();
        self.events.clear();
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        self.close_editor();
        self.deactivate();
    }
}
