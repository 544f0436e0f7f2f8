//! Text that must have a certain form: the names that users choose, and handles.

use std::str::FromStr;

use super::Error;
use crate::Entity;
use crate::base::name::{MAX_NAME, Name};
use crate::base::stored_name::is_reserved;

/// A name chosen by a user.
pub(crate) fn checked_name(text: &str) -> Result<Name, Error> {
    let reason = match text {
        "" => "it is empty",
        _ if text.len() > MAX_NAME => "it is longer than 1,024 bytes",
        _ if is_reserved(text) => "names that start with `$` are reserved",
        _ if text.contains(char::is_control) => "it holds a control character",
        _ => return Ok(Name::new(text)),
    };
    Err(Error::InvalidName {
        name: text.chars().take(64).collect(),
        reason,
    })
}

impl FromStr for Entity {
    type Err = Error;

    /// Reads the displayed form, such as `12v3`.
    fn from_str(text: &str) -> Result<Self, Error> {
        let half = |text: &str| text.parse::<u32>().ok().map(u64::from);
        text.split_once('v')
            .and_then(|(slot, generation)| Self::from_bits(half(slot)? << 32 | half(generation)?))
            .ok_or_else(|| Error::InvalidName {
                name: text.into(),
                reason: "an entity is written as slot and generation, like `12v3`",
            })
    }
}
