//! The frames written as systems with commands.

use crate::components::*;
use harness::workload::lives::{FUEL, Lives, Turn, burn_down, digest_life, digest_observed, grow};
use harness::{Job, Seed, Tally, step};
use rankfile::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Component, Clone, Serialize, Deserialize)]
struct Life {
    age: u32,
    value: f32,
}

fn newborn(seed: Seed, age: u32) -> (Pos, Vel, Health, Life) {
    let value = seed.value;
    (Pos(seed.pos()), Vel(seed.vel()), Health(value), Life { age, value })
}

fn advance(bodies: Query<(&mut Pos, &Vel)>) {
    for (pos, vel) in bodies {
        step(&mut pos.0, &vel.0);
    }
}

fn age(lives: Query<(Entity, &mut Life)>, commands: &mut Commands) {
    for (entity, life) in lives {
        match grow(&mut life.age, life.value) {
            Some(Turn::Ignite) => commands.insert(entity, Burning(FUEL)),
            Some(Turn::Replace(seed)) => {
                commands.despawn(entity);
                commands.spawn(newborn(seed, 0));
            }
            None => {}
        }
    }
}

fn burn(fires: Query<(Entity, &mut Health, &mut Burning)>, commands: &mut Commands) {
    for (entity, health, burning) in fires {
        if burn_down(&mut health.0, &mut burning.0) {
            commands.remove::<Burning>(entity);
        }
    }
}

pub fn ticks(lives: &Lives) -> Job<'_> {
    let (mut world, mut schedule) = (World::new(), Schedule::new());
    world.set_threads(1);
    for &(seed, age) in &lives.entities {
        world.spawn(newborn(seed, age));
    }
    let observed = lives.children.as_ref().map(|children| {
        let parent = world.spawn(());
        for seed in children {
            world.spawn((Pos(seed.pos()), Parent(parent)));
        }
        let ignitions = Tally::default();
        let on_add = ignitions.clone();
        world.on_add::<&Burning>(move |_, _, _| on_add.bump());
        (ignitions, parent)
    });
    schedule.add(&mut world, advance).unwrap();
    schedule.add(&mut world, age).unwrap();
    schedule.add(&mut world, burn).unwrap();
    Job::new(
        world,
        move |world, _| schedule.run(world).unwrap(),
        move |world| {
            let mut digest = digest(world);
            each(world, |life: &Life| digest_life(&mut digest, life.age, life.value));
            if let Some((ignitions, parent)) = &observed {
                digest_observed(
                    &mut digest,
                    ignitions.get(),
                    world.children(*parent).into_iter().count(),
                );
            }
            digest
        },
    )
}
