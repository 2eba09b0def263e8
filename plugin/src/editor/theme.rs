//! The look: colours, type and spacing.

use std::sync::Arc;

use egui::epaint::text::VariationCoords;
use egui::{
    Color32, Context, FontData, FontDefinitions, FontFamily, FontId, FontTweak, Painter, Rect,
    Stroke, TextStyle, Theme, vec2,
};

/// Behind everything.
pub const BACKDROP: Color32 = Color32::from_rgb(0x12, 0x15, 0x1a);
/// A group of controls.
pub const PANEL: Color32 = Color32::from_rgb(0x1c, 0x21, 0x29);
/// What is sunk into a panel: plots, tracks and fields.
pub const WELL: Color32 = Color32::from_rgb(0x0d, 0x10, 0x14);
/// What stands out of it: buttons and lines.
pub const RAISED: Color32 = Color32::from_rgb(0x2c, 0x33, 0x3f);
/// Values and names.
pub const TEXT: Color32 = Color32::from_rgb(0xe8, 0xeb, 0xf0);
/// Labels, scales and the input.
pub const QUIET: Color32 = Color32::from_rgb(0x97, 0xa1, 0xb1);
/// What is kept, and the free weights. With [`REMOVED`], it is a pair from Okabe and Ito's palette,
/// which stays apart under every kind of colour blindness.
pub const KEPT: Color32 = Color32::from_rgb(0x56, 0xb4, 0xe9);
/// What is removed, the shared weight, and whatever needs attention.
pub const REMOVED: Color32 = Color32::from_rgb(0xe6, 0x9f, 0x00);
/// The opacity of a control that does nothing in the current mode.
pub const DIMMED: f32 = 0.38;

/// Between panels, inside their edges, and between controls.
pub const GAP: f32 = 12.0;
/// The height of a button or a field.
pub const ROW: f32 = 28.0;
/// Of a panel's corners.
pub const PANEL_RADIUS: u8 = 8;
/// Of any other corner.
pub const RADIUS: u8 = 5;

/// Scales and legends.
pub const SMALL: FontId = FontId::proportional(11.0);
/// Nearly all text.
pub const BODY: FontId = FontId::proportional(13.0);

const FACES: [(&str, FontFamily, f32); 2] =
    [("regular", FontFamily::Proportional, 450.0), ("strong", FontFamily::Monospace, 620.0)];

/// Names and large values. Nothing here is monospaced, so that family's place holds the bold face.
pub const fn strong(size: f32) -> FontId {
    FontId::new(size, FontFamily::Monospace)
}

/// Gives a new window the look. It must come before the first frame.
pub fn install(context: &Context) {
    let mut fonts = FontDefinitions::empty();
    for (name, family, weight) in FACES {
        let coords = VariationCoords::new([(b"wght", weight)]);
        let face = FontData::from_static(damascene_fonts_inter::INTER_VARIABLE);
        let face = face.tweak(FontTweak { coords, ..FontTweak::default() });
        fonts.font_data.insert(name.into(), Arc::new(face));
        fonts.families.insert(family, vec![name.into()]);
    }
    context.set_fonts(fonts);

    context.set_theme(Theme::Dark);
    // The scale is the system's, and the host's shortcuts stay its own.
    context.options_mut(|options| options.zoom_with_keyboard = false);
    context.all_styles_mut(|style| {
        style.text_styles.extend([TextStyle::Body, TextStyle::Button].map(|text| (text, BODY)));
        style.spacing.tooltip_width = 300.0;
        style.spacing.menu_margin = 8.into();
        style.interaction.tooltip_delay = 0.6;
        style.interaction.selectable_labels = false;
        let visuals = &mut style.visuals;
        (visuals.panel_fill, visuals.window_fill) = (BACKDROP, PANEL);
        visuals.window_stroke = Stroke::new(1.0, RAISED);
        visuals.override_text_color = Some(TEXT);
        visuals.selection.bg_fill = KEPT.gamma_multiply(0.4);
        visuals.selection.stroke.color = TEXT;
    });
}

/// Cuts parts off a rectangle. A `gap` is left between the part and the rest.
#[allow(missing_docs, reason = "each is named after its side")]
pub trait Cut {
    fn cut_top(&mut self, height: f32, gap: f32) -> Rect;
    fn cut_bottom(&mut self, height: f32, gap: f32) -> Rect;
    fn cut_left(&mut self, width: f32, gap: f32) -> Rect;
    fn cut_right(&mut self, width: f32, gap: f32) -> Rect;
    /// All of it, as `count` equal columns.
    fn columns(self, count: usize, gap: f32) -> impl Iterator<Item = Rect>;
}

impl Cut for Rect {
    fn cut_top(&mut self, height: f32, gap: f32) -> Rect {
        let part = self.with_max_y(self.min.y + height);
        self.min.y += height + gap;
        part
    }

    fn cut_bottom(&mut self, height: f32, gap: f32) -> Rect {
        let part = self.with_min_y(self.max.y - height);
        self.max.y -= height + gap;
        part
    }

    fn cut_left(&mut self, width: f32, gap: f32) -> Rect {
        let part = self.with_max_x(self.min.x + width);
        self.min.x += width + gap;
        part
    }

    fn cut_right(&mut self, width: f32, gap: f32) -> Rect {
        let part = self.with_min_x(self.max.x - width);
        self.max.x -= width + gap;
        part
    }

    fn columns(self, count: usize, gap: f32) -> impl Iterator<Item = Rect> {
        let pitch = (self.width() + gap) / count as f32;
        let first = self.with_max_x(self.min.x + pitch - gap);
        (0..count).map(move |column| first.translate(vec2(column as f32 * pitch, 0.0)))
    }
}

/// Paints a panel, and returns the room inside it.
pub fn panel(painter: &Painter, rect: Rect) -> Rect {
    painter.rect_filled(rect, PANEL_RADIUS, PANEL);
    rect.shrink(GAP)
}
