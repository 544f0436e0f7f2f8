//! The map, whose rock can be blasted away, and the road across it.

use std::f32::consts::TAU;

use glam::{IVec2, Vec2};
use rankfile::{Paged, Plugin, math, prelude::*};
use serde::{Deserialize, Serialize};

use super::Setup;
use super::rounds::{Rounds, Stage};

/// Tiles are stored in squares of this side. Each square is one page, so that a crater changes few pages.
const SQUARE: i32 = 32;
/// The distance between two points of the road.
const STEP: f32 = 4.0;

/// One square metre.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Tile {
    /// Open ground.
    Sand,
    /// Open ground too.
    Scrub,
    /// Where the trucks drive.
    Road,
    /// Stops shots, and holds up vehicles.
    Rock,
    /// What is left of rock.
    Rubble,
}

/// A square of tiles. A snapshot and a checksum cost only the pages that have changed.
#[derive(Resource, Clone, Default, Serialize, Deserialize)]
pub struct Map {
    side: i32,
    tiles: Paged<Tile>,
}

/// The points of the road, from the start to the depot. It is not part of the map, which would copy it at each crater.
#[derive(Resource, Clone, Default, Serialize, Deserialize)]
pub struct Road(pub Vec<Vec2>);

impl Map {
    /// The length of a side.
    pub fn side(&self) -> f32 {
        self.side as f32
    }

    /// The tile under a point, if that is on the map.
    pub fn tile(&self, at: Vec2) -> Option<Tile> {
        if at.x < 0.0 || at.y < 0.0 {
            return None;
        }
        self.index(at.as_ivec2()).map(|index| self.tiles[index])
    }

    /// Turns the rock in a circle to rubble.
    pub fn blast(&mut self, centre: Vec2, radius: f32) {
        self.paint(centre, radius, Tile::Rubble, |old| old == Tile::Rock);
    }

    fn fill(&mut self, centre: Vec2, radius: f32, tile: Tile) {
        self.paint(centre, radius, tile, |_| true);
    }

    fn paint(&mut self, centre: Vec2, radius: f32, tile: Tile, replaces: fn(Tile) -> bool) {
        let (centre, reach) = (centre.floor().as_ivec2(), radius as i32);
        for y in -reach..=reach {
            let half_width = (radius * radius - (y * y) as f32).sqrt() as i32;
            for x in -half_width..=half_width {
                // Look first, since a write copies the page.
                if let Some(index) = self.index(centre + IVec2::new(x, y))
                    && replaces(self.tiles[index])
                {
                    self.tiles[index] = tile;
                }
            }
        }
    }

    fn index(&self, IVec2 { x, y }: IVec2) -> Option<usize> {
        if x < 0 || y < 0 || x >= self.side || y >= self.side {
            return None;
        }
        let square = y / SQUARE * (self.side / SQUARE) + x / SQUARE;
        Some(((square * SQUARE + y % SQUARE) * SQUARE + x % SQUARE) as usize)
    }
}

impl Road {
    /// Winds from west to east.
    fn new(side: f32, rng: &mut Rng) -> Self {
        let phase = rng.range(0.0..TAU);
        let mut points: Vec<Vec2> = Vec::new();
        for step in 0..=10_000 {
            let along = step as f32 / 10_000.0;
            let point = side * Vec2::new(0.1 + 0.8 * along, 0.5 + 0.3 * math::sin(phase + 1.5 * TAU * along));
            if points.last().is_none_or(|last| last.distance(point) >= STEP) {
                points.push(point);
            }
        }
        Self(points)
    }

    /// The way that the road runs from one of its points, which is not the last.
    pub fn direction(&self, point: usize) -> Vec2 {
        (self.0[point + 1] - self.0[point]).normalize()
    }
}

/// Draws a new map for each round.
pub struct Terrain;

impl Plugin for Terrain {
    const NAME: &str = "terrain";
    const DEPENDENCIES: &[&str] = &[Rounds::NAME];

    fn install(&self, world: &mut World) -> Result<(), Error> {
        world.insert_resource(Map::default());
        world.insert_resource(Road::default());
        Ok(())
    }

    fn add_systems(&self, world: &mut World, schedule: &mut Schedule) -> Result<(), Error> {
        schedule.on_enter(world, Stage::Play, draw_map)?;
        Ok(())
    }
}

fn draw_map(setup: Res<Setup>, mut map: ResMut<Map>, mut road: ResMut<Road>, mut rng: ResMut<Rng>) {
    let area = usize::from(setup.side).pow(2);
    map.side = setup.side.into();
    map.tiles = Paged::repeat(Tile::Sand, area);
    *road = Road::new(map.side(), &mut rng);

    for tile in [Tile::Scrub, Tile::Rock] {
        for _ in 0..area / 3500 {
            let mut at = map.side() * Vec2::new(rng.next_f32(), rng.next_f32());
            for _ in 0..4 {
                map.fill(at, rng.range(3.0..7.5), tile);
                at += Vec2::new(rng.range(-7.0..7.0), rng.range(-7.0..7.0));
            }
        }
    }
    for &point in &road.0 {
        map.fill(point, 6.5, Tile::Road);
    }
    for &rockfall in road.0.iter().step_by(75).skip(1) {
        map.fill(rockfall, rng.range(8.0..12.0), Tile::Rock);
    }
}
