//! The command line. The doc comments here are the help text.

use std::path::PathBuf;

use clap::{Parser, Subcommand};

/// Checks, runs and replays simulations that are written in TOML and Rhai files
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
    },
    /// Report every mistake in a project, and warn of what is likely to fail
    Check {
        /// The project's folder
        dir: PathBuf,
    },
    /// Show resolved descriptors, and where each value came from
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
    /// Play a recording, and check every tick against it
    Replay {
        /// A file that `run --record` wrote
        file: PathBuf,
    },
    /// Print a save as text
    Dump {
        /// A file that `run --save` wrote
        file: PathBuf,
    },
    /// List the differences between two saves; exit with 1 if there are any
    Diff {
        /// The first save
        a: PathBuf,
        /// The second save
        b: PathBuf,
    },
    /// Check that rollbacks, saves and threads do not change a project's outcome
    Verify {
        /// The project's folder
        dir: PathBuf,
        /// How many ticks to compare
        #[arg(long, value_name = "N", default_value_t = 100)]
        ticks: u64,
        /// The seed of the random numbers
        #[arg(long, value_name = "N", default_value_t = 0)]
        seed: u64,
        /// Stop if scripts take the world past this many entities [default: 5000000 more than at the start]
        #[arg(long, value_name = "N")]
        max_entities: Option<usize>,
    },
}

#[derive(clap::Args)]
pub struct Run {
    /// The project's folder
    pub dir: PathBuf,
    /// How many ticks to run
    #[arg(long, value_name = "N")]
    pub ticks: u64,
    /// The seed of the random numbers
    #[arg(long, value_name = "N", default_value_t = 0, conflicts_with = "load")]
    pub seed: u64,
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
    /// Stop if scripts take the world past this many entities [default: 5000000 more than at the start]
    #[arg(long, value_name = "N")]
    pub max_entities: Option<usize>,
}
