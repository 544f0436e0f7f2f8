//! The bytes that checksums hash. Equal values give equal bytes on every target, and replays pin them for ever.
//!
//! - Numbers are little-endian at their own width; serde widens `usize` to 64 bits. A `bool` is a byte, a `char` a
//!   `u32`. Every NaN is the positive quiet one without a payload.
//! - Strings, byte strings and sequences are a `u64` length and then their content.
//! - Structs, tuples and newtypes are their fields end to end, and units are nothing. A field that
//!   `skip_serializing_if` leaves out is [`SKIPPED`].
//! - An option is the byte 0, or the byte 1 and its content. A variant is its `u32` index and then its data.
//! - A map or a `HashSet` is a `u64` count and the wrapping `u128` sum of its entries' XXH3-128 hashes.
//! - A [`Paged`](crate::Paged) is the `u128` hash of its tree of pages.
//! - A value whose `Serialize` fails is [`FAILED`] and the XXH3-64 of the message, with its lowest bit set.

mod block_sums;
mod buffer;
mod cursor;
mod list;

use serde::Serialize;
use twox_hash::XxHash3_128;

use buffer::{Stop, WINDOW, Window};
use cursor::Cursor;
pub(crate) use list::ListHasher;

// Fields that are present carry no mark, so these are long enough that no data equals them by chance.
const SKIPPED: [u8; 16] = *b"\xffrankfile:skip\xfe\xfd";
const FAILED: [u8; 16] = *b"\xffrankfile:fail\xfe\xfd";

/// Whether a serializer is the checksum's, or one that serde has wrapped around it. Both names are constants.
#[inline(always)]
pub(super) fn is_hashing<S: serde::Serializer>() -> bool {
    std::any::type_name::<S::Error>() == std::any::type_name::<Stop>()
}

/// A reusable buffer of canonical bytes.
#[derive(Default)]
pub(crate) struct HashEncoder {
    /// Only grows. What lies beyond `len` is scratch space.
    buffer: Vec<u8>,
    len: usize,
}

impl HashEncoder {
    /// For use once, on a value that is probably small.
    pub(crate) fn small() -> Self {
        Self {
            buffer: vec![0; 256],
            len: 0,
        }
    }

    #[inline]
    pub(crate) fn value<T: Serialize + ?Sized>(&mut self, value: &T) {
        if let Err(Stop(message)) = self.try_value(value) {
            self.failure(message);
        }
    }

    /// Writes nothing if the value's `Serialize` fails.
    #[inline]
    fn try_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Stop> {
        loop {
            match value.serialize(Cursor {
                buffer: &mut self.buffer[..],
                at: self.len,
            }) {
                Ok(end) => {
                    self.len = end;
                    return Ok(());
                }
                Err(Stop::FULL) => self.grow(),
                Err(failure) => return Err(failure),
            }
        }
    }

    /// The same as [`value`](Self::value) on each, but faster for small values.
    pub(crate) fn values<T: Serialize>(&mut self, values: &[T]) {
        self.values_by(values, write_small);
    }

    /// As `values`, with another copy of [`write_small_inline`].
    #[inline]
    pub(crate) fn values_by<T: Serialize>(
        &mut self,
        values: &[T],
        write: impl Fn(&mut [u8], &mut usize, &[T]) -> usize,
    ) {
        let done = write(&mut self.buffer, &mut self.len, values);
        values[done..].iter().for_each(|value| self.value(value));
        // Room for a last window, so that a like slice is small throughout next time.
        if self.buffer.len() - self.len < size_of::<Window>() {
            self.grow();
        }
    }

    #[inline]
    pub(crate) fn word(&mut self, word: u64) {
        self.value(&word);
    }

    pub(crate) fn text(&mut self, text: &str) {
        self.value(text);
    }

    /// Hashes what has been written, and starts afresh.
    pub(crate) fn finish(&mut self) -> u128 {
        XxHash3_128::oneshot(&self.buffer[..std::mem::take(&mut self.len)])
    }

    /// How many bytes have been written.
    pub(crate) fn position(&self) -> usize {
        self.len
    }

    /// Hashes what has been written in parts, which end at these positions, and starts afresh.
    pub(crate) fn finish_parts(&mut self, ends: &[usize]) -> impl Iterator<Item = u128> {
        self.len = 0;
        let mut start = 0;
        ends.iter()
            .map(move |&end| XxHash3_128::oneshot(&self.buffer[std::mem::replace(&mut start, end)..end]))
    }

    #[cold]
    fn grow(&mut self) {
        self.buffer.resize(2 * self.buffer.len().max(WINDOW), 0);
    }

    #[cold]
    fn failure(&mut self, message: u64) {
        self.value(&(FAILED, message));
    }
}

/// Writes values at `len` until one does not fit a window or fails, and returns how many it wrote.
///
/// As a function of its own, its arguments are known not to overlap, which keeps the loop in registers.
#[inline(never)]
fn write_small<T: Serialize>(buffer: &mut [u8], len: &mut usize, values: &[T]) -> usize {
    write_small_inline(buffer, len, values)
}

#[inline(always)]
pub(crate) fn write_small_inline<T: Serialize>(buffer: &mut [u8], len: &mut usize, values: &[T]) -> usize {
    let Some(last_start) = buffer.len().checked_sub(size_of::<Window>()) else {
        return 0;
    };
    let mut at = *len;
    let mut done = 0;
    // Eight small values at a time make straight-line code, which the compiler vectorises.
    for eight in values.as_chunks::<8>().0.iter().filter(|_| size_of::<T>() <= 16) {
        let Some(window) = buffer.get_mut(at..).and_then(|rest| rest.first_chunk_mut()) else {
            break;
        };
        let write = |at, value: &T| {
            value.serialize(Cursor::<Window> {
                buffer: &mut *window,
                at,
            })
        };
        match eight.iter().try_fold(0, write) {
            Ok(end) if end <= WINDOW => (at, done) = (at + end, done + 8),
            _ => break,
        }
    }
    while done < values.len() && at <= last_start {
        let Some(window) = buffer[at..].first_chunk_mut() else {
            break;
        };
        match values[done].serialize(Cursor::<Window> { buffer: window, at: 0 }) {
            Ok(end) if end <= WINDOW => at += end,
            _ => break,
        }
        done += 1;
    }
    *len = at;
    done
}
