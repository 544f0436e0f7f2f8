//! The rows that iterate and look up.

use crate::components::*;
use crate::walk::{Walk, pass, pass_one};
use bevy_ecs::prelude::*;
use bevy_ecs::query::ArchetypeFilter;
use harness::workload::{Motion, Shuffled, Tagged, fold_pos};
use harness::{Digest, Job, for_each_tag, step};

pub type FirstGroup = With<Tag<0>>;

pub fn moving_world(motion: &Motion) -> World {
    let mut world = World::new();
    let seeds = motion.seeds.iter();
    match &motion.gain_vel {
        None => drop(world.spawn_batch(seeds.map(|seed| (Pos(seed.pos()), Vel(seed.vel()))))),
        Some(holders) => {
            let handles: Vec<_> = world.spawn_batch(seeds.map(|seed| Pos(seed.pos()))).collect();
            world.insert_batch(
                holders
                    .iter()
                    .map(|&index| (handles[index], Vel(motion.seeds[index].vel()))),
            );
        }
    }
    world
}

fn tagged_world<B: Bundle>(tagged: &Tagged, bundle: fn(harness::Seed) -> B) -> World {
    let mut world = World::new();
    for &seed in &tagged.seeds {
        let mut entity = world.spawn(bundle(seed));
        for_each_tag!(seed.kind, |N| entity.insert(Tag::<N>));
    }
    world
}

fn stepping<F: ArchetypeFilter + 'static>(mut world: World, walk: Walk) -> Job<'static> {
    let mut query = world.query_filtered::<(&mut Pos, &Vel), F>();
    Job::new(
        world,
        move |world, _| pass(walk, query.query_mut(world), |pos, vel| step(&mut pos.0, &vel.0)),
        digest,
    )
}

pub fn motion(motion: &Motion, walk: Walk) -> Job<'_> {
    stepping::<()>(moving_world(motion), walk)
}

pub fn kinds<F: ArchetypeFilter + 'static>(tagged: &Tagged, walk: Walk) -> Job<'_> {
    stepping::<F>(tagged_world(tagged, |seed| (Pos(seed.pos()), Vel(seed.vel()))), walk)
}

pub fn double(tagged: &Tagged, walk: Walk) -> Job<'_> {
    let mut world = tagged_world(tagged, |seed| Health(seed.value));
    let mut query = world.query::<&mut Health>();
    Job::new(
        world,
        move |world, run| {
            let factor = Tagged::factor(run.tick);
            pass_one(walk, query.query_mut(world), |health| health.0 *= factor);
        },
        digest,
    )
}

/// A way to read by handle.
#[derive(Clone, Copy)]
pub enum Lookup {
    Query,
    Many,
    World,
}

pub const LOOKUPS: &[(&str, Lookup)] = &[
    ("Query::get", Lookup::Query),
    ("iter_many", Lookup::Many),
    ("World::get", Lookup::World),
];

pub fn get(shuffled: &Shuffled, lookup: Lookup) -> Job<'_> {
    let mut world = World::new();
    let bundles = shuffled.seeds.iter().map(|seed| (Pos(seed.pos()), Vel(seed.vel())));
    let [order, _] = shuffled.orders(&world.spawn_batch(bundles).collect::<Vec<_>>());
    let mut query = world.query::<&Pos>();
    Job::new(
        0,
        move |sum, _| {
            let query = query.query(&world);
            let add = |sum, pos: &Pos| fold_pos(sum, &pos.0);
            *sum = match lookup {
                Lookup::Query => order.iter().map(|&entity| query.get(entity).unwrap()).fold(*sum, add),
                Lookup::Many => query.iter_many(&order).map(Result::unwrap).fold(*sum, add),
                Lookup::World => order.iter().map(|&entity| world.get(entity).unwrap()).fold(*sum, add),
            };
        },
        |sum| Digest::of_number("sum", *sum),
    )
}
