//! How each game is set up and played. The fixtures pin every number here.

use rankfile::{Error, Project, Rng, Schedule, World, script_pass};
use rankfile_ggrs::Inputs;
use rankfile_rhai::Rhai;

use crate::{Game, bot, scene, sim};

/// A mine that holds every kind of state.
pub const SCENE: Game = Game {
    name: "scene",
    program: scene::program,
    start: scene::start,
    input: scene::input,
    saved_at: 40,
    recorded_ticks: 60,
};

/// A battle of 400 units.
pub const SKIRMISH: Game = Game {
    name: "skirmish",
    program: skirmish::game,
    start: || {
        let (mut world, schedule) = skirmish::game()?;
        skirmish::deploy(&mut world, 400, 5)?;
        Ok((world, schedule))
    },
    input: |_, _| Ok(()),
    saved_at: 70,
    recorded_ticks: 60,
};

/// The bot against the scripted rival.
pub const ARENA: Game = Game {
    name: "arena",
    program: sim::blank,
    start: || sim::start(&sim::built_in(), 5, true),
    input: |world, recorder| {
        let inputs = [0, 1].map(|seat| bot::play(world, seat));
        recorder.input(world, Inputs::new(inputs))
    },
    saved_at: 600,
    recorded_ticks: 360,
};

/// The meadow, set up as the `rankfile` program does it.
pub const MEADOW: Game = Game {
    name: "meadow",
    program: meadow_program,
    start: || {
        let (mut world, schedule) = meadow_program()?;
        let project = Project::read(concat!(env!("CARGO_MANIFEST_DIR"), "/../../games/meadow"))?;
        world.set_content(world.compile(&project)?)?;
        world.populate()?;
        Ok((world, schedule))
    },
    input: |_, _| Ok(()),
    saved_at: 15,
    recorded_ticks: 20,
};

fn meadow_program() -> Result<(World, Schedule), Error> {
    let (mut world, mut schedule) = (World::new(), Schedule::new());
    world.insert_resource(Rng::new(5));
    world.register_language(Rhai::new().on_log(|_| {}))?;
    schedule.add(&mut world, script_pass(1.0 / 60.0))?;
    Ok((world, schedule))
}
