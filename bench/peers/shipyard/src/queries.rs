//! The rows that iterate and look up.

use crate::components::*;
use crate::walk::Walk;
use harness::workload::{Motion, Shuffled, Tagged, fold_pos};
use harness::{Digest, Job, Seed, for_each_tag, step};
use shipyard::sparse_set::TupleAddComponent;
use shipyard::{Get, IntoIter, View, ViewMut, World};

#[inline]
pub fn pass<W: Plain, R: Plain>(walk: Walk, world: &World, apply: impl Fn(&mut W, &R)) {
    let (mut written, read) = world.borrow::<(ViewMut<W>, View<R>)>().unwrap();
    walk.over((&mut written, &read).iter(), |(written, read)| apply(written, read));
}

pub fn two(seed: &Seed) -> (Pos, Vel) {
    (Pos(seed.pos()), Vel(seed.vel()))
}

pub fn moving_world(motion: &Motion) -> World {
    let mut world = World::new();
    match &motion.gain_vel {
        None => _ = world.bulk_add_entity(motion.seeds.iter().map(two)),
        Some(holders) => {
            let handles: Vec<_> = world
                .bulk_add_entity(motion.seeds.iter().map(|seed| Pos(seed.pos())))
                .collect();
            for &index in holders {
                world.add_component(handles[index], Vel(motion.seeds[index].vel()));
            }
        }
    }
    world
}

fn tagged_world<B: TupleAddComponent>(tagged: &Tagged, bundle: fn(&Seed) -> B) -> World {
    let mut world = World::new();
    for seed in &tagged.seeds {
        let entity = world.add_entity(bundle(seed));
        for_each_tag!(seed.kind, |N| world.add_component(entity, Tag::<N>));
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
    stepping(tagged_world(tagged, two), walk)
}

pub fn double(tagged: &Tagged, walk: Walk) -> Job<'_> {
    Job::new(
        tagged_world(tagged, |seed| Health(seed.value)),
        move |world, run| {
            let factor = Tagged::factor(run.tick);
            let mut all = world.borrow::<ViewMut<Health>>().unwrap();
            walk.over((&mut all).iter(), |health| health.0 *= factor);
        },
        digest,
    )
}

pub fn group(tagged: &Tagged, walk: Walk) -> Job<'_> {
    Job::new(
        tagged_world(tagged, two),
        move |world, _| {
            let (mut pos, vel, tag) = world.borrow::<(ViewMut<Pos>, View<Vel>, View<Tag<0>>)>().unwrap();
            walk.over((&mut pos, &vel, &tag).iter(), |(pos, vel, _)| step(&mut pos.0, &vel.0));
        },
        digest,
    )
}

pub fn get(shuffled: &Shuffled) -> Job<'_> {
    let mut world = World::new();
    let [order, _] = shuffled.orders(world.bulk_add_entity(shuffled.seeds.iter().map(two)).as_slice());
    Job::new(
        0,
        move |sum, _| {
            let view = world.borrow::<View<Pos>>().unwrap();
            *sum = order
                .iter()
                .fold(*sum, |sum, &entity| fold_pos(sum, &view.get(entity).unwrap().0));
        },
        |sum| Digest::of_number("sum", *sum),
    )
}
