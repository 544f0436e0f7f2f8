//! The frame written as three systems. shipyard has no commands, so the changes wait in lists.

use crate::components::*;
use harness::workload::lives::{FUEL, Lives, Pending, Turn, burn_down, digest_life, grow};
use harness::{Job, Seed, step};
use shipyard::{AddComponent, Component, Delete, EntitiesViewMut, EntityId, IntoIter, View, ViewMut, World};

#[derive(Component)]
struct Life {
    age: u32,
    value: f32,
}

type Views<'v> = (
    ViewMut<'v, Pos>,
    ViewMut<'v, Vel>,
    ViewMut<'v, Health>,
    ViewMut<'v, Life>,
);

fn newborn(seed: Seed, age: u32) -> (Pos, Vel, Health, Life) {
    let value = seed.value;
    (Pos(seed.pos()), Vel(seed.vel()), Health(value), Life { age, value })
}

fn advance(mut pos: ViewMut<Pos>, vel: View<Vel>) {
    for (pos, vel) in (&mut pos, &vel).iter() {
        step(&mut pos.0, &vel.0);
    }
}

fn age(pending: &mut Pending<EntityId>, mut lives: ViewMut<Life>) {
    for (entity, life) in (&mut lives).iter().with_id() {
        match grow(&mut life.age, life.value) {
            Some(Turn::Ignite) => pending.ignite.push(entity),
            Some(Turn::Replace(seed)) => pending.replace.push((entity, seed)),
            None => {}
        }
    }
}

fn burn(pending: &mut Pending<EntityId>, mut health: ViewMut<Health>, mut burning: ViewMut<Burning>) {
    for (entity, (health, burning)) in (&mut health, &mut burning).iter().with_id() {
        if burn_down(&mut health.0, &mut burning.0) {
            pending.put_out.push(entity);
        }
    }
}

fn apply(
    pending: &mut Pending<EntityId>,
    mut entities: EntitiesViewMut,
    (mut pos, mut vel, mut health, mut life): Views,
    mut burning: ViewMut<Burning>,
) {
    for (entity, seed) in pending.replace.drain(..) {
        (&mut pos, &mut vel, &mut health, &mut life, &mut burning).delete(entity);
        entities.delete_unchecked(entity);
        entities.add_entity((&mut pos, &mut vel, &mut health, &mut life), newborn(seed, 0));
    }
    for entity in pending.ignite.drain(..) {
        burning.add_component_unchecked(entity, Burning(FUEL));
    }
    for entity in pending.put_out.drain(..) {
        burning.delete(entity);
    }
}

pub fn ticks(lives: &Lives) -> Job<'_> {
    let mut world = World::new();
    world.bulk_add_entity(lives.entities.iter().map(|&(seed, age)| newborn(seed, age)));
    let mut pending = Pending::default();
    Job::new(
        world,
        move |world, _| {
            world.run(advance);
            world.run_with_data(age, &mut pending);
            world.run_with_data(burn, &mut pending);
            world.run_with_data(apply, &mut pending);
        },
        |world| {
            let mut digest = digest(world);
            each(world, |life: &Life| digest_life(&mut digest, life.age, life.value));
            digest
        },
    )
}
