//! The frame written as three loops with a `CommandBuffer`.

use crate::components::*;
use harness::workload::lives::{FUEL, Lives, Turn, burn_down, digest_life, grow};
use harness::{Job, Seed, step};
use hecs::{CommandBuffer, Entity, World};

struct Life {
    age: u32,
    value: f32,
}

fn newborn(seed: Seed, age: u32) -> (Pos, Vel, Health, Life) {
    let value = seed.value;
    (Pos(seed.pos()), Vel(seed.vel()), Health(value), Life { age, value })
}

fn advance(world: &mut World) {
    for (pos, vel) in world.query_mut::<(&mut Pos, &Vel)>() {
        step(&mut pos.0, &vel.0);
    }
}

fn age(world: &mut World, commands: &mut CommandBuffer) {
    for (entity, life) in world.query_mut::<(Entity, &mut Life)>() {
        match grow(&mut life.age, life.value) {
            Some(Turn::Ignite) => commands.insert_one(entity, Burning(FUEL)),
            Some(Turn::Replace(seed)) => {
                commands.despawn(entity);
                commands.spawn(newborn(seed, 0));
            }
            None => {}
        }
    }
}

fn burn(world: &mut World, commands: &mut CommandBuffer) {
    for (entity, health, burning) in world.query_mut::<(Entity, &mut Health, &mut Burning)>() {
        if burn_down(&mut health.0, &mut burning.0) {
            commands.remove_one::<Burning>(entity);
        }
    }
}

pub fn ticks(lives: &Lives) -> Job<'_> {
    let (mut world, mut commands) = (World::new(), CommandBuffer::new());
    for &(seed, age) in &lives.entities {
        world.spawn(newborn(seed, age));
    }
    Job::new(
        world,
        move |world, _| {
            advance(world);
            age(world, &mut commands);
            burn(world, &mut commands);
            commands.run_on(world);
        },
        |world| {
            let mut digest = digest(world);
            each(world, |life: &Life| digest_life(&mut digest, life.age, life.value));
            digest
        },
    )
}
