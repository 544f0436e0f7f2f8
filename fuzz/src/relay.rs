//! Messages for a relay's room and for a client. An input is a list of steps: a byte that says who or what, a length, and
//! that many bytes.

use std::collections::VecDeque;
use std::fmt::Debug;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use rankfile::{Schedule, World};
use rankfile_net::room::{Limits, Output, Room};
use rankfile_net::wire::{self, Reply, Request};
use rankfile_net::{Refusal, Session, Settings, Transport};
use serde::Serialize;
use serde::de::DeserializeOwned;

const STRANGERS: usize = 3;
const STEP: Duration = Duration::from_millis(50);

fn steps(mut data: &[u8]) -> impl Iterator<Item = (u8, &[u8])> {
    std::iter::from_fn(move || {
        let (&[what, len], rest) = data.split_first_chunk()?;
        let message;
        (message, data) = rest.split_at(rest.len().min(len.into()));
        Some((what, message))
    })
}

fn reads_back<T: Serialize + DeserializeOwned + PartialEq + Debug>(bytes: &[u8]) {
    if let Some(message) = wire::decode::<T>(bytes) {
        assert_eq!(wire::decode(&wire::encode(&message)), Some(message));
    }
}

#[derive(Default)]
struct Queues {
    now: Duration,
    sent: Vec<Vec<u8>>,
    received: VecDeque<Vec<u8>>,
}

#[derive(Clone, Default)]
struct Line(Arc<Mutex<Queues>>);

impl Transport for Line {
    fn connect(&mut self) {}

    fn send(&mut self, message: Vec<u8>) {
        self.0.lock().unwrap().sent.push(message);
    }

    fn receive(&mut self) -> Result<Option<Vec<u8>>, String> {
        Ok(self.0.lock().unwrap().received.pop_front())
    }

    fn close(&mut self) {}
}

struct Client {
    world: World,
    schedule: Schedule,
    session: Session<Option<Vec<i8>>, (String, f32)>,
    line: Line,
}

impl Client {
    fn new() -> Self {
        let (mut world, line) = (World::new(), Line::default());
        let clock = line.clone();
        let settings = Settings::new("").seats(3).tick_rate(20).check_every(2);
        let settings = settings.clock(move || clock.0.lock().unwrap().now);
        let mut session = Session::join_over(&mut world, line.clone(), settings).unwrap();
        session.order(&("go".into(), 0.5)).unwrap();
        Self {
            session,
            world,
            schedule: Schedule::new(),
            line,
        }
    }

    fn hear(&self, message: &[u8]) {
        self.line.0.lock().unwrap().received.push_back(message.into());
    }

    /// Returns what it has sent.
    fn advance(&mut self) -> Result<Vec<Vec<u8>>, rankfile_net::Error> {
        self.line.0.lock().unwrap().now += STEP;
        self.session
            .advance(&mut self.world, &mut self.schedule, &Some(vec![1]))?;
        Ok(std::mem::take(&mut self.line.0.lock().unwrap().sent))
    }
}

fn room() -> Room {
    let mut count = 0u128;
    Room::new(Limits::default(), Duration::ZERO, move || {
        count += 1;
        count.to_le_bytes()
    })
}

/// Strangers say the steps to a room in which an honest client plays, and a relay says them to another client.
pub fn run(data: &[u8]) {
    let mut misled = Client::new();
    for (_, message) in steps(data) {
        reads_back::<Request>(message);
        reads_back::<Reply>(message);
        _ = misled.advance();
        misled.hear(message);
    }
    _ = misled.advance();
    disturb_room(data);
}

/// Returns all that the honest client was told.
fn disturb_room(data: &[u8]) -> Vec<Vec<u8>> {
    let (mut room, mut honest, mut now, mut told) = (room(), Client::new(), Duration::ZERO, Vec::new());
    let own = room.connect(now);
    let mut strangers = [(); STRANGERS].map(|()| room.connect(now));
    let a_few_ticks = [(u8::MAX, &[][..]); 4];
    for (what, message) in a_few_ticks.into_iter().chain(steps(data)).chain(a_few_ticks) {
        match usize::from(what) {
            who @ 0..STRANGERS => room.receive(strangers[who], message, now),
            who if who < 2 * STRANGERS => {
                room.disconnect(strangers[who - STRANGERS], now);
                strangers[who - STRANGERS] = room.connect(now);
            }
            _ => {
                now += STEP;
                match honest.advance() {
                    Ok(sent) => sent.iter().for_each(|message| room.receive(own, message, now)),
                    // Tokens can be guessed here, and two strangers are a majority, which may have no save or keep outvoting.
                    Err(rankfile_net::Error::Refused {
                        reason: Refusal::Replaced | Refusal::NoSave | Refusal::Differs,
                        ..
                    }) => break,
                    Err(error) => panic!("the honest client failed: {error}"),
                }
                room.advance(now);
            }
        }
        for output in room.outputs() {
            if let Output::Send(to, message) = output {
                let message = message.as_ref();
                assert!(wire::decode::<Reply>(message).is_some());
                if to == own {
                    honest.hear(message);
                    told.push(message.into());
                }
            }
        }
    }
    told
}

/// What clients say in a match, and what a relay says.
pub fn seeds() -> [(&'static str, Vec<u8>); 2] {
    let step = |who: u8, message: &[u8]| [&[who, message.len().try_into().unwrap()], message].concat();
    let (hello, wait) = (Client::new().advance().unwrap().remove(0), step(u8::MAX, &[]).repeat(3));
    let mut requests = [step(0, &hello), step(1, &hello), wait.clone()].concat();
    let transfer = 0;
    for request in [
        Request::ChunkReceived { transfer },
        Request::Loaded { transfer },
        Request::Input {
            tick: 12,
            bytes: vec![0x81, 1].into(),
        },
        Request::Order {
            sequence: 0,
            bytes: vec![0x82, 0x61, b'a', 0xf9, 0, 0].into(),
        },
        Request::Ping {
            sent_at: 1,
            round_trip_ms: 1,
        },
        Request::Checksum { tick: 10, checksum: 1 },
    ] {
        requests.extend(
            [
                step(0, &wire::encode(&request)),
                step(1, &wire::encode(&request)),
                wait.clone(),
            ]
            .concat(),
        );
    }
    let told = disturb_room(&requests);
    let has_joined =
        |message: &Vec<u8>| matches!(wire::decode(message), Some(Reply::Tick(tick)) if tick.joined == [1, 2]);
    assert!(told.iter().any(has_joined), "the seed's strangers did not get in");
    let replies = told.iter().flat_map(|message| step(u8::MAX, message)).collect();
    [("requests", requests), ("replies", replies)]
}
