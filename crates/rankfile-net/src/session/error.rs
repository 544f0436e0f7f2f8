//! The crate's errors. Each names the thing, the cause and the fix.

use std::fmt;

use crate::Refusal;

/// Why a session cannot start or go on.
#[derive(Clone, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message explains its fields")]
pub enum Error {
    /// The settings or the arguments of a call are wrong, or the world was changed from outside.
    #[error("{reason}")]
    #[non_exhaustive]
    Usage { reason: String },

    /// An input or an order cannot be sent. Nothing has changed, and the session goes on.
    #[error("a value of type `{name}` cannot be sent: {reason}")]
    #[non_exhaustive]
    Unsendable { name: &'static str, reason: String },

    /// The relay will not have this client.
    #[error("refused: {detail}")]
    #[non_exhaustive]
    Refused { reason: Refusal, detail: String },

    /// No attempt to connect succeeded within [`Settings::give_up_after`](crate::Settings::give_up_after).
    #[error("cannot reach the relay: {cause}. Check its address, and that it runs")]
    #[non_exhaustive]
    Unreachable { cause: String },

    /// The room's state has not arrived in two minutes of loading, over several connections.
    #[error("cannot load the match in two minutes: {cause}. Use a faster connection, or make the game's state smaller")]
    #[non_exhaustive]
    NotLoaded { cause: String },

    /// What answers is no relay, or a faulty one.
    #[error("the relay sent {what}: check that the address is that of a rankfile relay")]
    #[non_exhaustive]
    Garbled { what: &'static str },

    /// The world refused.
    #[error(transparent)]
    World(#[from] rankfile::Error),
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
