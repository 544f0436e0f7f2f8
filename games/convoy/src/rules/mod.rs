//! The rules, as one plugin for each file.

pub mod camps;
pub mod combat;
pub mod map;
pub mod motion;
pub mod raiders;
pub mod rounds;
pub mod tanks;
pub mod trucks;

use rankfile::{EndsWith, Project, prelude::*};
use serde::{Deserialize, Serialize};

/// The rules count time in ticks.
pub const TICKS_PER_SECOND: u64 = 60;
/// The most tanks in one match.
pub const MAX_TANKS: u8 = 8;

/// What all machines of a match must agree on.
#[derive(Resource, Clone, Copy, Serialize, Deserialize)]
pub struct Setup {
    /// Decides the map and the raids.
    pub seed: u64,
    /// The fewest tanks. Bots drive those that no player does, and each further player brings one more.
    pub tanks: u8,
    /// The side of the map in tiles, a multiple of 32. The road's length follows from it.
    pub side: u16,
}

impl Default for Setup {
    fn default() -> Self {
        Self {
            seed: 0,
            tanks: 3,
            side: 1024,
        }
    }
}

/// How a thing is drawn.
#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Look {
    Tent,
    Bunker,
    Truck,
    Raider,
    Chief,
    Tank,
    Turret,
    Passenger,
    Bullet,
    Grenade,
    Shell,
}

/// A world in its lobby, and its schedule. Before each tick, it needs the players' `Inputs<Input>`.
pub fn start(setup: Setup) -> Result<(World, Schedule), Error> {
    let mut world = world_with_content()?;
    world.insert_resource(setup);
    world.insert_resource(Rng::new(setup.seed));

    let mut schedule = Schedule::new();
    schedule
        .add_plugin(&mut world, rounds::Rounds)?
        .add_plugin(&mut world, map::Terrain)?
        .add_plugin(&mut world, motion::Motion)?
        .add_plugin(&mut world, combat::Combat)?
        .add_plugin(&mut world, trucks::Trucks)?
        .add_plugin(&mut world, tanks::Tanks)?
        .add_plugin(&mut world, raiders::Raiders)?
        .add_plugin(&mut world, camps::Camps)?;
    Ok((world, schedule))
}

fn world_with_content() -> Result<World, Error> {
    let mut world = World::new();
    world.register::<EndsWith<rounds::Stage>>()?;
    let content = world.compile(&Project::from_files([
        ("camp.toml", include_str!("../../content/camp.toml")),
        ("kinds.toml", include_str!("../../content/kinds.toml")),
    ]))?;
    world.set_content(content)?;
    Ok(world)
}
