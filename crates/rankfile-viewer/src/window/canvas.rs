//! A scene in the window, where a click selects an entity.

use eframe::egui::{self, Color32, Mesh, Pos2, Sense, Shape, Stroke, Ui};
use rankfile::Entity;
use vello_cpu::kurbo::{Point, Rect};

use crate::scene::{Figure, Scene, triangle};
use crate::view::Color;

/// How far from an entity a click still selects it, in points.
const REACH: f64 = 6.0;

pub fn color32(color: Color) -> Color32 {
    let [r, g, b, a] = color.to_rgba8().to_u8_array();
    Color32::from_rgba_unmultiplied(r, g, b, a)
}

/// Fills the space that is left. Returns the selection, which a click changes.
pub fn show(ui: &mut Ui, scene: &Scene, selected: Option<Entity>) -> Option<Entity> {
    let (response, painter) = ui.allocate_painter(ui.available_size(), Sense::CLICK);
    let point = |pos: Pos2| Point::new(pos.x.into(), pos.y.into());
    let frame = Rect::from_points(point(response.rect.min), point(response.rect.max));
    let (to_screen, scale) = scene.fit(frame);
    let pos = |point: Point| {
        let point = to_screen * point;
        Pos2::new(point.x as f32, point.y as f32)
    };
    let corners = [scene.bounds.origin(), Point::new(scene.bounds.x1, scene.bounds.y1)];
    let space = egui::Rect::from_two_pos(pos(corners[0]), pos(corners[1]));
    let painter = painter.with_clip_rect(space);
    painter.rect_filled(space, 0.0, color32(scene.background));

    // Squares in a mesh have no soft edge, and so no seam between them.
    let mut squares = Mesh::default();
    for mark in &scene.marks {
        let (size, color) = ((mark.width * scale).max(1.0), color32(mark.color));
        let shape = match mark.figure {
            Figure::Square(centre) => {
                let square = egui::Rect::from_center_size(pos(centre), egui::Vec2::splat(size as f32));
                squares.add_colored_rect(square, color);
                continue;
            }
            Figure::Disc(centre) => Shape::circle_filled(pos(centre), size as f32 / 2.0, color),
            Figure::Arrow(centre, heading) => {
                let corners = triangle(centre, heading, size / scale).map(pos);
                Shape::convex_polygon(corners.into(), color, Stroke::NONE)
            }
            Figure::Line(from, to) => Shape::line_segment([pos(from), pos(to)], (size as f32, color)),
        };
        if !squares.is_empty() {
            painter.add(std::mem::take(&mut squares));
        }
        painter.add(shape);
    }
    painter.add(squares);

    for mark in scene.marks.iter().filter(|mark| Some(mark.entity) == selected) {
        if let Some(centre) = mark.figure.centre() {
            let radius = (mark.width * scale * 0.7 + 4.0) as f32;
            painter.circle_stroke(pos(centre), radius, (4.0, Color32::WHITE));
            painter.circle_stroke(pos(centre), radius, (2.0, Color32::BLACK));
        }
    }
    match response.interact_pointer_pos() {
        Some(pointer) if response.clicked() => scene.pick(to_screen.inverse() * point(pointer), REACH / scale),
        _ => selected,
    }
}
