//! The rows that iterate and look up.

use crate::components::*;
use crate::table::{Fill, Home};
use flecs_ecs::prelude::*;
use harness::workload::{Motion, Shuffled, Tagged, fold_pos};
use harness::{Digest, Job, Seed, step};

pub type Pass<W, R> = Query<(&'static mut W, &'static R)>;

pub fn cached<W: Data, R: Data>(world: &World) -> Pass<W, R> {
    world.query::<(&mut W, &R)>().set_cached().build()
}

/// One pass over table slices.
#[inline]
pub fn pass<W: Data, R: Data>(query: &Pass<W, R>, apply: impl Fn(&mut W, &R)) {
    query.run(|mut tables| {
        while tables.next() {
            let (mut written, read) = (tables.field_mut::<W>(0), tables.field::<R>(1));
            written
                .as_mut_slice()
                .iter_mut()
                .zip(read.as_slice())
                .for_each(|(written, read)| apply(written, read));
        }
    });
}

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

fn stepping(query: Pass<Pos, Vel>, world: World) -> Job<'static> {
    querying(query, world, |query, _| {
        pass(query, |pos, vel| step(&mut pos.0, &vel.0))
    })
}

pub fn motion(motion: &Motion) -> Job<'_> {
    let world = moving_world(motion);
    stepping(cached(&world), world)
}

pub fn kinds(tagged: &Tagged) -> Job<'_> {
    let (world, _) = tagged_world(tagged, set_two);
    stepping(cached(&world), world)
}

pub fn group(tagged: &Tagged) -> Job<'_> {
    let (world, tag) = tagged_world(tagged, set_two);
    let query = world.query::<(&mut Pos, &Vel)>().with(tag).set_cached().build();
    stepping(query, world)
}

/// A query is no Rust iterator. Its `for` loop is the one over each table's rows.
pub fn for_loop(motion: &Motion) -> Job<'_> {
    let world = moving_world(motion);
    querying(cached::<Pos, Vel>(&world), world, |query, _| {
        query.run(|mut tables| {
            while tables.next() {
                let (mut pos, vel) = (tables.field_mut::<Pos>(0), tables.field::<Vel>(1));
                for row in tables.iter() {
                    step(&mut pos[row].0, &vel[row].0);
                }
            }
        });
    })
}

pub fn double(tagged: &Tagged) -> Job<'_> {
    let (world, _) = tagged_world(tagged, |entity, seed| _ = entity.set(Health(seed.value)));
    let query = world.query::<&mut Health>().set_cached().build();
    querying(query, world, |query, tick| {
        let factor = Tagged::factor(tick);
        query.run(|mut tables| {
            while tables.next() {
                tables
                    .field_mut::<Health>(0)
                    .as_mut_slice()
                    .iter_mut()
                    .for_each(|health| health.0 *= factor);
            }
        });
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
