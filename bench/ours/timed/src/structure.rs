//! The rows that spawn, despawn, insert, remove and move.

use crate::components::*;
use harness::workload::{Churn, Crowd, Shuffled};
use harness::{Digest, Job, Seed, Tally};
use rankfile::prelude::*;

#[inline]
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

/// With a timed `reserve`, as the peers that have one.
pub fn spawn(crowd: &Crowd) -> Job<'_> {
    in_new_world(|world| {
        world.reserve(&four(&crowd.seeds[0]), crowd.seeds.len()).unwrap();
        for seed in &crowd.seeds {
            world.spawn(four(seed));
        }
    })
}

pub fn spawn_batch(crowd: &Crowd) -> Job<'_> {
    in_new_world(|world| drop(world.spawn_batch(crowd.seeds.iter().map(four))))
}

pub fn spawn_dynamic(crowd: &Crowd) -> Job<'_> {
    in_new_world(|world| {
        let template = world.define("Template").with(four(&crowd.seeds[0])).build().unwrap();
        world.reserve(&template, crowd.seeds.len()).unwrap();
        for _ in &crowd.seeds {
            world.spawn(template);
        }
    })
}

pub fn churn(churn: &Churn) -> Job<'_> {
    let mut world = World::new();
    let mut handles = world.spawn_batch(churn.seeds.iter().map(four));
    Job::new(
        world,
        move |world, run| {
            let tick = &churn.ticks[run.tick];
            world
                .despawn_batch(&Vec::from_iter(tick.iter().map(|old| handles[old.index])))
                .unwrap();
            for (entity, new) in world
                .spawn_batch(tick.iter().map(|new| four(&new.seed)))
                .into_iter()
                .zip(tick)
            {
                handles[new.index] = entity;
            }
        },
        digest,
    )
}

pub fn add_remove(shuffled: &Shuffled) -> Job<'_> {
    let mut world = World::new();
    let [first, second] = shuffled.orders(&world.spawn_batch(shuffled.seeds.iter().map(two)));
    Job::new(
        world,
        move |world, run| {
            for &entity in &first {
                world.remove::<Vel>(entity).unwrap();
            }
            run.witness(|| digest(world));
            for (nth, &entity) in second.iter().enumerate() {
                world.insert(entity, Vel(Shuffled::new_vel(run.tick, nth))).unwrap();
            }
        },
        digest,
    )
}

pub fn move_all(crowd: &Crowd) -> Job<'_> {
    const GROUPS: [Group; 2] = [Group::new("a"), Group::new("b")];
    let mut world = World::new();
    let handles: Vec<_> = crowd
        .seeds
        .iter()
        .map(|seed| world.spawn_in(GROUPS[0], two(seed)))
        .collect();
    Job::new(
        world,
        move |world, run| {
            let to = GROUPS[(run.tick + 1) % 2];
            for &entity in &handles {
                world.move_to(entity, to).unwrap();
            }
        },
        |world| {
            Digest::of(|digest| {
                for group in GROUPS {
                    world
                        .read::<&Pos>()
                        .in_group(group)
                        .for_each(|pos| digest.floats(group.name(), &pos.0));
                }
            })
        },
    )
}

pub fn observe(crowd: &Crowd) -> Job<'_> {
    let mut world = World::new();
    let (added, removed) = (Tally::default(), Tally::default());
    let (on_add, on_remove) = (added.clone(), removed.clone());
    world.on_add::<&Pos>(move |_, _, _| on_add.bump());
    world.on_remove::<&Pos>(move |_, _, _| on_remove.bump());
    let mut handles = Vec::new();
    Job::new(
        world,
        move |world, _| {
            handles.extend(crowd.seeds.iter().map(|seed| world.spawn(two(seed))));
            for entity in handles.drain(..) {
                world.despawn(entity).unwrap();
            }
        },
        move |_| {
            Digest::of(|digest| {
                digest.number("added", added.get());
                digest.number("removed", removed.get());
            })
        },
    )
}

pub fn insert_descending(crowd: &Crowd) -> Job<'_> {
    Job::new(
        World::new(),
        |world, run| {
            let handles = run.untimed(|| {
                *world = World::new();
                world.spawn_batch(crowd.seeds.iter().map(|seed| Pos(seed.pos())))
            });
            for (&entity, seed) in handles.iter().zip(&crowd.seeds).rev() {
                world.insert(entity, Vel(seed.vel())).unwrap();
            }
        },
        digest,
    )
}
