//! One match in a room: its clients, its seats and its clock. The clock runs while some client has the state.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use super::checks::Checks;
use super::client::{Checked, Client, Need, Stage};
use super::history::History;
use super::outbox::{ConnectionId, Fault, Outbox};
use super::seats::{self, Holder, Seat};
use super::transfer::Transfers;
use super::{Limits, door};
use crate::wire::{self, Game, Hello, Reply, Request, Start, Welcome};
use crate::{Member, Presence, Refusal, Token};

const HISTORY: Duration = Duration::from_secs(60);
/// Between rosters, after a change and when only the pings have changed.
const ROSTER_AT_MOST: Duration = Duration::from_millis(100);
const ROSTER_AT_LEAST: Duration = Duration::from_secs(2);

pub(super) struct Match {
    id: u64,
    secret: String,
    pub game: Game,
    pub limits: Limits,
    pub start_tick: u64,
    pub clients: BTreeMap<ConnectionId, Client>,
    seats: Vec<Seat>,
    clock: Clock,
    pub history: History,
    pub checks: Checks,
    pub transfers: Transfers,
    pub is_roster_stale: bool,
    roster_sent_at: Duration,
}

#[derive(Clone, Copy)]
enum Clock {
    /// `tick` began at `time`, and is sent when it ends.
    Running {
        tick: u64,
        time: Duration,
    },
    StoppedSince(Duration),
}

impl Match {
    /// Its first client must be the one that said `hello`.
    pub fn new(id: u64, hello: &Hello, limits: Limits, now: Duration) -> Self {
        Self {
            id,
            secret: hello.secret.clone(),
            game: hello.game.clone(),
            limits,
            start_tick: hello.tick,
            clients: BTreeMap::new(),
            seats: (0..hello.game.seats).map(|_| Seat::new(now)).collect(),
            clock: Clock::StoppedSince(now),
            history: History::new(
                hello.tick,
                hello.game.ticks_in(HISTORY).max(2 * u64::from(hello.game.check_every)),
            ),
            checks: Checks::default(),
            transfers: Transfers::default(),
            is_roster_stale: true,
            roster_sent_at: Duration::ZERO,
        }
    }

    pub fn client(&mut self, id: ConnectionId) -> &mut Client {
        self.clients.get_mut(&id).expect("only clients get this far")
    }

    /// The seat that a client would get, which is `None` for a spectator.
    pub fn place_for(&self, hello: &Hello) -> Result<Option<usize>, Fault> {
        door::check(hello, &self.secret, &self.game)?;
        if hello.is_spectator {
            let limit = self.limits.spectators;
            if self.clients.values().filter(|client| client.seat.is_none()).count() >= limit {
                let detail = format!("the room has its limit of {limit} spectators: try again later");
                return Err(Fault::new(Refusal::Full, detail));
            }
            return Ok(None);
        }
        if hello.token.is_some() {
            let seat = self.seats.iter().position(|seat| seat.token == hello.token);
            return seat.map(Some).ok_or_else(door::wrong_token);
        }
        seats::free_seat(&self.seats, hello.former_seat)
            .map(Some)
            .ok_or_else(|| {
                let detail = format!("all {} seats are taken: watch, or name another room", self.seats.len());
                Fault::new(Refusal::Full, detail)
            })
    }

    pub fn holder_of(&self, seat: usize) -> Option<ConnectionId> {
        match self.seats[seat].holder {
            Holder::Connected(id) => Some(id),
            _ => None,
        }
    }

    pub fn start_for(&self, hello: &Hello) -> Start {
        if hello.match_id == Some(self.id) && self.history.reaches(hello.tick) {
            Start::Resume
        } else {
            Start::Load
        }
    }

    pub fn admit(
        &mut self,
        id: ConnectionId,
        hello: Hello,
        (seat, start): (Option<(usize, Token)>, Start),
        now: Duration,
        out: &mut Outbox,
    ) {
        let mut next_order = 0;
        if let Some((index, token)) = seat {
            let seat = &mut self.seats[index];
            seat.holder = Holder::Connected(id);
            seat.token = Some(token);
            seat.name.clone_from(&hello.name);
            next_order = seat.next_order;
        }
        let welcome = Welcome {
            match_id: self.id,
            seat,
            next_order,
            start,
        };
        out.send(id, &Reply::Welcome(welcome));
        let stage = if start == Start::Load {
            Stage::Needy(Need::new(now))
        } else {
            for tick in self.history.since(hello.tick) {
                out.send_encoded(id, tick.clone());
            }
            Stage::InStep(Checked {
                reported_before: hello.tick + u64::from(start == Start::Resume),
                agreed: None,
            })
        };
        let client = Client {
            name: hello.name,
            seat: seat.map(|(index, _)| index),
            ping: None,
            heard_at: now,
            stage,
            has_been_in_step: start != Start::Load,
            failed_saves: 0,
            desyncs: VecDeque::new(),
            last_transfer: None,
        };
        tracing::info!(connection = id.0, name = ?client.name, seat = client.seat, ?start, "joined");
        self.clients.insert(id, client);
        self.is_roster_stale = true;
        self.start_or_stop_clock(now);
    }

    /// A player who leaves on purpose gives up the seat.
    pub fn remove(&mut self, id: ConnectionId, is_on_purpose: bool, now: Duration) {
        let Some(client) = self.clients.remove(&id) else { return };
        if let Some(index) = client.seat {
            let seat = &mut self.seats[index];
            seat.cut_off(now);
            if is_on_purpose {
                seat.vacate();
                seat.token = None;
            }
        }
        self.checks.withdraw(id);
        self.is_roster_stale = true;
        self.start_or_stop_clock(now);
    }

    /// Returns whether the room had asked for the message, which then does not count towards the rate.
    pub fn take(&mut self, id: ConnectionId, request: Request, now: Duration, out: &mut Outbox) -> Result<bool, Fault> {
        self.client(id).heard_at = now;
        match request {
            Request::Hello(_) | Request::Leave => return Err(Fault::out_of_turn("a hello")),
            Request::Input { tick, bytes } => {
                let (next_tick, max_lead) = (self.history.next_tick(), wire::max_lead(self.game.tick_rate));
                self.seat_of(id)?.take_input(tick, bytes, next_tick, max_lead)?;
            }
            Request::Order { sequence, bytes } => self.seat_of(id)?.take_order(sequence, bytes)?,
            Request::Checksum { tick, checksum } => return self.take_checksum(id, (tick, checksum), now, out),
            Request::Ping { sent_at, round_trip_ms } => {
                let client = self.client(id);
                client.ping = Some(Duration::from_millis(round_trip_ms.into()));
                let seat = client.seat;
                let pong = Reply::Pong {
                    sent_at,
                    clock: self.clock_in_thousandths(now),
                    next_order: seat.map_or(0, |seat| self.seats[seat].next_order),
                };
                out.send(id, &pong);
            }
            Request::Chunk { transfer, total, bytes } => {
                return self.take_chunk(id, (transfer, total, bytes), now, out);
            }
            Request::CannotSave { transfer, reason } => self.take_cannot_save(id, transfer, reason, out)?,
            Request::ChunkReceived { transfer } => return self.take_chunk_received(id, transfer, now, out),
            Request::Loaded { transfer } => self.take_loaded(id, transfer)?,
            Request::Rejected { transfer, reason } => self.take_rejected(id, transfer, &reason)?,
        }
        Ok(false)
    }

    /// No message names a seat, so none can speak for another.
    fn seat_of(&mut self, id: ConnectionId) -> Result<&mut Seat, Fault> {
        let client = self.client(id);
        match client.seat {
            Some(seat) if client.has_been_in_step => Ok(&mut self.seats[seat]),
            _ => Err(Fault::out_of_turn("an input or order")),
        }
    }

    fn start_or_stop_clock(&mut self, now: Duration) {
        let tick = self.history.next_tick();
        match (self.clock, self.clients.values().any(Client::is_in_step)) {
            (Clock::Running { .. }, false) => self.clock = Clock::StoppedSince(now),
            (Clock::StoppedSince(_), true) => self.clock = Clock::Running { tick, time: now },
            _ => {}
        }
    }

    fn clock_in_thousandths(&self, now: Duration) -> u64 {
        match self.clock {
            Clock::Running { tick, time } => tick * 1000 + self.game.ticks_in(now.saturating_sub(time) * 1000),
            Clock::StoppedSince(_) => self.history.next_tick() * 1000,
        }
    }

    pub fn next_tick_at(&self) -> Option<Duration> {
        match self.clock {
            Clock::Running { tick, time } => Some(time + self.game.duration_of(self.history.next_tick() + 1 - tick)),
            Clock::StoppedSince(_) => None,
        }
    }

    /// Leaves out a time in which the relay itself did not run.
    pub fn skip(&mut self, lost: Duration) {
        if let Clock::Running { time, .. } = &mut self.clock {
            *time += lost;
        }
    }

    /// Sends all that is due. Returns the clients to drop.
    pub fn advance(&mut self, now: Duration, out: &mut Outbox) -> Vec<(ConnectionId, Fault)> {
        for seat in &mut self.seats {
            if matches!(seat.holder, Holder::AwaySince(since) if now.saturating_sub(since) > self.limits.seat_kept) {
                seat.vacate();
                self.is_roster_stale = true;
            }
        }
        while self.next_tick_at().is_some_and(|due| due <= now) {
            self.send_tick(now, out);
        }
        self.checks.forget_before(self.history.first_tick());
        self.count_votes(now, out);
        self.start_or_stop_clock(now);
        let faults = self.advance_transfer(now, out);
        let pause = if self.is_roster_stale {
            ROSTER_AT_MOST
        } else {
            ROSTER_AT_LEAST
        };
        if now >= self.roster_sent_at + pause {
            self.send_roster(now, out);
        }
        faults
    }

    fn send_tick(&mut self, now: Duration, out: &mut Outbox) {
        let tick = seats::make_tick(&mut self.seats, self.history.next_tick(), now);
        let bytes = wire::encode(&Reply::Tick(tick));
        for (&id, client) in &self.clients {
            if client.is_in_step() || client.is_downloading() {
                out.send_encoded(id, bytes.clone());
            }
        }
        self.history.push(bytes);
    }

    fn send_roster(&mut self, now: Duration, out: &mut Outbox) {
        let mut roster = Vec::new();
        for client in self.clients.values() {
            roster.push(Member {
                name: client.name.clone(),
                seat: client.seat,
                presence: if client.is_in_step() {
                    Presence::Present
                } else {
                    Presence::Loading
                },
                ping: client.ping,
            });
        }
        for (index, seat) in self.seats.iter().enumerate() {
            if matches!(seat.holder, Holder::AwaySince(_)) {
                roster.push(Member {
                    name: seat.name.clone(),
                    seat: Some(index),
                    presence: Presence::Away,
                    ping: None,
                });
            }
        }
        roster.sort_by_key(|member| (member.seat.is_none(), member.seat));
        let bytes = wire::encode(&Reply::Roster(roster));
        for &id in self.clients.keys() {
            out.send_encoded(id, bytes.clone());
        }
        (self.is_roster_stale, self.roster_sent_at) = (false, now);
    }

    /// Whether the state is lost: nobody here has it, and nobody who has it can be waited for.
    pub fn is_over(&self, now: Duration) -> bool {
        let Clock::StoppedSince(since) = self.clock else {
            return false;
        };
        // One who is downloading a whole save is about to have the state.
        if self
            .clients
            .values()
            .any(|client| client.is_in_step() || client.is_downloading())
        {
            return false;
        }
        let may_return = self
            .seats
            .iter()
            .any(|seat| matches!(seat.holder, Holder::AwaySince(_)));
        let players = self.clients.values().filter(|client| client.seat.is_some());
        let keeps_a_player_waiting = players
            .filter_map(Client::need)
            .any(|need| now > since.max(need.since) + self.limits.timeout);
        !may_return || keeps_a_player_waiting
    }
}
