//! What a room wants done on the network.

use std::collections::VecDeque;

use bytes::Bytes;

use crate::Refusal;
use crate::wire::{self, Reply};

/// One connection to a [`Room`](super::Room). An older connection is the lesser.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ConnectionId(pub(super) u64);

/// Something for the server to do.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Output {
    /// Send a message, after those before it.
    Send(ConnectionId, Message),
    /// Close a connection once its messages are sent. The room has forgotten it.
    Close(ConnectionId),
}

/// The bytes of one message to a client. Clones share them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Message(pub(crate) Bytes);

impl AsRef<[u8]> for Message {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

/// Why a client is to be dropped.
pub(super) struct Fault {
    pub reason: Refusal,
    pub detail: String,
}

impl Fault {
    pub fn new(reason: Refusal, detail: impl Into<String>) -> Self {
        let detail = detail.into();
        Self { reason, detail }
    }

    pub fn out_of_turn(what: &str) -> Self {
        Self::new(Refusal::Misbehaved, format!("{what} came out of turn"))
    }
}

#[derive(Default)]
pub(super) struct Outbox {
    pub outputs: VecDeque<Output>,
}

impl Outbox {
    pub fn send(&mut self, to: ConnectionId, reply: &Reply) {
        self.send_encoded(to, wire::encode(reply));
    }

    pub fn send_encoded(&mut self, to: ConnectionId, bytes: Bytes) {
        self.outputs.push_back(Output::Send(to, Message(bytes)));
    }

    pub fn close(&mut self, id: ConnectionId) {
        self.outputs.push_back(Output::Close(id));
    }
}
