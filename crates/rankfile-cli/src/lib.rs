//! The commands of the `rankfile` program, as a library: a game with Rust components and systems
//! gets `check`, `describe`, `run`, `replay`, `verify` and the rest by handing over its setup.
//!
//! ```no_run
//! use rankfile::prelude::*;
//!
//! #[derive(Component, Clone, Default, serde::Serialize, serde::Deserialize)]
//! struct Age(u32);
//!
//! fn main() -> std::process::ExitCode {
//!     rankfile_cli::run(std::env::args_os(), |world| {
//!         world.register::<Age>()?;
//!         let mut schedule = rankfile_cli::scripts_only(world)?;
//!         schedule.add(world, |ages: Query<&mut Age>| ages.for_each(|age| age.0 += 1))?;
//!         Ok(schedule)
//!     })
//! }
//! ```
#![forbid(unsafe_code)]
#![warn(missing_debug_implementations, clippy::missing_errors_doc)]

mod args;
mod describe;
mod failure;
mod game;
mod interrupt;
mod new;
mod play;
mod saves;
mod terminal;
mod tick_errors;

use std::ffi::OsString;
use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use clap::Parser;
use rankfile::{Error, Schedule, World, script_pass};
use rankfile_rhai::EntityLimit;

use crate::args::{Args, Command};
use crate::describe::Format;
use crate::failure::Failure;
use crate::game::Game;
use crate::terminal::Terminal;

/// How many ticks make a second, for scripts' `dt` and under `--watch`.
const TICKS_PER_SECOND: u16 = 60;

/// The setup of the `rankfile` program itself: a schedule that runs the scripts, with a `dt` of 1/60.
///
/// # Errors
/// As for [`Schedule::add`].
pub fn scripts_only(world: &mut World) -> Result<Schedule, Error> {
    let mut schedule = Schedule::new();
    schedule.add(world, script_pass(1.0 / f32::from(TICKS_PER_SECOND)))?;
    Ok(schedule)
}

/// Runs the command that `args` name, the first of which is the program's own name.
///
/// `setup` gets a new world, with Rhai registered and the generator seeded, before any file is loaded.
/// It registers the game's types and returns its schedule. `verify` calls it many times.
///
/// Results go to standard output; errors, log lines and progress go to standard error.
/// While a run has a save or a replay to write, it catches Ctrl-C and `SIGTERM`.
pub fn run(
    args: impl IntoIterator<Item = impl Into<OsString>>,
    setup: impl Fn(&mut World) -> Result<Schedule, Error>,
) -> ExitCode {
    let command = match Args::try_parse_from(args.into_iter().map(Into::into)) {
        Ok(args) => args.command,
        Err(error) => {
            _ = error.print();
            return ExitCode::from(if error.use_stderr() { 2 } else { 0 });
        }
    };
    // `diff` keeps 1 for saves that differ.
    let failure_code = ExitCode::from(if matches!(command, Command::Diff { .. }) { 2 } else { 1 });
    let game = Game {
        setup: &setup,
        terminal: Terminal::new(),
        entity_limit: EntityLimit::new(usize::MAX),
    };
    let mut out = BufWriter::new(io::stdout());
    let result = dispatch(command, &game, &mut out).and_then(|code| {
        out.flush()?;
        Ok(code)
    });
    match result {
        Ok(code) => code,
        Err(Failure::Output(error)) if error.kind() == io::ErrorKind::BrokenPipe => ExitCode::SUCCESS,
        Err(failure) => {
            game.terminal.finish();
            game.terminal.say(failure.render());
            failure_code
        }
    }
}

fn dispatch(command: Command, game: &Game<'_>, out: &mut impl Write) -> Result<ExitCode, Failure> {
    match command {
        Command::New { dir } => new::create(&dir, out)?,
        Command::Check { dir } => describe::check(game, &dir, out)?,
        Command::Describe { dir, name, json } => {
            let format = if json { Format::Json } else { Format::Text };
            describe::describe(game, &dir, name.as_deref(), format, out)?;
        }
        Command::Run(options) => return play::run(game, &options, out),
        Command::Replay { file } => play::replay(game, &file, out)?,
        Command::Dump { file } => saves::dump(&file, out)?,
        Command::Diff { a, b } => return saves::diff(&a, &b, out),
        Command::Verify {
            dir,
            ticks,
            seed,
            max_entities,
        } => play::verify(game, &dir, ticks, seed, max_entities, out)?,
    }
    Ok(ExitCode::SUCCESS)
}
