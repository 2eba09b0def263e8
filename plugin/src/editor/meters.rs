//! The input and output peaks, and the reduction.

use egui::{Align2, Painter, Rect, Stroke, lerp, pos2};

use super::readings::Readings;
use super::theme::*;

/// The scale runs from 0 down to this.
const DEPTH_DB: f32 = 60.0;
const BAR_WIDTH: f32 = 10.0;

pub fn show(painter: &Painter, rect: Rect, readings: &Readings) {
    let mut room = panel(painter, rect).expand2(egui::vec2(6.0, 0.0));
    let mut scale = room.cut_left(22.0, 0.0);
    scale.cut_top(20.0, 10.0);
    let unit = scale.cut_bottom(20.0, 10.0);
    let y = |db: f32| lerp(scale.y_range(), (-db / DEPTH_DB).clamp(0.0, 1.0));
    for db in (0..=5).map(|i| 0.0 - DEPTH_DB / 5.0 * i as f32) {
        painter.text(pos2(scale.right(), y(db)), Align2::RIGHT_CENTER, db, SMALL, QUIET);
    }
    painter.text(unit.right_center(), Align2::RIGHT_CENTER, "dB", SMALL, QUIET);

    // The reduction hangs from the top, as a compressor's does.
    let meters = [
        ("In", readings.input, 1.0, QUIET),
        ("Out", readings.output, 1.0, KEPT),
        ("Cut", readings.reduction, -1.0, REMOVED),
    ];
    for (column, (label, meter, sign, colour)) in room.columns(3, 0.0).zip(meters) {
        let (x, [db, held_db]) = (column.center().x, [meter.db, meter.held_db].map(|db| sign * db));
        painter.text(pos2(x, column.top() + 10.0), Align2::CENTER_CENTER, label, SMALL, QUIET);
        let track =
            Rect::from_x_y_ranges(x - BAR_WIDTH / 2.0..=x + BAR_WIDTH / 2.0, scale.y_range());
        painter.rect_filled(track, 2, WELL);
        let bar = if sign > 0.0 { track.with_min_y(y(db)) } else { track.with_max_y(y(db)) };
        painter.rect_filled(bar, 2, colour);

        let clips = sign > 0.0 && held_db >= 0.0;
        let number = match held_db {
            _ if clips => "Over".into(),
            ..-99.0 => "–".into(),
            db => format!("{}", db.round() + 0.0),
        };
        if (-DEPTH_DB..-0.5).contains(&held_db) {
            painter.hline(track.x_range(), y(held_db), Stroke::new(1.5, TEXT));
        }
        let at = pos2(x, unit.center().y);
        painter.text(at, Align2::CENTER_CENTER, number, SMALL, if clips { REMOVED } else { TEXT });
    }
}
