//! The frame of format 1: the envelope of a file, and the sections of a save. It needs none of the program's types.
//! All that is returned is consistent, and no count is believed beyond the bytes that are there.

mod atomic;
mod envelope;
mod sections;
mod slots;

use std::num::NonZeroU32;

pub(crate) use atomic::write_atomically;
pub(crate) use envelope::{Envelope, FRAGMENT, REPLAY, SAVE};
pub(crate) use sections::{Framed, Parsed, SavedSection, check_spread};
pub(crate) use slots::{SavedBlock, SavedSlots, read_key, write_key, write_slots};

use crate::value::{Decoder, Encoder};
use crate::{LoadFailure, ValueError};

pub(crate) type Parse<T> = Result<T, ValueError>;

pub(crate) fn malformed(reason: &str) -> ValueError {
    ValueError::new(reason).because(LoadFailure::Damaged)
}

pub(crate) fn ensure(holds: bool, otherwise: &str) -> Parse<()> {
    if holds { Ok(()) } else { Err(malformed(otherwise)) }
}

/// A number below `limit`.
pub(crate) fn below(decoder: &mut Decoder<'_>, limit: usize, otherwise: &str) -> Parse<usize> {
    let number = decoder.varint()?;
    ensure(number < limit as u64, otherwise)?;
    Ok(number as usize)
}

/// A count of things that each take at least `bytes`.
pub(crate) fn count(decoder: &mut Decoder<'_>, bytes: usize) -> Parse<usize> {
    below(
        decoder,
        decoder.remaining() / bytes + 1,
        "a count is larger than the file can hold",
    )
}

/// The vacant flag moves from the highest bit to the lowest, where it keeps the varint short.
#[inline]
pub(crate) fn write_generation(encoder: &mut Encoder, generation: u32) {
    encoder.varint(generation.rotate_left(1).into());
}

#[inline]
pub(crate) fn read_generation(decoder: &mut Decoder<'_>) -> Parse<NonZeroU32> {
    let stored = u32::try_from(decoder.varint()?).ok();
    let generation = stored.and_then(|stored| NonZeroU32::new(stored.rotate_right(1)));
    generation.ok_or_else(|| malformed("a generation is out of range"))
}
