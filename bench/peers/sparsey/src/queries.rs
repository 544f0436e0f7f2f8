//! The rows that iterate and look up.

use crate::components::*;
use crate::walk::{Walk, pass, pass_including, pass_one};
use harness::workload::{Motion, Shuffled, Tagged, fold_pos};
use harness::{Digest, Job, Seed, for_each_tag, step};
use sparsey::World;
use sparsey::component::ComponentSet;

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

fn stepping(world: World, walk: Walk) -> Job<'static> {
    Job::new(
        world,
        move |world, _| pass(walk, world, |Pos(pos), Vel(vel)| step(pos, vel)),
        digest,
    )
}

pub fn motion(motion: &Motion, walk: Walk) -> Job<'_> {
    stepping(moving_world(motion), walk)
}

pub fn kinds(tagged: &Tagged, walk: Walk) -> Job<'_> {
    let world = World::builder().add_group::<(Pos, Vel)>().build();
    stepping(with_tagged(world, tagged, two), walk)
}

pub fn double(tagged: &Tagged, walk: Walk) -> Job<'_> {
    let world = World::builder().register::<Health>().build();
    Job::new(
        with_tagged(world, tagged, |seed| (Health(seed.value),)),
        move |world, run| {
            let factor = Tagged::factor(run.tick);
            pass_one(walk, world, |Health(health)| *health *= factor);
        },
        digest,
    )
}

/// The tag is part of the group.
pub fn group(tagged: &Tagged, walk: Walk) -> Job<'_> {
    Job::new(
        with_tagged(World::builder().add_group::<(Pos, Vel, Tag<0>)>().build(), tagged, two),
        move |world, _| pass_including::<_, _, &Tag<0>>(walk, world, |Pos(pos), Vel(vel)| step(pos, vel)),
        digest,
    )
}

/// One `query_one` for all look-ups, or the storage, borrowed once.
pub fn get<const QUERY: bool>(shuffled: &Shuffled) -> Job<'_> {
    let mut world = World::builder().register::<Pos>().register::<Vel>().build();
    let [order, _] = shuffled.orders(world.extend(shuffled.seeds.iter().map(two)));
    Job::new(
        0,
        move |sum, _| {
            let order = order.iter();
            *sum = if QUERY {
                let mut query = world.query_one::<&Pos>();
                order.fold(*sum, |sum, &entity| fold_pos(sum, &query.get(entity).unwrap().0))
            } else {
                let view = world.borrow::<Pos>();
                order.fold(*sum, |sum, &entity| fold_pos(sum, &view.get(entity).unwrap().0))
            };
        },
        |sum| Digest::of_number("sum", *sum),
    )
}
