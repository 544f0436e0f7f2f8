//! Where canonical bytes go. Buffers never grow while a value is written: one that does not fit is written again.

use std::fmt::{self, Display};
use std::ops::Range;

use xxhash_rust::xxh3::xxh3_64;

pub(super) trait Buffer {
    fn write(&mut self, at: usize, bytes: &[u8]) -> Result<(), Stop>;

    /// Reads back, and fails if `range` was not really written.
    fn written(&self, range: Range<usize>) -> Result<&[u8], Stop>;
}

impl Buffer for [u8] {
    #[inline(always)]
    fn write(&mut self, at: usize, bytes: &[u8]) -> Result<(), Stop> {
        let room = self.get_mut(at..).and_then(|rest| rest.get_mut(..bytes.len()));
        room.ok_or(Stop::FULL)?.copy_from_slice(bytes);
        Ok(())
    }

    #[inline]
    fn written(&self, range: Range<usize>) -> Result<&[u8], Stop> {
        self.get(range).ok_or(Stop::FULL)
    }
}

/// How many bytes fit in a [`Window`].
pub(super) const WINDOW: usize = 1 << 12;
const WIDEST_NUMBER: usize = size_of::<u128>();

/// Room for one small value. Positions wrap around instead of being checked, so writing a number takes no branch and
/// a derived `serialize` stays small enough to inline. The content is garbage if the value ends beyond [`WINDOW`].
pub(super) type Window = [u8; WINDOW + WIDEST_NUMBER];

impl Buffer for Window {
    #[inline(always)]
    fn write(&mut self, at: usize, bytes: &[u8]) -> Result<(), Stop> {
        if bytes.len() > WIDEST_NUMBER {
            return self[..].write(at, bytes);
        }
        self[at % WINDOW..][..bytes.len()].copy_from_slice(bytes);
        Ok(())
    }

    #[inline]
    fn written(&self, range: Range<usize>) -> Result<&[u8], Stop> {
        self[..WINDOW].written(range)
    }
}

/// Why writing stopped: [`Stop::FULL`], or the odd hash of an error message. A bare number keeps results in registers.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Stop(pub u64);

impl Stop {
    pub const FULL: Stop = Stop(0);
}

const FULL_MESSAGE: &str = "rankfile's checksum buffer is full";

impl Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Stop::FULL => f.write_str(FULL_MESSAGE),
            Stop(message) => write!(f, "error {message:016x}"),
        }
    }
}

impl std::error::Error for Stop {}

impl serde::ser::Error for Stop {
    fn custom<T: Display>(message: T) -> Self {
        let message = message.to_string();
        // A `Serialize` may pass our error on as text. Hashing that would make checksums depend on the buffer's size.
        if message.contains(FULL_MESSAGE) {
            Stop::FULL
        } else {
            Stop(xxh3_64(message.as_bytes()) | 1)
        }
    }
}
