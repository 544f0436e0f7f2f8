//! Links: entities that point at each other, and what happens when a target dies.

use rankfile::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Component, Clone, Serialize, Deserialize)]
struct Name(String);

/// Removed when its target dies.
#[derive(Component, Clone, Serialize, Deserialize)]
#[component(link)]
struct Targets(Entity);

/// Its holder ends just before its target does.
#[derive(Component, Clone, Serialize, Deserialize)]
#[component(link(on_dead = despawn_first, acyclic))]
struct MountedOn(Entity);

fn main() -> Result<(), Error> {
    let mut world = World::new();
    world.on_remove::<(&Name, &MountedOn)>(|_, (part, mount), cx| {
        if let Some(carrier) = cx.world.get::<Name>(mount.0) {
            println!("the {} falls off the {}", part.0, carrier.0);
        }
    });
    let tank = world.spawn(Name("tank".into()));
    let turret = world.spawn((Name("turret".into()), MountedOn(tank)));
    world.spawn((Name("barrel".into()), MountedOn(turret)));
    let raider = world.spawn((Name("raider".into()), Targets(turret)));

    for name in world.read::<&Name>().linked::<Targets>(turret) {
        println!("the {} aims at the turret", name.0);
    }
    world.despawn(tank)?;
    println!("the raider has a target: {}", world.has::<Targets>(raider));
    Ok(())
}
