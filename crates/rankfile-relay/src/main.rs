//! The program: a relay that runs until it is interrupted or terminated.
#![forbid(unsafe_code)]

use std::error::Error;
use std::io;
use std::net::SocketAddr;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use clap::Parser;
use rankfile_relay::{Limits, Options, Relay};
use tracing::level_filters::LevelFilter;

/// Carries rankfile matches. Clients join a room at ws://ADDRESS/ROOM, and GET /health answers "ok".
#[derive(Parser)]
#[command(version)]
struct Arguments {
    /// The address to listen on, and no other
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1:7000")]
    bind: SocketAddr,
    /// Serve this folder's files over HTTP
    #[arg(long, value_name = "FOLDER")]
    files: Option<PathBuf>,
    /// What to log to standard error: off, error, warn, info, debug or trace
    #[arg(long, value_name = "LEVEL", default_value = "info")]
    log: LevelFilter,
    /// The threads that carry the rooms
    #[arg(long, value_name = "N", default_value_t = Options::default().threads)]
    threads: NonZeroUsize,
    /// The most rooms
    #[arg(long, value_name = "N", default_value_t = Options::default().rooms)]
    max_rooms: usize,
    /// The most connections of any kind
    #[arg(long, value_name = "N", default_value_t = Options::default().connections)]
    max_connections: usize,
    /// The most spectators in a room
    #[arg(long, value_name = "N", default_value_t = Limits::default().spectators)]
    max_spectators: usize,
    /// The largest save that a room passes on
    #[arg(long, value_name = "MIB", default_value_t = (Limits::default().save_bytes >> 20) as u16)]
    max_save: u16,
    /// How long a client may be silent
    #[arg(long, value_name = "SECONDS", default_value_t = Limits::default().timeout.as_secs(),
        value_parser = clap::value_parser!(u64).range(1..=3600))]
    timeout: u64,
    /// How long the seat of a player who was cut off is kept
    #[arg(long, value_name = "SECONDS", default_value_t = Limits::default().seat_kept.as_secs())]
    keep_seats: u64,
}

impl Arguments {
    fn options(self) -> Options {
        let mut options = Options::default();
        options.files = self.files;
        options.threads = self.threads;
        options.rooms = self.max_rooms;
        options.connections = self.max_connections;
        options.limits.spectators = self.max_spectators;
        options.limits.save_bytes = usize::from(self.max_save).saturating_mul(1 << 20);
        options.limits.timeout = Duration::from_secs(self.timeout);
        options.limits.seat_kept = Duration::from_secs(self.keep_seats);
        options
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    let arguments = Arguments::parse();
    tracing_subscriber::fmt()
        .with_max_level(arguments.log)
        .with_target(false)
        .with_writer(io::stderr)
        .init();
    match run(arguments).await {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

async fn run(arguments: Arguments) -> Result<(), Box<dyn Error>> {
    // Before the port opens, so that whoever has seen it open can stop the relay cleanly.
    let stop = stop_signal()?;
    let _relay = Relay::start(arguments.bind, arguments.options())?;
    stop.await;
    Ok(())
}

#[cfg(unix)]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(windows)]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move { _ = interrupt.recv().await })
}
