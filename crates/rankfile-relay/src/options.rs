//! What the operator of a relay chooses.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use crate::Limits;

/// How a [`Relay`](crate::Relay) behaves.
///
/// ```
/// let mut options = rankfile_relay::Options::default();
/// options.files = Some("site".into());
/// options.limits.spectators = 4;
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// A folder whose files are served over HTTP, such as a game's page. By default none.
    pub files: Option<PathBuf>,
    /// The most rooms, by default 128.
    pub rooms: usize,
    /// The most connections of any kind, by default 1,000.
    pub connections: usize,
    /// The most bytes that may wait to be sent to one client, by default 16 MiB.
    pub unsent_bytes: usize,
    /// The threads that carry the rooms, by default 1.
    pub threads: NonZeroUsize,
    /// The limits of each room.
    pub limits: Limits,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            files: None,
            rooms: 128,
            connections: 1000,
            unsent_bytes: 16 << 20,
            threads: NonZeroUsize::MIN,
            limits: Limits::default(),
        }
    }
}
