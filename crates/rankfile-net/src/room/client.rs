//! A connection that has been let in.

use std::collections::{BTreeSet, VecDeque};
use std::time::Duration;

use super::outbox::ConnectionId;

pub(super) struct Client {
    pub name: String,
    pub seat: Option<usize>,
    pub ping: Option<Duration>,
    pub heard_at: Duration,
    pub stage: Stage,
    /// Whether it has had the room's state on this connection. What it sent then may still be on its way.
    pub has_been_in_step: bool,
    /// How often a save from it did not arrive. The most reliable donor is asked first.
    pub failed_saves: u32,
    /// When it was found to differ, within a minute of the last time.
    pub desyncs: VecDeque<Duration>,
    /// The last transfer that it was told to load. An answer about an earlier one has crossed that message.
    pub last_transfer: Option<u64>,
}

pub(super) enum Stage {
    /// It has the room's state, as far as anyone knows.
    InStep(Checked),
    Needy(Need),
}

pub(super) struct Checked {
    /// It owes no checksum of an earlier tick.
    pub reported_before: u64,
    /// The last tick at which its checksum was the room's.
    pub agreed: Option<u64>,
}

pub(super) struct Need {
    pub since: Duration,
    /// The tick at which it was found to differ.
    pub desync: Option<u64>,
    /// After a desync, checksums from this tick on may still be on their way.
    pub reported_before: u64,
    /// Those whose saves are no use to it.
    pub bad_donors: BTreeSet<ConnectionId>,
    pub last_failure: String,
    pub download: Option<Download>,
}

#[derive(Default)]
pub(super) struct Download {
    pub chunks_sent: usize,
    pub window: crate::window::Window,
}

impl Need {
    pub fn new(now: Duration) -> Self {
        Self {
            since: now,
            desync: None,
            reported_before: 0,
            bad_donors: BTreeSet::new(),
            last_failure: "none came in time".into(),
            download: None,
        }
    }
}

impl Client {
    pub fn checked(&self) -> Option<&Checked> {
        match &self.stage {
            Stage::InStep(checked) => Some(checked),
            Stage::Needy(_) => None,
        }
    }

    pub fn need(&self) -> Option<&Need> {
        match &self.stage {
            Stage::InStep(_) => None,
            Stage::Needy(need) => Some(need),
        }
    }

    pub fn need_mut(&mut self) -> Option<&mut Need> {
        match &mut self.stage {
            Stage::InStep(_) => None,
            Stage::Needy(need) => Some(need),
        }
    }

    pub fn is_in_step(&self) -> bool {
        self.checked().is_some()
    }

    pub fn is_downloading(&self) -> bool {
        self.need().is_some_and(|need| need.download.is_some())
    }
}
