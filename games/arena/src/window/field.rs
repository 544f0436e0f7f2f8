//! Draws the field, its bodies and the scoreboard. It only reads the world.

use std::f32::consts::TAU;

use arena::sim::{self, Body, Engine, HALF_FIELD, Look, Phase, Pilot, Round, TICKS_PER_SECOND};
use eframe::egui::emath::TSTransform;
use eframe::egui::{Align2, Color32, FontId, Mesh, Painter, Pos2, Rect, Shape, Stroke, StrokeKind, Vec2, pos2, vec2};
use rankfile::prelude::*;

pub const BACKDROP: Color32 = Color32::from_rgb(9, 11, 20);
const FLOOR: Color32 = Color32::from_rgb(16, 20, 36);
const LINES: Color32 = Color32::from_rgb(25, 31, 54);
const WALL: Color32 = Color32::from_rgb(70, 84, 140);
const TEXT: Color32 = Color32::from_rgb(225, 230, 245);
const FAINT: Color32 = Color32::from_rgb(140, 150, 185);
/// The field with the scoreboard above it and the hint below, in the field's units.
const STAGE: Rect = Rect {
    min: pos2(-500.0, -372.0),
    max: pos2(500.0, 340.0),
};
const FIELD: Rect = Rect {
    min: pos2(-HALF_FIELD[0], -HALF_FIELD[1]),
    max: pos2(HALF_FIELD[0], HALF_FIELD[1]),
};

pub fn rgb([r, g, b]: [u8; 3]) -> Color32 {
    Color32::from_rgb(r, g, b)
}

/// A painter that takes the field's units.
pub struct Canvas {
    painter: Painter,
    to_screen: TSTransform,
}

impl Canvas {
    pub fn new(painter: Painter, shake: Vec2) -> Self {
        let area = painter.clip_rect();
        let scale = (area.size() / STAGE.size()).min_elem().max(0.05);
        let to_screen = TSTransform::new(
            area.center().to_vec2() + (shake - STAGE.center().to_vec2()) * scale,
            scale,
        );
        Self { painter, to_screen }
    }

    pub fn add(&self, mut shape: Shape) {
        shape.transform(self.to_screen);
        self.painter.add(shape);
    }

    pub fn text(&self, at: Pos2, align: Align2, text: &str, size: f32, color: Color32) {
        let font = FontId::proportional((size * self.to_screen.scaling).round().max(1.0));
        self.painter.text(self.to_screen * at, align, text, font, color);
    }

    /// The body under a point of the screen.
    pub fn pick(&self, world: &World, pointer: Pos2) -> Option<Entity> {
        let at = self.to_screen.inverse() * pointer;
        let under = |body: &Body| at.distance(pos2(body.x, body.y)) < body.radius + 8.0;
        world
            .read::<(Entity, &Body)>()
            .into_iter()
            .find(|(_, body)| under(body))
            .map(|(entity, _)| entity)
    }

    pub fn field(&self, world: &World, selected: Option<Entity>) {
        self.add(Shape::rect_filled(FIELD, 10.0, FLOOR));
        for x in (-7..=7).map(|step| step as f32 * 60.0) {
            self.add(Shape::vline(x, FIELD.y_range(), (1.0, LINES)));
        }
        for y in (-4..=4).map(|step| step as f32 * 60.0) {
            self.add(Shape::hline(FIELD.x_range(), y, (1.0, LINES)));
        }
        self.add(Shape::rect_stroke(FIELD, 10.0, (3.0, WALL), StrokeKind::Outside));

        let bodies = world.read::<(Entity, &Body, &Look, Option<&Pilot>, Option<&Engine>)>();
        // Files and the inspector can put any number in a body.
        let sane = |body: &Body| {
            [body.x, body.y, body.vx, body.vy, body.radius]
                .iter()
                .all(|n| n.abs() < 1e5)
        };
        let mut bodies: Vec<_> = bodies.iter().filter(|(_, body, ..)| sane(body)).collect();
        // Ships are drawn last, on top.
        bodies.sort_by_key(|(.., pilot, _)| pilot.is_some());
        for (entity, body, look, pilot, engine) in bodies {
            let seconds = (world.tick() % 36_000) as f32 * sim::DT;
            self.body(body, look, pilot, seconds + entity.slot() as f32);
            if let (Some(pilot), Some(engine)) = (pilot, engine) {
                let missing = pilot.recharging as f32 / engine.recharge_ticks.max(1) as f32;
                self.gauge(body, rgb(look.color), missing);
            }
            if selected == Some(entity) {
                let frame = Rect::from_center_size(pos2(body.x, body.y), Vec2::splat(2.0 * body.radius + 28.0));
                self.add(Shape::rect_stroke(frame, 4.0, (1.5, TEXT), StrokeKind::Outside));
            }
        }
    }

    fn body(&self, body: &Body, look: &Look, pilot: Option<&Pilot>, seconds: f32) {
        let (at, radius) = (pos2(body.x, body.y), body.radius.max(1.0));
        let color = rgb(look.color).lerp_to_gamma(FLOOR, if body.ghost == 0 { 0.0 } else { 0.45 });
        self.glow(at, radius * 2.4, color.gamma_multiply(0.25));
        let spikes = |points: usize, inner: f32, outer: f32, turn: f32| {
            let corner = |i| Vec2::angled(turn + i as f32 * TAU / (2 * points) as f32) * [outer, inner][i % 2];
            self.outline(at, (0..2 * points).map(|i| corner(i) * radius), color);
        };
        match look.shape {
            sim::Shape::Ring => {
                self.add(Shape::circle_filled(at, radius, FLOOR.lerp_to_gamma(color, 0.15)));
                self.add(Shape::circle_stroke(at, radius - 3.0, (3.0, color)));
                self.add(Shape::circle_stroke(at, radius * 0.5, (1.5, color.gamma_multiply(0.5))));
            }
            sim::Shape::Gem => spikes(2, 0.8 + 0.12 * (seconds * 4.0).sin(), 1.2, TAU / 4.0),
            sim::Shape::Star => spikes(5, 0.55, 1.25, seconds * 1.5),
            sim::Shape::Spikes => {
                spikes(8, 0.75, 1.3, -seconds * 2.0);
                self.add(Shape::circle_filled(at, radius * 0.38, FLOOR));
            }
            sim::Shape::Ship => self.ship(body, pilot, color, seconds),
        }
    }

    fn ship(&self, body: &Body, pilot: Option<&Pilot>, color: Color32, seconds: f32) {
        let at = pos2(body.x, body.y);
        let radius = body.radius.max(1.0);
        let dashing = pilot.is_some_and(|pilot| pilot.dashing > 0);

        let puff_step = vec2(body.vx, body.vy) * if dashing { -0.016 } else { -0.014 };
        let opacity = if dashing { 0.55 } else { 0.2 };
        for puff in 1..=10 {
            let strength = 1.0 - puff as f32 / 11.0;
            let place = FIELD.clamp(at + puff_step * puff as f32);
            let tint = color.gamma_multiply(strength * opacity);
            self.add(Shape::circle_filled(place, radius * 0.7 * strength, tint));
        }

        let ahead = match pilot {
            Some(pilot) if pilot.stunned > 0 => Vec2::angled(seconds * 22.0),
            Some(pilot) => Vec2::angled(vec2(pilot.heading_x, pilot.heading_y).angle()),
            None => Vec2::angled(vec2(body.vx, body.vy).angle()),
        };
        let arrowhead = [(1.2, 0.0), (-0.85, 0.85), (-0.4, 0.0), (-0.85, -0.85)];
        let corners = arrowhead.map(|(x, y)| (ahead * x + ahead.rot90() * y) * radius);
        let hull = if dashing {
            color.lerp_to_gamma(Color32::WHITE, 0.5)
        } else {
            color
        };
        self.outline(at, corners.into_iter(), hull);
    }

    /// Fills an outline that need not be convex, as a fan around its middle.
    fn outline(&self, at: Pos2, corners: impl Iterator<Item = Vec2>, color: Color32) {
        let corners: Vec<_> = corners.map(|corner| at + corner).collect();
        self.fan(at, color, &corners, color.lerp_to_gamma(FLOOR, 0.25));
        self.add(Shape::closed_line(corners, Stroke::new(1.5, color)));
    }

    fn glow(&self, at: Pos2, radius: f32, color: Color32) {
        let rim: Vec<_> = (0..20)
            .map(|i| at + Vec2::angled(i as f32 * TAU / 20.0) * radius)
            .collect();
        self.fan(at, color, &rim, Color32::TRANSPARENT);
    }

    fn fan(&self, middle: Pos2, inner: Color32, rim: &[Pos2], outer: Color32) {
        let mut mesh = Mesh::default();
        let count = rim.len() as u32;
        mesh.colored_vertex(middle, inner);
        for (i, &corner) in (1..).zip(rim) {
            mesh.colored_vertex(corner, outer);
            mesh.add_triangle(0, i, i % count + 1);
        }
        self.add(Shape::mesh(mesh));
    }

    /// A ring that closes as the dash recharges.
    fn gauge(&self, body: &Body, color: Color32, missing: f32) {
        let sweep = TAU * (1.0 - missing.min(1.0));
        let point = |i| pos2(body.x, body.y) + Vec2::angled(sweep * i as f32 / 32.0 - TAU / 4.0) * (body.radius + 9.0);
        let color = color.gamma_multiply(if missing == 0.0 { 0.9 } else { 0.35 });
        self.add(Shape::line((0..=32).map(point).collect(), Stroke::new(2.0, color)));
    }

    /// The scores, the clock, the countdown or the result, and a line of help.
    /// The banners invite to play only if the user `can_play`.
    pub fn scoreboard(&self, world: &World, hint: &str, can_play: bool) {
        let scores = sim::scores(world);
        let mut colors = [TEXT; 2];
        for (pilot, look) in world.read::<(&Pilot, &Look)>() {
            colors[usize::from(pilot.seat.min(1))] = rgb(look.color);
        }
        for (seat, x, align) in [(0, -110.0, Align2::RIGHT_CENTER), (1, 110.0, Align2::LEFT_CENTER)] {
            self.text(pos2(x, -336.0), align, &scores[seat].to_string(), 44.0, colors[seat]);
            self.text(pos2(x * 1.8, -334.0), align, sim::SEATS[seat], 20.0, colors[seat]);
        }
        self.text(pos2(0.0, 321.0), Align2::CENTER_CENTER, hint, 16.0, FAINT);

        let Ok(phase) = world.resource::<Round>().map(Round::phase) else {
            return;
        };
        let seconds_left = match phase {
            Phase::Countdown(_) => 60,
            Phase::Playing(ticks) => ticks.div_ceil(TICKS_PER_SECOND),
            Phase::Over { .. } => 0,
        };
        let color = if seconds_left <= 10 {
            Color32::from_rgb(255, 90, 110)
        } else {
            TEXT
        };
        self.text(
            pos2(0.0, -336.0),
            Align2::CENTER_CENTER,
            &format!("{}:{:02}", seconds_left / 60, seconds_left % 60),
            30.0,
            color,
        );
        match phase {
            Phase::Countdown(_) if !can_play => {}
            Phase::Countdown(_) => {
                self.banner("Get ready", "Collect gems. Dash into your rival to spill theirs.", TEXT)
            }
            Phase::Playing(_) => {}
            Phase::Over { can_restart } => {
                let winner = usize::from(scores[1] > scores[0]);
                let below = if can_restart && can_play {
                    "Dash to play again"
                } else {
                    "Time is up"
                };
                if scores[0] == scores[1] {
                    self.banner("A draw", below, TEXT);
                } else {
                    self.banner(&format!("{} wins", sim::SEATS[winner]), below, colors[winner]);
                }
            }
        }
    }

    fn banner(&self, title: &str, below: &str, color: Color32) {
        let plate = Rect::from_center_size(Pos2::ZERO, vec2(520.0, 150.0));
        self.add(Shape::rect_filled(plate, 12.0, BACKDROP.gamma_multiply(0.88)));
        self.text(pos2(0.0, -20.0), Align2::CENTER_CENTER, title, 56.0, color);
        self.text(pos2(0.0, 40.0), Align2::CENTER_CENTER, below, 20.0, FAINT);
    }
}
