//! The rows that spawn, despawn, insert and remove.

use crate::components::*;
use crate::queries::{Two, bodies};
use harness::workload::{Churn, Crowd, Shuffled};
use harness::{Digest, Job, Seed};
use specs::prelude::*;

type Four<'w> = (Two<'w>, WriteStorage<'w, Acc>, WriteStorage<'w, Health>);

fn four(seed: &Seed) -> (Pos, Vel, Acc, Health) {
    (Pos(seed.pos()), Vel(seed.vel()), Acc(seed.acc()), Health(seed.value))
}

fn in_new_world<'w>(fill: impl Fn(&mut World) + 'w) -> Job<'w> {
    Job::new(
        world_of::<Four>(),
        move |world, run| {
            run.untimed(|| *world = world_of::<Four>());
            fill(world);
        },
        digest,
    )
}

fn put_four(((pos, vel), acc, health): &mut Four, entity: Entity, seed: &Seed) {
    let values = four(seed);
    put(pos, entity, values.0);
    put(vel, entity, values.1);
    put(acc, entity, values.2);
    put(health, entity, values.3);
}

/// `create_iter`, which makes handles without atomics, and then the storages.
fn spawn_all<'s>(world: &mut World, seeds: impl ExactSizeIterator<Item = &'s Seed>) -> Vec<Entity> {
    let handles: Vec<_> = world.create_iter().take(seeds.len()).collect();
    let mut storages = world.system_data::<Four>();
    handles
        .iter()
        .zip(seeds)
        .for_each(|(&entity, seed)| put_four(&mut storages, entity, seed));
    handles
}

/// `Entities::create` with the storages at hand, as in a system.
pub fn spawn(crowd: &Crowd) -> Job<'_> {
    in_new_world(|world| {
        world.exec(|(entities, mut storages): (Entities, Four)| {
            crowd
                .seeds
                .iter()
                .for_each(|seed| put_four(&mut storages, entities.create(), seed));
        });
        world.maintain();
    })
}

pub fn spawn_batch(crowd: &Crowd) -> Job<'_> {
    in_new_world(|world| _ = spawn_all(world, crowd.seeds.iter()))
}

/// The descriptor is a list of parts. Each fetches its storage once, and then inserts one component for each call.
pub fn spawn_dynamic(crowd: &Crowd) -> Job<'_> {
    type Part = Box<dyn Fn(&World) -> Box<dyn FnMut(Entity) + '_>>;
    fn part<T: Component + Copy>(value: T) -> Part {
        Box::new(move |world| {
            let mut storage = world.write_storage();
            Box::new(move |entity| put(&mut storage, entity, value))
        })
    }

    let (pos, vel, acc, health) = four(&crowd.seeds[0]);
    let parts = [part(pos), part(vel), part(acc), part(health)];
    in_new_world(move |world| {
        let (entities, mut inserts) = (world.entities(), Vec::from_iter(parts.iter().map(|part| part(world))));
        for _ in &crowd.seeds {
            let entity = entities.create();
            inserts.iter_mut().for_each(|insert| insert(entity));
        }
        drop((entities, inserts));
        world.maintain();
    })
}

/// One `delete_entities`, then one batch.
pub fn churn(churn: &Churn) -> Job<'_> {
    let mut world = world_of::<Four>();
    let mut handles = spawn_all(&mut world, churn.seeds.iter());
    Job::new(
        world,
        move |world, run| {
            let tick = &churn.ticks[run.tick];
            world
                .delete_entities(&Vec::from_iter(tick.iter().map(|old| handles[old.index])))
                .unwrap();
            for (entity, new) in spawn_all(world, tick.iter().map(|new| &new.seed)).into_iter().zip(tick) {
                handles[new.index] = entity;
            }
        },
        digest,
    )
}

pub fn add_remove(shuffled: &Shuffled) -> Job<'_> {
    let (world, handles) = bodies(&shuffled.seeds);
    let [first, second] = shuffled.orders(&handles);
    Job::new(
        world,
        move |world, run| {
            world.exec(|mut vel: WriteStorage<Vel>| first.iter().for_each(|&entity| _ = vel.remove(entity)));
            run.witness(|| digest(world));
            let mut vel = world.write_storage();
            for (nth, &entity) in second.iter().enumerate() {
                put(&mut vel, entity, Vel(Shuffled::new_vel(run.tick, nth)));
            }
        },
        digest,
    )
}

pub fn move_all(crowd: &Crowd) -> Job<'_> {
    fn swap<const FROM: usize, const TO: usize>(world: &World, handles: &[Entity]) {
        let (mut from, mut to) = (world.write_storage::<Tag<FROM>>(), world.write_storage::<Tag<TO>>());
        for &entity in handles {
            from.remove(entity);
            put(&mut to, entity, Tag);
        }
    }

    let (mut world, handles) = bodies(&crowd.seeds);
    world.register::<Tag<0>>();
    world.register::<Tag<1>>();
    handles
        .iter()
        .for_each(|&entity| put(&mut world.write_storage(), entity, Tag::<0>));
    Job::new(
        world,
        move |world, run| match run.tick % 2 {
            0 => swap::<0, 1>(world, &handles),
            _ => swap::<1, 0>(world, &handles),
        },
        |world| {
            let (pos, a, b) = world.system_data::<(ReadStorage<Pos>, ReadStorage<Tag<0>>, ReadStorage<Tag<1>>)>();
            Digest::of(|digest| {
                (&pos, &a).join().for_each(|(pos, _)| digest.floats("a", &pos.0));
                (&pos, &b).join().for_each(|(pos, _)| digest.floats("b", &pos.0));
            })
        },
    )
}
