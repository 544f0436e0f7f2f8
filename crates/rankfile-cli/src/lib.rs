//! The commands of the `rankfile` program, as a library: a game with Rust components and systems
//! gets `check`, `describe`, `run`, `sweep`, `replay`, `verify` and the rest by handing over its setup.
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
mod json;
mod new;
mod outputs;
mod overview;
mod params;
mod play;
mod saves;
mod shell;
mod start;
mod sweep;
mod tables;
mod terminal;
mod tick_errors;
mod watch;

use std::ffi::OsString;
use std::io::{self, BufWriter, Write};
use std::path::Path;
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
/// It registers the game's types and returns its schedule. `verify` and `sweep` call it many times, always on the
/// calling thread.
///
/// Results go to standard output; errors, log lines and progress go to standard error.
/// While a run has a file to write, it catches Ctrl-C and `SIGTERM`.
pub fn run(
    args: impl IntoIterator<Item = impl Into<OsString>>,
    setup: impl Fn(&mut World) -> Result<Schedule, Error>,
) -> ExitCode {
    let args: Vec<OsString> = args.into_iter().map(Into::into).collect();
    let command = match Args::try_parse_from(&args) {
        Ok(args) => args.command,
        Err(error) => {
            _ = error.print();
            return ExitCode::from(if error.use_stderr() { 2 } else { 0 });
        }
    };
    // `diff` keeps 1 for saves that differ.
    let failure_code = ExitCode::from(if matches!(command, Command::Diff { .. }) { 2 } else { 1 });
    let game = Game {
        program: Path::new(&args[0]),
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
        Command::New { dir, from } => new::create(&dir, from.as_deref(), out)?,
        Command::Check { dir } => describe::check(game, &dir, out)?,
        Command::Describe { dir, name, json } => {
            let format = if json { Format::Json } else { Format::Text };
            describe::describe(game, &dir, name.as_deref(), format, out)?;
        }
        Command::Run(options) => return play::run(game, &options, out),
        Command::Sweep(options) => sweep::sweep(game, &options, out)?,
        Command::Merge(options) => sweep::merge(&game.terminal, &options, out)?,
        Command::Replay { file, tables } => play::replay(game, &file, &tables, out)?,
        Command::Dump { file, json: false } => saves::dump(&file, out)?,
        Command::Dump { file, json: true } => saves::dump_json(&file, out)?,
        Command::Diff { a, b } => return saves::diff(&a, &b, out),
        Command::Verify(options) => play::verify(game, &options, out)?,
    }
    Ok(ExitCode::SUCCESS)
}
