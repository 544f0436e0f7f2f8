//! Why a relay ends a connection.

use serde::{Deserialize, Serialize};

/// Why a relay turned a client away or dropped it. A message with the details comes with it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Refusal {
    /// The relay speaks another version of the protocol.
    Protocol,
    /// The room was opened by another build of the game.
    Build,
    /// The room was opened with other data files or scripts.
    Content,
    /// The room was opened with another number of seats, tick rate or interval of checks.
    Settings,
    /// The room has another secret.
    Secret,
    /// The token is to no seat of this room.
    Token,
    /// The room has no seat or place to watch, or the relay has no room.
    Full,
    /// Another connection came with this seat's token.
    Replaced,
    /// Nobody in the room could give a save that loads here and has the room's checksum.
    NoSave,
    /// A message was malformed, too large, out of turn, or one too many.
    Misbehaved,
    /// The client was silent or slow for too long. A session rejoins by itself.
    TooSlow,
    /// The relay is shutting down. A session rejoins by itself.
    Closed,
    /// The match has ended, because nobody had its state. A session rejoins by itself, and may open the room anew.
    Ended,
    /// The room is empty, and the client would first leave it to those who have a match's state. A session waits for
    /// them, and rejoins by itself.
    Empty,
    /// The client's state differed from the room's again and again.
    Differs,
}
