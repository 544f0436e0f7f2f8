//! Where things are, and how they move. A vehicle moves by itself, and all below it is carried along.

use glam::Vec2;
use rankfile::{Plugin, Tick, in_mode, prelude::*};
use serde::{Deserialize, Serialize};

use super::map::{Map, Terrain, Tile};
use super::rounds::Stage;

/// From the middle of a vehicle to its front.
const NOSE: f32 = 3.5;
/// A vehicle that pushes against rock breaks some once in so many ticks.
const GRIND_TICKS: u64 = 45;

/// A place on the map, by which `Space<Position>` finds things.
#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[component(space(0.x, 0.y))]
pub struct Position(pub Vec2);

/// The way that a thing faces, as a vector of length 1.
#[derive(Component, Clone, Copy, Serialize, Deserialize)]
pub struct Heading(pub Vec2);

/// Where a part sits, seen from its parent, which faces along x.
#[derive(Component, Clone, Serialize, Deserialize)]
pub struct Offset(pub Vec2);

/// The most that a vehicle can do in one tick.
#[derive(Component, Clone, Serialize, Deserialize)]
pub struct Engine {
    /// The distance that it drives.
    pub speed: f32,
    /// The angle that it turns by.
    pub turn: f32,
}

/// The share of its speed at which a vehicle drives, from -1 to 1.
#[derive(Component, Clone, Serialize, Deserialize)]
pub struct Throttle(pub f32);

impl Heading {
    /// Turns by a small angle, clockwise on the screen.
    pub fn turn(&mut self, angle: f32) {
        self.0 = (self.0 + self.0.perp() * angle).normalize();
    }

    /// Turns towards a direction, by no more than `most`.
    pub fn turn_towards(&mut self, direction: Vec2, most: f32) {
        let sine = self.0.perp_dot(direction.normalize_or_zero());
        let is_behind = self.0.dot(direction) < 0.0;
        self.turn(if is_behind {
            most.copysign(sine)
        } else {
            sine.clamp(-most, most)
        });
    }
}

/// Moves vehicles, and what they carry.
pub struct Motion;

impl Plugin for Motion {
    const NAME: &str = "motion";
    const DEPENDENCIES: &[&str] = &[Terrain::NAME];

    fn add_systems(&self, world: &mut World, schedule: &mut Schedule) -> Result<(), Error> {
        schedule.add_in(world, "move", (drive, carry).run_if(in_mode(Stage::Play)))?;
        Ok(())
    }
}

fn drive(vehicles: Query<(Entity, &mut Position, &Heading, &Engine, &Throttle)>, mut map: ResMut<Map>, tick: Tick) {
    vehicles.for_each(|(vehicle, position, heading, engine, throttle)| {
        // Vehicles take turns, so that no tick writes many pages of the map.
        let has_turn = || (*tick + u64::from(vehicle.slot())).is_multiple_of(GRIND_TICKS);
        let nose = position.0 + heading.0 * NOSE.copysign(throttle.0);
        match map.tile(nose) {
            Some(Tile::Rock) if throttle.0 != 0.0 && has_turn() => map.blast(nose, NOSE),
            Some(Tile::Rock) | None => {}
            Some(_) => position.0 += heading.0 * engine.speed * throttle.0,
        }
    });
}

fn carry(things: Query<(&mut Position, &Heading, Option<&Offset>)>) {
    let trees = things.parents_first::<Parent>();
    trees.for_each(|(position, _, offset), parent| {
        if let (Some(offset), Some((above, heading, _))) = (offset, parent) {
            position.0 = above.0 + heading.0.rotate(offset.0);
        }
    });
}
