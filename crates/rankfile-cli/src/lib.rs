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
mod new;
mod play;
mod saves;
mod terminal;

use std::ffi::OsString;
use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use clap::Parser;
use rankfile::{Error, Schedule, World, script_pass};

use crate::args::{Args, Command};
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
    let trouble = ExitCode::from(if matches!(command, Command::Diff { .. }) { 2 } else { 1 });
    let game = Game {
        setup: &setup,
        terminal: Terminal::new(),
    };
    let mut out = BufWriter::new(io::stdout());
    match dispatch(command, &game, &mut out).and_then(|code| Ok(out.flush().map(|()| code)?)) {
        Ok(code) => code,
        Err(Failure::Output(error)) if error.kind() == io::ErrorKind::BrokenPipe => ExitCode::SUCCESS,
        Err(failure) => {
            game.terminal.finish();
            game.terminal.say(failure.render());
            trouble
        }
    }
}

fn dispatch(command: Command, game: &Game<'_>, out: &mut impl Write) -> Result<ExitCode, Failure> {
    match command {
        Command::New { dir } => new::create(&dir, out)?,
        Command::Check { dir } => describe::check(game, &dir, out)?,
        Command::Describe { dir, name, json } => describe::describe(game, &dir, name.as_deref(), json, out)?,
        Command::Run(options) => play::run(game, &options, out)?,
        Command::Replay { file } => play::replay(game, &file, out)?,
        Command::Dump { file } => saves::dump(&file, out)?,
        Command::Diff { a, b } => return saves::diff(&a, &b, out),
        Command::Verify { dir, ticks, seed } => play::verify(game, &dir, ticks, seed, out)?,
    }
    Ok(ExitCode::SUCCESS)
}
