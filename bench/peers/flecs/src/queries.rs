//! The rows that iterate and look up.

use crate::components::*;
use crate::table::{Fill, Home};
use crate::walk::{Pass, Walk, cached, pass, pass_one};
use flecs_ecs::prelude::*;
use harness::workload::{Motion, Shuffled, Tagged, fold_pos};
use harness::{Digest, Job, Seed, step};

/// Spawns entities with `Pos` and `Vel`.
pub fn bodies(world: &World, seeds: &[Seed]) -> Vec<Entity> {
    let home = Home::new(world, [id_of::<Pos>(world), id_of::<Vel>(world)]);
    seeds
        .iter()
        .map(|seed| home.spawn().fill(Pos(seed.pos())).fill(Vel(seed.vel())).id())
        .collect()
}

pub fn moving_world(motion: &Motion) -> World {
    let world = World::new();
    match &motion.gain_vel {
        None => _ = bodies(&world, &motion.seeds),
        Some(holders) => {
            let handles: Vec<_> = motion
                .seeds
                .iter()
                .map(|seed| world.entity().set(Pos(seed.pos())).id())
                .collect();
            for &index in holders {
                world.entity_from_id(handles[index]).set(Vel(motion.seeds[index].vel()));
            }
        }
    }
    world
}

/// The world and its first tag. Tags go on first, so that a pass meets no empty table.
fn tagged_world(tagged: &Tagged, fill: fn(EntityView, Seed)) -> (World, u64) {
    let world = World::new();
    let tags: [_; Tagged::TAGS] = std::array::from_fn(|_| new_tag(&world));
    for &seed in &tagged.seeds {
        let held = tags.iter().enumerate().filter(|(bit, _)| seed.kind & (1 << bit) != 0);
        fill(held.fold(world.entity(), |entity, (_, &tag)| entity.add(tag)), seed);
    }
    (world, tags[0])
}

fn set_two(entity: EntityView, seed: Seed) {
    entity.set(Pos(seed.pos())).set(Vel(seed.vel()));
}

/// A job whose query is dropped before its world, as flecs_ecs demands.
fn querying<Q: 'static>(query: Q, world: World, run: impl Fn(&Q, usize) + 'static) -> Job<'static> {
    Job::new(
        (query, world),
        move |(query, _), now| run(query, now.tick),
        |(_, world)| digest(world),
    )
}

fn stepping(query: Pass<Pos, Vel>, world: World, walk: Walk) -> Job<'static> {
    querying(query, world, move |query, _| {
        pass(walk, query, |pos, vel| step(&mut pos.0, &vel.0))
    })
}

pub fn motion(motion: &Motion, walk: Walk) -> Job<'_> {
    let world = moving_world(motion);
    stepping(cached(&world), world, walk)
}

pub fn kinds(tagged: &Tagged, walk: Walk) -> Job<'_> {
    let (world, _) = tagged_world(tagged, set_two);
    stepping(cached(&world), world, walk)
}

pub fn group(tagged: &Tagged, walk: Walk) -> Job<'_> {
    let (world, tag) = tagged_world(tagged, set_two);
    let query = world.query::<(&mut Pos, &Vel)>().with(tag).set_cached().build();
    stepping(query, world, walk)
}

pub fn double(tagged: &Tagged, walk: Walk) -> Job<'_> {
    let (world, _) = tagged_world(tagged, |entity, seed| _ = entity.set(Health(seed.value)));
    let query = world.query::<&mut Health>().set_cached().build();
    querying(query, world, move |query, tick| {
        let factor = Tagged::factor(tick);
        pass_one(walk, query, |health| health.0 *= factor);
    })
}

/// `ecs_get_id`, with the id looked up once. A `CachedRef` for each entity would not be a read by handle.
pub fn get(shuffled: &Shuffled) -> Job<'_> {
    let world = World::new();
    let [order, _] = shuffled.orders(&bodies(&world, &shuffled.seeds));
    Job::new(
        0,
        move |sum, _| {
            let (raw, id) = (world.ptr_mut(), id_of::<Pos>(&world));
            *sum = order.iter().fold(*sum, |sum, &entity| {
                // SAFETY: the world and the entity live, and the result is null or points to a `Pos`.
                let pos = unsafe { flecs_ecs::sys::ecs_get_id(raw, *entity, id).cast::<Pos>().as_ref() };
                fold_pos(sum, &pos.unwrap().0)
            });
        },
        |sum| Digest::of_number("sum", *sum),
    )
}
