//! Measures a relay under load, on Linux: `cargo run --release -p rankfile-relay --example load`.
//!
//! The relay is a process of its own with one thread. The clients speak the protocol and run no game. Arguments:
//! the number of rooms (50) and the seconds to measure (20).

use std::error::Error;
use std::io::{BufRead, BufReader, Read};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use bytes::Bytes;
use futures_util::{SinkExt, StreamExt};
use rankfile_net::wire::{self, Game, Hello, Reply, Request, Slot, Start};
use rankfile_relay::{Options, Relay};
use tokio::net::TcpStream;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::{MaybeTlsStream, WebSocketStream};

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

const SEATS: usize = 8;
const TICK_RATE: u32 = 60;
const CHECK_EVERY: u32 = 30;
/// The ticks between pings, as in a session.
const PING_EVERY: u64 = 12;
/// How far ahead a client sends its input.
const LEAD: u64 = 3;
const WARM_UP: Duration = Duration::from_secs(5);

/// What one client saw while it was measured.
#[derive(Default)]
struct Tally {
    /// In seconds, from the time at which each tick was due until the client had it.
    lateness: Vec<f64>,
    missing: usize,
    bytes_up: usize,
    bytes_down: usize,
}

struct Client {
    socket: WebSocketStream<MaybeTlsStream<TcpStream>>,
    seat: usize,
    match_id: u64,
    tally: Tally,
}

/// With the header of its WebSocket frame.
fn framed_len(message: &[u8]) -> usize {
    message.len() + if message.len() < 126 { 2 } else { 4 }
}

impl Client {
    /// With the `match_id` of the first, the others need no save.
    async fn join(url: &str, match_id: Option<u64>) -> Result<Self> {
        let config = WebSocketConfig::default().read_buffer_size(2048);
        let (mut socket, _) = tokio_tungstenite::connect_async_with_config(url, Some(config), true).await?;
        let hello = Hello {
            version: wire::VERSION,
            game: Game {
                build: "load".into(),
                content: None,
                seats: SEATS,
                tick_rate: TICK_RATE,
                check_every: CHECK_EVERY,
            },
            secret: String::new(),
            name: "a player".into(),
            is_spectator: false,
            token: None,
            former_seat: None,
            tick: 0,
            match_id,
            may_open: true,
        };
        socket
            .send(Message::Binary(wire::encode(&Request::Hello(hello.into()))))
            .await?;
        match wire::decode(&socket.next().await.ok_or("the relay hung up")??.into_data()) {
            Some(Reply::Welcome(welcome)) if welcome.start != Start::Load => Ok(Self {
                socket,
                seat: welcome.seat.ok_or("no seat")?.0,
                match_id: welcome.match_id,
                tally: Tally::default(),
            }),
            other => Err(format!("the relay answered {other:?}").into()),
        }
    }

    async fn feed(&mut self, request: Request) -> Result<()> {
        let message = wire::encode(&request);
        let mask = 4;
        self.tally.bytes_up += framed_len(&message) + mask;
        Ok(self.socket.feed(Message::Binary(message)).await?)
    }

    /// Sends an input of 16 bytes that is new in every tick, and an order of 32 bytes each second.
    async fn answer(&mut self, tick: u64, now: Duration) -> Result<()> {
        let bytes = Bytes::copy_from_slice(&u128::from(tick).to_le_bytes());
        self.feed(Request::Input {
            tick: tick + LEAD,
            bytes,
        })
        .await?;
        if tick % u64::from(TICK_RATE) == self.seat as u64 {
            let (sequence, bytes) = (tick / u64::from(TICK_RATE), vec![0; 32].into());
            self.feed(Request::Order { sequence, bytes }).await?;
        }
        if (tick + 1).is_multiple_of(CHECK_EVERY.into()) {
            self.feed(Request::Checksum {
                tick: tick + 1,
                checksum: u128::MAX,
            })
            .await?;
        }
        if tick % PING_EVERY == self.seat as u64 {
            self.feed(Request::Ping {
                sent_at: now.as_micros() as u64,
                round_trip_ms: 1,
            })
            .await?;
        }
        Ok(self.socket.flush().await?)
    }

    async fn play(mut self, start: Instant, length: Duration) -> Result<Tally> {
        // When the room's clock was at 0. A ping takes time to arrive, so this errs early, and ticks seem later.
        let mut origin = f64::MIN;
        let mut is_measuring = false;
        while start.elapsed() < WARM_UP + length {
            let message = self.socket.next().await.ok_or("the relay hung up")??.into_data();
            let now = start.elapsed();
            if !is_measuring && now > WARM_UP {
                (is_measuring, self.tally) = (true, Tally::default());
            }
            self.tally.bytes_down += framed_len(&message);
            match wire::decode(&message).ok_or("a malformed message")? {
                Reply::Tick(tick) => {
                    let due = origin + (tick.number + 1) as f64 / f64::from(TICK_RATE);
                    self.tally.lateness.push(now.as_secs_f64() - due);
                    self.tally.missing += usize::from(tick.slots.get(self.seat) == Some(&Slot::Missing));
                    self.answer(tick.number, now).await?;
                }
                Reply::Pong { sent_at, clock, .. } => {
                    origin = origin.max(sent_at as f64 / 1e6 - (clock + 1) as f64 / 1e3 / f64::from(TICK_RATE));
                }
                Reply::Roster(_) => {}
                other => return Err(format!("the relay sent {other:?}").into()),
            }
        }
        Ok(self.tally)
    }
}

/// The time that all of a process's threads have run.
fn cpu_seconds(process: u32) -> Result<f64> {
    let mut nanoseconds = 0.0;
    for thread in std::fs::read_dir(format!("/proc/{process}/task"))? {
        let counts = std::fs::read_to_string(thread?.path().join("schedstat"))?;
        nanoseconds += counts.split(' ').next().unwrap_or_default().parse::<f64>()?;
    }
    Ok(nanoseconds / 1e9)
}

fn peak_mebibytes(process: u32) -> Result<f64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status"))?;
    let peak = status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:"))
        .ok_or("no VmHWM")?;
    Ok(peak.trim_end_matches("kB").trim().parse::<f64>()? / 1024.0)
}

/// The relay's process, which ends when its input closes.
fn serve() -> Result<()> {
    let relay = Relay::start("127.0.0.1:0".parse()?, Options::default())?;
    println!("{}", relay.address());
    std::io::stdin().read_to_end(&mut Vec::new())?;
    Ok(())
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    if arguments == ["serve"] {
        return serve();
    }
    let rooms: u64 = arguments.first().map_or(Ok(50), |rooms| rooms.parse())?;
    let length = Duration::from_secs(arguments.get(1).map_or(Ok(20), |seconds| seconds.parse())?);
    let mut command = Command::new(std::env::current_exe()?);
    let mut relay = command
        .arg("serve")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()?;
    let mut address = String::new();
    BufReader::new(relay.stdout.take().ok_or("no output")?).read_line(&mut address)?;

    let (start, mut clients) = (Instant::now(), Vec::new());
    for room in 0..rooms {
        let (url, mut match_id) = (format!("ws://{}/{room}", address.trim()), None);
        for _ in 0..SEATS {
            let client = Client::join(&url, match_id).await?;
            match_id = Some(client.match_id);
            clients.push(tokio::spawn(client.play(start, length)));
        }
    }
    if start.elapsed() > WARM_UP {
        return Err("the clients took longer to join than the warm-up lasts: use a quiet machine".into());
    }
    tokio::time::sleep_until((start + WARM_UP).into()).await;
    let cpu_before = cpu_seconds(relay.id())?;
    tokio::time::sleep_until((start + WARM_UP + length).into()).await;
    let (cpu, memory) = (cpu_seconds(relay.id())? - cpu_before, peak_mebibytes(relay.id())?);

    let mut all = Tally::default();
    let client_seconds = clients.len() as f64 * length.as_secs_f64();
    for client in clients {
        let tally = client.await??;
        all.lateness.extend(tally.lateness);
        all.missing += tally.missing;
        all.bytes_up += tally.bytes_up;
        all.bytes_down += tally.bytes_down;
    }
    relay.wait()?;
    all.lateness.sort_by(f64::total_cmp);
    let percentile = |percent: usize| 1e3 * all.lateness[all.lateness.len() * percent / 100];

    println!("| {rooms} rooms of {SEATS} at {TICK_RATE} Hz | |\n|---|---|");
    println!(
        "| the relay's CPU | {:.0}% of one core |",
        100.0 * cpu / length.as_secs_f64()
    );
    println!("| lateness of a tick, median | {:.1} ms |", percentile(50));
    println!("| lateness of a tick, 99th percentile | {:.1} ms |", percentile(99));
    println!(
        "| inputs that were missing | {:.2}% |",
        100.0 * all.missing as f64 / all.lateness.len() as f64
    );
    println!("| the relay's peak memory | {memory:.0} MiB |");
    println!(
        "| to each client | {:.1} kB/s |",
        all.bytes_down as f64 / 1e3 / client_seconds
    );
    println!(
        "| from each client | {:.1} kB/s |",
        all.bytes_up as f64 / 1e3 / client_seconds
    );
    Ok(())
}
