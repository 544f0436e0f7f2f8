use rankfile::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Component, Clone, Serialize, Deserialize)]
struct Position(i64);
#[derive(Component, Clone, Serialize, Deserialize)]
struct Player;

fn main() {
    let mut world = World::new();
    world.spawn((Player, Position(0)));
    world.spawn(Position(3));

    for position in world.query::<&mut Position>().with::<Player>() {
        position.0 += 1;
    }
    for (entity, position) in world.read::<(Entity, &Position)>() {
        println!("{entity} is at {}", position.0);
    }
}
