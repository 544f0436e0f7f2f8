//! Inputs and orders as bytes. They are CBOR, which describes itself, so every serde attribute works.

use std::any::type_name;

use bytes::Bytes;
use rankfile::{Checksum, State};

use crate::Error;

/// Far enough below what a save allows that no client's value can make the world unsavable.
const MAX_DEPTH: usize = 32;

/// Refuses a value that is too large, or that the others would read as another.
pub(super) fn encode<T: State>(value: &T, limit: usize) -> Result<Bytes, Error> {
    let refuse = |reason: String| Error::Unsendable {
        name: type_name::<T>(),
        reason,
    };
    let mut bytes = Vec::new();
    ciborium::into_writer(value, &mut bytes).map_err(|cause| refuse(cause.to_string()))?;
    if bytes.len() > limit {
        return Err(refuse(format!(
            "it takes {} bytes, and the limit is {limit}",
            bytes.len()
        )));
    }
    if decode::<T>(&bytes).is_none_or(|back| Checksum::of(&back) != Checksum::of(value)) {
        return Err(refuse(format!(
            "it does not read back as an equal value. Avoid `Some(None)`, `Some(())` and nesting past {MAX_DEPTH} levels"
        )));
    }
    Ok(bytes.into())
}

/// `None` for what no honest client sends. Every client finds the same, and passes over it.
pub(super) fn decode<T: State>(bytes: &[u8]) -> Option<T> {
    ciborium::de::from_reader_with_recursion_limit(bytes, MAX_DEPTH).ok()
}
