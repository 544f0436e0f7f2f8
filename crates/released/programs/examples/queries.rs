//! Queries ascend by entity, whatever has been inserted and removed.

use rankfile::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Component, Clone, Serialize, Deserialize)]
struct Position(f32);

#[derive(Component, Clone, Serialize, Deserialize)]
struct Velocity(f32);

#[derive(Component, Clone, Serialize, Deserialize)]
struct Frozen;

#[derive(View)]
struct Moving<'a> {
    position: &'a mut Position,
    velocity: &'a Velocity,
}

fn main() -> Result<(), Error> {
    let mut world = World::new();
    let stones = world.spawn_batch((0..4).map(|_| Position(0.0)));
    for &stone in stones.iter().rev() {
        world.insert(stone, Velocity(2.0))?;
    }
    world.insert(stones[1], Frozen)?;

    world.query::<Moving>().without::<Frozen>().for_each(|it| it.position.0 += it.velocity.0);

    for (stone, position, frozen) in world.read::<(Entity, &Position, Option<&Frozen>)>() {
        println!("{stone} is at {}{}", position.0, if frozen.is_some() { ", frozen" } else { "" });
    }
    assert!(world.read::<Entity>().with::<Velocity>().into_iter().eq(stones));
    assert!(world.read::<&Position>().into_iter().map(|position| position.0).eq([2.0, 0.0, 2.0, 2.0]));
    Ok(())
}
