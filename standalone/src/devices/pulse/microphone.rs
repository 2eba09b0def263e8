//! The virtual microphone: a sink that plays nowhere, and a source that repeats it.
//!
//! Apps hide a sink's monitor from their lists of microphones, hence the second module.

use std::ffi::CString;

use anyhow::{Context, Result, ensure};
use pulseaudio::protocol::{ClientInfoList, Command, LoadModuleParams, ModuleInfo, ModuleInfoList};

use super::NAME;
use super::connection::Connection;
use crate::devices::VIRTUAL_RATE;

pub const SINK: &str = "sordino_feed";
pub const SOURCE: &str = "sordino";
/// The property that holds the client which loaded a module. Modules outlive their clients.
const OWNER: &str = "sordino.owner=";

/// Makes ours exist or not, and removes any whose owner is gone.
pub fn offer(server: &mut Connection, wanted: bool) -> Result<()> {
    let (us, recipe) = (server.client, recipe(server.client));
    let modules: ModuleInfoList = server.ask(Command::GetModuleInfoList)?;
    let clients: ClientInfoList = server.ask(Command::GetClientInfoList)?;
    let mut owned: Vec<_> = modules.iter().filter_map(|m| Some((m.index, owner(m)?))).collect();
    let is_rival = |owner| owner != us && clients.iter().any(|client| client.index == owner);

    ensure!(
        !(wanted && owned.iter().any(|&(_, owner)| is_rival(owner))),
        "another Sordino has the virtual microphone. \
         Close it (the service: systemctl --user stop sordino), or choose an output"
    );
    if wanted && owned.iter().filter(|&&(_, owner)| owner == us).count() == recipe.len() {
        return Ok(());
    }

    // The source goes before the sink that it hangs on.
    owned.sort();
    for (index, _) in owned.into_iter().rev().filter(|&(_, owner)| !is_rival(owner)) {
        server.order(Command::UnloadModule(index))?;
    }
    for (name, arguments) in recipe.into_iter().filter(|_| wanted) {
        let module = LoadModuleParams {
            name: CString::new(name)?,
            arguments: Some(CString::new(arguments)?),
        };
        server.order(Command::LoadModule(module)).with_context(|| {
            format!("the sound server would not load {name}. Allow modules, or choose an output")
        })?;
    }
    Ok(())
}

fn recipe(client: u32) -> [(&'static str, String); 2] {
    // Fixed, so that apps can hold on while inputs come and go.
    let format = format!("format=float32le rate={VIRTUAL_RATE} channels=2");
    let properties = |name| format!("\"device.description='{name}' {OWNER}{client} \"");
    let feed = properties(format!("{NAME} feed (internal)"));
    let source = properties(NAME.into());
    [
        // With rewinds, the sink renders two seconds ahead until it has a stream.
        (
            "module-null-sink",
            format!("sink_name={SINK} {format} norewinds=1 sink_properties={feed}"),
        ),
        (
            "module-remap-source",
            format!(
                "source_name={SOURCE} master={SINK}.monitor {format} source_properties={source}"
            ),
        ),
    ]
}

fn owner(module: &ModuleInfo) -> Option<u32> {
    let (_, rest) = module.argument.as_ref()?.to_str().ok()?.split_once(OWNER)?;
    rest.split(' ').next()?.parse().ok()
}
