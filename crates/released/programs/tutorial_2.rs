use rankfile::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Component, Clone, Serialize, Deserialize)]
struct Position(i64);
#[derive(Component, Clone, Serialize, Deserialize)]
struct Player;
#[derive(Resource, Clone, Serialize, Deserialize)]
struct Input(i64);

fn walk(input: Res<Input>, players: Query<&mut Position, With<Player>>) {
    players.for_each(|position| position.0 += input.0);
}

fn main() -> Result<(), Error> {
    let (mut world, mut schedule) = (World::new(), Schedule::new());
    schedule.add(&mut world, walk)?;
    let player = world.spawn((Player, Position(0)));

    for step in [1, 1, -1, 1] {
        world.insert_resource(Input(step));
        schedule.run(&mut world)?;
    }
    assert_eq!(world.get::<Position>(player).unwrap().0, 2);
    assert_eq!(world.tick(), 4);
    Ok(())
}
