//! A client of a small game, and ways to talk to a relay without one.

use std::io::{Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::time::{Duration, Instant};

use rankfile::prelude::*;
use rankfile_net::{Change, Inputs, Notice, Session, Settings, Status, Turn};
use rankfile_relay::{Options, Relay};

/// Only a fault takes this long.
pub const PATIENCE: Duration = Duration::from_secs(120);

#[derive(Resource, Clone, Default, serde::Serialize, serde::Deserialize)]
pub struct Story {
    pub mix: u64,
    pub orders: usize,
    pub changes: Vec<(usize, Change)>,
}

fn tell(inputs: Res<Inputs<u8>>, turn: Res<Turn<String>>, mut story: ResMut<Story>) {
    for seat in 0..inputs.players() {
        story.mix = story.mix.wrapping_mul(31).wrapping_add(inputs.get(seat).into());
    }
    story.orders += turn.orders().count();
    story.changes.extend(turn.changes());
}

pub fn settings() -> Settings {
    Settings::new("test").timeout(PATIENCE).give_up_after(PATIENCE)
}

/// With a timeout that no busy machine reaches.
pub fn options() -> Options {
    let mut options = Options::default();
    options.limits.timeout = PATIENCE * 2;
    options
}

pub fn start(options: Options) -> Relay {
    Relay::start("127.0.0.1:0".parse().unwrap(), options).unwrap()
}

pub struct Player {
    pub world: World,
    schedule: Schedule,
    pub session: Session<u8, String>,
    pub disconnections: Vec<String>,
    pub error: Option<rankfile_net::Error>,
}

impl Player {
    pub fn join(address: SocketAddr, room: &str, settings: Settings) -> Self {
        let (mut world, mut schedule) = (World::new(), Schedule::new());
        world.insert_resource(Story::default());
        schedule.add(&mut world, tell).unwrap();
        Self {
            session: Session::join(&mut world, &format!("ws://{address}/{room}"), settings).unwrap(),
            world,
            schedule,
            disconnections: Vec::new(),
            error: None,
        }
    }

    pub fn advance(&mut self) {
        let input = (self.world.tick() / 16) as u8;
        match self.session.advance(&mut self.world, &mut self.schedule, &input) {
            Ok(notices) => {
                for notice in notices {
                    match notice {
                        Notice::Disconnected { cause, .. } => self.disconnections.push(cause),
                        Notice::Desync { .. } | Notice::Failed(_) => panic!("{notice:?}"),
                        _ => {}
                    }
                }
            }
            Err(error) => self.error = Some(error),
        }
    }

    pub fn story(&self) -> &Story {
        self.world.resource().unwrap()
    }

    pub fn is_playing(&self) -> bool {
        let has_joined = |seat| self.story().changes.contains(&(seat, Change::Joined));
        self.session.status() == Status::Running && self.session.seat().is_some_and(has_joined)
    }
}

#[track_caller]
pub fn play_until(players: &mut [Player], mut is_done: impl FnMut(&mut [Player]) -> bool) {
    let start = Instant::now();
    while !is_done(players) {
        let states = || players.iter().map(|player| (&player.session, &player.error));
        assert!(
            start.elapsed() < PATIENCE,
            "it never happened: {:?}",
            states().collect::<Vec<_>>()
        );
        players.iter_mut().for_each(Player::advance);
        std::thread::sleep(Duration::from_millis(10));
    }
}

#[track_caller]
pub fn agree(players: &mut [Player]) {
    play_until(players, |players| players.iter().all(Player::is_playing));
    let tick = 20 + players.iter().map(|player| player.world.tick()).max().unwrap();
    players.iter_mut().for_each(|player| player.session.keep_checksum(tick));
    play_until(players, |players| {
        players.iter().all(|player| player.session.confirmed_tick() >= tick)
    });
    let checksum = players[0].session.checksum(tick).unwrap();
    assert!(
        players
            .iter()
            .all(|player| player.session.checksum(tick) == Some(checksum))
    );
}

pub fn connect(address: SocketAddr) -> TcpStream {
    let stream = TcpStream::connect(address).unwrap();
    stream.set_read_timeout(Some(PATIENCE)).unwrap();
    stream
}

/// The whole response, which is empty if the connection was turned away.
pub fn get(address: SocketAddr, path: &str) -> String {
    let (mut stream, mut response) = (connect(address), String::new());
    _ = write!(stream, "GET {path} HTTP/1.1\r\nHost: test\r\nConnection: close\r\n\r\n");
    _ = stream.read_to_string(&mut response);
    response
}
