//! The games from which release 0.1.0 wrote the files in `fixtures`. README.md says what is checked.
#![forbid(unsafe_code)]

mod games;
#[cfg(doctest)]
mod programs;
mod scene;

// Arena's rules are taken by path, since its crate would bring a window toolkit with it.
#[path = "../../../games/arena/src/bot.rs"]
mod bot;
#[allow(dead_code, unused_imports, reason = "parts of it serve the window")]
#[path = "../../../games/arena/src/sim/mod.rs"]
mod sim;

use rankfile::{Error, Recorder, Replay, Save, Schedule, World};

pub use games::{ARENA, MEADOW, SCENE, SKIRMISH};

/// A simulation, and the stretch of it that its fixtures hold.
pub struct Game {
    /// The stem of its files.
    pub name: &'static str,
    /// Makes a world that knows the game's types, ready to load a save or a replay.
    pub program: fn() -> Result<(World, Schedule), Error>,
    /// Makes a new game.
    start: fn() -> Result<(World, Schedule), Error>,
    /// Does whatever comes from outside before a tick.
    input: fn(&mut World, &mut Recorder) -> Result<(), Error>,
    /// The tick of the save, at which the replay starts.
    saved_at: u64,
    /// The length of the replay.
    recorded_ticks: u64,
}

impl Game {
    /// Plays a new game up to the tick of the save.
    pub fn play_to_save(&self) -> Result<(World, Schedule), Error> {
        let (mut world, mut schedule) = (self.start)()?;
        self.record(&mut world, &mut schedule, self.saved_at)?;
        Ok((world, schedule))
    }

    /// Plays on from the tick of the save, and records it.
    pub fn play_on(&self, world: &mut World, schedule: &mut Schedule) -> Result<Replay, Error> {
        self.record(world, schedule, self.recorded_ticks)
    }

    /// Loads a save into a new world. A save holds no content, so that comes from the replay that starts at it.
    pub fn load(&self, save: &Save, replay: &Replay) -> Result<(World, Schedule), Error> {
        let (mut world, schedule) = (self.program)()?;
        if let Some(project) = replay.project() {
            world.set_content(world.compile(project)?)?;
        }
        world.load(save)?;
        Ok((world, schedule))
    }

    fn record(&self, world: &mut World, schedule: &mut Schedule, ticks: u64) -> Result<Replay, Error> {
        let mut recorder = Recorder::new(world)?;
        for _ in 0..ticks {
            (self.input)(world, &mut recorder)?;
            recorder.run(world, schedule)?;
        }
        Ok(recorder.replay())
    }
}

/// The world's tick and checksum, as a line of a `.checksums` file.
pub fn checksum_line(world: &mut World) -> String {
    format!("tick {} checksum {}", world.tick(), world.checksum())
}
