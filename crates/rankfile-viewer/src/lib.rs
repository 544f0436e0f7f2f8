//! The `rankfile-viewer` program, as a library: a game with Rust components and systems gets the same window by handing
//! over the setup that it gives to [`rankfile_cli::run`].
//!
//! ```no_run
//! fn main() -> std::process::ExitCode {
//!     rankfile_viewer::run(std::env::args_os(), rankfile_cli::scripts_only)
//! }
//! ```
#![forbid(unsafe_code)]
#![warn(missing_debug_implementations, clippy::missing_errors_doc)]

mod history;
mod model;
mod picture;
mod scene;
mod springs;
#[cfg(test)]
mod tests;
mod view;
mod window;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use rankfile::text::printable;
use rankfile::{Error, Schedule, Watcher, World};

use crate::model::{Model, Setup};
use crate::scene::Scene;
use crate::springs::Springs;
use crate::view::View;

/// Shows a simulation that is written in TOML and Rhai files, as its `view` table says
#[derive(Parser)]
#[command(name = "rankfile-viewer", version)]
struct Args {
    /// The project's folder
    dir: PathBuf,
    /// The seed of the random numbers
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Give a parameter this value; may be repeated
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    set: Vec<(String, String)>,
    /// Run this many ticks first, and open the window paused
    #[arg(long, value_name = "N")]
    ticks: Option<u64>,
    /// Write a picture of the view, and open no window
    #[arg(long, value_name = "FILE")]
    png: Option<PathBuf>,
    /// The width of pictures, in pixels
    #[arg(long, value_name = "N", default_value_t = 800)]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=i64::from(picture::MAX_SIDE)))]
    width: u16,
}

fn assignment(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text
        .split_once('=')
        .ok_or("write a name, `=` and a value, like spread=0.2")?;
    Ok((name.trim().into(), value.into()))
}

/// Runs the viewer with `args`, the first of which is the program's own name. Call it on the main thread.
///
/// `setup` gets a new world, with Rhai registered and the generator seeded, before any file is loaded.
/// It registers the game's types and returns its schedule. Each restart calls it again.
pub fn run(
    args: impl IntoIterator<Item = impl Into<OsString>>,
    setup: impl Fn(&mut World) -> Result<Schedule, Error>,
) -> ExitCode {
    let args = match Args::try_parse_from(args.into_iter().map(Into::into)) {
        Ok(args) => args,
        Err(error) => {
            _ = error.print();
            return ExitCode::from(if error.use_stderr() { 2 } else { 0 });
        }
    };
    match show(&args, &setup) {
        Ok(()) => ExitCode::SUCCESS,
        Err(message) => {
            let lines: Vec<_> = message.lines().map(printable).collect();
            eprintln!("error: {}", lines.join("\n"));
            ExitCode::FAILURE
        }
    }
}

fn show(args: &Args, setup: Setup<'_>) -> Result<(), String> {
    let Some(path) = &args.png else {
        let watcher = Watcher::new(&args.dir).map_err(|error| error.to_string())?;
        return window::open(start(args, setup)?, watcher, args);
    };
    if path.is_dir() || !std::path::absolute(path).is_ok_and(|path| path.parent().is_some_and(|dir| dir.is_dir())) {
        return Err(format!(
            "cannot write {}: name a file in a folder that exists",
            path.display()
        ));
    }
    let model = start(args, setup)?;
    let view = View::of(&model.world)?;
    if view.layers.is_empty() {
        return Err(view::NOTHING_TO_DRAW.into());
    }
    if let Some(trouble) = model.trouble() {
        eprintln!("warning: {}", printable(trouble));
    }
    picture::write(
        &Scene::of(&view, &model.world, &mut Springs::default())?,
        args.width,
        path,
    )
}

/// The model after the ticks that were asked for.
fn start<'a>(args: &Args, setup: Setup<'a>) -> Result<Model<'a>, String> {
    let mut model = Model::read(setup, &args.dir, args.seed, &args.set)?;
    View::of(&model.world)?;
    for _ in 0..args.ticks.unwrap_or(0) {
        if !model.tick() {
            break;
        }
    }
    match model.trouble() {
        Some(trouble) if model.has_failed() => Err(trouble.into()),
        _ => Ok(model),
    }
}
