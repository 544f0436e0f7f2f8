//! The command line.

use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};

use anyhow::Result;
use clap::{Parser, value_parser};
use convoy::Game;
use convoy::rules::{MAX_TANKS, Setup};
use rankfile_relay::Relay;

/// Tanks escort trucks across a map, against waves of raiders.
#[derive(Parser)]
#[command(version)]
struct Options {
    /// Play in a relay's room, such as ws://127.0.0.1:7000/convoy; the first to name a room opens it
    #[arg(long, value_name = "URL", group = "room")]
    join: Option<String>,
    /// Run a relay inside the game, by default on 127.0.0.1:7000, and play in its room `convoy`
    #[arg(long, value_name = "IP:PORT", group = "room", num_args = 0..=1, default_missing_value = "127.0.0.1:7000")]
    host: Option<SocketAddr>,
    /// Your name in the room
    #[arg(long, requires = "room")]
    name: Option<String>,
    /// The room's secret, which is set by whoever opens it
    #[arg(long, requires = "room")]
    secret: Option<String>,
    /// Decides the map and the raids, unless the room is open already
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// The fewest tanks in the escort, likewise; bots drive those that no player does
    #[arg(long, value_name = "N", default_value_t = Setup::default().tanks)]
    #[arg(value_parser = value_parser!(u8).range(1..=i64::from(MAX_TANKS)))]
    players: u8,
    /// Open no window: a bot plays, and the checksum is printed
    #[arg(long, required = cfg!(not(feature = "window")))]
    headless: bool,
    /// With --headless, the tick at which to stop, at 60 to the second
    #[arg(long, value_name = "N", default_value_t = 3000, requires = "headless")]
    ticks: u64,
    /// Threads to use, or 0 for one per core; the outcome is the same
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u16).range(..=256))]
    threads: u16,
}

pub fn run() -> Result<()> {
    let options = Options::parse();
    let setup = Setup {
        seed: options.seed,
        tanks: options.players,
        ..Setup::default()
    };
    // It is dropped after the game, which so leaves in good order.
    let relay = options.host.map(host).transpose()?;
    let (name, secret) = (options.name.unwrap_or_default(), options.secret.unwrap_or_default());
    let mut game = match relay.as_ref().map(own_room).or(options.join) {
        Some(url) => Game::join(setup, &url, &name, &secret)?,
        None => Game::alone(setup)?,
    };
    game.world.set_threads(options.threads.into());
    #[cfg(feature = "window")]
    if !options.headless {
        return open_window(game);
    }
    crate::headless::run(game, options.ticks, relay.is_some())
}

fn host(address: SocketAddr) -> Result<Relay> {
    let relay = Relay::start(address, rankfile_relay::Options::default())?;
    let mut address = relay.address().to_string();
    if relay.address().ip().is_unspecified() {
        address = format!("THIS-MACHINE:{}", relay.address().port());
    }
    eprintln!("hosting: others play with --join ws://{address}/convoy");
    Ok(relay)
}

/// A relay that listens on every address is reached through loopback.
fn own_room(relay: &Relay) -> String {
    let mut address = relay.address();
    if address.ip() == Ipv4Addr::UNSPECIFIED {
        address.set_ip(Ipv4Addr::LOCALHOST.into());
    } else if address.ip() == Ipv6Addr::UNSPECIFIED {
        address.set_ip(Ipv6Addr::LOCALHOST.into());
    }
    format!("ws://{address}/convoy")
}

#[cfg(feature = "window")]
fn open_window(game: Game) -> Result<()> {
    let viewport = eframe::egui::ViewportBuilder::default()
        .with_inner_size([1200.0, 750.0])
        .with_min_inner_size([800.0, 500.0]);
    let options = eframe::NativeOptions {
        viewport,
        ..Default::default()
    };
    let window = crate::window::Window::new(game, |news| eprintln!("{news}"))?;
    eframe::run_native("Convoy", options, window.into_creator())
        .map_err(|error| anyhow::anyhow!("cannot open a window: {error}\nPass --headless to run without one."))
}
