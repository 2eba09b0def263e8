//! `sordino`: the editor in a window of its own, above a bar for the devices.

mod app;
mod bar;
mod dialogs;
mod saved;
mod view;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use anyhow::{Result, anyhow};
use egui::Vec2;
use nice_plug_egui::baseview::dpi::LogicalSize;
use nice_plug_egui::{EguiWindow, EguiWindowSettings};

use self::app::{App, Shared, lock};
use self::dialogs::Farewell;
use self::view::{MAX_SIZE, MIN_SIZE, View};
use crate::signals;

/// How often changes are saved, and a signal is looked for.
const HOUSEKEEPING: Duration = Duration::from_millis(500);

/// Runs until the window is closed.
pub fn run() -> Result<String> {
    let stop = signals::stop_flag()?;
    let app = Arc::new(Mutex::new(App::start()));
    let kept = Arc::clone(&app);
    thread::spawn(move || keep_house(&kept, &stop));

    let shown = show_until_dismissed(&app);
    lock(&app).quit();
    shown.map(|()| String::new())
}

/// The windowing library cannot hold a window open, so the question comes in a second one, and the
/// sound runs on meanwhile.
fn show_until_dismissed(app: &Shared) -> Result<()> {
    loop {
        let size = lock(app).size;
        show("Sordino", [size, MIN_SIZE, MAX_SIZE], View::new(app))?;

        let listeners = lock(app).status().inventory.listeners;
        if listeners.is_empty() {
            return Ok(());
        }
        let quits = Arc::new(AtomicBool::new(false));
        show(
            "Quit Sordino?",
            [Farewell::SIZE; 3],
            Farewell { listeners, quits: Arc::clone(&quits) },
        )?;
        if quits.load(Ordering::Relaxed) {
            return Ok(());
        }
    }
}

fn show(title: &str, sizes: [Vec2; 3], content: impl nice_plug_egui::App) -> Result<()> {
    let [size, least, most] = sizes.map(|size| LogicalSize::new(size.x, size.y));
    let settings = EguiWindowSettings::new().with_title(title).with_size(size);
    let settings = settings.with_min_size(Some(least)).with_max_size(Some(most));
    // The renderer panics when OpenGL fails.
    let shown = catch_unwind(AssertUnwindSafe(|| {
        EguiWindow::create(settings, content)?.run_until_closed()
    }));
    let why = match shown {
        Ok(Ok(())) => return Ok(()),
        Ok(Err(why)) => why.to_string(),
        Err(_) => "OpenGL failed".into(),
    };
    Err(anyhow!("cannot show a window: {why}. `sordino live` needs none"))
}

/// On a thread of its own, since a hidden window draws no frames.
fn keep_house(app: &Shared, stop: &AtomicBool) {
    while !stop.load(Ordering::Relaxed) {
        thread::sleep(HOUSEKEEPING);
        lock(app).save();
    }
    let mut app = lock(app);
    app.quit();
    std::process::exit(0);
}
