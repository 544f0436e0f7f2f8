//! What a session tells the program around it. None of this may reach the simulation.

use std::fmt;

use rankfile::{Replay, Save};

/// Something that happened during [`Session::advance`](crate::Session::advance).
#[derive(Debug)]
#[non_exhaustive]
pub enum Notice {
    /// The relay has let this client in, for the first time or again. Its seat and token are known.
    Connected,
    /// The connection is lost, and the session has begun to rejoin.
    #[non_exhaustive]
    Disconnected {
        /// Why, in words.
        cause: String,
    },
    /// While this client was away, its seat went to someone else or the match ended. It joins as a newcomer.
    #[non_exhaustive]
    SeatLost {
        /// How many of its orders may not have run. They are not sent again.
        orders: usize,
    },
    /// The world's state was replaced by the room's, and its local components are gone.
    #[non_exhaustive]
    Loaded {
        /// The tick of that state.
        tick: u64,
        /// The recording up to here, if it has any tick. A new one has begun.
        replay: Option<Box<Replay>>,
    },
    /// This client's state differed from the room's, and has been put right. Compare the saves with `rankfile diff`.
    #[non_exhaustive]
    Desync {
        /// The first checked tick that differed. The saves are of this tick, or of a later one if it was too long ago.
        tick: u64,
        /// This client's state.
        ours: Save,
        /// The room's.
        theirs: Save,
    },
    /// A system, script or command failed in a tick that is now confirmed. The rest of the tick ran.
    Failed(rankfile::Error),
}

/// What a session is doing. It displays as a plain message for the player.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// The relay has yet to answer.
    Connecting,
    /// The connection was lost, and the session is rejoining.
    Reconnecting,
    /// The room's state is on its way.
    #[non_exhaustive]
    Loading {
        /// The bytes so far.
        received: u64,
        /// The bytes in all, or 0 while that is unknown.
        total: u64,
    },
    /// The world runs past ticks as fast as it can.
    #[non_exhaustive]
    CatchingUp {
        /// How many are left.
        ticks: u64,
    },
    /// The world is in step with the room.
    Running,
    /// The relay has been silent for a while.
    Stalled,
    /// The session has left or failed, and no tick will run again.
    Ended,
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Connecting => f.write_str("connecting"),
            Self::Reconnecting => f.write_str("connection lost, rejoining"),
            Self::Loading { total: 0, .. } => f.write_str("waiting for the state of the match"),
            Self::Loading { received, total } => write!(f, "loading the match: {}%", received * 100 / total),
            Self::CatchingUp { ticks } => write!(f, "catching up: {ticks} ticks to go"),
            Self::Running => f.write_str("playing"),
            Self::Stalled => f.write_str("waiting for the relay"),
            Self::Ended => f.write_str("ended"),
        }
    }
}
