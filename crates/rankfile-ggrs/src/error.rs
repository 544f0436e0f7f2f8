//! The crate's errors. Each names the thing, the cause and the fix.

use std::fmt;
use std::net::SocketAddr;
use std::sync::Arc;

use rankfile::Difference;

/// Why a session cannot start or go on.
#[derive(Clone, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message explains its fields")]
pub enum Error {
    /// The settings, the seats or the arguments of a call are wrong. Nothing has changed.
    #[error("{reason}")]
    #[non_exhaustive]
    Usage { reason: String },

    /// An input cannot be sent. Nothing has changed.
    #[error("an input of type `{name}` cannot be sent: {reason}")]
    #[non_exhaustive]
    Input { name: &'static str, reason: String },

    /// A peer has loaded other files.
    #[error("player {player} has different content: every machine must load the same data files and scripts")]
    #[non_exhaustive]
    DifferentContent { player: usize },

    /// A peer has the same content, and began with another world.
    #[error(
        "player {player} has a different starting state: every machine must build the same world, from the same seed, with the same version of the game"
    )]
    #[non_exhaustive]
    DifferentStart { player: usize },

    /// A peer compares checksums at other ticks.
    #[error("player {player} has `Settings::check_every` at {theirs} and this machine at {ours}: make them equal")]
    #[non_exhaustive]
    DifferentChecks { player: usize, ours: u16, theirs: u16 },

    /// In a sync test, the same inputs gave two states. The first run is on the left of each difference.
    #[error(
        "the state at tick {tick} came out differently after a rollback, so a system depends on something that is not state{}",
        differences.first().map(|first| format!(": {first}")).unwrap_or_default()
    )]
    #[non_exhaustive]
    NotDeterministic { tick: u64, differences: Vec<Difference> },

    /// A spectator has lost inputs that it had yet to run. Only a host on rankfile-ggrs 0.1.0 can cause this.
    #[error("the host sent more ticks at once than a spectator can hold: run the same version of the game on both")]
    #[non_exhaustive]
    LeftBehind {},

    /// The operating system refused the address.
    #[error("cannot bind {address}: {cause}")]
    #[non_exhaustive]
    Bind {
        address: SocketAddr,
        cause: Arc<std::io::Error>,
    },

    /// The world refused.
    #[error(transparent)]
    World(#[from] rankfile::Error),

    /// While connecting, the operating system refused all that a [`UdpSocket`](crate::UdpSocket) sent to
    /// a peer, for the length of the [timeout](crate::Settings::timeout).
    #[error("cannot send to {address}: {cause}. Check the peer's address, and bind one that can reach it")]
    #[non_exhaustive]
    Send {
        address: SocketAddr,
        cause: Arc<std::io::Error>,
    },
}

/// The message, since this is what `unwrap` and a `main` that returns the error print.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl From<rankfile_timeline::Error> for Error {
    fn from(error: rankfile_timeline::Error) -> Self {
        match error {
            rankfile_timeline::Error::World(error) => Self::World(error),
            misuse => Self::usage(misuse),
        }
    }
}

impl Error {
    pub(crate) fn usage(reason: impl ToString) -> Self {
        Self::Usage {
            reason: reason.to_string(),
        }
    }
}
