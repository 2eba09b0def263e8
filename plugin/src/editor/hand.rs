//! What the pointer and the keys do to a number.

use egui::text::{CCursor, CCursorRange};
use egui::text_edit::TextEditState;
use egui::{
    Align2, CursorIcon, Event, EventFilter, Frame, Id, InputState, Key, MouseWheelUnit, Rect,
    Response, Sense, Stroke, StrokeKind, TextEdit, Ui, Vec2, WidgetInfo,
};

use super::controls::explain;
use super::edits::Edits;
use super::meaning::in_force;
use super::theme::*;
use crate::parameters::{Kind, Parameter};

/// What a typed number may start with.
pub const NUMBER_KEYS: &str = "0123456789.,-+";

/// The drag that takes a control from end to end, in points.
const TRAVEL: f32 = 240.0;
/// With Shift held, everything moves this much less.
const FINE: f32 = 0.1;
/// Notches and key presses that come closer together than this are one gesture.
const LINGER_S: f64 = 0.5;
/// How far a touchpad scrolls for one notch of a wheel, in points.
const NOTCH_POINTS: f32 = 40.0;

const HINT: &str = "Drag, scroll or use the arrow keys, with Shift for fine steps. \
                    Double-click to reset. Right-click to type.";

/// A value that is being typed.
#[derive(Clone, Default)]
struct Typing {
    text: String,
    complaint: Option<String>,
}

/// Lets the user move `parameter` within `rect`.
pub fn slide(ui: &Ui, edits: &mut Edits, rect: Rect, parameter: &'static Parameter) -> Response {
    let (kind, value) = (parameter.kind, in_force(parameter, &edits.settings, edits.rate));
    let response = grip(ui, edits, rect, parameter, parameter.name);
    if let Some(drag) = drag(ui, &response) {
        edits.hold(parameter, kind.along(value), 0.0, |along| {
            *along = (*along + (drag.x - drag.y) / TRAVEL).clamp(kind.along(f32::MIN), 1.0);
            kind.at(*along)
        });
    }
    response
}

/// All that a control does but drag: the wheel, the arrow keys and the reset.
pub fn grip(
    ui: &Ui,
    edits: &mut Edits,
    rect: Rect,
    parameter: &'static Parameter,
    name: &str,
) -> Response {
    let (kind, value) = (parameter.kind, in_force(parameter, &edits.settings, edits.rate));
    let response = ui.interact(rect, ui.make_persistent_id(name), Sense::click_and_drag());
    response.widget_info(|| WidgetInfo::slider(true, value.into(), name));
    if response.double_clicked() {
        edits.set(parameter, parameter.default_value());
    } else if response.clicked() {
        response.request_focus();
    }

    let mut notches = if response.hovered() { ui.input(wheel) } else { 0.0 };
    if response.has_focus() {
        let keep =
            EventFilter { horizontal_arrows: true, vertical_arrows: true, ..Default::default() };
        ui.memory_mut(|memory| memory.set_focus_lock_filter(response.id, keep));
        notches += ui.input(arrows);
    }
    if notches != 0.0 {
        let (by, least) = (notches * notch(kind) * ui.input(fineness), kind.along(f32::MIN));
        edits.hold(parameter, kind.along(value), LINGER_S, |along| {
            loop {
                *along = (*along + by).clamp(least, 1.0);
                // A whole notch always changes the value, however coarse the values are here.
                if kind.at(*along) != value || notches.abs() < 1.0 || [least, 1.0].contains(along) {
                    return kind.at(*along);
                }
            }
        });
    }
    explain(&response, edits, parameter, HINT);
    response.on_hover_and_drag_cursor(CursorIcon::PointingHand)
}

/// How far a control has been dragged in this frame, if it is being dragged.
pub fn drag(ui: &Ui, response: &Response) -> Option<Vec2> {
    let held = response.dragged_by(egui::PointerButton::Primary)
        || response.drag_stopped_by(egui::PointerButton::Primary);
    held.then(|| ui.input(|input| input.pointer.delta() * fineness(input)))
}

fn fineness(input: &InputState) -> f32 {
    if input.modifiers.shift { FINE } else { 1.0 }
}

/// The share of a control that one notch moves it by.
fn notch(kind: Kind) -> f32 {
    match kind {
        Kind::Attenuation { max } => 1.0 / max,
        Kind::Gain { max } => 0.5 / max,
        _ => 0.01,
    }
}

/// The events are read as they came, since egui would spread each notch over several frames.
fn wheel(input: &InputState) -> f32 {
    let notches = |event: &Event| match event {
        // Some systems turn the wheel sideways while Shift is held.
        Event::MouseWheel { unit: MouseWheelUnit::Point, delta, .. } => {
            (delta.x + delta.y) / NOTCH_POINTS
        }
        Event::MouseWheel { delta, .. } => delta.x + delta.y,
        _ => 0.0,
    };
    input.events.iter().map(notches).sum()
}

fn arrows(input: &InputState) -> f32 {
    let presses =
        |keys: [Key; 2]| keys.map(|key| input.num_presses(key) as f32).iter().sum::<f32>();
    presses([Key::ArrowUp, Key::ArrowRight]) - presses([Key::ArrowDown, Key::ArrowLeft])
}

/// Covers `rect` with a text field while a value is being typed into `control`.
pub fn type_in(
    ui: &mut Ui,
    edits: &mut Edits,
    control: &Response,
    rect: Rect,
    parameter: &'static Parameter,
) {
    let id = control.id.with("typing");
    let under_way = ui.data_mut(|data| data.remove_temp(id));
    let starts = under_way.is_none();
    let Some(mut typing) = under_way.or_else(|| start(ui, edits, control, parameter, id)) else {
        return;
    };
    let outline = Stroke::new(1.0, if typing.complaint.is_some() { REMOVED } else { KEPT });
    ui.painter().rect(rect, RADIUS, WELL, outline, StrokeKind::Inside);
    let field = TextEdit::singleline(&mut typing.text).id(id).frame(Frame::NONE).char_limit(40);
    let field = ui.place(rect.shrink(4.0), field.align(Align2::CENTER_CENTER));
    let field = field.accessible_name(format!("{}: Value", parameter.name));
    if let Some(complaint) = &typing.complaint {
        field.show_tooltip_text(complaint);
    }

    if starts {
        // To the field, the click that opened it was a click elsewhere.
        field.request_focus();
    } else if !field.has_focus() {
        let [entered, escaped] =
            [Key::Enter, Key::Escape].map(|key| ui.input(|i| i.key_pressed(key)));
        let (kind, text) = (parameter.kind, &typing.text);
        let untouched = escaped || *text == kind.show(edits.get(parameter), edits.rate);
        match kind.parse(text, edits.rate) {
            Err(why) if entered => {
                typing.complaint = Some(format!("'{text}' {why}. This takes: {}", kind.describe()));
                field.request_focus();
            }
            value => {
                if let (Ok(value), false) = (value, untouched) {
                    edits.set(parameter, value);
                }
                if entered || escaped {
                    control.request_focus();
                }
                return;
            }
        }
    }
    ui.data_mut(|data| data.insert_temp(id, typing));
}

/// Starts on a right click, on Enter, or on the first character of a number.
fn start(
    ui: &Ui,
    edits: &Edits,
    control: &Response,
    parameter: &Parameter,
    id: Id,
) -> Option<Typing> {
    let is_number = |event: &Event| matches!(event, Event::Text(text) if text.starts_with(|c| NUMBER_KEYS.contains(c)));
    let typed = |input: &mut InputState| {
        input.consume_key(Default::default(), Key::Enter) || input.events.iter().any(is_number)
    };
    if !(control.secondary_clicked() || control.has_focus() && ui.input_mut(typed)) {
        return None;
    }
    // The old value is selected, so what is typed replaces it.
    let (text, mut state) =
        (parameter.kind.show(edits.get(parameter), edits.rate), TextEditState::default());
    state.cursor.set_char_range(Some(CCursorRange::two(CCursor::new(0), CCursor::new(text.len()))));
    state.store(ui.ctx(), id);
    ui.memory_mut(|memory| memory.request_focus(id));
    Some(Typing { text, complaint: None })
}
