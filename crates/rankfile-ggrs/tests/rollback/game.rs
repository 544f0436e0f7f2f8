//! A tiny game in which every input leaves a lasting trace, and a run of it with no network.

use rankfile::prelude::*;
use rankfile_ggrs::Inputs;
use serde::{Deserialize, Serialize};

/// The default input delay.
pub const DELAY: u64 = 2;

#[derive(Component, Clone, Serialize, Deserialize)]
pub struct Body {
    pub trail: u32,
    pub health: u32,
}

#[derive(Component, Clone, Serialize, Deserialize)]
struct Spark(u64);

#[derive(Event, Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shot(pub usize);

fn play(world: &mut World) {
    let (inputs, tick) = (world.resource::<Inputs<u8>>().unwrap().clone(), world.tick());
    for (player, body) in world.query::<&mut Body>().into_iter().enumerate() {
        body.trail = body.trail.wrapping_mul(31).wrapping_add(inputs.get(player).into());
    }
    for player in (0..inputs.players()).filter(|&player| inputs.get(player) == 7) {
        world.send(Shot(player));
        let old = world
            .query::<(Entity, &Spark)>()
            .into_iter()
            .find(|(_, spark)| spark.0 + 3 < tick);
        match old.map(|(entity, _)| entity) {
            Some(old) => world.despawn(old).unwrap(),
            None => _ = world.spawn((Spark(tick),)),
        }
    }
}

pub fn game(players: usize) -> (World, Schedule) {
    let (mut world, mut schedule) = (World::new(), Schedule::new());
    world.register::<Spark>().unwrap();
    world.register_resource::<Inputs<u8>>().unwrap();
    (0..players).for_each(|_| _ = world.spawn((Body { trail: 0, health: 100 },)));
    schedule.add(&mut world, play).unwrap();
    (world, schedule)
}

/// What a player presses at a tick. It changes every few ticks, at other ticks for each player.
pub fn keys(seed: u64, player: usize, tick: u64) -> u8 {
    let player = player as u64;
    Rng::new(seed << 40 | player << 32 | ((tick + player * 3) / 13)).below(8) as u8
}

/// Runs `ticks` ticks once each, and returns the world and the shots fired.
pub fn straight(seed: u64, players: usize, ticks: u64) -> (World, Vec<(u64, Shot)>) {
    let (mut world, mut schedule) = game(players);
    let shots = world.listen();
    for tick in 0..ticks {
        let input = |player| tick.checked_sub(DELAY).map_or(0, |pressed| keys(seed, player, pressed));
        world.insert_resource(Inputs::new((0..players).map(input)));
        schedule.run(&mut world).unwrap();
    }
    (world, shots.take())
}
