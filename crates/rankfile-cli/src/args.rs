//! The command line. The doc comments here are the help text.

use std::num::{NonZeroU64, NonZeroUsize};
use std::ops::Range;
use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use clap::{Parser, Subcommand};

use crate::new;
use crate::params::Assignment;
use crate::sweep::{Shard, seeds};

/// Checks, runs, sweeps and replays simulations that are written in TOML and Rhai files
#[derive(Parser)]
#[command(name = "rankfile", version)]
pub struct Args {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Create a small project that runs as it is
    New {
        /// A folder that is empty or does not exist yet
        dir: PathBuf,
        /// Start from a copy of one of the models
        #[arg(long, value_name = "MODEL", value_parser = PossibleValuesParser::new(new::models()))]
        from: Option<String>,
    },
    /// Report every mistake in a project, and warn of what is likely to fail
    Check {
        /// The project's folder
        dir: PathBuf,
    },
    /// Show parameters, reports and resolved descriptors, and where each value came from
    Describe {
        /// The project's folder
        dir: PathBuf,
        /// One descriptor, instead of all
        name: Option<String>,
        /// Print JSON: {descriptor: {component: {field: value}}}
        #[arg(long)]
        json: bool,
    },
    /// Run a project, and print its last tick and checksum
    Run(Run),
    /// Run a project once for each seed and each combination of values, on all cores
    Sweep(Sweep),
    /// Join the runs of a sweep into one table
    Merge(Merge),
    /// Play a recording, and check every tick against it
    Replay {
        /// A file that `run --record` wrote
        file: PathBuf,
        #[command(flatten)]
        tables: TableOptions,
    },
    /// Print a save as text
    Dump {
        /// A file that `run --save` wrote
        file: PathBuf,
        /// Print JSON: {tick, resources, entities: [{entity, components}]}
        #[arg(long)]
        json: bool,
    },
    /// List the differences between two saves; exit with 1 if there are any
    Diff {
        /// The first save
        a: PathBuf,
        /// The second save
        b: PathBuf,
    },
    /// Check that rollbacks, saves and threads do not change a project's outcome
    Verify(Verify),
}

/// What every command that starts a world takes.
#[derive(clap::Args)]
pub struct Settings {
    /// Give a parameter this value; may be repeated
    #[arg(long, value_name = "NAME=VALUE")]
    pub set: Vec<Assignment>,
    /// Stop at the first error, and take reading a field that does not exist for one, as a [run] table does
    #[arg(long)]
    pub strict: bool,
    /// Stop if scripts take the world past this many entities [default: 5000000 more than at the start]
    #[arg(long, value_name = "N")]
    pub max_entities: Option<usize>,
}

#[derive(clap::Args)]
pub struct TableOptions {
    /// Write the reports, a row after each tick; - is standard output
    #[arg(long, value_name = "FILE")]
    pub csv: Option<PathBuf>,
    /// Write fields of the entities, a row for each entity and tick
    #[arg(long, value_name = "FILE")]
    pub agents: Option<PathBuf>,
    /// The columns of --agents, like Position,Health.current [default: all components]
    #[arg(long, value_name = "LIST", value_delimiter = ',', requires = "agents")]
    pub fields: Vec<String>,
    /// Write --agents only after every Nth tick, and after the last
    #[arg(long, value_name = "N", default_value = "1", requires = "agents")]
    pub every: NonZeroU64,
}

#[derive(clap::Args)]
pub struct Run {
    /// The project's folder
    pub dir: PathBuf,
    /// How many ticks to run, unless the project's stop_when ends the run sooner
    #[arg(long, value_name = "N")]
    pub ticks: u64,
    /// The seed of the random numbers [default: 0, or with --load the save's generator]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// Go on from a save, instead of applying the project's spawns
    #[arg(long, value_name = "FILE")]
    pub load: Option<PathBuf>,
    /// Write a save after the last tick, or on Ctrl-C
    #[arg(long, value_name = "FILE")]
    pub save: Option<PathBuf>,
    /// Write a replay after the last tick, or on Ctrl-C
    #[arg(long, value_name = "FILE")]
    pub record: Option<PathBuf>,
    /// Reload files when they change, and run at 60 ticks a second
    #[arg(long)]
    pub watch: bool,
    #[command(flatten)]
    pub settings: Settings,
    #[command(flatten)]
    pub tables: TableOptions,
}

#[derive(clap::Args)]
pub struct Sweep {
    /// The project's folder
    pub dir: PathBuf,
    /// How many ticks each run has, unless the project's stop_when ends it sooner
    #[arg(long, value_name = "N")]
    pub ticks: u64,
    /// The values of a parameter to try, like spread=0.1,0.4 or radius=1..5; may be repeated
    #[arg(long, value_name = "NAME=VALUES")]
    pub vary: Vec<Assignment>,
    /// The seeds to run each combination with: 0..10 is the ten from 0 to 9
    #[arg(long, value_name = "A..B", default_value = "0..1", value_parser = seeds)]
    pub seeds: Range<u64>,
    /// The folder for the runs' files; runs that are there already are skipped
    #[arg(long, value_name = "DIR")]
    pub out: PathBuf,
    /// Do only one of N parts of the work, counted from 0
    #[arg(long, value_name = "I/N", default_value = "0/1")]
    pub shard: Shard,
    /// How many runs to do at once [default: one for each core]
    #[arg(long, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    /// Let every run go on from a save, with its own values and seed
    #[arg(long, value_name = "FILE")]
    pub load: Option<PathBuf>,
    #[command(flatten)]
    pub settings: Settings,
}

#[derive(clap::Args)]
pub struct Merge {
    /// The folder that was given to `sweep --out`
    pub dir: PathBuf,
    /// The table to write: the varied parameters, seed, tick, then the reports; - is standard output
    #[arg(long, value_name = "FILE")]
    pub csv: PathBuf,
    /// Merge the finished runs even though others are missing
    #[arg(long)]
    pub partial: bool,
}

#[derive(clap::Args)]
pub struct Verify {
    /// The project's folder
    pub dir: PathBuf,
    /// How many ticks to compare
    #[arg(long, value_name = "N", default_value_t = 100)]
    pub ticks: u64,
    /// The seed of the random numbers
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    #[command(flatten)]
    pub settings: Settings,
}
