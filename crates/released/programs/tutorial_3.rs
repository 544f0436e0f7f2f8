use rankfile::{Verify, prelude::*};
use serde::{Deserialize, Serialize};

#[derive(Component, Clone, Serialize, Deserialize)]
struct Position(i64);
#[derive(Component, Clone, Serialize, Deserialize)]
struct Player {
    coins: u32,
}
#[derive(Component, Clone, Serialize, Deserialize)]
struct Coin;
#[derive(Resource, Clone, Serialize, Deserialize)]
struct Input(i64);

fn walk(input: Res<Input>, players: Query<&mut Position, With<Player>>) {
    players.for_each(|position| position.0 += input.0);
}

fn collect(
    players: Query<(&mut Player, &Position)>,
    coins: Query<(Entity, &Position), With<Coin>>,
    mut rng: ResMut<Rng>,
    commands: &mut Commands,
) {
    for (player, here) in players {
        for (coin, _) in coins.iter().filter(|(_, there)| there.0 == here.0) {
            player.coins += 1;
            commands.despawn(coin);
            commands.spawn((Coin, Position(here.0 + rng.range(-3..4))));
        }
    }
}

fn setup() -> Result<(World, Schedule), Error> {
    let (mut world, mut schedule) = (World::new(), Schedule::new());
    schedule.add(&mut world, walk)?.add(&mut world, collect)?;
    world.insert_resource(Rng::new(42));
    world.spawn((Player { coins: 0 }, Position(0)));
    world.spawn((Coin, Position(2)));
    Ok((world, schedule))
}

fn play(world: &mut World, schedule: &mut Schedule, steps: &[i64]) -> Result<(), Error> {
    for &step in steps {
        world.insert_resource(Input(step));
        schedule.run(world)?;
    }
    Ok(())
}

fn main() -> Result<(), Error> {
    // The other machine knows its own input.
    let (mut theirs, mut schedule) = setup()?;
    play(&mut theirs, &mut schedule, &[1, -1, -1])?;

    // This one hears of the first step, guesses that the player keeps going, and takes a coin by mistake.
    let (mut ours, mut schedule) = setup()?;
    play(&mut ours, &mut schedule, &[1])?;
    let confirmed = ours.snapshot();
    play(&mut ours, &mut schedule, &[1, 1])?;
    assert_ne!(ours.checksum(), theirs.checksum());
    for difference in ours.dump()?.diff(&theirs.dump()?) {
        println!("{difference}");
    }

    // The real input arrives. The coin comes back with its old handle, and the generator rewinds.
    ours.restore(&confirmed)?;
    play(&mut ours, &mut schedule, &[-1, -1])?;
    assert_eq!(ours.checksum(), theirs.checksum());

    // The same check with random input, against rollbacks, a save and load, and other thread counts.
    Verify::new(setup).inputs(|world, rng| world.insert_resource(Input(rng.range(-1..2)))).run()?;
    Ok(())
}
