//! The frames written as systems, whose changes flecs defers to the end of the frame.
//!
//! A query has no flat `for` loop, so the systems use the nested one or `each`.

use crate::components::*;
use crate::walk::Walk;
use flecs_ecs::prelude::*;
use harness::workload::lives::{FUEL, Lives, Turn, burn_down, digest_life, digest_observed, grow};
use harness::{DT, Job, Seed, Tally, step};

pub const LOOPS: &[(&str, Walk)] = &[("nested for", Walk::NestedFor), ("each", Walk::Each)];

#[derive(Component)]
struct Life {
    age: u32,
    value: f32,
}

/// Where this is deferred, flecs joins the four commands into one move.
fn fill(entity: EntityView, seed: Seed, age: u32) {
    let value = seed.value;
    entity
        .set(Pos(seed.pos()))
        .set(Vel(seed.vel()))
        .set(Health(value))
        .set(Life { age, value });
}

fn queue(entity: EntityView, turn: Turn) {
    match turn {
        Turn::Ignite => _ = entity.set(Burning(FUEL)),
        Turn::Replace(seed) => {
            let world = entity.world();
            entity.destruct();
            fill(world.entity(), seed, 0);
        }
    }
}

fn add_advance(world: &World, walk: Walk) {
    let mut system = world.system::<(&mut Pos, &Vel)>();
    if walk == Walk::Each {
        system.each(|(pos, vel)| step(&mut pos.0, &vel.0));
        return;
    }
    system.run(|mut tables| {
        while tables.next() {
            let (mut pos, vel) = (tables.field_mut::<Pos>(0), tables.field::<Vel>(1));
            for row in tables.iter() {
                step(&mut pos[row].0, &vel[row].0);
            }
        }
    });
}

fn add_age(world: &World, walk: Walk) {
    let mut system = world.system::<&mut Life>();
    if walk == Walk::Each {
        system.each_entity(|entity, life| {
            if let Some(turn) = grow(&mut life.age, life.value) {
                queue(entity, turn);
            }
        });
        return;
    }
    system.run(|mut tables| {
        while tables.next() {
            let mut lives = tables.field_mut::<Life>(0);
            for row in tables.iter() {
                let life = &mut lives[row];
                if let Some(turn) = grow(&mut life.age, life.value) {
                    queue(tables.entity(row), turn);
                }
            }
        }
    });
}

fn add_burn(world: &World, walk: Walk) {
    let status = id_of::<Burning>(world);
    let mut system = world.system::<(&mut Health, &mut Burning)>();
    if walk == Walk::Each {
        system.each_entity(move |entity, (health, burning)| {
            if burn_down(&mut health.0, &mut burning.0) {
                entity.remove(status);
            }
        });
        return;
    }
    system.run(move |mut tables| {
        while tables.next() {
            let (mut health, mut burning) = (tables.field_mut::<Health>(0), tables.field_mut::<Burning>(1));
            for row in tables.iter() {
                if burn_down(&mut health[row].0, &mut burning[row].0) {
                    tables.entity(row).remove(status);
                }
            }
        }
    });
}

pub fn ticks<const SPARSE: bool>(lives: &Lives, walk: Walk) -> Job<'_> {
    let world = World::new();
    if SPARSE {
        world.component::<Burning>().add_trait::<flecs::DontFragment>();
    }
    for &(seed, age) in &lives.entities {
        fill(world.entity(), seed, age);
    }
    // A system that matches no table sleeps. If a frame's changes woke `burn`, it would run after them in that frame.
    let first_fire = world.entity();
    fill(first_fire, lives.entities[0].0, 0);
    first_fire.set(Burning(FUEL)).destruct();
    let observed = lives.children.as_ref().map(|children| {
        let parent = world.entity().id();
        for seed in children {
            world.entity().child_of(parent).set(Pos(seed.pos()));
        }
        let ignitions = Tally::default();
        let on_add = ignitions.clone();
        world
            .observer::<flecs::OnAdd, ()>()
            .with(id_of::<Burning>(&world))
            .each(move |()| on_add.bump());
        (ignitions, parent)
    });
    add_advance(&world, walk);
    add_age(&world, walk);
    // A component outside the tables has no field to index.
    add_burn(&world, if SPARSE { Walk::Each } else { walk });
    Job::new(
        world,
        |world, _| _ = world.progress_time(DT),
        move |world| {
            let mut digest = digest(world);
            each(world, |life: &Life| digest_life(&mut digest, life.age, life.value));
            if let Some((ignitions, parent)) = &observed {
                let mut children = 0;
                world.entity_from_id(*parent).each_child(|_| children += 1);
                digest_observed(&mut digest, ignitions.get(), children);
            }
            digest
        },
    )
}
