//! The frame written as three loops. sparsey has no commands, so the changes wait in lists.

use crate::components::*;
use harness::workload::lives::{FUEL, Lives, Pending, Turn, burn_down, digest_life, grow};
use harness::{Job, Seed, step};
use sparsey::{Entity, World};

struct Life {
    age: u32,
    value: f32,
}

fn newborn(seed: Seed, age: u32) -> (Pos, Vel, Health, Life) {
    let value = seed.value;
    (Pos(seed.pos()), Vel(seed.vel()), Health(value), Life { age, value })
}

fn advance(world: &World) {
    for (pos, vel) in world.query_all::<(&mut Pos, &Vel)>().iter() {
        step(&mut pos.0, &vel.0);
    }
}

fn age(world: &World, pending: &mut Pending<Entity>) {
    for (entity, life) in world.query_all::<(Entity, &mut Life)>().iter() {
        match grow(&mut life.age, life.value) {
            Some(Turn::Ignite) => pending.ignite.push(entity),
            Some(Turn::Replace(seed)) => pending.replace.push((entity, seed)),
            None => {}
        }
    }
}

fn burn(world: &World, pending: &mut Pending<Entity>) {
    for (entity, health, burning) in world.query_all::<(Entity, &mut Health, &mut Burning)>().iter() {
        if burn_down(&mut health.0, &mut burning.0) {
            pending.put_out.push(entity);
        }
    }
}

fn apply(world: &mut World, pending: &mut Pending<Entity>) {
    for (entity, seed) in pending.replace.drain(..) {
        world.destroy(entity);
        world.create(newborn(seed, 0));
    }
    for entity in pending.ignite.drain(..) {
        world.insert(entity, (Burning(FUEL),));
    }
    for entity in pending.put_out.drain(..) {
        world.delete::<(Burning,)>(entity);
    }
}

pub fn ticks<const GROUPED: bool>(lives: &Lives) -> Job<'_> {
    let mut builder = World::builder();
    if GROUPED {
        builder.add_group::<(Pos, Vel)>().add_group::<(Health, Burning)>();
    }
    builder.register::<Pos>().register::<Vel>().register::<Health>();
    let mut world = builder.register::<Life>().register::<Burning>().build();
    world.extend(lives.entities.iter().map(|&(seed, age)| newborn(seed, age)));
    let mut pending = Pending::default();
    Job::new(
        world,
        move |world, _| {
            advance(world);
            age(world, &mut pending);
            burn(world, &mut pending);
            apply(world, &mut pending);
        },
        |world| {
            let mut digest = digest(world);
            each(world, |life: &Life| digest_life(&mut digest, life.age, life.value));
            digest
        },
    )
}
