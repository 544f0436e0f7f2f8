//! The rows that iterate and look up.

use crate::components::*;
use harness::workload::{Motion, Shuffled, Tagged, fold_pos};
use harness::{Digest, Job, Seed, step};
use rankfile::Writable;
use rankfile::prelude::*;

#[inline]
pub fn pass<W: Writable, R: Component>(world: &mut World, apply: impl Fn(&mut W, &R)) {
    world
        .query::<(&mut W, &R)>()
        .for_each(|(written, read)| apply(written, read));
}

fn step_all(world: &mut World) {
    pass(world, |Pos(pos), Vel(vel)| step(pos, vel));
}

fn moving_world(motion: &Motion) -> World {
    let mut world = World::new();
    match &motion.gain_vel {
        None => drop(world.spawn_batch(motion.seeds.iter().map(two))),
        Some(holders) => {
            let handles = world.spawn_batch(motion.seeds.iter().map(|seed| Pos(seed.pos())));
            for &index in holders {
                world.insert(handles[index], Vel(motion.seeds[index].vel())).unwrap();
            }
        }
    }
    world
}

fn tagged_world<D: Descriptor>(tagged: &Tagged, rest: fn(&Seed) -> D) -> World {
    macro_rules! tags {
        ($kind:expr, $($bit:literal)*) => { ($(($kind & (1 << $bit) != 0).then_some(Tag::<$bit>),)*) };
    }
    let mut world = World::new();
    for seed in &tagged.seeds {
        world.spawn((rest(seed), tags!(seed.kind, 0 1 2 3 4 5 6 7 8 9)));
    }
    world
}

pub fn motion(motion: &Motion) -> Job<'_> {
    Job::new(moving_world(motion), |world, _| step_all(world), digest)
}

pub fn for_loop(motion: &Motion) -> Job<'_> {
    Job::new(
        moving_world(motion),
        |world, _| {
            for (pos, vel) in world.query::<(&mut Pos, &Vel)>() {
                step(&mut pos.0, &vel.0);
            }
        },
        digest,
    )
}

pub fn double(tagged: &Tagged) -> Job<'_> {
    Job::new(
        tagged_world(tagged, |seed| Health(seed.value)),
        |world, run| {
            let factor = Tagged::factor(run.tick);
            world.query::<&mut Health>().for_each(|health| health.0 *= factor);
        },
        digest,
    )
}

pub fn kinds(tagged: &Tagged) -> Job<'_> {
    Job::new(tagged_world(tagged, two), |world, _| step_all(world), digest)
}

pub fn group(tagged: &Tagged) -> Job<'_> {
    let groups = ["north", "east", "south", "west"].map(|name| Group::new(name).clustered());
    let mut world = World::new();
    for seed in &tagged.seeds {
        world.spawn_in(groups[seed.kind.trailing_zeros() as usize], two(seed));
    }
    Job::new(
        world,
        move |world, _| {
            let members = world.query::<(&mut Pos, &Vel)>().in_group(groups[0]);
            members.for_each(|(pos, vel)| step(&mut pos.0, &vel.0));
        },
        digest,
    )
}

/// One query for all look-ups, as the peers use one view.
pub fn get(shuffled: &Shuffled) -> Job<'_> {
    let mut world = World::new();
    let [order, _] = shuffled.orders(&world.spawn_batch(shuffled.seeds.iter().map(two)));
    Job::new(
        0,
        move |sum, _| {
            let all = world.read::<&Pos>();
            *sum = order
                .iter()
                .fold(*sum, |sum, &entity| fold_pos(sum, &all.get(entity).unwrap().0));
        },
        |sum| Digest::of_number("sum", *sum),
    )
}
