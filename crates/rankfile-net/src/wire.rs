//! The messages, and their encoding by postcard. Not part of the API: tests and tools that speak for a client use it.
//!
//! Two things never change, so that any two versions can tell that they differ: `Hello` is the first variant and begins
//! with the version, and `Refused` is the first variant and `Refusal::Protocol` its first reason.
#![allow(missing_docs, clippy::missing_errors_doc)]

use std::ops::RangeInclusive;
use std::time::Duration;

use bytes::Bytes;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::room::Message;
use crate::{Member, Refusal, Token};

pub const VERSION: u32 = 1;

pub const MAX_INPUT_BYTES: usize = 1024;
pub const MAX_ORDER_BYTES: usize = 64 * 1024;
/// The longest message to a relay.
pub const MAX_REQUEST_BYTES: usize = MAX_ORDER_BYTES + 64;
/// The longest message to a client: more than a tick in which every seat spends all that it may on orders.
pub const MAX_REPLY_BYTES: usize = 8 << 20;
pub const MAX_NAME_BYTES: usize = 64;
/// Of a build or a secret.
pub const MAX_TEXT_BYTES: usize = 256;
pub const SEATS: RangeInclusive<usize> = 1..=32;
pub const TICK_RATES: RangeInclusive<u32> = 1..=240;
pub const CHECK_INTERVALS: RangeInclusive<u32> = 1..=600;
/// Leaves room to count on without overflow.
pub const MAX_START_TICK: u64 = 1 << 48;
/// A longer timeout counts as this one, which can be added to any time.
pub const LONGEST_TIMEOUT: Duration = Duration::from_secs(365 * 24 * 3600);

/// The [cost](order_cost) of the orders that a client may have sent and not yet seen run.
pub const ORDER_WINDOW: usize = 2 * MAX_ORDER_BYTES;
/// A save travels in pieces of this size, between the other messages.
pub const CHUNK_BYTES: usize = 16 * 1024;

/// What an order counts towards the limits. The floor limits their number.
pub fn order_cost(bytes: &[u8]) -> usize {
    bytes.len().max(512)
}

/// How far past the room's tick an input may be.
pub fn max_lead(tick_rate: u32) -> u64 {
    2 * u64::from(tick_rate) + 64
}

/// Whether a name is short enough, and safe to print.
pub fn is_valid_name(name: &str) -> bool {
    name.len() <= MAX_NAME_BYTES && !name.contains(char::is_control)
}

/// What all clients of a room must have in common.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Game {
    pub build: String,
    pub content: Option<u128>,
    pub seats: usize,
    pub tick_rate: u32,
    pub check_every: u32,
}

impl Game {
    /// The time that a number of ticks takes, rounded up.
    pub fn duration_of(&self, ticks: u64) -> Duration {
        Duration::from_nanos_u128((u128::from(ticks) * 1_000_000_000).div_ceil(self.tick_rate.into()))
    }

    /// The whole ticks that fit into a time.
    pub fn ticks_in(&self, time: Duration) -> u64 {
        (time.as_nanos() * u128::from(self.tick_rate) / 1_000_000_000) as u64
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hello {
    pub version: u32,
    pub game: Game,
    pub secret: String,
    pub name: String,
    pub is_spectator: bool,
    pub token: Option<Token>,
    /// The seat that it would like, if that is free.
    pub former_seat: Option<usize>,
    /// Its confirmed tick.
    pub tick: u64,
    /// The match to which its state belongs, if any.
    pub match_id: Option<u64>,
    /// Whether its state may become that of an empty room.
    pub may_open: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Request {
    Hello(Box<Hello>),
    Input {
        tick: u64,
        bytes: Bytes,
    },
    Order {
        sequence: u64,
        bytes: Bytes,
    },
    /// Of the confirmed state before `tick` runs.
    Checksum {
        tick: u64,
        checksum: u128,
    },
    Ping {
        sent_at: u64,
        round_trip_ms: u16,
    },
    /// The next piece of a save that was asked for.
    Chunk {
        transfer: u64,
        total: u64,
        bytes: Bytes,
    },
    /// In place of a save that was asked for. No reason means that it no longer has that tick.
    CannotSave {
        transfer: u64,
        reason: Option<String>,
    },
    ChunkReceived {
        transfer: u64,
    },
    Loaded {
        transfer: u64,
    },
    Rejected {
        transfer: u64,
        reason: String,
    },
    Leave,
}

/// Where a client's state comes from.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Start {
    /// Its state is the room's first.
    Open,
    /// Its state is good, and the ticks follow from there.
    Resume,
    /// A save will follow.
    Load,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Welcome {
    pub match_id: u64,
    pub seat: Option<(usize, Token)>,
    /// The sequence number that the seat's next order must have.
    pub next_order: u64,
    pub start: Start,
}

/// One seat in one tick.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Slot {
    Free,
    Away,
    Missing,
    /// The input of the tick before.
    Same,
    Input(Bytes),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SeatOrder {
    pub seat: usize,
    pub sequence: u64,
    pub bytes: Bytes,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tick {
    pub number: u64,
    /// By seat. Those past the end are free.
    pub slots: Vec<Slot>,
    /// The seats that have a new holder.
    pub joined: Vec<usize>,
    /// By seat, then sequence.
    pub orders: Vec<SeatOrder>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Reply {
    Refused {
        reason: Refusal,
        detail: String,
    },
    Welcome(Welcome),
    Tick(Tick),
    Pong {
        sent_at: u64,
        /// The room's tick when the ping arrived, in thousandths.
        clock: u64,
        /// The seat's orders before this one have run.
        next_order: u64,
    },
    Roster(Vec<Member>),
    /// The client's checksum of that tick is not the room's. The ticks stop until a save has begun.
    Desync {
        tick: u64,
    },
    SaveWanted {
        transfer: u64,
        tick: u64,
    },
    SaveUnwanted {
        transfer: u64,
    },
    ChunkReceived {
        transfer: u64,
    },
    /// Replaces any save that is on its way. The ticks follow from `tick`.
    SaveBegins {
        transfer: u64,
        tick: u64,
        checksum: u128,
        total: u64,
    },
    Chunk(Bytes),
}

pub fn encode(message: &impl Serialize) -> Bytes {
    postcard::to_allocvec(message)
        .expect("every message can be encoded")
        .into()
}

/// `None` unless the bytes are exactly one message.
pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    let (message, rest) = postcard::take_from_bytes(bytes).ok()?;
    rest.is_empty().then_some(message)
}

/// With no copy.
pub fn into_bytes(message: Message) -> Bytes {
    message.0
}

/// The version of a `Hello`, whatever else it holds.
pub fn version_of(bytes: &[u8]) -> Option<u32> {
    let ((variant, version), _) = postcard::take_from_bytes::<(u32, u32)>(bytes).ok()?;
    (variant == 0).then_some(version)
}
