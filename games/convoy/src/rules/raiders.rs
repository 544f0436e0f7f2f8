//! Gangs of raiders. Each circles the trucks while its chief lives, and flees once the chief has fallen.

use std::f32::consts::TAU;

use glam::Vec2;
use rankfile::{Plugin, Spawner, in_mode, math, prelude::*};
use serde::{Deserialize, Serialize};

use super::TICKS_PER_SECOND;
use super::combat::nearest;
use super::map::Map;
use super::motion::{Engine, Heading, Position};
use super::rounds::{Score, Stage};
use super::tanks::escort;
use super::trucks::{Truck, Trucks};

/// In this time, one gang comes for each tank.
const GANG_TICKS: u64 = 31 * TICKS_PER_SECOND;
/// A gang appears this far from a truck, and a raider that flees vanishes there, or at the edge of the map.
const HORIZON: f32 = 150.0;
/// Raiders circle a truck at this distance.
const ORBIT: f32 = 26.0;

/// Hunts trucks.
#[derive(Component, Clone, Serialize, Deserialize)]
pub struct Raider;

/// Leads a gang.
#[derive(Component, Clone, Serialize, Deserialize)]
pub struct Chief;

/// A raider's chief. The link is removed when the chief dies.
#[derive(Component, Clone, Serialize, Deserialize)]
#[component(link)]
pub struct Follows(pub Entity);

/// What a gang is made of.
#[derive(Resource, Clone, Serialize, Deserialize)]
struct Gang {
    chief: DescriptorId,
    follower: DescriptorId,
}

/// Sends gangs, which grow as the convoy gets on.
pub struct Raiders;

impl Plugin for Raiders {
    const NAME: &str = "raiders";
    const DEPENDENCIES: &[&str] = &[Trucks::NAME];

    fn install(&self, world: &mut World) -> Result<(), Error> {
        world.insert_resource(Gang {
            chief: world.descriptor("Chief")?,
            follower: world.descriptor("Raider")?,
        });
        Ok(())
    }

    fn add_systems(&self, world: &mut World, schedule: &mut Schedule) -> Result<(), Error> {
        let send_gang = send_gang.run_if(in_mode(Stage::Play)).run_if(is_gang_due);
        schedule.add_in(world, "spawn", send_gang)?;
        schedule.add_in(world, "steer", hunt.run_if(in_mode(Stage::Play)))?;
        Ok(())
    }
}

fn is_gang_due(world: &World, score: Res<Score>) -> bool {
    let tanks = escort(world).count().max(1);
    score.ticks.is_multiple_of(GANG_TICKS / tanks as u64)
}

/// `Spawner` gives the chief's handle at once, so that the followers are spawned with their link.
fn send_gang(
    trucks: Query<&Position, With<Truck>>,
    (gang, score, map): (Res<Gang>, Res<Score>, Res<Map>),
    mut rng: ResMut<Rng>,
    mut spawner: Spawner,
) {
    let Some(truck) = trucks.iter().last() else { return };
    let on_map = |at: Vec2| Position(at.clamp(Vec2::splat(5.0), Vec2::splat(map.side() - 5.0)));
    let angle = rng.range(0.0..TAU);
    let at = truck.0 + Vec2::new(math::cos(angle), math::sin(angle)) * HORIZON;
    let chief = spawner.spawn((gang.chief, on_map(at)));

    let strength = 2.0 + 7.0 * score.progress;
    for _ in 0..(strength * rng.range(0.7..1.3)) as u32 {
        let near = at + Vec2::new(rng.range(-20.0..20.0), rng.range(-20.0..20.0));
        spawner.spawn((gang.follower, on_map(near), Follows(chief)));
    }
}

fn hunt(
    raiders: Query<(Entity, &Position, &Engine, &mut Heading), With<Raider>>,
    gangs: Query<Entity, Or<(Chief, Follows)>>,
    trucks: Query<&Position, With<Truck>>,
    map: Res<Map>,
    commands: &mut Commands,
) {
    let trucks: Vec<_> = trucks.iter().map(|truck| truck.0).collect();
    raiders.for_each(|(raider, here, engine, heading)| {
        let Some(truck) = nearest(here.0, trucks.iter().copied()) else {
            return;
        };
        let (inward, distance) = (truck - here.0).normalize_and_length();
        if gangs.contains(raider) {
            let round = inward.perp() * heading.0.dot(inward.perp()).signum();
            heading.turn_towards(inward * (distance - ORBIT) + round * 10.0, engine.turn);
        } else if distance < HORIZON && map.tile(here.0 - inward * 10.0).is_some() {
            heading.turn_towards(-inward, engine.turn);
        } else {
            commands.despawn(raider);
        }
    });
}
