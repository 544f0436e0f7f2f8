//! The rows that iterate and look up.

use crate::components::*;
use harness::workload::{Motion, Shuffled, Tagged, fold_pos};
use harness::{Digest, Job, Seed, for_each_tag, step};
use sparsey::World;
use sparsey::component::{Component, ComponentSet};

/// Over slices if the two storages form a group, and otherwise with `for_each`.
#[inline]
pub fn pass<W: Component, R: Component>(world: &World, apply: impl Fn(&mut W, &R)) {
    let mut query = world.query_all::<(&mut W, &R)>();
    match query.slice() {
        Some((written, read)) => written
            .iter_mut()
            .zip(read)
            .for_each(|(written, read)| apply(written, read)),
        None => query.for_each(|(written, read)| apply(written, read)),
    }
}

pub fn two(seed: &Seed) -> (Pos, Vel) {
    (Pos(seed.pos()), Vel(seed.vel()))
}

pub fn moving_world(motion: &Motion) -> World {
    let mut world = World::builder().add_group::<(Pos, Vel)>().build();
    match &motion.gain_vel {
        None => _ = world.extend(motion.seeds.iter().map(two)),
        Some(holders) => {
            let handles = world
                .extend(motion.seeds.iter().map(|seed| (Pos(seed.pos()),)))
                .to_vec();
            for &index in holders {
                world.insert(handles[index], (Vel(motion.seeds[index].vel()),));
            }
        }
    }
    world
}

fn with_tagged<B: ComponentSet>(mut world: World, tagged: &Tagged, bundle: fn(&Seed) -> B) -> World {
    for_each_tag!(usize::MAX, |N| world.register::<Tag<N>>());
    for seed in &tagged.seeds {
        let entity = world.create(bundle(seed));
        for_each_tag!(seed.kind, |N| world.insert(entity, (Tag::<N>,)));
    }
    world
}

fn stepping(world: World) -> Job<'static> {
    Job::new(
        world,
        |world, _| pass(world, |Pos(pos), Vel(vel)| step(pos, vel)),
        digest,
    )
}

pub fn motion(motion: &Motion) -> Job<'_> {
    stepping(moving_world(motion))
}

pub fn kinds(tagged: &Tagged) -> Job<'_> {
    stepping(with_tagged(
        World::builder().add_group::<(Pos, Vel)>().build(),
        tagged,
        two,
    ))
}

pub fn for_loop(motion: &Motion) -> Job<'_> {
    Job::new(
        moving_world(motion),
        |world, _| {
            for (pos, vel) in world.query_all::<(&mut Pos, &Vel)>().iter() {
                step(&mut pos.0, &vel.0);
            }
        },
        digest,
    )
}

/// The one storage, as a slice.
pub fn double(tagged: &Tagged) -> Job<'_> {
    Job::new(
        with_tagged(World::builder().register::<Health>().build(), tagged, |seed| {
            (Health(seed.value),)
        }),
        |world, run| {
            let factor = Tagged::factor(run.tick);
            world
                .borrow_mut::<Health>()
                .as_mut_slice()
                .iter_mut()
                .for_each(|health| health.0 *= factor);
        },
        digest,
    )
}

/// The tag is part of the group.
pub fn group(tagged: &Tagged) -> Job<'_> {
    Job::new(
        with_tagged(World::builder().add_group::<(Pos, Vel, Tag<0>)>().build(), tagged, two),
        |world, _| {
            let mut members = world.query_all::<(&mut Pos, &Vel)>().include::<&Tag<0>>();
            let (pos, vel) = members.slice().expect("the storages are grouped");
            pos.iter_mut().zip(vel).for_each(|(pos, vel)| step(&mut pos.0, &vel.0));
        },
        digest,
    )
}

/// The storage, borrowed once.
pub fn get(shuffled: &Shuffled) -> Job<'_> {
    let mut world = World::builder().register::<Pos>().register::<Vel>().build();
    let [order, _] = shuffled.orders(world.extend(shuffled.seeds.iter().map(two)));
    Job::new(
        0,
        move |sum, _| {
            let view = world.borrow::<Pos>();
            *sum = order
                .iter()
                .fold(*sum, |sum, &entity| fold_pos(sum, &view.get(entity).unwrap().0));
        },
        |sum| Digest::of_number("sum", *sum),
    )
}
