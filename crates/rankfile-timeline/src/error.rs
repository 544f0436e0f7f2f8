//! The crate's errors. Each names the thing, the cause and the fix.

/// Why a timeline cannot do what was asked.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message explains its fields")]
pub enum Error {
    /// The world was run or restored from outside.
    #[error(
        "the world is at tick {found}, and the session left it at {expected}: let only the session run or restore it"
    )]
    #[non_exhaustive]
    Moved { found: u64, expected: u64 },

    /// The world was given other content.
    #[error("the content was reloaded during a match: reload only between matches")]
    #[non_exhaustive]
    Reloaded {},

    /// The schedule counted no tick.
    #[error("the schedule did not run one tick: pass the simulation, not a presentation")]
    #[non_exhaustive]
    NoTick {},

    /// There is no state to go back to. Nothing has changed.
    #[error("cannot go back to tick {tick}: it must be unconfirmed, within the depth, and kept before it ran")]
    #[non_exhaustive]
    NotKept { tick: u64 },

    /// The world refused.
    #[error(transparent)]
    World(#[from] rankfile::Error),
}
