//! The command line: runs a match between bots and raiders.
#![forbid(unsafe_code)]

use std::io::Write;

use clap::{Parser, value_parser};
use convoy::{MAX_PLAYERS, bot, score::Score};

/// Tanks escort trucks across a map, against waves of raiders. The same options give the same match.
#[derive(Parser)]
#[command(version)]
struct Options {
    /// Run with no window, played by bots
    #[arg(long, required = true)]
    headless: bool,
    /// Ticks to run
    #[arg(long, value_name = "N", default_value_t = 3000)]
    ticks: u64,
    /// Decides where the raiders come from, and how many
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Tanks in the escort
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = value_parser!(u8).range(1..=i64::from(MAX_PLAYERS)))]
    players: u8,
    /// Threads to use, or 0 for one per core; the outcome is the same
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = value_parser!(u16).range(..=256))]
    threads: u16,
}

fn main() -> anyhow::Result<()> {
    let options = Options::parse();
    let (mut world, mut schedule) = convoy::start(options.players, options.seed)?;
    world.set_threads(options.threads.into());
    for _ in 0..options.ticks {
        bot::play(&mut world)?;
        schedule.run(&mut world)?;
    }

    let mut out = std::io::stdout();
    writeln!(out, "{}", world.resource::<Score>()?)?;
    writeln!(out, "tick {} checksum {}", world.tick(), world.checksum())?;
    Ok(())
}
