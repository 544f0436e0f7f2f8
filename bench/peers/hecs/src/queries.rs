//! The rows that iterate and look up.

use crate::components::*;
use harness::workload::{Motion, Shuffled, Tagged, fold_pos};
use harness::{Digest, Job, Seed, for_each_tag, step};
use hecs::{Component, DynamicBundle, EntityBuilder, PreparedQuery, World};

#[inline]
pub fn pass<W: Component, R: Component>(world: &mut World, apply: impl Fn(&mut W, &R)) {
    world
        .query_mut::<(&mut W, &R)>()
        .into_iter()
        .for_each(|(written, read)| apply(written, read));
}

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

pub fn motion(motion: &Motion) -> Job<'_> {
    Job::new(
        moving_world(motion),
        |world, _| pass(world, |Pos(pos), Vel(vel)| step(pos, vel)),
        digest,
    )
}

/// Each archetype's columns as slices.
pub fn motion_by_columns(motion: &Motion) -> Job<'_> {
    Job::new(
        moving_world(motion),
        |world, _| {
            for archetype in world.archetypes() {
                if let (Some(mut pos), Some(vel)) = (archetype.get::<&mut Pos>(), archetype.get::<&Vel>()) {
                    pos.iter_mut()
                        .zip(vel.iter())
                        .for_each(|(pos, vel)| step(&mut pos.0, &vel.0));
                }
            }
        },
        digest,
    )
}

pub fn for_loop(motion: &Motion) -> Job<'_> {
    Job::new(
        moving_world(motion),
        |world, _| {
            for (pos, vel) in world.query_mut::<(&mut Pos, &Vel)>() {
                step(&mut pos.0, &vel.0);
            }
        },
        digest,
    )
}

pub fn double<const PREPARED: bool>(tagged: &Tagged) -> Job<'_> {
    let mut query = PreparedQuery::<&mut Health>::new();
    Job::new(
        tagged_world(tagged, |seed| (Health(seed.value),)),
        move |world, run| {
            let factor = Tagged::factor(run.tick);
            if PREPARED {
                query.query_mut(world).for_each(|health| health.0 *= factor);
            } else {
                world
                    .query_mut::<&mut Health>()
                    .into_iter()
                    .for_each(|health| health.0 *= factor);
            }
        },
        digest,
    )
}

pub fn kinds<const PREPARED: bool>(tagged: &Tagged) -> Job<'_> {
    let mut query = PreparedQuery::<(&mut Pos, &Vel)>::new();
    Job::new(
        tagged_world(tagged, two),
        move |world, _| {
            if PREPARED {
                query.query_mut(world).for_each(|(pos, vel)| step(&mut pos.0, &vel.0));
            } else {
                pass(world, |Pos(pos), Vel(vel)| step(pos, vel));
            }
        },
        digest,
    )
}

pub fn group(tagged: &Tagged) -> Job<'_> {
    Job::new(
        tagged_world(tagged, two),
        |world, _| {
            let members = world.query_mut::<(&mut Pos, &Vel)>().with::<&Tag<0>>();
            members.into_iter().for_each(|(pos, vel)| step(&mut pos.0, &vel.0));
        },
        digest,
    )
}

/// A `View`, which finds each archetype's column once, where `World::get` does so for each call.
pub fn get(shuffled: &Shuffled) -> Job<'_> {
    let mut world = World::new();
    let [order, _] = shuffled.orders(&world.spawn_batch(shuffled.seeds.iter().map(two)).collect::<Vec<_>>());
    Job::new(
        0,
        move |sum, _| {
            let view = world.view_mut::<&Pos>();
            *sum = order
                .iter()
                .fold(*sum, |sum, &entity| fold_pos(sum, &view.get(entity).unwrap().0));
        },
        |sum| Digest::of_number("sum", *sum),
    )
}
