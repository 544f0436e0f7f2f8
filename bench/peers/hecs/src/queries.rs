//! The rows that iterate and look up.

use crate::components::*;
use crate::walk::{Pass, Walk, pass_one};
use harness::workload::{Motion, Shuffled, Tagged, fold_pos};
use harness::{Digest, Job, Seed, for_each_tag, step};
use hecs::{DynamicBundle, EntityBuilder, PreparedQuery, Query, World};

pub fn two(seed: &Seed) -> (Pos, Vel) {
    (Pos(seed.pos()), Vel(seed.vel()))
}

pub fn moving_world(motion: &Motion) -> World {
    let mut world = World::new();
    match &motion.gain_vel {
        None => drop(world.spawn_batch(motion.seeds.iter().map(two))),
        Some(holders) => {
            let handles: Vec<_> = world
                .spawn_batch(motion.seeds.iter().map(|seed| (Pos(seed.pos()),)))
                .collect();
            for &index in holders {
                world
                    .insert_one(handles[index], Vel(motion.seeds[index].vel()))
                    .unwrap();
            }
        }
    }
    world
}

fn tagged_world<B: DynamicBundle>(tagged: &Tagged, bundle: fn(&Seed) -> B) -> World {
    let mut world = World::new();
    let mut builder = EntityBuilder::new();
    for seed in &tagged.seeds {
        for_each_tag!(seed.kind, |N| builder.add(Tag::<N>));
        world.spawn(builder.add_bundle(bundle(seed)).build());
    }
    world
}

fn stepping<F: Query + 'static>(world: World, walk: Walk) -> Job<'static> {
    let mut pass = Pass::<Pos, Vel, F>::new(walk);
    Job::new(
        world,
        move |world, _| pass.run(world, |Pos(pos), Vel(vel)| step(pos, vel)),
        digest,
    )
}

pub fn motion(motion: &Motion, walk: Walk) -> Job<'_> {
    stepping::<()>(moving_world(motion), walk)
}

pub fn kinds(tagged: &Tagged, walk: Walk) -> Job<'_> {
    stepping::<()>(tagged_world(tagged, two), walk)
}

pub fn group(tagged: &Tagged, walk: Walk) -> Job<'_> {
    stepping::<&Tag<0>>(tagged_world(tagged, two), walk)
}

pub fn double(tagged: &Tagged, walk: Walk) -> Job<'_> {
    let mut prepared = PreparedQuery::<&mut Health>::new();
    Job::new(
        tagged_world(tagged, |seed| (Health(seed.value),)),
        move |world, run| {
            let factor = Tagged::factor(run.tick);
            pass_one(walk, &mut prepared, world, |health| health.0 *= factor);
        },
        digest,
    )
}

/// A way to read by handle.
#[derive(Clone, Copy)]
pub enum Lookup {
    View,
    QueryOne,
    World,
}

pub const LOOKUPS: &[(&str, Lookup)] = &[
    ("view", Lookup::View),
    ("query_one_mut", Lookup::QueryOne),
    ("World::get", Lookup::World),
];

pub fn get(shuffled: &Shuffled, lookup: Lookup) -> Job<'_> {
    let mut world = World::new();
    let [order, _] = shuffled.orders(&world.spawn_batch(shuffled.seeds.iter().map(two)).collect::<Vec<_>>());
    Job::new(
        0,
        move |sum, _| {
            let order = order.iter();
            *sum = match lookup {
                Lookup::View => {
                    let view = world.view_mut::<&Pos>();
                    order.fold(*sum, |sum, &entity| fold_pos(sum, &view.get(entity).unwrap().0))
                }
                Lookup::QueryOne => order.fold(*sum, |sum, &entity| {
                    fold_pos(sum, &world.query_one_mut::<&Pos>(entity).unwrap().0)
                }),
                Lookup::World => order.fold(*sum, |sum, &entity| {
                    fold_pos(sum, &world.get::<&Pos>(entity).unwrap().0)
                }),
            };
        },
        |sum| Digest::of_number("sum", *sum),
    )
}
