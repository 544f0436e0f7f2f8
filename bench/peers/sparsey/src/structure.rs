//! The rows that spawn, despawn, insert and remove.

use crate::components::*;
use crate::queries::two;
use harness::workload::{Churn, Crowd, Shuffled};
use harness::{Digest, Job, Seed};
use sparsey::component::Component;
use sparsey::{Entity, World};

fn new_world() -> World {
    World::builder()
        .register::<Pos>()
        .register::<Vel>()
        .register::<Acc>()
        .register::<Health>()
        .build()
}

fn four(seed: &Seed) -> (Pos, Vel, Acc, Health) {
    (Pos(seed.pos()), Vel(seed.vel()), Acc(seed.acc()), Health(seed.value))
}

fn in_new_world<'w>(fill: impl Fn(&mut World) + 'w) -> Job<'w> {
    Job::new(
        new_world(),
        move |world, run| {
            run.untimed(|| *world = new_world());
            fill(world);
        },
        digest,
    )
}

pub fn spawn(crowd: &Crowd) -> Job<'_> {
    in_new_world(|world| {
        for seed in &crowd.seeds {
            world.create(four(seed));
        }
    })
}

pub fn spawn_batch(crowd: &Crowd) -> Job<'_> {
    in_new_world(|world| _ = world.extend(crowd.seeds.iter().map(four)))
}

/// sparsey has no run-time builder, so the descriptor is a list of closures that insert one component each.
pub fn spawn_dynamic(crowd: &Crowd) -> Job<'_> {
    type Part = Box<dyn Fn(&mut World, Entity)>;
    fn part<T: Component + Copy>(value: T) -> Part {
        Box::new(move |world, entity| _ = world.insert(entity, (value,)))
    }

    let (pos, vel, acc, health) = four(&crowd.seeds[0]);
    let parts = [part(pos), part(vel), part(acc), part(health)];
    in_new_world(move |world| {
        for _ in &crowd.seeds {
            let entity = world.create(());
            parts.iter().for_each(|part| part(world, entity));
        }
    })
}

/// Single despawns, then single spawns or one `extend`.
pub fn churn<const BATCH: bool>(churn: &Churn) -> Job<'_> {
    let mut world = new_world();
    let mut handles = world.extend(churn.seeds.iter().map(four)).to_vec();
    Job::new(
        world,
        move |world, run| {
            let tick = &churn.ticks[run.tick];
            for old in tick {
                world.destroy(handles[old.index]);
            }
            if BATCH {
                for (&entity, new) in world.extend(tick.iter().map(|new| four(&new.seed))).iter().zip(tick) {
                    handles[new.index] = entity;
                }
            } else {
                for new in tick {
                    handles[new.index] = world.create(four(&new.seed));
                }
            }
        },
        digest,
    )
}

pub fn add_remove(shuffled: &Shuffled) -> Job<'_> {
    let mut world = new_world();
    let [first, second] = shuffled.orders(world.extend(shuffled.seeds.iter().map(two)));
    Job::new(
        world,
        move |world, run| {
            for &entity in &first {
                world.delete::<(Vel,)>(entity);
            }
            run.witness(|| digest(world));
            for (nth, &entity) in second.iter().enumerate() {
                world.insert(entity, (Vel(Shuffled::new_vel(run.tick, nth)),));
            }
        },
        digest,
    )
}

pub fn move_all(crowd: &Crowd) -> Job<'_> {
    fn swap<const FROM: usize, const TO: usize>(world: &mut World, handles: &[Entity]) {
        for &entity in handles {
            world.delete::<(Tag<FROM>,)>(entity);
            world.insert(entity, (Tag::<TO>,));
        }
    }

    let mut world = new_world();
    world.register::<Tag<0>>();
    world.register::<Tag<1>>();
    let handles = world
        .extend(
            crowd
                .seeds
                .iter()
                .map(|seed| (Pos(seed.pos()), Vel(seed.vel()), Tag::<0>)),
        )
        .to_vec();
    Job::new(
        world,
        move |world, run| match run.tick % 2 {
            0 => swap::<0, 1>(world, &handles),
            _ => swap::<1, 0>(world, &handles),
        },
        |world| {
            Digest::of(|digest| {
                world.for_each::<(&Pos, &Tag<0>)>(|(pos, _)| digest.floats("a", &pos.0));
                world.for_each::<(&Pos, &Tag<1>)>(|(pos, _)| digest.floats("b", &pos.0));
            })
        },
    )
}
