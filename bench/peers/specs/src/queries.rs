//! The rows that iterate and look up.

use crate::components::*;
use harness::workload::{Motion, Shuffled, Tagged, fold_pos};
use harness::{Digest, Job, Seed, for_each_tag, step};
use specs::prelude::*;

pub type Two<'w> = (WriteStorage<'w, Pos>, WriteStorage<'w, Vel>);

#[inline]
pub fn pass<W: Component, R: Component>(world: &World, apply: impl Fn(&mut W, &R))
where
    for<'a, 'w> &'a mut WriteStorage<'w, W>: Join<Type = &'a mut W>,
{
    let (mut written, read) = (world.write_storage::<W>(), world.read_storage::<R>());
    (&mut written, &read).join().for_each(|(written, read)| apply(written, read));
}

/// A world of entities with `Pos` and `Vel`, and their handles.
pub fn bodies(seeds: &[Seed]) -> (World, Vec<Entity>) {
    let mut world = world_of::<Two>();
    let spawn = |seed: &Seed| world.create_entity().with(Pos(seed.pos())).with(Vel(seed.vel())).build();
    let handles = seeds.iter().map(spawn).collect();
    (world, handles)
}

pub fn moving_world(motion: &Motion) -> World {
    let Some(holders) = &motion.gain_vel else { return bodies(&motion.seeds).0 };
    let mut world = world_of::<Two>();
    let handles: Vec<_> = motion.seeds.iter().map(|seed| world.create_entity().with(Pos(seed.pos())).build()).collect();
    for &index in holders {
        put(&mut world.write_storage(), handles[index], Vel(motion.seeds[index].vel()));
    }
    world
}

fn with_tags((mut world, handles): (World, Vec<Entity>), tagged: &Tagged) -> World {
    for_each_tag!(usize::MAX, |N| world.register::<Tag<N>>());
    for (entity, seed) in handles.into_iter().zip(&tagged.seeds) {
        for_each_tag!(seed.kind, |N| put(&mut world.write_storage(), entity, Tag::<N>));
    }
    world
}

fn stepping(world: World) -> Job<'static> {
    Job::new(world, |world, _| pass::<Pos, Vel>(world, |Pos(pos), Vel(vel)| step(pos, vel)), digest)
}

pub fn motion(motion: &Motion) -> Job<'_> {
    stepping(moving_world(motion))
}

pub fn kinds(tagged: &Tagged) -> Job<'_> {
    stepping(with_tags(bodies(&tagged.seeds), tagged))
}

pub fn for_loop(motion: &Motion) -> Job<'_> {
    Job::new(
        moving_world(motion),
        |world, _| {
            for (pos, vel) in (&mut world.write_storage::<Pos>(), &world.read_storage::<Vel>()).join() {
                step(&mut pos.0, &vel.0);
            }
        },
        digest,
    )
}

/// A pass over one type needs no join: `DenseVecStorage` gives its values as a slice.
pub fn double(tagged: &Tagged) -> Job<'_> {
    struct Packed(f32);
    impl Component for Packed {
        type Storage = DenseVecStorage<Self>;
    }

    let mut world = world_of::<WriteStorage<Packed>>();
    let handles = tagged.seeds.iter().map(|seed| world.create_entity().with(Packed(seed.value)).build()).collect();
    Job::new(
        with_tags((world, handles), tagged),
        |world, run| {
            let factor = Tagged::factor(run.tick);
            world.write_storage::<Packed>().as_mut_slice().iter_mut().for_each(|health| health.0 *= factor);
        },
        |world| Digest::of(|digest| each(world, |&Packed(health)| digest.floats("health", &[health]))),
    )
}

pub fn group(tagged: &Tagged) -> Job<'_> {
    Job::new(
        with_tags(bodies(&tagged.seeds), tagged),
        |world, _| {
            let ((mut pos, vel), tag) = world.system_data::<(Two, ReadStorage<Tag<0>>)>();
            (&mut pos, &vel, &tag).join().for_each(|(pos, vel, _)| step(&mut pos.0, &vel.0));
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
            *sum = order.iter().fold(*sum, |sum, &entity| fold_pos(sum, &storage.get(entity).unwrap().0));
        },
        |sum| Digest::of_number("sum", *sum),
    )
}
