//! A view for each thing on the field. What a view remembers is not state, so no rollback disturbs it.

use std::collections::VecDeque;

use convoy::Game;
use convoy::rules::Look;
use convoy::rules::combat::{Health, Side};
use convoy::rules::motion::{Heading, Position};
use convoy::rules::tanks::Seat;
use eframe::egui::{Color32, Rect, vec2};
use glam::Vec2;
use rankfile::{Views, prelude::*};

use super::canvas::{BAD, Canvas, GOLD, GOOD, OWN, TEXT, bar, seat_colour};

const STEEL: Color32 = Color32::from_rgb(48, 48, 52);

#[derive(Default)]
pub struct Sprite {
    pub at: Vec2,
    pub heading: Vec2,
    /// The health when it was last drawn.
    health: u32,
    /// From 1, when it has just been hit, down to 0.
    flash: f32,
    /// The places and headings of a tank's tracks, the newest first.
    tracks: VecDeque<(Vec2, Vec2)>,
}

#[derive(Default)]
pub struct Sprites(Views<Sprite, Look>);

impl Sprites {
    pub fn get(&self, entity: Entity) -> Option<&Sprite> {
        self.0.get(entity)
    }

    /// Puts each sprite a `fraction` of the way through the last tick.
    pub fn update(&mut self, world: &mut World, fraction: f32, seconds: f32) -> Result<(), Error> {
        self.0.update(world, |_, _| Sprite::default()).for_each(drop);
        let (positions, headings) = (world.interpolated::<Position>()?, world.interpolated::<Heading>()?);
        for (entity, sprite) in self.0.iter_mut() {
            if let Some((from, to)) = positions.get(entity) {
                sprite.at = from.0.lerp(to.0, fraction);
            }
            if let Some((from, to)) = headings.get(entity) {
                sprite.heading = from.0.lerp(to.0, fraction).normalize_or(to.0);
            }
            let health = world.get::<Health>(entity).map_or(0, |health| health.left);
            sprite.flash = if health < sprite.health {
                1.0
            } else {
                (sprite.flash - 8.0 * seconds).max(0.0)
            };
            sprite.health = health;
            if world.has::<Seat>(entity) && sprite.tracks.front().is_none_or(|(at, _)| at.distance(sprite.at) > 1.2) {
                sprite.tracks.push_front((sprite.at, sprite.heading));
                sprite.tracks.truncate(40);
            }
        }
        Ok(())
    }

    pub fn draw(&self, canvas: &Canvas, game: &Game) {
        let world = &game.world;
        let screen = canvas.painter.clip_rect().expand(60.0);
        let mut shown = Vec::new();
        for (entity, &look) in world.read::<(Entity, &Look)>() {
            if let Some(sprite) = self
                .get(entity)
                .filter(|sprite| screen.contains(canvas.on_screen(sprite.at)))
            {
                shown.push((look, entity, sprite));
            }
        }
        shown.sort_by_key(|(look, ..)| *look as u8);

        for (_, _, sprite) in &shown {
            for (age, &(at, heading)) in sprite.tracks.iter().enumerate() {
                let shade = Color32::from_black_alpha(40 - age as u8);
                for track in [at + heading.perp() * 1.9, at - heading.perp() * 1.9] {
                    canvas.line(track, track + heading * 0.7, 0.9, shade);
                }
            }
        }
        for &(look, entity, sprite) in &shown {
            let hull = world.get::<Parent>(entity).map_or(entity, |parent| parent.0);
            let colour = match (look, world.get::<Seat>(hull)) {
                (Look::Passenger, _) => GOLD,
                (_, Some(&seat)) => seat_colour(seat, game),
                _ => colour(look),
            };
            let colour = colour.lerp_to_gamma(Color32::WHITE, 0.6 * sprite.flash);
            draw_shape(canvas, look, sprite.at, sprite.heading, colour);
            if look == Look::Passenger && hull == entity {
                canvas.ring(sprite.at, 2.5 + (world.tick() % 40) as f32 / 16.0, TEXT);
            }
        }
        for &(_, entity, sprite) in &shown {
            if let Some(health) = world.get::<Health>(entity).filter(|health| health.left < health.full) {
                let area = Rect::from_center_size(canvas.on_screen(sprite.at - Vec2::Y * 6.0), vec2(32.0, 3.0));
                let colour = if world.get(entity) == Some(&Side::Escort) {
                    GOOD
                } else {
                    BAD
                };
                bar(canvas.painter, area, health.left as f32 / health.full as f32, colour);
            }
        }
    }
}

pub fn colour(look: Look) -> Color32 {
    match look {
        Look::Truck => Color32::from_rgb(240, 238, 228),
        Look::Passenger | Look::Shell => GOLD,
        Look::Chief => Color32::from_rgb(125, 22, 40),
        Look::Bunker => Color32::from_rgb(110, 108, 112),
        Look::Bullet => Color32::from_rgb(255, 250, 215),
        Look::Tank => OWN,
        Look::Tent | Look::Raider | Look::Turret | Look::Grenade => BAD,
    }
}

pub fn draw_shape(canvas: &Canvas, look: Look, at: Vec2, heading: Vec2, colour: Color32) {
    let point = |x: f32, y: f32| at + heading.rotate(Vec2::new(x, y));
    // From `back` to `front`, with half its width at each.
    let body = |back: f32, wide: f32, front: f32, narrow: f32, colour| {
        let corners = [
            point(back, -wide),
            point(front, -narrow),
            point(front, narrow),
            point(back, wide),
        ];
        canvas.polygon(&corners, colour);
    };
    match look {
        Look::Tank => {
            body(-3.2, 2.5, 3.2, 2.5, STEEL);
            body(-3.0, 1.7, 3.0, 1.5, colour);
            body(0.0, 0.5, 5.4, 0.4, colour.lerp_to_gamma(STEEL, 0.5));
        }
        Look::Truck => {
            body(-4.2, 2.1, 1.4, 2.1, colour);
            body(-3.7, 1.6, 0.9, 1.6, colour.lerp_to_gamma(STEEL, 0.45));
            body(1.7, 1.9, 4.3, 1.6, colour);
            body(2.9, 1.5, 3.5, 1.3, Color32::from_rgb(70, 120, 160));
        }
        Look::Raider | Look::Chief => {
            let size = if look == Look::Chief { 1.45 } else { 1.0 };
            for axle in [-1.5 * size, 1.4 * size] {
                body(axle - 0.6, 2.0 * size, axle + 0.6, 2.0 * size, STEEL);
            }
            body(-2.4 * size, 1.6 * size, 2.8 * size, 0.8 * size, colour);
            if look == Look::Chief {
                body(1.2, 1.4, 3.4, 0.0, GOLD);
            }
        }
        Look::Tent => {
            body(-4.0, 3.5, 0.0, 3.5, colour);
            body(0.0, 3.5, 4.0, 3.5, colour.lerp_to_gamma(STEEL, 0.35));
        }
        Look::Bunker => {
            canvas.disc(at, 3.8, STEEL);
            canvas.disc(at, 3.2, colour);
        }
        Look::Turret => {
            canvas.line(at, point(2.6, 0.0), 0.45, STEEL);
            canvas.disc(at, 1.2, STEEL);
            canvas.disc(at, 0.9, colour.lerp_to_gamma(Color32::WHITE, 0.25));
        }
        Look::Passenger | Look::Grenade => {
            canvas.disc(at, 0.9, STEEL);
            canvas.disc(at, 0.7, colour);
        }
        Look::Bullet => canvas.line(point(-1.6, 0.0), at, 0.35, colour),
        Look::Shell => body(-2.5, 0.2, 0.5, 0.6, colour),
    }
}
