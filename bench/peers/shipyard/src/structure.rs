//! The rows that spawn, despawn, insert and remove.

use crate::components::*;
use crate::queries::two;
use harness::workload::{Churn, Crowd, Shuffled};
use harness::{Digest, Job, Seed};
use shipyard::{AddComponent, Delete, EntitiesViewMut, EntityId, IntoIter, View, ViewMut, World};

type Four<'v> = (
    ViewMut<'v, Pos>,
    ViewMut<'v, Vel>,
    ViewMut<'v, Acc>,
    ViewMut<'v, Health>,
);

fn four(seed: &Seed) -> (Pos, Vel, Acc, Health) {
    (Pos(seed.pos()), Vel(seed.vel()), Acc(seed.acc()), Health(seed.value))
}

fn in_new_world<'w>(fill: impl Fn(&mut World) + 'w) -> Job<'w> {
    Job::new(
        World::new(),
        move |world, run| {
            run.untimed(|| *world = World::new());
            fill(world);
        },
        digest,
    )
}

/// Single spawns, with or without a `reserve` in each storage, which is timed.
pub fn spawn<const RESERVE: bool>(crowd: &Crowd) -> Job<'_> {
    in_new_world(|world| {
        let (mut entities, (mut pos, mut vel, mut acc, mut health)) =
            world.borrow::<(EntitiesViewMut, Four)>().unwrap();
        if RESERVE {
            pos.reserve(crowd.seeds.len());
            vel.reserve(crowd.seeds.len());
            acc.reserve(crowd.seeds.len());
            health.reserve(crowd.seeds.len());
        }
        for seed in &crowd.seeds {
            entities.add_entity((&mut pos, &mut vel, &mut acc, &mut health), four(seed));
        }
    })
}

pub fn spawn_batch(crowd: &Crowd) -> Job<'_> {
    in_new_world(|world| _ = world.bulk_add_entity(crowd.seeds.iter().map(four)))
}

/// shipyard has no run-time builder, so the descriptor is a list of parts. Each borrows its view once, and then
/// inserts one component for each call.
pub fn spawn_dynamic(crowd: &Crowd) -> Job<'_> {
    type Part = Box<dyn Fn(&World) -> Box<dyn FnMut(EntityId) + '_>>;
    fn part<T: Plain + Copy>(value: T) -> Part {
        Box::new(move |world| {
            let mut view = world.borrow::<ViewMut<T>>().unwrap();
            Box::new(move |entity| view.add_component_unchecked(entity, value))
        })
    }

    let (pos, vel, acc, health) = four(&crowd.seeds[0]);
    let parts = [part(pos), part(vel), part(acc), part(health)];
    in_new_world(move |world| {
        let mut inserts = Vec::from_iter(parts.iter().map(|part| part(world)));
        let mut entities = world.borrow::<EntitiesViewMut>().unwrap();
        for _ in &crowd.seeds {
            let entity = entities.add_entity((), ());
            inserts.iter_mut().for_each(|insert| insert(entity));
        }
    })
}

/// Despawns go through the views. Spawns are single, because `bulk_add_entity` reuses no slots.
pub fn churn(churn: &Churn) -> Job<'_> {
    let mut world = World::new();
    let mut handles: Vec<_> = world.bulk_add_entity(churn.seeds.iter().map(four)).collect();
    Job::new(
        world,
        move |world, run| {
            let tick = &churn.ticks[run.tick];
            let (mut entities, (mut pos, mut vel, mut acc, mut health)) =
                world.borrow::<(EntitiesViewMut, Four)>().unwrap();
            for entity in tick.iter().map(|old| handles[old.index]) {
                (&mut pos, &mut vel, &mut acc, &mut health).delete(entity);
                entities.delete_unchecked(entity);
            }
            for new in tick {
                handles[new.index] = entities.add_entity((&mut pos, &mut vel, &mut acc, &mut health), four(&new.seed));
            }
        },
        digest,
    )
}

/// `add_component_unchecked`, which does not ask whether the entity lives.
pub fn add_remove(shuffled: &Shuffled) -> Job<'_> {
    let mut world = World::new();
    let [first, second] = shuffled.orders(world.bulk_add_entity(shuffled.seeds.iter().map(two)).as_slice());
    Job::new(
        world,
        move |world, run| {
            world.run(|mut vel: ViewMut<Vel>| first.iter().for_each(|&entity| _ = vel.delete(entity)));
            run.witness(|| digest(world));
            let mut vel = world.borrow::<ViewMut<Vel>>().unwrap();
            for (nth, &entity) in second.iter().enumerate() {
                vel.add_component_unchecked(entity, Vel(Shuffled::new_vel(run.tick, nth)));
            }
        },
        digest,
    )
}

pub fn move_all(crowd: &Crowd) -> Job<'_> {
    fn swap<const FROM: usize, const TO: usize>(world: &World, handles: &[EntityId]) {
        let (mut from, mut to) = world.borrow::<(ViewMut<Tag<FROM>>, ViewMut<Tag<TO>>)>().unwrap();
        for &entity in handles {
            from.delete(entity);
            to.add_component_unchecked(entity, Tag);
        }
    }

    let mut world = World::new();
    let bundles = crowd
        .seeds
        .iter()
        .map(|seed| (Pos(seed.pos()), Vel(seed.vel()), Tag::<0>));
    let handles: Vec<_> = world.bulk_add_entity(bundles).collect();
    Job::new(
        world,
        move |world, run| match run.tick % 2 {
            0 => swap::<0, 1>(world, &handles),
            _ => swap::<1, 0>(world, &handles),
        },
        |world| {
            let (pos, a, b) = world.borrow::<(View<Pos>, View<Tag<0>>, View<Tag<1>>)>().unwrap();
            Digest::of(|digest| {
                (&pos, &a).iter().for_each(|(pos, _)| digest.floats("a", &pos.0));
                (&pos, &b).iter().for_each(|(pos, _)| digest.floats("b", &pos.0));
            })
        },
    )
}
