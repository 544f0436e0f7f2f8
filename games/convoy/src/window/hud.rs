//! What the player needs at a glance: the convoy's state, the tank's, who is there, a map, and where the raiders come from.

use std::collections::BTreeMap;

use convoy::Game;
use convoy::rules::combat::{Gun, Health, ReadyAt};
use convoy::rules::map::{Map, Road};
use convoy::rules::motion::Position;
use convoy::rules::raiders::Chief;
use convoy::rules::rounds::{Score, Stage};
use convoy::rules::tanks::{Garage, Seat, escort, tank_of};
use convoy::rules::trucks::{Passenger, TRUCKS, Truck};
use convoy::rules::{Look, TICKS_PER_SECOND};
use eframe::egui::{Align2, Color32, FontId, Painter, Rect, Shape, Stroke, vec2};
use glam::Vec2;
use rankfile::{Mode, prelude::*};
use rankfile_net::Presence;

use super::canvas::{BAD, Canvas, FAINT, GOLD, GOOD, PANEL, TEXT, bar, health_colour, seat_colour, seat_name, text};
use super::sprites::colour;

pub fn draw(canvas: &Canvas, game: &Game) -> Result<(), Error> {
    let world = &game.world;
    if *world.resource::<Mode<Stage>>()?.get() != Stage::Play {
        return Ok(());
    }
    convoy(canvas.painter, world)?;
    if let Some(seat) = game.seat() {
        tank(canvas.painter, world, seat)?;
    }
    map(canvas.painter, game)?;
    for chief in world.read::<&Position>().with::<Chief>() {
        point_at(canvas, chief.0, BAD);
    }
    for truck in world.read::<&Position>().with::<Truck>() {
        point_at(canvas, truck.0, TEXT);
    }
    Ok(())
}

pub fn message(painter: &Painter, message: &str) {
    let screen = painter.clip_rect();
    let lines = painter.layout(message.into(), FontId::proportional(17.0), TEXT, screen.width() - 80.0);
    let area = Align2::CENTER_BOTTOM.anchor_size(screen.center() + vec2(0.0, 232.0), lines.size());
    painter.rect_filled(area.expand(9.0), 6.0, PANEL);
    painter.galley(area.min, lines, TEXT);
}

/// An arrow at the edge of the screen, for what lies beyond it.
fn point_at(canvas: &Canvas, at: Vec2, colour: Color32) {
    let screen = canvas.painter.clip_rect();
    if !screen.contains(canvas.on_screen(at)) {
        let tip = canvas.on_map(screen.shrink(10.0).clamp(canvas.on_screen(at)));
        let way = (at - canvas.on_map(screen.center())).normalize_or_zero();
        let base = tip - way * 4.0;
        canvas.polygon(&[tip, base + way.perp() * 1.8, base - way.perp() * 1.8], colour);
    }
}

fn panel(painter: &Painter, corner: Align2, width: f32, height: f32) -> Rect {
    let area = corner.align_size_within_rect(vec2(width, height), painter.clip_rect().shrink(14.0));
    painter.rect_filled(area, 8.0, PANEL);
    area.shrink(12.0)
}

fn gauge(painter: &Painter, area: Rect, row: f32, label: &str, share: f32, colour: Color32) {
    let left = area.min + vec2(0.0, 8.0 + 22.0 * row);
    text(painter, left, Align2::LEFT_CENTER, 14.0, FAINT, label);
    let gauge = Rect::from_min_size(left + vec2(62.0, -5.0), vec2(area.width() - 62.0, 10.0));
    bar(painter, gauge, share, colour);
}

fn convoy(painter: &Painter, world: &World) -> Result<(), Error> {
    let score = world.resource::<Score>()?;
    let area = panel(painter, Align2::LEFT_TOP, 300.0, 86.0);
    gauge(painter, area, 0.0, "Road", score.progress, GOLD);

    let left = area.min + vec2(0.0, 30.0);
    text(painter, left, Align2::LEFT_CENTER, 14.0, FAINT, "Trucks");
    let mut trucks = world.read::<&Health>().with::<Truck>().into_iter();
    for place in 0..TRUCKS {
        let share = trucks
            .next()
            .map_or(0.0, |health| health.left as f32 / health.full as f32);
        let gauge = Rect::from_min_size(left + vec2(62.0 + 44.0 * place as f32, -5.0), vec2(38.0, 10.0));
        bar(painter, gauge, share, health_colour(share));
    }

    let aboard = world.read::<&Passenger>().with::<Parent>().count();
    let aboard = format!("{aboard} passengers aboard");
    text(painter, area.left_bottom(), Align2::LEFT_BOTTOM, 14.0, TEXT, aboard);
    let time = crate::minutes(score.ticks);
    text(painter, area.max, Align2::RIGHT_BOTTOM, 14.0, TEXT, time);
    Ok(())
}

fn tank(painter: &Painter, world: &World, seat: Seat) -> Result<(), Error> {
    let area = panel(painter, Align2::LEFT_BOTTOM, 300.0, 86.0);
    let tanks = world.read::<(&Health, &Gun, &ReadyAt)>();
    if let Some((health, gun, ready_at)) = tank_of(world, seat).and_then(|tank| tanks.get(tank)) {
        let armour = health.left as f32 / health.full as f32;
        let loaded = 1.0 - ready_at.0.saturating_sub(world.tick()) as f32 / gun.reload as f32;
        let colour = if loaded < 1.0 { FAINT } else { GOLD };
        gauge(painter, area, 0.0, "Armour", armour, health_colour(armour));
        gauge(painter, area, 1.0, "Cannon", loaded, colour);
    } else {
        let wait = world.resource::<Garage>()?.0[usize::from(seat.0)].saturating_sub(world.tick());
        let wait = format!("A new tank in {}", wait.div_ceil(TICKS_PER_SECOND));
        text(painter, area.min, Align2::LEFT_TOP, 24.0, GOLD, wait);
    }
    let kills = format!("Kills: {}", world.resource::<Score>()?.kills[usize::from(seat.0)]);
    text(painter, area.left_bottom(), Align2::LEFT_BOTTOM, 14.0, TEXT, kills);
    Ok(())
}

/// Who is in the room, with their pings, and the bots beside them.
pub fn roster(painter: &Painter, game: &Game) {
    let Some(session) = game.session().filter(|session| session.seat().is_some()) else {
        return;
    };
    let mut seats: BTreeMap<_, _> = escort(&game.world).map(|seat| (seat, String::new())).collect();
    for member in session.roster() {
        let state = match (member.presence, member.ping) {
            (Presence::Loading, _) => "joining".into(),
            (Presence::Away, _) => "cut off".into(),
            (_, ping) => ping.map(|ping| format!("{} ms", ping.as_millis())).unwrap_or_default(),
        };
        if let Some(seat) = member.seat {
            seats.insert(Seat(seat as u8), state);
        }
    }
    let area = panel(painter, Align2::RIGHT_BOTTOM, 210.0, 22.0 + 19.0 * seats.len() as f32);
    for (row, (seat, state)) in seats.into_iter().enumerate() {
        let (line, name) = (area.translate(vec2(0.0, 19.0 * row as f32)), seat_name(seat, game));
        text(painter, line.min, Align2::LEFT_TOP, 14.0, seat_colour(seat, game), name);
        text(painter, line.right_top(), Align2::RIGHT_TOP, 14.0, FAINT, state);
    }
}

fn map(painter: &Painter, game: &Game) -> Result<(), Error> {
    let world = &game.world;
    let area = panel(painter, Align2::RIGHT_TOP, 170.0, 170.0);
    let side = world.resource::<Map>()?.side();
    let on_panel = |at: Vec2| area.lerp_inside(vec2(at.x, at.y) / side);
    let road: Vec<_> = world
        .resource::<Road>()?
        .0
        .iter()
        .map(|&point| on_panel(point))
        .collect();
    painter.extend(road.last().map(|&depot| Shape::circle_filled(depot, 5.0, GOOD)));
    painter.line(road, Stroke::new(2.0, Color32::from_gray(105)));
    for (&look, at) in world.read::<(&Look, &Position)>().without::<Parent>() {
        if matches!(look, Look::Truck | Look::Raider | Look::Tent | Look::Passenger) {
            painter.circle_filled(on_panel(at.0), 1.6, colour(look));
        }
    }
    for (&seat, at) in world.read::<(&Seat, &Position)>() {
        painter.circle_filled(on_panel(at.0), 3.0, seat_colour(seat, game));
    }
    Ok(())
}
