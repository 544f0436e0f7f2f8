//! The command line.
#![forbid(unsafe_code)]

mod headless;
#[cfg(feature = "window")]
mod window;

use std::net::SocketAddr;
use std::time::Duration;

use anyhow::{Result, ensure};
use clap::{Parser, value_parser};
use convoy::rules::tanks::Seat;
use convoy::rules::{MAX_TANKS, Setup, TICKS_PER_SECOND};
use convoy::{Game, Online};
use rankfile_ggrs::UdpSocket;

const TICK: Duration = Duration::from_nanos(1_000_000_000 / TICKS_PER_SECOND);

/// Tanks escort trucks across a map, against waves of raiders.
#[derive(Parser)]
#[command(version)]
struct Options {
    /// Decides the map and the raids
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Tanks in the escort; bots drive those that no player does
    #[arg(long, value_name = "N", default_value_t = Setup::default().tanks)]
    #[arg(value_parser = value_parser!(u8).range(1..=i64::from(MAX_TANKS)))]
    players: u8,
    /// Open no window: a bot plays, and the result is printed
    #[arg(long, required = cfg!(not(feature = "window")))]
    headless: bool,
    /// With --headless, the ticks to run, at 60 to the second
    #[arg(long, value_name = "N", default_value_t = 3000, requires = "headless")]
    ticks: u64,
    /// Threads to use, or 0 for one per core; the outcome is the same
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u16).range(..=256))]
    threads: u16,
    /// To play with another machine: this one's address
    #[arg(long, value_name = "IP:PORT", requires_all = ["peer", "seat"])]
    bind: Option<SocketAddr>,
    /// The other machine's address
    #[arg(long, value_name = "IP:PORT", requires = "bind")]
    peer: Option<SocketAddr>,
    /// Your seat, 1 or 2; the other machine takes the other
    #[arg(long, value_name = "N", requires = "bind", value_parser = value_parser!(u8).range(1..=2))]
    seat: Option<u8>,
    /// With another machine, the ticks until a key takes effect
    #[arg(long, value_name = "N", default_value_t = 1, requires = "bind")]
    #[arg(value_parser = value_parser!(u8).range(..=16))]
    input_delay: u8,
}

impl Options {
    fn online(&self) -> Result<Option<Online>> {
        let (Some(bind), Some(peer), Some(seat)) = (self.bind, self.peer, self.seat) else {
            return Ok(None);
        };
        ensure!(self.players >= 2, "two machines need two tanks: raise --players");
        ensure!(
            peer != bind && peer.port() != 0 && !peer.ip().is_unspecified() && peer.is_ipv4() == bind.is_ipv4(),
            "cannot reach {peer} from {bind}: give --peer the other player's own address and port, in the same IP version"
        );
        let socket = UdpSocket::bind(bind)?;
        eprintln!("listening on {}, waiting for {peer}", socket.local_addr());
        Ok(Some(Online {
            socket,
            peer,
            seat: Seat(seat - 1),
            input_delay: self.input_delay.into(),
            record: self.headless,
        }))
    }
}

/// A number of ticks, as in `4:05`.
fn minutes(ticks: u64) -> String {
    let seconds = ticks / TICKS_PER_SECOND;
    format!("{}:{:02}", seconds / 60, seconds % 60)
}

fn main() -> Result<()> {
    let options = Options::parse();
    let setup = Setup {
        seed: options.seed,
        tanks: options.players,
        ..Setup::default()
    };
    let mut game = Game::new(setup, options.online()?)?;
    game.world.set_threads(options.threads.into());
    #[cfg(feature = "window")]
    if !options.headless {
        return window::run(game);
    }
    headless::run(game, options.ticks)
}
