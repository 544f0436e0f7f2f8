//! The relay's side of the protocol, with no I/O and no clock of its own.
//!
//! `rankfile-relay` carries a [`Room`] over WebSocket. Use this module to carry one over something else, or to test a
//! game on a simulated network.

mod checks;
mod client;
mod door;
mod history;
mod limits;
mod outbox;
mod play;
mod seats;
mod transfer;

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use crate::wire::{self, Reply, Request, Start};
use crate::{Refusal, Token};
use limits::Allowance;
pub use limits::Limits;
pub use outbox::{ConnectionId, Message, Output};
use outbox::{Fault, Outbox};
use play::Match;

/// The longest message that a client may send. A server need not read a longer one.
pub const MAX_MESSAGE_BYTES: usize = wire::MAX_REQUEST_BYTES;

/// More than twice what a client sends unasked at the highest tick rate, with as many orders as it may.
const MESSAGES_PER_SECOND: usize = 1250;
/// The longest that a room asks to be left alone.
const LONGEST_WAIT: Duration = Duration::from_millis(50);
/// A longer time between two calls of `advance` means that the relay itself was stopped.
const LONGEST_GAP: Duration = Duration::from_secs(1);

/// One room: it takes messages and the time, and gives messages.
///
/// Tell it of each connection, message and disconnection, and call [`advance`](Self::advance) when
/// [`next_deadline`](Self::next_deadline) has come. After any call, carry out the [`outputs`](Self::outputs). The time
/// counts from any start, and never goes back. The server must drop a connection that lets too much go unsent.
pub struct Room {
    limits: Limits,
    random: Box<dyn FnMut() -> [u8; 16] + Send>,
    connections: BTreeMap<ConnectionId, Connection>,
    next_connection: u64,
    current: Option<Match>,
    advanced_at: Duration,
    out: Outbox,
}

struct Connection {
    heard_at: Duration,
    messages: Allowance,
}

impl Room {
    /// An empty room. Tokens come from `random`, which clients must be unable to predict.
    pub fn new(mut limits: Limits, now: Duration, random: impl FnMut() -> [u8; 16] + Send + 'static) -> Self {
        limits.timeout = limits.timeout.min(wire::LONGEST_TIMEOUT);
        Self {
            limits,
            random: Box::new(random),
            connections: BTreeMap::new(),
            next_connection: 0,
            current: None,
            advanced_at: now,
            out: Outbox::default(),
        }
    }

    /// Takes a new connection.
    pub fn connect(&mut self, now: Duration) -> ConnectionId {
        let id = ConnectionId(self.next_connection);
        self.next_connection += 1;
        // After a stall, all that was sent meanwhile arrives at once.
        let burst = MESSAGES_PER_SECOND as f64 * self.limits.timeout.as_secs_f64().max(1.0);
        let connection = Connection {
            heard_at: now,
            messages: Allowance::new(MESSAGES_PER_SECOND, burst as usize, now),
        };
        self.connections.insert(id, connection);
        id
    }

    /// Takes one message. If it breaks a rule, its sender is dropped.
    pub fn receive(&mut self, from: ConnectionId, message: &[u8], now: Duration) {
        let Some(connection) = self.connections.get_mut(&from) else {
            return;
        };
        connection.heard_at = now;
        if let Err(fault) = self.try_receive(from, message, now) {
            self.refuse(from, fault, now);
        }
    }

    fn try_receive(&mut self, from: ConnectionId, message: &[u8], now: Duration) -> Result<(), Fault> {
        let misbehaved = |detail: &str| Fault::new(Refusal::Misbehaved, detail);
        if message.len() > MAX_MESSAGE_BYTES {
            return Err(misbehaved("a message was too large"));
        }
        let Some(current) = self
            .current
            .as_mut()
            .filter(|current| current.clients.contains_key(&from))
        else {
            return self.greet(from, message, now);
        };
        let request = wire::decode(message).ok_or_else(|| misbehaved("a message was malformed"))?;
        if request == Request::Leave {
            tracing::info!(connection = from.0, "left");
            current.remove(from, true, now);
            self.connections.remove(&from);
            self.out.close(from);
            return Ok(());
        }
        let was_asked_for = current.take(from, request, now, &mut self.out)?;
        let connection = self.connections.get_mut(&from).expect("a client is connected");
        // A long message counts as several, which limits the bytes too.
        if !was_asked_for && !connection.messages.try_spend(1 + message.len() / 2048, now) {
            return Err(misbehaved("messages came too often"));
        }
        Ok(())
    }

    fn greet(&mut self, id: ConnectionId, message: &[u8], now: Duration) -> Result<(), Fault> {
        let mut hello = door::read_hello(message)?;
        self.end_match_if_over(now);
        let (seat, start) = match &self.current {
            Some(current) => (current.place_for(&hello)?, current.start_for(&hello)),
            None if !hello.may_open => return Err(Fault::new(Refusal::Empty, "the room is empty")),
            None => {
                // A player of a match that is gone need not be turned away first: that would let others open the room.
                hello.token.take_if(|_| hello.former_seat.is_some());
                let match_id = u128::from_le_bytes((self.random)()) as u64;
                let opened = Match::new(match_id, &hello, self.limits.clone(), now);
                let seat = opened.place_for(&hello)?;
                tracing::info!(build = ?hello.game.build, tick = hello.tick, "opened");
                self.current = Some(opened);
                (seat, Start::Open)
            }
        };
        if let Some(earlier) = seat.and_then(|seat| self.current.as_ref()?.holder_of(seat)) {
            let detail = "the seat was taken by another connection that has its token";
            self.refuse(earlier, Fault::new(Refusal::Replaced, detail), now);
        }
        let seat = seat.map(|seat| (seat, hello.token.unwrap_or_else(|| Token((self.random)()))));
        let current = self.current.as_mut().expect("a match is open");
        current.admit(id, hello, (seat, start), now, &mut self.out);
        Ok(())
    }

    /// Takes note that a connection has ended. Its seat is kept.
    pub fn disconnect(&mut self, id: ConnectionId, now: Duration) {
        if self.forget(id, now) {
            tracing::info!(connection = id.0, "cut off");
        }
    }

    fn forget(&mut self, id: ConnectionId, now: Duration) -> bool {
        if let Some(current) = &mut self.current {
            current.remove(id, false, now);
        }
        self.connections.remove(&id).is_some()
    }

    fn refuse(&mut self, id: ConnectionId, Fault { reason, detail }: Fault, now: Duration) {
        if self.forget(id, now) {
            tracing::info!(connection = id.0, ?reason, "dropped: {detail}");
            self.out.send(id, &Reply::Refused { reason, detail });
            self.out.close(id);
        }
    }

    /// Sends the ticks that are due, and drops those who have been silent for too long.
    pub fn advance(&mut self, now: Duration) {
        let gap = now.saturating_sub(std::mem::replace(&mut self.advanced_at, now));
        if gap > LONGEST_GAP {
            self.skip(gap - LONGEST_WAIT, now);
        }
        let timeout = self.limits.timeout;
        let mut faults = Vec::new();
        for (&id, connection) in &self.connections {
            if now.saturating_sub(connection.heard_at) > timeout {
                faults.push((
                    id,
                    Fault::new(Refusal::TooSlow, format!("nothing was heard for {timeout:?}")),
                ));
            }
        }
        if let Some(current) = &mut self.current {
            faults.extend(current.advance(now, &mut self.out));
        }
        for (id, fault) in faults {
            self.refuse(id, fault, now);
        }
        self.end_match_if_over(now);
    }

    /// Holds the relay's own absence against nobody.
    fn skip(&mut self, lost: Duration, now: Duration) {
        for connection in self.connections.values_mut() {
            connection.heard_at = now;
        }
        if let Some(current) = &mut self.current {
            current.skip(lost);
        }
    }

    fn end_match_if_over(&mut self, now: Duration) {
        if let Some(ended) = self.current.take_if(|current| current.is_over(now)) {
            tracing::info!(tick = ended.history.next_tick(), "ended");
            for id in ended.clients.into_keys() {
                self.refuse(id, Fault::new(Refusal::Ended, "the match has ended"), now);
            }
        }
    }

    /// Ends the match and every connection, because the relay is shutting down.
    pub fn close(&mut self, now: Duration) {
        self.current = None;
        while let Some(&id) = self.connections.keys().next() {
            self.refuse(id, Fault::new(Refusal::Closed, "the relay is shutting down"), now);
        }
    }

    /// When [`advance`](Self::advance) is next due.
    pub fn next_deadline(&self) -> Duration {
        let latest = self.advanced_at + LONGEST_WAIT;
        let next_tick = self.current.as_ref().and_then(Match::next_tick_at);
        next_tick.map_or(latest, |due| due.min(latest))
    }

    /// Hands out what is to be done, in order.
    pub fn outputs(&mut self) -> impl Iterator<Item = Output> {
        self.out.outputs.drain(..)
    }

    /// Whether it has no connection and keeps no seat, and so may be dropped.
    pub fn is_empty(&self) -> bool {
        self.connections.is_empty() && self.current.is_none()
    }
}

impl fmt::Debug for Room {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Room")
            .field("connections", &self.connections.len())
            .finish_non_exhaustive()
    }
}
