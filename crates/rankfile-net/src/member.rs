//! Who is in a room, and the proof that a seat is theirs.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use subtle::ConstantTimeEq;

/// A player or spectator, as a list on the screen shows them. None of this may reach the simulation.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Member {
    /// The name that they gave. It has no control characters, and is otherwise any text.
    pub name: String,
    /// `None` for a spectator.
    pub seat: Option<usize>,
    /// Whether they are there.
    pub presence: Presence,
    /// Their round trip to the relay, as they report it.
    pub ping: Option<Duration>,
}

/// Whether a [`Member`] takes part just now.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Presence {
    /// They are connected, and wait for the room's state.
    Loading,
    /// They play or watch.
    Present,
    /// They were cut off, and their seat is kept.
    Away,
}

/// The key to a seat. Whoever has it can take that seat, so show it to nobody. It displays and parses as 32 hex
/// digits.
#[derive(Clone, Copy, Eq, Serialize, Deserialize)]
pub struct Token(pub(crate) [u8; 16]);

impl PartialEq for Token {
    fn eq(&self, other: &Self) -> bool {
        self.0.ct_eq(&other.0).into()
    }
}

impl fmt::Display for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", u128::from_be_bytes(self.0))
    }
}

impl fmt::Debug for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Token(..)")
    }
}

impl FromStr for Token {
    type Err = ParseTokenError;

    fn from_str(text: &str) -> Result<Self, ParseTokenError> {
        let has_the_form = text.len() == 32 && text.bytes().all(|byte| byte.is_ascii_hexdigit());
        match u128::from_str_radix(text, 16) {
            Ok(bits) if has_the_form => Ok(Self(bits.to_be_bytes())),
            _ => Err(ParseTokenError),
        }
    }
}

/// A text is no [`Token`]. The message leaves the text out, since it may be most of one.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("cannot read a token: it must be 32 hex digits and nothing else, as `Token` displays it")]
#[non_exhaustive]
pub struct ParseTokenError;
