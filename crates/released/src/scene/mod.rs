//! A mine, made to hold every kind of state. Miners carry lamps, which carry sparks; carts come from files.
//!
//! It stands for a program written against the release, so its names, types and rules never change.
#![allow(deprecated, reason = "it keeps to the release's API")]

mod parts;
mod rules;
mod specimen;

use rankfile::prelude::*;
use rankfile::{Kind, Migrations, Project, Recorder};
use rankfile_rhai::Rhai;

use parts::*;
use specimen::Specimen;

pub fn program() -> Result<(World, Schedule), Error> {
    let (mut world, mut schedule) = (World::new(), Schedule::new());
    // The save counts these steps as done. A load that ran them again would lose `Crew`.
    let migrations = Migrations::new().rename(Kind::Component, "Hp", "Health");
    world.set_migrations(migrations.discard(Kind::Component, "Crew"));

    world.register_language(Rhai::new())?;
    world.register_script(|_| Fuse::default())?;
    world.register::<(Miner, Ore, Lamp, Glow<u8>, Dazed, Specimen)>()?;
    world.register_resource::<Shift>()?;
    world.register_descriptor(Body::at(0.0, 0.0))?;
    world.insert_resource(Ledger::default());
    world
        .define("Foreman")
        .with(Miner::new(0))
        .with(TypeName::new("Miner.Foreman")?)
        .group(NIGHT)
        .script("foreman_fuse")
        .build()?;
    rules::install(&mut world, &mut schedule)?;
    Ok((world, schedule))
}

pub fn start() -> Result<(World, Schedule), Error> {
    let (mut world, schedule) = program()?;
    world.insert_resource(Rng::new(1871));
    load_content(&mut world, 0)?;
    world.populate()?;

    for number in 0..150 {
        let group = [DAY, NIGHT, Group::DEFAULT][number as usize % 3];
        let miner = world.spawn_in(group, Miner::new(number));
        if number % 4 == 0 {
            let lamp = world.spawn((Lamp, Parent(miner), TypeName::new("Tool.Lamp")?));
            world.spawn((Glow(number as u8), Parent(lamp)));
            world.spawn((Glow(0_u8), Parent(lamp)));
        }
        if number % 25 == 0 {
            let copy = world.clone_entity(miner)?;
            world.bind_name(copy, "Miner.Twin")?;
            world.set_enabled(copy, false)?;
            world.attach(copy, |_| Fuse::default())?;
        }
    }
    let foreman = world.descriptor("Foreman")?;
    let witness = world.spawn(foreman);
    world.spawn((foreman, Health(500)));
    world.spawn(Specimen::new(witness, foreman));

    // Whole blocks of dead slots, some of them several generations old.
    for count in [200, 70, 5] {
        let rubble = world.spawn_batch((0..count).map(|_| Dazed));
        world.despawn_batch(&rubble)?;
    }
    Ok((world, schedule))
}

/// Gives the tick's input. The files are edited once before the save, and once during the replay.
pub fn input(world: &mut World, recorder: &mut Recorder) -> Result<(), Error> {
    match world.tick() {
        15 => load_content(world, 1)?,
        60 => load_content(world, 2)?,
        _ => {}
    }
    let effort = (world.tick() * 7 % 5) as u32;
    recorder.input(world, Shift { effort })
}

/// Each edit adds a field to `Load`, and changes a descriptor and a script.
fn load_content(world: &mut World, edits: usize) -> Result<(), Error> {
    let added_fields = [
        "",
        "rust = 'float'",
        "rust = 'float'\nlabel = { type = 'string', default = 'new' }",
    ];
    let toml = include_str!("mine.toml")
        .replace("# added fields", added_fields[edits])
        .replace("tons = 2", &format!("tons = {}", 2 + edits));
    let script = include_str!("haul.rhai").replace("CAPACITY = 12", &format!("CAPACITY = {}", 12 + 3 * edits));
    let project = Project::from_files([("mine.toml", toml), ("carts/haul.rhai", script)]);
    world.set_content(world.compile(&project)?)
}
