//! What the plots have in common.

use egui::{Align2, Color32, Mesh, Painter, Pos2, Rect, Sense, Shape, Stroke, Ui, pos2, vec2};

use super::theme::*;

const GRID: Color32 = Color32::from_rgb(0x1d, 0x23, 0x2c);

pub struct Plot {
    /// Clips to `area`.
    pub painter: Painter,
    /// Where the data goes.
    pub area: Rect,
    /// Also reaches the scales.
    margins: Painter,
    /// What is left of the line above the data.
    heading: Rect,
}

impl Plot {
    /// An empty plot under a `title`, with `scale_width` for the labels on its left.
    pub fn new(painter: &Painter, rect: Rect, title: &str, scale_width: f32) -> Self {
        painter.rect_filled(rect, RADIUS, WELL);
        let mut area = rect.shrink2(vec2(10.0, 6.0));
        let heading = area.cut_top(18.0, 10.0);
        area.cut_bottom(18.0, 0.0);
        area.cut_left(scale_width, 0.0);
        painter.text(heading.left_center(), Align2::LEFT_CENTER, title, SMALL, TEXT);
        Self { painter: painter.with_clip_rect(area), area, margins: painter.clone(), heading }
    }

    /// The point that is these shares of the way to the right and up.
    pub fn at(&self, right: f32, up: f32) -> Pos2 {
        self.area.lerp_inside(vec2(right, 1.0 - up))
    }

    pub fn mark_x(&self, right: f32, label: &str) {
        let foot = self.at(right, 0.0);
        self.margins.vline(foot.x, self.area.y_range(), Stroke::new(1.0, GRID));
        let text = self.margins.layout_no_wrap(label.into(), SMALL, QUIET);
        let left = (foot.x - text.size().x / 2.0).min(self.area.right() + 4.0 - text.size().x);
        self.margins.galley(pos2(left, foot.y + 5.0), text, QUIET);
    }

    pub fn mark_y(&self, up: f32, label: &str) {
        let end = self.at(0.0, up);
        self.margins.hline(self.area.x_range(), end.y, Stroke::new(1.0, GRID));
        self.margins.text(end - vec2(6.0, 0.0), Align2::RIGHT_CENTER, label, SMALL, QUIET);
    }

    /// Adds to the legend, from the right. Returns the room for the entry's sample.
    pub fn legend(&mut self, label: &str) -> Rect {
        let text = self.margins.text(
            self.heading.right_center(),
            Align2::RIGHT_CENTER,
            label,
            SMALL,
            QUIET,
        );
        self.heading.cut_right(text.width(), 5.0);
        self.heading.cut_right(14.0, GAP).shrink2(vec2(0.0, 5.0))
    }

    /// A tooltip on the line above the data, where it hides nothing.
    pub fn explain(&self, ui: &Ui, text: &str) {
        ui.interact(self.heading, ui.make_persistent_id(text), Sense::hover()).on_hover_text(text);
    }

    /// Says why there is nothing to see.
    pub fn note(&self, text: &str) {
        let text = self.painter.layout(text.into(), BODY, QUIET, self.area.width() - 2.0 * GAP);
        let rect = Rect::from_center_size(self.area.center(), text.size());
        self.painter.rect_filled(rect.expand(6.0), RADIUS, WELL);
        self.painter.galley(rect.min, text, QUIET);
    }

    /// Fills the room under a line with a `colour` that fades toward the bottom.
    pub fn fill_under(&self, line: &[Pos2], colour: Color32) {
        let mut mesh = Mesh::default();
        for (index, point) in (0..).step_by(2).zip(line) {
            let height = ((self.area.bottom() - point.y) / self.area.height()).clamp(0.0, 1.0);
            mesh.colored_vertex(*point, colour.gamma_multiply(0.4 + 0.6 * height));
            mesh.colored_vertex(
                pos2(point.x, point.y.max(self.area.bottom())),
                colour.gamma_multiply(0.4),
            );
            if index > 0 {
                mesh.indices.extend([index - 2, index - 1, index, index - 1, index, index + 1]);
            }
        }
        self.painter.add(Shape::mesh(mesh));
    }
}

/// 1, 2, 5, 10, 20, 50 and so on, from about `least` up.
pub fn round_numbers(least: f32) -> impl Iterator<Item = f32> {
    let decades = (least.log10().floor() as i32..).map(|decade| 10f64.powi(decade));
    decades.flat_map(|ten| [1.0, 2.0, 5.0].map(|x| (x * ten) as f32)).filter(move |&x| x >= least)
}
