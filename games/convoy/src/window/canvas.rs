//! A painter that takes metres, and the colours that several parts of the window share.

use convoy::Game;
use convoy::rules::tanks::{Seat, is_player};
use eframe::egui::{Align2, Color32, FontId, Painter, Pos2, Rect, Shape, Stroke, vec2};
use glam::Vec2;

pub const PANEL: Color32 = Color32::from_rgba_premultiplied(17, 18, 21, 220);
pub const TEXT: Color32 = Color32::from_rgb(242, 237, 225);
pub const FAINT: Color32 = Color32::from_rgb(170, 166, 156);
pub const GOOD: Color32 = Color32::from_rgb(120, 210, 110);
pub const BAD: Color32 = Color32::from_rgb(225, 70, 55);
pub const OWN: Color32 = Color32::from_rgb(60, 145, 245);
pub const GOLD: Color32 = Color32::from_rgb(255, 205, 70);

/// The player's own tank is blue, another player's purple, and a bot's green.
pub fn seat_colour(seat: Seat, game: &Game) -> Color32 {
    if game.seat() == Some(seat) {
        OWN
    } else if is_player(&game.world, seat) {
        Color32::from_rgb(175, 110, 235)
    } else {
        Color32::from_rgb(85, 150, 105)
    }
}

/// A long name is cut, so that it fits a line of a list.
pub fn seat_name(seat: Seat, game: &Game) -> String {
    let roster = game.session().map(|session| session.roster()).unwrap_or_default();
    match roster.iter().find(|member| member.seat == Some(seat.0.into())) {
        Some(member) if !member.name.is_empty() => member.name.chars().take(14).collect(),
        _ if game.seat() == Some(seat) => "You".into(),
        Some(_) => format!("Player {}", seat.0 + 1),
        None => format!("Bot {}", seat.0 + 1),
    }
}

/// Red when little is left.
pub fn health_colour(share: f32) -> Color32 {
    if share < 0.3 { BAD } else { GOOD }
}

pub fn text(painter: &Painter, at: Pos2, align: Align2, size: f32, colour: Color32, text: impl ToString) {
    painter.text(at, align, text, FontId::proportional(size), colour);
}

/// Fills a share of a bar, from the left.
pub fn bar(painter: &Painter, mut area: Rect, share: f32, colour: Color32) {
    painter.rect_filled(area.expand(1.0), 2.0, Color32::from_gray(52));
    area.set_width(area.width() * share.clamp(0.0, 1.0));
    painter.rect_filled(area, 1.0, colour);
}

pub struct Canvas<'a> {
    pub painter: &'a Painter,
    centre: Vec2,
    /// Points to the metre.
    scale: f32,
}

impl<'a> Canvas<'a> {
    /// Shows so many metres from top to bottom, around `centre`.
    pub fn new(painter: &'a Painter, centre: Vec2, metres: f32) -> Self {
        let scale = painter.clip_rect().height().max(1.0) / metres;
        Self { painter, centre, scale }
    }

    pub fn on_screen(&self, at: Vec2) -> Pos2 {
        let offset = (at - self.centre) * self.scale;
        self.painter.clip_rect().center() + vec2(offset.x, offset.y)
    }

    pub fn on_map(&self, at: Pos2) -> Vec2 {
        let offset = (at - self.painter.clip_rect().center()) / self.scale;
        self.centre + Vec2::new(offset.x, offset.y)
    }

    pub fn disc(&self, at: Vec2, radius: f32, colour: Color32) {
        self.painter
            .circle_filled(self.on_screen(at), radius * self.scale, colour);
    }

    pub fn ring(&self, at: Vec2, radius: f32, colour: Color32) {
        self.painter
            .circle_stroke(self.on_screen(at), radius * self.scale, (2.0, colour));
    }

    /// A line of some width, which also serves as a turned rectangle.
    pub fn line(&self, from: Vec2, to: Vec2, width: f32, colour: Color32) {
        let ends = [from, to].map(|end| self.on_screen(end));
        self.painter.line_segment(ends, (width * self.scale, colour));
    }

    /// A convex shape whose corners go clockwise.
    pub fn polygon(&self, corners: &[Vec2], colour: Color32) {
        let corners = corners.iter().map(|&corner| self.on_screen(corner)).collect();
        let outline = Stroke::new(1.0, Color32::from_black_alpha(170));
        self.painter.add(Shape::convex_polygon(corners, colour, outline));
    }
}
