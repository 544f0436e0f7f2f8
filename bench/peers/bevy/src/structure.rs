//! The rows that spawn, despawn, insert and remove, all directly on the `World` and not through commands.
//!
//! `clear_trackers` ends each run that removes anything, as it ends each frame: the log of removals grows without it.

use crate::components::*;
use bevy_ecs::entity::EntityCloner;
use bevy_ecs::prelude::*;
use bevy_ecs::ptr::OwningPtr;
use harness::workload::{Churn, Crowd, Shuffled};
use harness::{Digest, Job, Seed, Tally, Vec3};
use std::ptr::NonNull;

/// Whether spawns and inserts go in one batch.
pub const BATCHING: &[(&str, bool)] = &[("single", false), ("batch", true)];

pub fn insert_all<B: Component>(world: &mut World, batch: bool, values: impl Iterator<Item = (Entity, B)>) {
    if batch {
        world.insert_batch(values);
    } else {
        for (entity, value) in values {
            world.entity_mut(entity).insert(value);
        }
    }
}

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

pub fn spawn(crowd: &Crowd) -> Job<'_> {
    in_new_world(|world| {
        for seed in &crowd.seeds {
            world.spawn(four(seed));
        }
    })
}

pub fn spawn_batch(crowd: &Crowd) -> Job<'_> {
    in_new_world(|world| drop(world.spawn_batch(crowd.seeds.iter().map(four))))
}

/// `insert_by_ids`, the way to give an entity components chosen at run time in one move.
pub fn spawn_dynamic(crowd: &Crowd) -> Job<'_> {
    in_new_world(|world| {
        let ids = [
            world.register_component::<Pos>(),
            world.register_component::<Vel>(),
            world.register_component::<Acc>(),
            world.register_component::<Health>(),
        ];
        let (mut pos, mut vel, mut acc, mut health) = four(&crowd.seeds[0]);
        let values: [NonNull<u8>; 4] = [
            NonNull::from(&mut pos).cast(),
            NonNull::from(&mut vel).cast(),
            NonNull::from(&mut acc).cast(),
            NonNull::from(&mut health).cast(),
        ];
        for _ in &crowd.seeds {
            // SAFETY: each pointer is to a live value of its id's type, and plain floats may be moved from repeatedly.
            unsafe {
                world
                    .spawn_empty()
                    .insert_by_ids(&ids, values.iter().map(|&value| OwningPtr::new(value)))
            };
        }
    })
}

/// Clones of a template entity, through one `EntityCloner`. The template counts as the first of them.
pub fn spawn_clones(crowd: &Crowd) -> Job<'_> {
    in_new_world(|world| {
        let template = world.spawn(four(&crowd.seeds[0])).id();
        let mut cloner = EntityCloner::build_opt_out(world).finish();
        for _ in 1..crowd.seeds.len() {
            cloner.spawn_clone(world, template);
        }
    })
}

/// Single despawns, then single spawns or one `spawn_batch`.
pub fn churn(churn: &Churn, batch: bool) -> Job<'_> {
    let mut world = World::new();
    let mut handles: Vec<_> = world.spawn_batch(churn.seeds.iter().map(four)).collect();
    Job::new(
        world,
        move |world, run| {
            let tick = &churn.ticks[run.tick];
            for old in tick {
                world.despawn(handles[old.index]);
            }
            if batch {
                for (entity, new) in world.spawn_batch(tick.iter().map(|new| four(&new.seed))).zip(tick) {
                    handles[new.index] = entity;
                }
            } else {
                for new in tick {
                    handles[new.index] = world.spawn(four(&new.seed)).id();
                }
            }
            world.clear_trackers();
        },
        digest,
    )
}

/// Single removals, for which there is no batch, then the inserts.
pub fn add_remove<const SPARSE: bool>(shuffled: &Shuffled, batch: bool) -> Job<'_> {
    let mut world = World::new();
    let bundles = shuffled
        .seeds
        .iter()
        .map(|seed| (Pos(seed.pos()), Toggled::<_, SPARSE>(seed.vel())));
    let [first, second] = shuffled.orders(&world.spawn_batch(bundles).collect::<Vec<_>>());
    let with_vel = |world: &mut World| {
        let mut digest = digest(world);
        each(world, |vel: &Toggled<Vec3, SPARSE>| digest.floats("vel", &vel.0));
        digest
    };
    Job::new(
        world,
        move |world, run| {
            for &entity in &first {
                world.entity_mut(entity).remove::<Toggled<Vec3, SPARSE>>();
            }
            run.witness(|| with_vel(world));
            let vel = |nth| Toggled::<_, SPARSE>(Shuffled::new_vel(run.tick, nth));
            insert_all(
                world,
                batch,
                second.iter().enumerate().map(|(nth, &entity)| (entity, vel(nth))),
            );
            world.clear_trackers();
        },
        with_vel,
    )
}

type InGroup<const N: usize, const SPARSE: bool> = Toggled<Tag<N>, SPARSE>;

/// Single removals of the old tag, then the inserts of the new.
pub fn move_all<const SPARSE: bool>(crowd: &Crowd, batch: bool) -> Job<'_> {
    fn swap<const FROM: usize, const TO: usize, const SPARSE: bool>(
        world: &mut World,
        handles: &[Entity],
        batch: bool,
    ) {
        for &entity in handles {
            world.entity_mut(entity).remove::<InGroup<FROM, SPARSE>>();
        }
        insert_all(
            world,
            batch,
            handles.iter().map(|&entity| (entity, Toggled::<_, SPARSE>(Tag::<TO>))),
        );
        world.clear_trackers();
    }
    fn members<G: Component>(world: &mut World, label: &str, digest: &mut Digest) {
        world
            .query_filtered::<&Pos, With<G>>()
            .iter(world)
            .for_each(|pos| digest.floats(label, &pos.0));
    }

    let mut world = World::new();
    let bundles = crowd
        .seeds
        .iter()
        .map(|seed| (Pos(seed.pos()), Vel(seed.vel()), Toggled::<_, SPARSE>(Tag::<0>)));
    let handles: Vec<_> = world.spawn_batch(bundles).collect();
    Job::new(
        world,
        move |world, run| match run.tick % 2 {
            0 => swap::<0, 1, SPARSE>(world, &handles, batch),
            _ => swap::<1, 0, SPARSE>(world, &handles, batch),
        },
        |world| {
            Digest::of(|digest| {
                members::<InGroup<0, SPARSE>>(world, "a", digest);
                members::<InGroup<1, SPARSE>>(world, "b", digest);
            })
        },
    )
}

/// Two global observers, over single spawns or one `spawn_batch`. No batch despawns a list of handles.
pub fn observe(crowd: &Crowd, batch: bool) -> Job<'_> {
    let mut world = World::new();
    let (added, removed) = (Tally::default(), Tally::default());
    let (on_add, on_remove) = (added.clone(), removed.clone());
    world.add_observer(move |_: On<Add<Pos>>| on_add.bump());
    world.add_observer(move |_: On<Remove<Pos>>| on_remove.bump());
    let mut handles = Vec::new();
    Job::new(
        world,
        move |world, _| {
            let bundles = crowd.seeds.iter().map(|seed| (Pos(seed.pos()), Vel(seed.vel())));
            if batch {
                handles.extend(world.spawn_batch(bundles));
            } else {
                handles.extend(bundles.map(|bundle| world.spawn(bundle).id()));
            }
            for entity in handles.drain(..) {
                world.despawn(entity);
            }
            world.clear_trackers();
        },
        move |_| {
            Digest::of(|digest| {
                digest.number("added", added.get());
                digest.number("removed", removed.get());
            })
        },
    )
}
