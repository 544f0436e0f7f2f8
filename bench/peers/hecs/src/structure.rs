//! The rows that spawn, despawn, insert and remove.

use crate::components::*;
use crate::queries::two;
use harness::workload::{Churn, Crowd, Replacement, Shuffled};
use harness::{Digest, Job, Seed};
use hecs::{ColumnBatch, ColumnBatchBuilder, ColumnBatchType, Component, EntityBuilderClone, World};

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

/// Single spawns, with or without a `reserve` for all of them, which is timed.
pub fn spawn<const RESERVE: bool>(crowd: &Crowd) -> Job<'_> {
    in_new_world(|world| {
        if RESERVE {
            world.reserve::<(Pos, Vel, Acc, Health)>(crowd.seeds.len() as u32);
        }
        for seed in &crowd.seeds {
            world.spawn(four(seed));
        }
    })
}

pub fn spawn_batch(crowd: &Crowd) -> Job<'_> {
    in_new_world(|world| drop(world.spawn_batch(crowd.seeds.iter().map(four))))
}

pub fn fill<T: Component>(batch: &ColumnBatchBuilder, values: impl Iterator<Item = T>) {
    let mut column = batch.writer().expect("the batch has this type");
    values.for_each(|value| assert!(column.push(value).is_ok()));
}

fn columns<'s>(seeds: impl ExactSizeIterator<Item = &'s Seed> + Clone) -> ColumnBatch {
    let mut types = ColumnBatchType::new();
    types.add_bundle::<(Pos, Vel, Acc, Health)>();
    let batch = types.into_batch(seeds.len() as u32);
    fill(&batch, seeds.clone().map(|seed| Pos(seed.pos())));
    fill(&batch, seeds.clone().map(|seed| Vel(seed.vel())));
    fill(&batch, seeds.clone().map(|seed| Acc(seed.acc())));
    fill(&batch, seeds.map(|seed| Health(seed.value)));
    batch.build().unwrap()
}

/// A `ColumnBatch`, which becomes the archetype without a copy.
pub fn spawn_columns(crowd: &Crowd) -> Job<'_> {
    in_new_world(|world| drop(world.spawn_column_batch(columns(crowd.seeds.iter()))))
}

/// A `BuiltEntityClone`, built once and spawned by reference.
pub fn spawn_dynamic(crowd: &Crowd) -> Job<'_> {
    let mut builder = EntityBuilderClone::new();
    builder.add_bundle(four(&crowd.seeds[0]));
    let template = builder.build();
    in_new_world(move |world| {
        for _ in &crowd.seeds {
            world.spawn(&template);
        }
    })
}

/// How a tick's new entities are spawned.
#[derive(Clone, Copy)]
pub enum Spawning {
    Single,
    Bundles,
    Columns,
}

pub const SPAWNINGS: &[(&str, Spawning)] = &[
    ("single", Spawning::Single),
    ("bundles", Spawning::Bundles),
    ("columns", Spawning::Columns),
];

/// Single despawns, for which there is no batch, then the spawns.
pub fn churn(churn: &Churn, spawning: Spawning) -> Job<'_> {
    let mut world = World::new();
    let mut handles: Vec<_> = world.spawn_batch(churn.seeds.iter().map(four)).collect();
    Job::new(
        world,
        move |world, run| {
            let tick = &churn.ticks[run.tick];
            for old in tick {
                world.despawn(handles[old.index]).unwrap();
            }
            let keep = |(entity, new): (_, &Replacement)| handles[new.index] = entity;
            let seeds = tick.iter().map(|new| &new.seed);
            match spawning {
                Spawning::Single => seeds.map(|seed| world.spawn(four(seed))).zip(tick).for_each(keep),
                Spawning::Bundles => world.spawn_batch(seeds.map(four)).zip(tick).for_each(keep),
                Spawning::Columns => world.spawn_column_batch(columns(seeds)).zip(tick).for_each(keep),
            }
        },
        digest,
    )
}

/// `remove_one` and `insert_one`, whose moves between archetypes are cached.
pub fn add_remove(shuffled: &Shuffled) -> Job<'_> {
    let mut world = World::new();
    let [first, second] = shuffled.orders(&world.spawn_batch(shuffled.seeds.iter().map(two)).collect::<Vec<_>>());
    Job::new(
        world,
        move |world, run| {
            for &entity in &first {
                world.remove_one::<Vel>(entity).unwrap();
            }
            run.witness(|| digest(world));
            for (nth, &entity) in second.iter().enumerate() {
                world.insert_one(entity, Vel(Shuffled::new_vel(run.tick, nth))).unwrap();
            }
        },
        digest,
    )
}

/// `exchange_one`, which swaps the tags in one move.
pub fn move_all(crowd: &Crowd) -> Job<'_> {
    fn members<const N: usize>(world: &mut World, label: &str, digest: &mut Digest) {
        world
            .query_mut::<&Pos>()
            .with::<&Tag<N>>()
            .into_iter()
            .for_each(|pos| digest.floats(label, &pos.0));
    }

    let mut world = World::new();
    let bundles = crowd
        .seeds
        .iter()
        .map(|seed| (Pos(seed.pos()), Vel(seed.vel()), Tag::<0>));
    let handles: Vec<_> = world.spawn_batch(bundles).collect();
    Job::new(
        world,
        move |world, run| {
            for &entity in &handles {
                if run.tick % 2 == 0 {
                    world.exchange_one::<Tag<0>, _>(entity, Tag::<1>).unwrap();
                } else {
                    world.exchange_one::<Tag<1>, _>(entity, Tag::<0>).unwrap();
                }
            }
        },
        |world| {
            Digest::of(|digest| {
                members::<0>(world, "a", digest);
                members::<1>(world, "b", digest);
            })
        },
    )
}

/// Gives the check something to compare with in a row that is otherwise only measured against itself.
pub fn insert_descending(crowd: &Crowd) -> Job<'_> {
    Job::new(
        World::new(),
        |world, run| {
            let handles: Vec<_> = run.untimed(|| {
                *world = World::new();
                world
                    .spawn_batch(crowd.seeds.iter().map(|seed| (Pos(seed.pos()),)))
                    .collect()
            });
            for (&entity, seed) in handles.iter().zip(&crowd.seeds).rev() {
                world.insert_one(entity, Vel(seed.vel())).unwrap();
            }
        },
        digest,
    )
}
