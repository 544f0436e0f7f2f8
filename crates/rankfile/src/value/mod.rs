//! Data without its Rust type: [`Value`], the binary format of saves, and the bytes that checksums hash.
//!
//! One serializer and one deserializer stand behind every conversion, so a data file, a script and a save agree on
//! what a type accepts.
#![forbid(unsafe_code)]

mod convert;
mod decode;
mod defaults;
mod display;
mod encode;
mod error;
mod format;
mod hash_encoder;
mod load_failure;
mod paged;
mod pick;
mod read_back;
mod shapes;
#[cfg(test)]
mod tests;
mod tree;

pub(crate) use decode::{Decoder, HandleMap};
pub(crate) use defaults::Defaults;
pub(crate) use encode::Encoder;
pub use error::ValueError;
pub(crate) use format::{MAX_DEPTH, MAX_NAME_LEN};
#[cfg(target_arch = "x86_64")]
pub(crate) use hash_encoder::write_small_inline;
pub(crate) use hash_encoder::{HashEncoder, ListHasher};
pub use load_failure::LoadFailure;
pub use paged::Paged;
pub(crate) use paged::{Loan, runs_in};
pub(crate) use pick::pick;
pub(crate) use read_back::{ReadBack, Strictness};
pub use tree::Value;

/// Hands a value to a function that reads from a save.
pub(crate) fn recode<T>(
    value: &Value,
    decode: impl FnOnce(&mut Decoder<'_>) -> Result<T, ValueError>,
) -> Result<T, ValueError> {
    let (mut encoder, mut bytes) = (Encoder::new(), Vec::new());
    encoder.value(value)?;
    encoder.finish(&mut bytes);
    decode(&mut Decoder::section(&mut &*bytes)?)
}
