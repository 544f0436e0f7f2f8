//! Draws the tiles in view, and the depot.

use convoy::rules::map::{Map, Road, Tile};
use eframe::egui::{Align2, Color32, Mesh, Rect};
use glam::Vec2;
use rankfile::prelude::*;

use super::canvas::{Canvas, GOOD, TEXT, text};

pub fn draw(canvas: &Canvas, world: &World) -> Result<(), Error> {
    let (map, road) = (world.resource::<Map>()?, world.resource::<Road>()?);
    let screen = canvas.painter.clip_rect();
    let (min, max) = (canvas.on_map(screen.min).floor(), canvas.on_map(screen.max).ceil());

    // One rectangle for each run of equal tiles.
    let mut mesh = Mesh::default();
    for y in min.y as i32..max.y as i32 {
        let row = (min.x as i32..max.x as i32).map(|x| colour(map, Vec2::new(x as f32, y as f32)));
        let mut from = Vec2::new(min.x, y as f32);
        for run in row.collect::<Vec<_>>().chunk_by(|a, b| a == b) {
            let to = from + Vec2::new(run.len() as f32, 1.0);
            mesh.add_colored_rect(Rect::from_min_max(canvas.on_screen(from), canvas.on_screen(to)), run[0]);
            from.x = to.x;
        }
    }
    canvas.painter.add(mesh);

    for dash in road.0.chunks_exact(2) {
        if screen.contains(canvas.on_screen(dash[0])) && map.tile(dash[0]) == Some(Tile::Road) {
            let paint = Color32::from_rgb(190, 178, 150);
            canvas.line(dash[0], dash[0].midpoint(dash[1]), 0.35, paint);
        }
    }
    if let Some(&depot) = road.0.last() {
        canvas.disc(depot, 15.0, GOOD.gamma_multiply(0.4));
        canvas.ring(depot, 15.0, TEXT);
        let middle = canvas.on_screen(depot);
        text(canvas.painter, middle, Align2::CENTER_CENTER, 22.0, TEXT, "DEPOT");
    }
    Ok(())
}

/// The sun is in the north.
fn colour(map: &Map, at: Vec2) -> Color32 {
    let is_rock = |south: f32| map.tile(at + Vec2::Y * south) == Some(Tile::Rock);
    match map.tile(at) {
        None => Color32::from_rgb(34, 32, 32),
        Some(Tile::Rock) if !is_rock(2.0) => Color32::from_rgb(88, 62, 50),
        Some(Tile::Rock) if !is_rock(-1.0) => Color32::from_rgb(158, 120, 94),
        Some(Tile::Rock) => Color32::from_rgb(132, 96, 74),
        Some(Tile::Sand) => Color32::from_rgb(205, 180, 130),
        Some(Tile::Scrub) => Color32::from_rgb(190, 175, 120),
        Some(Tile::Road) => Color32::from_rgb(118, 112, 104),
        Some(Tile::Rubble) => Color32::from_rgb(172, 148, 114),
    }
}
