//! The rows that iterate and look up.

use crate::components::*;
use bevy_ecs::component::Mutable;
use bevy_ecs::prelude::*;
use bevy_ecs::query::ArchetypeFilter;
use harness::workload::{Motion, Shuffled, Tagged, fold_pos};
use harness::{Digest, Job, for_each_tag, step};

pub type FirstGroup = With<Tag<0>>;

/// One pass over table slices.
#[inline]
pub fn pass<W: Component<Mutability = Mutable>, R: Component, F: ArchetypeFilter>(
    mut query: Query<(&mut W, &R), F>,
    apply: impl Fn(&mut W, &R),
) {
    for (mut written, read) in query.contiguous_iter_mut().expect("both components lie in tables") {
        written
            .bypass_change_detection()
            .iter_mut()
            .zip(read)
            .for_each(|(written, read)| apply(written, read));
    }
}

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

fn stepping<F: ArchetypeFilter + 'static>(mut world: World) -> Job<'static> {
    let mut query = world.query_filtered::<(&mut Pos, &Vel), F>();
    Job::new(
        world,
        move |world, _| pass(query.query_mut(world), |pos, vel| step(&mut pos.0, &vel.0)),
        digest,
    )
}

pub fn motion(motion: &Motion) -> Job<'_> {
    stepping::<()>(moving_world(motion))
}

pub fn kinds<F: ArchetypeFilter + 'static>(tagged: &Tagged) -> Job<'_> {
    stepping::<F>(tagged_world(tagged, |seed| (Pos(seed.pos()), Vel(seed.vel()))))
}

/// A `for` loop over the entities of a cached query.
pub fn for_loop(motion: &Motion) -> Job<'_> {
    let mut world = moving_world(motion);
    let mut query = world.query::<(&mut Pos, &Vel)>();
    Job::new(
        world,
        move |world, _| {
            for (mut pos, vel) in query.iter_mut(world) {
                step(&mut pos.bypass_change_detection().0, &vel.0);
            }
        },
        digest,
    )
}

pub fn double(tagged: &Tagged) -> Job<'_> {
    let mut world = tagged_world(tagged, |seed| Health(seed.value));
    let mut query = world.query::<&mut Health>();
    Job::new(
        world,
        move |world, run| {
            let factor = Tagged::factor(run.tick);
            for mut column in query.contiguous_iter_mut(world).expect("Health lies in tables") {
                column
                    .bypass_change_detection()
                    .iter_mut()
                    .for_each(|health| health.0 *= factor);
            }
        },
        digest,
    )
}

/// `Query::get`, which resolves the component once, where `World::get` does so for each call.
pub fn get(shuffled: &Shuffled) -> Job<'_> {
    let mut world = World::new();
    let bundles = shuffled.seeds.iter().map(|seed| (Pos(seed.pos()), Vel(seed.vel())));
    let [order, _] = shuffled.orders(&world.spawn_batch(bundles).collect::<Vec<_>>());
    let mut query = world.query::<&Pos>();
    Job::new(
        0,
        move |sum, _| {
            let query = query.query(&world);
            *sum = order
                .iter()
                .fold(*sum, |sum, &entity| fold_pos(sum, &query.get(entity).unwrap().0));
        },
        |sum| Digest::of_number("sum", *sum),
    )
}
