//! The editor's window inside a host.

use std::error::Error;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use egui::{Context, Ui, Vec2};
use nice_plug::context::gui::GuiContext;
use nice_plug::editor::dpi::{LogicalSize, NativeSize};
use nice_plug::editor::{HostMethods, ParentWindowHandle, ResizeHint, SpawnedEditor};
use nice_plug::prelude::Editor as HostEditor;
use nice_plug_egui::baseview::{HandlerError, WindowSize};
use nice_plug_egui::resizable_window::ResizableWindow;
use nice_plug_egui::{
    EguiEditorHandle, EguiEditorState, EguiNiceSettings, Frame, NiceEguiApp, RepaintNotifier,
    create_egui_editor,
};

use crate::editor::{self, Editor, MAX_SIZE, MIN_SIZE, Page, SIZE, theme};
use crate::host_params::{HostParams, InHost};

/// How the window was left. It is saved with the project.
#[derive(Clone, Copy)]
pub struct View {
    /// In points.
    pub size: Vec2,
    pub page: Page,
    /// The pixels in a point. It is the screen's, and so is not saved.
    scale: f64,
}

pub struct SharedView(Mutex<View>);

impl Default for SharedView {
    fn default() -> Self {
        Self(Mutex::new(View { size: SIZE, page: Page::Spectrum, scale: 1.0 }))
    }
}

impl SharedView {
    pub fn lock(&self) -> MutexGuard<'_, View> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Opens the window. nice-plug-egui's own editor takes its size once, before any project is loaded,
/// so this makes a new one each time.
pub struct Opener(pub(crate) Arc<HostParams>);

impl HostEditor for Opener {
    type Handle = EguiEditorHandle;

    fn spawn(
        &self,
        parent: Option<ParentWindowHandle>,
        wait_for_parent: bool,
        fallback_scale: Option<f64>,
        context: GuiContext,
        host: Option<HostMethods>,
    ) -> Result<SpawnedEditor<EguiEditorHandle>, Box<dyn Error>> {
        let state = EguiEditorState::from_size(logical(self.0.view.lock().size), 1.0);
        let settings =
            EguiNiceSettings::new().with_tile("Sordino").with_resize_hint(self.resize_hint());
        let app = App { params: Arc::clone(&self.0), editor: None };
        let editor = create_egui_editor(state, RepaintNotifier::new(), settings, app);
        let spawned = editor.ok_or("there is no editor")?.spawn(
            parent,
            wait_for_parent,
            fallback_scale,
            context,
            host,
        )?;
        self.0.view.lock().scale = spawned.window.size().scale_factor;
        Ok(spawned)
    }

    fn size(&self) -> NativeSize<u32> {
        let View { size, scale, .. } = *self.0.view.lock();
        NativeSize::from_size(logical(size).into(), scale)
    }

    fn resize_hint(&self) -> ResizeHint {
        let [least, most] = [MIN_SIZE, MAX_SIZE].map(|size| Some(logical(size)));
        ResizeHint::resizable().with_min_max_logical_size(least, most)
    }
}

fn logical(size: Vec2) -> LogicalSize<f32> {
    LogicalSize::new(size.x, size.y)
}

struct App {
    params: Arc<HostParams>,
    editor: Option<Editor>,
}

impl NiceEguiApp for App {
    fn build(
        &mut self,
        egui: Context,
        context: GuiContext,
        _: &mut Frame,
    ) -> Result<(), HandlerError> {
        theme::install(&egui);
        let host = InHost { params: Arc::clone(&self.params), context };
        let editor = self.editor.insert(Editor::new(Arc::new(host), &self.params.link));
        editor.page = self.params.view.lock().page;
        Ok(())
    }

    fn ui(&mut self, ui: &mut Ui, frame: &mut Frame) {
        let Some(editor) = &mut self.editor else { return };
        let window = ResizableWindow::new("corner").min_size(MIN_SIZE).max_size(MAX_SIZE);
        window.show(ui, |ui| {
            let rect = ui.max_rect();
            editor.show(ui, rect.union(egui::Rect::from_min_size(rect.min, MIN_SIZE)));
        });
        frame.set_key_capture(editor::key_capture(ui.ctx()));
        self.params.view.lock().page = editor.page;
    }

    fn resized(&mut self, WindowSize { logical, scale_factor, .. }: WindowSize) {
        let mut view = self.params.view.lock();
        view.size =
            Vec2::new(logical.width as f32, logical.height as f32).clamp(MIN_SIZE, MAX_SIZE);
        view.scale = scale_factor;
    }
}
