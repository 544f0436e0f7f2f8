//! The rows that iterate and look up.

use crate::components::*;
use crate::layout::{Column, Joined, Layout};
use crate::walk::{Walk, walk};
use harness::workload::{Motion, Shuffled, Tagged, fold_pos};
use harness::{Digest, Job, Seed, for_each_tag, step};
use specs::prelude::*;

pub type Two<'w, L = Joined> = (Column<'w, L, Pos>, Column<'w, L, Vel>);

/// A world of entities with `Pos`, of which `with_vel` have `Vel` too, and their handles.
fn populate<L: Layout>(seeds: &[Seed], with_vel: impl Iterator<Item = usize>) -> (World, Vec<Entity>) {
    let mut world = world_of::<Two<L>>();
    let handles: Vec<_> = world.create_iter().take(seeds.len()).collect();
    world.exec(|(mut pos, mut vel): Two<L>| {
        handles
            .iter()
            .zip(seeds)
            .for_each(|(&entity, seed)| L::put(&mut pos, entity, Pos(seed.pos())));
        with_vel.for_each(|index| L::put(&mut vel, handles[index], Vel(seeds[index].vel())));
    });
    (world, handles)
}

/// A world of entities with `Pos` and `Vel`, and their handles.
pub fn bodies(seeds: &[Seed]) -> (World, Vec<Entity>) {
    populate::<Joined>(seeds, 0..seeds.len())
}

pub fn moving_world<L: Layout>(motion: &Motion) -> World {
    match &motion.gain_vel {
        None => populate::<L>(&motion.seeds, 0..motion.seeds.len()).0,
        Some(holders) => populate::<L>(&motion.seeds, holders.iter().copied()).0,
    }
}

fn with_tags((mut world, handles): (World, Vec<Entity>), tagged: &Tagged) -> World {
    for_each_tag!(usize::MAX, |N| world.register::<Tag<N>>());
    for (entity, seed) in handles.into_iter().zip(&tagged.seeds) {
        for_each_tag!(seed.kind, |N| put(&mut world.write_storage(), entity, Tag::<N>));
    }
    world
}

fn stepping<L: Layout>(world: World, layout: L) -> Job<'static> {
    Job::new(
        world,
        move |world, _| layout.pass(world, |Pos(pos), Vel(vel)| step(pos, vel)),
        L::digest,
    )
}

pub fn motion<L: Layout>(motion: &Motion, layout: L) -> Job<'_> {
    stepping(moving_world::<L>(motion), layout)
}

pub fn kinds<L: Layout>(tagged: &Tagged, layout: L) -> Job<'_> {
    stepping(
        with_tags(populate::<L>(&tagged.seeds, 0..tagged.seeds.len()), tagged),
        layout,
    )
}

/// A pass over one type needs no join: `DenseVecStorage` gives its values as a slice.
pub fn double(tagged: &Tagged, join: Option<Walk>) -> Job<'_> {
    struct Packed(f32);
    impl Component for Packed {
        type Storage = DenseVecStorage<Self>;
    }

    let mut world = world_of::<WriteStorage<Packed>>();
    let handles = tagged
        .seeds
        .iter()
        .map(|seed| world.create_entity().with(Packed(seed.value)).build())
        .collect();
    Job::new(
        with_tags((world, handles), tagged),
        move |world, run| {
            let factor = Tagged::factor(run.tick);
            let mut all = world.write_storage::<Packed>();
            match join {
                Some(walk) => walk!(walk, &mut all, |health| health.0 *= factor),
                None => all.as_mut_slice().iter_mut().for_each(|health| health.0 *= factor),
            }
        },
        |world| Digest::of(|digest| each(world, |&Packed(health)| digest.floats("health", &[health]))),
    )
}

pub fn group(tagged: &Tagged, walk: Walk) -> Job<'_> {
    Job::new(
        with_tags(bodies(&tagged.seeds), tagged),
        move |world, _| {
            let ((mut pos, vel), tag) = world.system_data::<(Two, ReadStorage<Tag<0>>)>();
            walk!(walk, (&mut pos, &vel, &tag), |(pos, vel, _)| step(&mut pos.0, &vel.0));
        },
        digest,
    )
}

pub fn get(shuffled: &Shuffled) -> Job<'_> {
    let (world, handles) = bodies(&shuffled.seeds);
    let [order, _] = shuffled.orders(&handles);
    Job::new(
        0,
        move |sum, _| {
            let storage = world.read_storage::<Pos>();
            *sum = order
                .iter()
                .fold(*sum, |sum, &entity| fold_pos(sum, &storage.get(entity).unwrap().0));
        },
        |sum| Digest::of_number("sum", *sum),
    )
}
