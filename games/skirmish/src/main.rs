//! The command line: runs, saves, records, replays or verifies a battle.
#![forbid(unsafe_code)]

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use clap::builder::{PathBufValueParser, TypedValueParser};
use clap::{Parser, value_parser};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use rankfile::{Error, Playback, Recorder, Replay, Save, Schedule, Verify, World};
use skirmish::{MAX_UNITS, Outcome};

/// A battle between two armies, with no window. The same seed gives the same battle.
#[derive(Parser)]
#[command(version)]
struct Options {
    /// Units in both armies together; their handhelds are further entities
    #[arg(long, value_name = "N", default_value_t = 100_000, value_parser = value_parser!(u32).range(..=i64::from(MAX_UNITS)))]
    entities: u32,
    /// Ticks to run; with --load, further ticks
    #[arg(long, value_name = "N", default_value_t = 300)]
    ticks: u64,
    /// Decides the armies and the luck of the battle
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Threads to use, or 0 for one per core; the outcome is the same
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = value_parser!(u16).range(..=256))]
    threads: u16,
    /// Save the battle at the end
    #[arg(long, value_name = "FILE", value_parser = PathBufValueParser::new().try_map(output_file))]
    save: Option<PathBuf>,
    /// Go on from a save
    #[arg(long, value_name = "FILE", conflicts_with_all = ["entities", "seed"])]
    load: Option<PathBuf>,
    /// Write a replay of the run
    #[arg(long, value_name = "FILE", value_parser = PathBufValueParser::new().try_map(output_file))]
    record: Option<PathBuf>,
    /// Play a replay to its end, checking its checksums
    #[arg(long, value_name = "FILE", conflicts_with_all = ["entities", "ticks", "seed", "load", "record", "verify"])]
    replay: Option<PathBuf>,
    /// Also check that rollbacks, a save and load, and other thread counts change nothing (slow)
    #[arg(long)]
    verify: bool,
}

/// Catches a mistyped path now, and not after a long battle.
fn output_file(path: PathBuf) -> Result<PathBuf> {
    let path = std::path::absolute(path)?;
    ensure!(!path.is_dir(), "it is a folder");
    ensure!(path.parent().is_some_and(Path::is_dir), "its folder does not exist");
    Ok(path)
}

fn main() -> ExitCode {
    match run(&Options::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(options: &Options) -> Result<()> {
    ensure!(
        options.save.is_none() || options.save != options.record,
        "--save and --record need a file each"
    );
    let save = options.load.as_ref().map(Save::read).transpose()?;
    let start = || -> Result<(World, Schedule), Error> {
        let (mut world, schedule) = skirmish::game()?;
        if let Some(save) = &save {
            world.load(save)?;
        } else if options.replay.is_none() {
            skirmish::deploy(&mut world, options.entities, options.seed)?;
        }
        Ok((world, schedule))
    };

    let (mut world, mut schedule) = start()?;
    if save.is_some() {
        Outcome::of(&world).context("the save holds no battle")?;
    }
    world.set_threads(options.threads.into());
    let timing = if let Some(path) = &options.replay {
        let replay = Replay::read(path)?;
        let ticks = replay.ticks();
        let mut playback = Playback::new(&mut world, replay)?;
        run_ticks(ticks.end - ticks.start, || {
            playback.step(&mut world, &mut schedule).map(drop)
        })?
    } else if let Some(path) = &options.record {
        let mut recorder = Recorder::new(&mut world)?;
        let timing = run_ticks(options.ticks, || recorder.run(&mut world, &mut schedule))?;
        recorder.replay().write(path)?;
        timing
    } else {
        run_ticks(options.ticks, || schedule.run(&mut world))?
    };
    let outcome = Outcome::of(&world)?;
    if let Some(path) = &options.save {
        world.save()?.write(path)?;
    }

    let checksum = world.checksum();
    let mut out = std::io::stdout();
    writeln!(out, "{outcome}\n{timing}")?;
    if options.verify {
        let spinner = ProgressBar::new_spinner()
            .with_message("verifying")
            .with_finish(ProgressFinish::AndClear);
        spinner.enable_steady_tick(Duration::from_millis(100));
        let verified = Verify::new(start).ticks(options.ticks).run()?;
        drop(spinner);
        ensure!(
            verified == checksum,
            "the verified runs ended at checksum {verified}, and the first at {checksum}"
        );
        writeln!(
            out,
            "verified: rollbacks, a save and load, and other thread counts change nothing"
        )?;
    }
    Ok(writeln!(out, "tick {} checksum {checksum}", world.tick())?)
}

/// Calls `tick` under a progress bar, which shows only on a terminal, and says how long it took.
fn run_ticks(ticks: u64, mut tick: impl FnMut() -> Result<(), Error>) -> Result<String> {
    let style = ProgressStyle::with_template("tick {pos}/{len} {wide_bar} {eta} left")?;
    let bar = ProgressBar::new(ticks)
        .with_style(style)
        .with_finish(ProgressFinish::AndClear);
    let started = Instant::now();
    for _ in 0..ticks {
        tick()?;
        bar.inc(1);
    }
    let seconds = started.elapsed().as_secs_f64();
    Ok(format!(
        "time: {:.3} ms per tick, {ticks} ticks in {seconds:.2} s",
        1000.0 * seconds / ticks.max(1) as f64
    ))
}
