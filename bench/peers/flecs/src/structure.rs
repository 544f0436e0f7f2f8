//! The rows that spawn, despawn, insert and remove. "Sparse" is the `DontFragment` trait, which keeps a component
//! out of the tables.

use crate::components::*;
use crate::queries::bodies;
use crate::table::{Fill, Home};
use flecs_ecs::prelude::*;
use harness::workload::{Churn, Crowd, Shuffled};
use harness::{Digest, Job, Seed, Tally};

fn ids_of_four(world: &World) -> [u64; 4] {
    [
        id_of::<Pos>(world),
        id_of::<Vel>(world),
        id_of::<Acc>(world),
        id_of::<Health>(world),
    ]
}

#[inline]
fn fill_four(entity: EntityView, seed: &Seed) -> Entity {
    entity
        .fill(Pos(seed.pos()))
        .fill(Vel(seed.vel()))
        .fill(Acc(seed.acc()))
        .fill(Health(seed.value))
        .id()
}

fn in_new_world<'w>(fill: impl Fn(&World) + 'w) -> Job<'w> {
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
        let home = Home::new(world, ids_of_four(world));
        for seed in &crowd.seeds {
            fill_four(home.spawn(), seed);
        }
    })
}

/// `entity_bulk`, which copies whole columns. They are made beforehand, off the clock.
pub fn spawn_batch(crowd: &Crowd) -> Job<'_> {
    let pos: Vec<_> = crowd.seeds.iter().map(|seed| Pos(seed.pos())).collect();
    let vel: Vec<_> = crowd.seeds.iter().map(|seed| Vel(seed.vel())).collect();
    let acc: Vec<_> = crowd.seeds.iter().map(|seed| Acc(seed.acc())).collect();
    let health: Vec<_> = crowd.seeds.iter().map(|seed| Health(seed.value)).collect();
    in_new_world(move |world| {
        _ = world
            .entity_bulk(pos.len() as u32)
            .set(&pos)
            .set(&vel)
            .set(&acc)
            .set(&health)
            .build()
    })
}

/// Instances of a prefab, which get a copy of each of its components.
pub fn spawn_prefab(crowd: &Crowd) -> Job<'_> {
    in_new_world(|world| {
        let seed = crowd.seeds[0];
        let prefab = world.prefab().set(Pos(seed.pos())).set(Vel(seed.vel()));
        prefab.set(Acc(seed.acc())).set(Health(seed.value));
        for _ in &crowd.seeds {
            world.entity().is_a(prefab);
        }
    })
}

/// A list of ids and untyped values.
pub fn spawn_by_id(crowd: &Crowd) -> Job<'_> {
    let seed = crowd.seeds[0];
    let values = [
        seed.pos().to_vec(),
        seed.vel().to_vec(),
        seed.acc().to_vec(),
        vec![seed.value],
    ];
    in_new_world(move |world| {
        let ids = ids_of_four(world);
        let home = Home::new(world, ids);
        for _ in &crowd.seeds {
            let entity = home.spawn();
            for (&id, value) in ids.iter().zip(&values) {
                // SAFETY: the entity has each component, which consists of just these floats.
                unsafe {
                    entity
                        .get_untyped_mut(id)
                        .cast::<f32>()
                        .copy_from_nonoverlapping(value.as_ptr(), value.len())
                };
            }
        }
    })
}

/// One `entity_bulk`, whose columns are made on the clock.
fn bulk_of_four<'s>(world: &World, seeds: impl Iterator<Item = &'s Seed> + Clone) -> Vec<Entity> {
    let pos: Vec<_> = seeds.clone().map(|seed| Pos(seed.pos())).collect();
    let vel: Vec<_> = seeds.clone().map(|seed| Vel(seed.vel())).collect();
    let acc: Vec<_> = seeds.clone().map(|seed| Acc(seed.acc())).collect();
    let health: Vec<_> = seeds.map(|seed| Health(seed.value)).collect();
    world
        .entity_bulk(pos.len() as u32)
        .set(&pos)
        .set(&vel)
        .set(&acc)
        .set(&health)
        .build()
}

/// Single despawns, since no batch takes a list of handles. Then single spawns, or one `entity_bulk`.
pub fn churn<const BULK: bool>(churn: &Churn) -> Job<'_> {
    let world = World::new();
    let home = Home::new(&world, ids_of_four(&world));
    let mut handles: Vec<_> = churn.seeds.iter().map(|seed| fill_four(home.spawn(), seed)).collect();
    Job::new(
        world,
        move |world, run| {
            let tick = &churn.ticks[run.tick];
            for old in tick {
                world.entity_from_id(handles[old.index]).destruct();
            }
            if BULK {
                for (entity, new) in bulk_of_four(world, tick.iter().map(|new| &new.seed))
                    .into_iter()
                    .zip(tick)
                {
                    handles[new.index] = entity;
                }
            } else {
                for new in tick {
                    handles[new.index] = fill_four(home.spawn(), &new.seed);
                }
            }
        },
        digest,
    )
}

pub fn add_remove<const SPARSE: bool>(shuffled: &Shuffled) -> Job<'_> {
    let world = World::new();
    if SPARSE {
        world.component::<Vel>().add_trait::<flecs::DontFragment>();
    }
    let spawn = |seed: &Seed| world.entity().set(Pos(seed.pos())).set(Vel(seed.vel())).id();
    let [first, second] = shuffled.orders(&shuffled.seeds.iter().map(spawn).collect::<Vec<_>>());
    let vel = id_of::<Vel>(&world);
    Job::new(
        world,
        move |world, run| {
            for &entity in &first {
                world.entity_from_id(entity).remove(vel);
            }
            run.witness(|| digest(world));
            for (nth, &entity) in second.iter().enumerate() {
                world.entity_from_id(entity).set(Vel(Shuffled::new_vel(run.tick, nth)));
            }
        },
        digest,
    )
}

/// How an entity shows its group.
#[derive(Clone, Copy, PartialEq)]
pub enum Grouping {
    Tags,
    SparseTags,
    /// An exclusive relationship: adding one pair replaces the other, in one move.
    Pair,
}

pub fn move_all(crowd: &Crowd, grouping: Grouping) -> Job<'_> {
    let world = World::new();
    let relation = world.entity().add_trait::<flecs::Exclusive>().id();
    let groups = [new_tag(&world), new_tag(&world)].map(|tag| match grouping {
        Grouping::Tags => tag,
        Grouping::SparseTags => *world.entity_from_id(tag).add_trait::<flecs::DontFragment>().id(),
        Grouping::Pair => ecs_pair(*relation, tag),
    });
    let handles = bodies(&world, &crowd.seeds);
    for &entity in &handles {
        world.entity_from_id(entity).add(Id::new(groups[0]));
    }
    Job::new(
        world,
        move |world, run| {
            let (from, to) = (Id::new(groups[run.tick % 2]), Id::new(groups[1 - run.tick % 2]));
            for &entity in &handles {
                let entity = world.entity_from_id(entity);
                if grouping != Grouping::Pair {
                    entity.remove(from);
                }
                entity.add(to);
            }
        },
        move |world| {
            Digest::of(|digest| {
                world.new_query::<&Pos>().each_entity(|entity, pos| {
                    let held = groups
                        .into_iter()
                        .zip(["a", "b"])
                        .filter(|&(group, _)| entity.has(Id::new(group)));
                    held.for_each(|(_, label)| digest.floats(label, &pos.0));
                });
            })
        },
    )
}

/// Two observers of one term each, which flecs calls without evaluating a query. The spawns are single, or one
/// `entity_bulk`, which notifies the observer of all its rows at once.
pub fn observe<const BULK: bool>(crowd: &Crowd) -> Job<'_> {
    let world = World::new();
    let (added, removed) = (Tally::default(), Tally::default());
    let (on_add, on_remove) = (added.clone(), removed.clone());
    world
        .observer::<flecs::OnAdd, ()>()
        .with(id_of::<Pos>(&world))
        .each(move |()| on_add.bump());
    world
        .observer::<flecs::OnRemove, ()>()
        .with(id_of::<Pos>(&world))
        .each(move |()| on_remove.bump());
    Job::new(
        world,
        |world, _| {
            let handles = if BULK {
                let pos: Vec<_> = crowd.seeds.iter().map(|seed| Pos(seed.pos())).collect();
                let vel: Vec<_> = crowd.seeds.iter().map(|seed| Vel(seed.vel())).collect();
                world.entity_bulk(pos.len() as u32).set(&pos).set(&vel).build()
            } else {
                bodies(world, &crowd.seeds)
            };
            handles
                .into_iter()
                .for_each(|entity| world.entity_from_id(entity).destruct());
        },
        move |_| {
            Digest::of(|digest| {
                digest.number("added", added.get());
                digest.number("removed", removed.get());
            })
        },
    )
}
