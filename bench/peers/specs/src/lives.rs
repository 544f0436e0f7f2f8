//! The frame written as three systems with `LazyUpdate`, which `maintain` applies.

use crate::components::*;
use harness::workload::lives::{FUEL, Lives, Turn, burn_down, digest_life, grow};
use harness::{Job, Seed, step};
use specs::prelude::*;

struct Life {
    age: u32,
    value: f32,
}
in_vec_storage!(Life);

type Storages<'w> = (
    WriteStorage<'w, Pos>,
    WriteStorage<'w, Vel>,
    WriteStorage<'w, Health>,
    WriteStorage<'w, Life>,
);

fn build(builder: impl Builder, seed: Seed, age: u32) {
    let value = seed.value;
    builder
        .with(Pos(seed.pos()))
        .with(Vel(seed.vel()))
        .with(Health(value))
        .with(Life { age, value })
        .build();
}

fn advance((mut pos, vel): (WriteStorage<Pos>, ReadStorage<Vel>)) {
    for (pos, vel) in (&mut pos, &vel).join() {
        step(&mut pos.0, &vel.0);
    }
}

/// Queues each insert alone, or with `batch` one `insert_all` for each type.
fn age((entities, mut lives, lazy): (Entities, WriteStorage<Life>, Read<LazyUpdate>), batch: bool) {
    fn give<T: Component + Send + Sync>(lazy: &LazyUpdate, born: &[(Entity, Seed)], value: impl Fn(Seed) -> T) {
        lazy.insert_all(Vec::from_iter(born.iter().map(|&(entity, seed)| (entity, value(seed)))));
    }

    let (mut ignited, mut born) = (Vec::new(), Vec::new());
    for (entity, life) in (&entities, &mut lives).join() {
        match grow(&mut life.age, life.value) {
            Some(Turn::Ignite) if batch => ignited.push((entity, Burning(FUEL))),
            Some(Turn::Ignite) => lazy.insert(entity, Burning(FUEL)),
            Some(Turn::Replace(seed)) => {
                entities.delete(entity).unwrap();
                if batch {
                    born.push((entities.create(), seed));
                } else {
                    build(lazy.create_entity(&entities), seed, 0);
                }
            }
            None => {}
        }
    }
    if !batch {
        return;
    }
    lazy.insert_all(ignited);
    give(&lazy, &born, |seed| Pos(seed.pos()));
    give(&lazy, &born, |seed| Vel(seed.vel()));
    give(&lazy, &born, |seed| Health(seed.value));
    give(&lazy, &born, |Seed { value, .. }| Life { age: 0, value });
}

fn burn(
    (entities, mut health, mut burning, lazy): (
        Entities,
        WriteStorage<Health>,
        WriteStorage<Burning>,
        Read<LazyUpdate>,
    ),
) {
    for (entity, health, burning) in (&entities, &mut health, &mut burning).join() {
        if burn_down(&mut health.0, &mut burning.0) {
            lazy.remove::<Burning>(entity);
        }
    }
}

pub fn ticks(lives: &Lives, batch: bool) -> Job<'_> {
    let mut world = world_of::<(Storages, WriteStorage<Burning>)>();
    for &(seed, age) in &lives.entities {
        build(world.create_entity(), seed, age);
    }
    Job::new(
        world,
        move |world, _| {
            advance(world.system_data());
            age(world.system_data(), batch);
            burn(world.system_data());
            world.maintain();
        },
        |world| {
            let mut digest = digest(world);
            each(world, |life: &Life| digest_life(&mut digest, life.age, life.value));
            digest
        },
    )
}
