//! The command line.
#![forbid(unsafe_code)]

mod headless;
mod window;

use std::net::SocketAddr;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Result, ensure};
use arena::{Game, Online, sim};
use clap::{Args, Parser, Subcommand, ValueEnum, value_parser};
use rankfile::{Project, Replay};
use rankfile_ggrs::UdpSocket;

const TICK: Duration = Duration::from_nanos(1_000_000_000 / sim::TICKS_PER_SECOND as u64);

/// A one-minute duel: collect gems, and dash into your rival to spill theirs.
#[derive(Parser)]
#[command(version, arg_required_else_help = true)]
struct Cli {
    #[command(subcommand)]
    mode: Mode,
    /// Open no window: bots play, and the result is printed
    #[arg(long, global = true)]
    headless: bool,
    /// With --headless, stop at this tick [default: the end of the round or the replay]
    #[arg(long, global = true, requires = "headless")]
    ticks: Option<u64>,
}

#[derive(Subcommand)]
enum Mode {
    /// Play against a scripted opponent
    Solo(Play),
    /// Two players at one keyboard
    Duel(Play),
    /// Play against another machine
    Online {
        /// This machine's address, as IP:PORT
        #[arg(long, value_name = "ADDRESS")]
        bind: SocketAddr,
        /// The other machine's address, as IP:PORT
        #[arg(long, value_name = "ADDRESS")]
        peer: SocketAddr,
        /// Your ship; the other machine takes the other
        #[arg(long)]
        seat: Seat,
        /// End the match when the other machine has been silent for this long
        #[arg(long, value_name = "SECONDS", default_value_t = 5, value_parser = value_parser!(u16).range(1..))]
        timeout: u16,
        #[command(flatten)]
        play: Play,
    },
    /// Play a recorded match, checking every tick
    Replay {
        /// A file that --record wrote
        file: PathBuf,
    },
}

#[derive(Clone, Copy, ValueEnum)]
enum Seat {
    Blue,
    Orange,
}

#[derive(Args, Clone, Default)]
struct Play {
    /// Take the entity kinds and scripts from a folder; a local match in a window reloads it on every change
    #[arg(long, value_name = "FOLDER")]
    content: Option<PathBuf>,
    /// Decides where things appear
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Write the match to this file, as a replay
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Let bots play in the window
    #[arg(long)]
    bots: bool,
}

impl Play {
    fn project(&self) -> Result<Project> {
        match &self.content {
            Some(folder) => Ok(Project::read(folder)?),
            None => Ok(sim::built_in()),
        }
    }

    /// Also called before the first tick, so that a bad path is found before a match is lost to it.
    fn write_recording(&self, game: &Game) -> Result<()> {
        if let Some(path) = &self.record {
            game.recording().write(path)?;
        }
        Ok(())
    }
}

fn open(mode: Mode) -> Result<(Game, Play)> {
    Ok(match mode {
        Mode::Solo(play) => (Game::local(&play.project()?, play.seed, true)?, play),
        Mode::Duel(play) => (Game::local(&play.project()?, play.seed, false)?, play),
        Mode::Replay { file } => (Game::replaying(Replay::read(file)?)?, Play::default()),
        Mode::Online {
            bind,
            peer,
            seat,
            timeout,
            play,
        } => {
            ensure!(
                peer != bind && peer.port() != 0 && !peer.ip().is_unspecified() && peer.is_ipv4() == bind.is_ipv4(),
                "cannot reach {peer} from {bind}: give --peer the other player's own address and port, in the same IP version"
            );
            let socket = UdpSocket::bind(bind)?;
            let bound = socket.local_addr();
            let online = Online {
                socket,
                peer,
                seat: seat as usize,
                timeout: Duration::from_secs(timeout.into()),
            };
            let game = Game::online(&play.project()?, play.seed, online)?;
            eprintln!("listening on {bound}\nwaiting for {peer}");
            (game, play)
        }
    })
}

fn run(cli: Cli) -> Result<()> {
    let (game, play) = open(cli.mode)?;
    if cli.headless {
        headless::run(game, &play, cli.ticks)
    } else {
        window::run(game, &play)
    }
}

fn main() -> ExitCode {
    match run(Cli::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
