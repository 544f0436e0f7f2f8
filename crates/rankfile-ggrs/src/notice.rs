//! What a session tells the program around it. None of this may reach the simulation.

use std::net::SocketAddr;

use rankfile::Save;

/// Something that happened during [`Session::advance`](crate::Session::advance).
#[derive(Debug)]
#[non_exhaustive]
pub enum Notice<A = SocketAddr> {
    /// A peer has answered. The match begins when all have.
    Connected(A),
    /// A peer has been silent for a quarter of the [timeout](crate::Settings::timeout).
    Interrupted(A),
    /// An interrupted peer has been heard again.
    Resumed(A),
    /// A peer has been dropped for good. [`Session::status`](crate::Session::status) tells whether
    /// the match goes on.
    Disconnected(A),
    /// The world has begun to wait for a peer's input. See [`Status::Stalled`].
    Stalled,
    /// This machine runs ahead of its peers, and the session will sit out some ticks to let them catch up.
    #[non_exhaustive]
    Ahead {
        /// How many.
        ticks: u32,
    },
    /// The machines' states differ. The match goes on, and the other players get this notice too.
    /// It comes again only if a peer reports an earlier tick.
    #[non_exhaustive]
    Desync {
        /// The first compared tick that is known to differ.
        tick: u64,
        /// This machine's state at that tick, to set against another's with [`Dump::diff`](rankfile::Dump::diff).
        save: Save,
    },
    /// A system, script or command failed in a tick that is now confirmed. The rest of the tick ran.
    Failed(rankfile::Error),
}

/// What the last call of [`Session::advance`](crate::Session::advance) did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// No tick has run yet: not every peer has answered.
    Connecting,
    /// The world moved on.
    Running,
    /// No new tick ran: the world is at the prediction limit, or a spectator has no more inputs.
    Stalled,
    /// No tick ran, so that slower peers catch up.
    Yielding,
    /// The match is over, and no tick will run again.
    Ended,
}
