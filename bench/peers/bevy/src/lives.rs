//! The frames written as systems with commands, with the status in tables or in a sparse set.

use crate::components::*;
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::SingleThreadedExecutor;
use harness::workload::lives::{FUEL, Lives, Turn, burn_down, digest_life, digest_observed, grow};
use harness::{Job, Seed, Tally, step};

type Burning<const SPARSE: bool> = Toggled<f32, SPARSE>;

#[derive(Component)]
struct Life {
    age: u32,
    value: f32,
}

fn newborn(seed: Seed, age: u32) -> (Pos, Vel, Health, Life) {
    let value = seed.value;
    (Pos(seed.pos()), Vel(seed.vel()), Health(value), Life { age, value })
}

fn advance(bodies: Query<(&mut Pos, &Vel)>) {
    for (mut pos, vel) in bodies {
        step(&mut pos.bypass_change_detection().0, &vel.0);
    }
}

fn age<const SPARSE: bool>(lives: Query<(Entity, &mut Life)>, mut commands: Commands) {
    for (entity, mut life) in lives {
        let life = life.bypass_change_detection();
        match grow(&mut life.age, life.value) {
            Some(Turn::Ignite) => _ = commands.entity(entity).insert(Toggled::<_, SPARSE>(FUEL)),
            Some(Turn::Replace(seed)) => {
                commands.entity(entity).despawn();
                commands.spawn(newborn(seed, 0));
            }
            None => {}
        }
    }
}

/// The same, with one command for all inserts and one for all spawns.
fn age_in_batches<const SPARSE: bool>(lives: Query<(Entity, &mut Life)>, mut commands: Commands) {
    let (mut ignited, mut born) = (Vec::new(), Vec::new());
    for (entity, mut life) in lives {
        let life = life.bypass_change_detection();
        match grow(&mut life.age, life.value) {
            Some(Turn::Ignite) => ignited.push((entity, Toggled::<_, SPARSE>(FUEL))),
            Some(Turn::Replace(seed)) => {
                commands.entity(entity).despawn();
                born.push(newborn(seed, 0));
            }
            None => {}
        }
    }
    commands.insert_batch(ignited);
    commands.spawn_batch(born);
}

fn burn<const SPARSE: bool>(fires: Query<(Entity, &mut Health, &mut Burning<SPARSE>)>, mut commands: Commands) {
    for (entity, mut health, mut burning) in fires {
        if burn_down(
            &mut health.bypass_change_detection().0,
            &mut burning.bypass_change_detection().0,
        ) {
            commands.entity(entity).remove::<Burning<SPARSE>>();
        }
    }
}

pub fn ticks<const SPARSE: bool>(lives: &Lives, batch: bool) -> Job<'_> {
    let mut world = World::new();
    for &(seed, age) in &lives.entities {
        world.spawn(newborn(seed, age));
    }
    let observed = lives.children.as_ref().map(|children| {
        let parent = world.spawn_empty().id();
        for seed in children {
            world.spawn((Pos(seed.pos()), ChildOf(parent)));
        }
        let ignitions = Tally::default();
        let on_add = ignitions.clone();
        world.add_observer(move |_: On<Add<Burning<SPARSE>>>| on_add.bump());
        (ignitions, parent)
    });
    let mut schedule = Schedule::default();
    schedule.set_executor(SingleThreadedExecutor::new());
    if batch {
        schedule.add_systems((advance, age_in_batches::<SPARSE>, burn::<SPARSE>).chain_ignore_deferred());
    } else {
        schedule.add_systems((advance, age::<SPARSE>, burn::<SPARSE>).chain_ignore_deferred());
    }
    Job::new(
        world,
        move |world, _| {
            schedule.run(world);
            world.clear_trackers();
        },
        move |world| {
            let mut digest = digest(world);
            each(world, |status: &Burning<SPARSE>| digest.floats("burning", &[status.0]));
            each(world, |life: &Life| digest_life(&mut digest, life.age, life.value));
            if let Some((ignitions, parent)) = &observed {
                digest_observed(
                    &mut digest,
                    ignitions.get(),
                    world.get::<Children>(*parent).unwrap().len(),
                );
            }
            digest
        },
    )
}
