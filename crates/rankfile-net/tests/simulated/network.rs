//! One room, and lines to it that behave as TCP does: messages come late but in order, until the connection breaks.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use rankfile::Rng;
use rankfile_net::Transport;
use rankfile_net::room::{ConnectionId, Limits, Output, Room};
use rankfile_net::wire::{self, Request};

pub const fn ms(count: u64) -> Duration {
    Duration::from_millis(count)
}

/// One machine's way to the relay.
#[derive(Default)]
pub struct Line {
    /// Each way.
    pub delay: Duration,
    pub jitter: Duration,
    /// Each way. 0 is no limit.
    pub bytes_per_second: u64,
    pub stalled_until: Duration,
    /// Until then, no connection can be made.
    pub down_until: Duration,
    /// Changes what the machine sends.
    pub tamper: Option<Box<dyn FnMut(&mut Request) + Send>>,
    pub chunks_sent: usize,
}

/// Messages on their way, each with its time of arrival. `None` ends the connection.
#[derive(Default)]
struct Pipe {
    messages: VecDeque<(Duration, Option<Vec<u8>>)>,
    busy_until: Duration,
}

struct Connection {
    line: usize,
    id: ConnectionId,
    up: Pipe,
    down: Pipe,
    /// Nothing gets through, and neither end is told.
    is_black_hole: bool,
}

pub struct Network {
    pub now: Duration,
    pub room: Room,
    pub lines: Vec<Line>,
    connections: Vec<Connection>,
    rng: Rng,
}

#[derive(Clone)]
pub struct Shared(Arc<Mutex<Network>>);

impl Shared {
    pub fn new(seed: u64, limits: Limits) -> Self {
        Self(Arc::new(Mutex::new(Network {
            now: Duration::ZERO,
            room: room(seed, limits, Duration::ZERO),
            lines: Vec::new(),
            connections: Vec::new(),
            rng: Rng::new(seed),
        })))
    }

    pub fn lock(&self) -> MutexGuard<'_, Network> {
        self.0.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
    }

    pub fn add_line(&self, line: Line) -> Socket {
        let lines = &mut self.lock().lines;
        lines.push(line);
        Socket {
            network: self.clone(),
            line: lines.len() - 1,
            connection: None,
        }
    }
}

fn room(seed: u64, limits: Limits, now: Duration) -> Room {
    let mut rng = Rng::new(seed);
    Room::new(limits, now, move || u128::from(rng.next_u64()).to_le_bytes())
}

impl Pipe {
    fn push(&mut self, message: Option<Vec<u8>>, line: &Line, now: Duration, rng: &mut Rng) {
        let bytes = message.as_ref().map_or(0, Vec::len) as u64;
        let sending = (bytes * 1_000_000).checked_div(line.bytes_per_second).unwrap_or(0);
        self.busy_until = self.busy_until.max(now) + Duration::from_micros(sending);
        let arrival = self.busy_until + line.delay + line.jitter.mul_f64(rng.next_f64());
        self.messages.push_back((arrival, message));
    }

    fn pop(&mut self, line: &Line, now: Duration) -> Option<Option<Vec<u8>>> {
        let has_arrived = |(arrival, _): &mut (Duration, _)| now >= line.stalled_until.max(*arrival);
        self.messages.pop_front_if(has_arrived).map(|(_, message)| message)
    }
}

impl Network {
    /// Lets time pass, and has the relay do its work.
    pub fn pass(&mut self, time: Duration) {
        self.now += time;
        let now = self.now;
        for connection in self
            .connections
            .iter_mut()
            .filter(|connection| !connection.is_black_hole)
        {
            while let Some(message) = connection.up.pop(&self.lines[connection.line], now) {
                match message {
                    Some(message) => self.room.receive(connection.id, &message, now),
                    None => self.room.disconnect(connection.id, now),
                }
            }
        }
        if now >= self.room.next_deadline() {
            self.room.advance(now);
        }
        for output in self.room.outputs() {
            let (id, message) = match output {
                Output::Send(id, message) => (id, Some(message.as_ref().to_vec())),
                Output::Close(id) => (id, None),
                _ => unreachable!(),
            };
            let connection = self
                .connections
                .iter_mut()
                .rfind(|connection| connection.id == id)
                .unwrap();
            connection
                .down
                .push(message, &self.lines[connection.line], now, &mut self.rng);
        }
    }

    /// Resets a line's connections. What is on its way is lost, and both ends are told.
    pub fn cut(&mut self, line: usize) {
        for connection in self.connections.iter_mut().filter(|connection| connection.line == line) {
            connection.up.messages = [(self.now, None)].into();
            connection.down.messages = [(self.now, None)].into();
        }
    }

    pub fn swallow(&mut self, line: usize) {
        for connection in self.connections.iter_mut().filter(|connection| connection.line == line) {
            connection.is_black_hole = true;
        }
    }

    pub fn restart_relay(&mut self) {
        self.room = room(self.rng.next_u64(), Limits::default(), self.now);
        for connection in &mut self.connections {
            connection.up.messages.clear();
            connection.down.messages = [(self.now, None)].into();
            connection.up.busy_until = Duration::from_secs(1 << 30);
        }
    }
}

pub struct Socket {
    network: Shared,
    pub line: usize,
    connection: Option<usize>,
}

impl Socket {
    fn push(&mut self, message: Option<Vec<u8>>) {
        let network = &mut *self.network.lock();
        if let Some(index) = self.connection {
            let (line, now) = (&network.lines[self.line], network.now);
            network.connections[index].up.push(message, line, now, &mut network.rng);
        }
    }
}

impl Transport for Socket {
    fn connect(&mut self) {
        let network = &mut *self.network.lock();
        if network.now >= network.lines[self.line].down_until {
            self.connection = Some(network.connections.len());
            network.connections.push(Connection {
                line: self.line,
                id: network.room.connect(network.now),
                up: Pipe::default(),
                down: Pipe::default(),
                is_black_hole: false,
            });
        }
    }

    fn send(&mut self, mut message: Vec<u8>) {
        {
            let line = &mut self.network.lock().lines[self.line];
            if let Some(mut request) = wire::decode::<Request>(&message) {
                line.chunks_sent += usize::from(matches!(request, Request::Chunk { .. }));
                if let Some(tamper) = &mut line.tamper {
                    tamper(&mut request);
                    message = wire::encode(&request).into();
                }
            }
        }
        self.push(Some(message));
    }

    fn receive(&mut self) -> Result<Option<Vec<u8>>, String> {
        let network = &mut *self.network.lock();
        let connection = &mut network.connections[self.connection.ok_or("the line is down")?];
        if connection.is_black_hole {
            return Ok(None);
        }
        match connection.down.pop(&network.lines[self.line], network.now) {
            Some(None) => Err("the connection was reset".into()),
            message => Ok(message.flatten()),
        }
    }

    fn close(&mut self) {
        self.push(None);
        self.connection = None;
    }
}
