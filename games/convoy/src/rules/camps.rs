//! The raiders' camps: one fragment, placed several times beside the road.

use rankfile::{Fragment, Plugin, prelude::*};
use serde::{Deserialize, Serialize};

use super::map::{Map, Road, Terrain};
use super::motion::Position;
use super::rounds::Stage;

/// From the road to a tent.
const SETBACK: f32 = 44.0;

/// A bunker's tent. The bunker is given up when the tent falls.
#[derive(Component, Clone, Serialize, Deserialize)]
#[component(link(on_dead = despawn))]
pub struct Guards(pub Entity);

/// Pitches the camps for each round.
pub struct Camps;

impl Plugin for Camps {
    const NAME: &str = "camps";
    const DEPENDENCIES: &[&str] = &[Terrain::NAME];

    fn add_systems(&self, world: &mut World, schedule: &mut Schedule) -> Result<(), Error> {
        // The camp of `camp.toml` is built in an empty world, and copied out.
        let mut editor = super::world_with_content()?;
        editor.populate()?;
        let camp = editor.extract(editor.read::<Entity>())?;
        schedule.on_enter(world, Stage::Play, move |world: &mut World| pitch(world, &camp))?;
        Ok(())
    }
}

/// Each copy gets handles of its own, so its bunkers guard its own tent.
fn pitch(world: &mut World, camp: &Fragment) -> Result<(), Error> {
    let road = world.resource::<Road>()?.clone();
    for point in (50..road.0.len() - 1).step_by(75) {
        let is_left = world.resource_mut::<Rng>()?.chance(0.5);
        let to_road = road.direction(point).perp() * if is_left { 1.0 } else { -1.0 };
        let site = road.0[point] - to_road * SETBACK;
        for entity in world.instantiate(camp)?.into_values() {
            if let Some(position) = world.get_mut::<Position>(entity) {
                position.0 = site + to_road.rotate(position.0);
                let at = position.0;
                world.resource_mut::<Map>()?.blast(at, 7.0);
            }
        }
    }
    Ok(())
}
