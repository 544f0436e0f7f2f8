//! The rules. They know nothing of windows, clocks, files or the network.

mod contact;
mod input;
mod motion;
mod parts;
mod round;

pub use input::Input;
pub use parts::{Body, Bumper, Controls, Engine, Flash, Hazard, Look, Pilot, Prize, Shape, Spawner};
pub use round::{Phase, ROUND_TICKS, Round};

use rankfile::prelude::*;
use rankfile::{Error, Project};
use rankfile_ggrs::Inputs;

/// The rate of the simulation.
pub const TICKS_PER_SECOND: u32 = 60;
/// The seconds in one tick.
pub const DT: f32 = 1.0 / TICKS_PER_SECOND as f32;
/// Half the field's width and height.
pub const HALF_FIELD: [f32; 2] = [480.0, 300.0];
/// What the two seats are called.
pub const SEATS: [&str; 2] = ["Blue", "Orange"];

/// The files of the `content` folder, as they were when the game was built.
pub fn built_in() -> Project {
    macro_rules! files {
        ($($name:literal),*) => { [$(($name, include_str!(concat!("../../content/", $name)))),*] };
    }
    Project::from_files(files![
        "field.toml",
        "kinds.toml",
        "flee.rhai",
        "hunt.rhai",
        "rival.rhai"
    ])
}

/// The schedule, and an empty world that knows the game's types: what a replay is loaded into.
pub fn blank() -> Result<(World, Schedule), Error> {
    let mut world = World::new();
    world.register_language(rankfile_rhai::Rhai::new())?;
    world.register::<Body>()?;
    world.register::<Bumper>()?;
    world.register::<Controls>()?;
    world.register::<Engine>()?;
    world.register::<Hazard>()?;
    world.register::<Look>()?;
    world.register::<Pilot>()?;
    world.register::<Prize>()?;
    world.register::<Spawner>()?;
    world.insert_resource(Round::default());
    world.insert_resource(Inputs::new([Input::default(); 2]));

    let mut schedule = Schedule::new();
    schedule.add(&mut world, round::referee.named("referee"))?;
    let play = [
        input::steer.named("steer"),
        script_pass(DT),
        motion::fly.named("fly"),
        motion::drift.named("drift"),
        motion::bounce.named("bounce"),
        contact::ram.named("ram"),
        contact::detonate.named("detonate"),
        contact::collect.named("collect"),
        round::supply.named("supply"),
    ];
    for system in play {
        schedule.add(&mut world, system.run_if(round::playing))?;
    }
    Ok((world, schedule))
}

/// A world at the start of its first round. With `rival`, a script flies the ship of seat 1.
pub fn start(project: &Project, seed: u64, rival: bool) -> Result<(World, Schedule), Error> {
    let (mut world, schedule) = blank()?;
    world.insert_resource(Rng::new(seed));
    world.insert_resource(Round { ticks: 0, rival });
    let content = world.compile(project)?;
    world.set_content(content)?;
    round::start(&mut world)?;
    Ok((world, schedule))
}

/// Each seat's score.
pub fn scores(world: &World) -> [u32; 2] {
    let pilots = world.read::<&Pilot>();
    [0, 1].map(|seat| {
        let pilot = pilots.iter().find(|pilot| pilot.seat == seat);
        pilot.map_or(0, |pilot| pilot.score)
    })
}
