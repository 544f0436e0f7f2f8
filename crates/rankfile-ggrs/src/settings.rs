//! The settings of a session, and their limits.

use std::ops::RangeInclusive;
use std::time::Duration;

use crate::Error;

/// How a [`Session`](crate::Session) behaves. Starting one refuses values outside the ranges below.
///
/// ```
/// let settings = rankfile_ggrs::Settings::new().input_delay(3).record(true);
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Settings {
    pub(crate) input_delay: usize,
    pub(crate) max_prediction: usize,
    pub(crate) tick_rate: usize,
    pub(crate) check_every: u16,
    pub(crate) timeout: Duration,
    pub(crate) record: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self::new()
    }
}

impl Settings {
    /// The defaults.
    pub fn new() -> Self {
        Self {
            input_delay: 2,
            max_prediction: 8,
            tick_rate: 60,
            check_every: 10,
            timeout: Duration::from_secs(2),
            record: false,
        }
    }

    /// The ticks until a local input takes effect: 0 to 16, by default 2. More delay means fewer rollbacks.
    pub fn input_delay(self, ticks: usize) -> Self {
        Self {
            input_delay: ticks,
            ..self
        }
    }

    /// How far the world may run ahead of the last input received: 2 to 32 ticks, by default 8.
    /// A sync test rolls back this far on every tick.
    pub fn max_prediction(self, ticks: usize) -> Self {
        Self {
            max_prediction: ticks,
            ..self
        }
    }

    /// Ticks per second, for estimating who is ahead: 1 to 1,000, by default 60.
    pub fn tick_rate(self, per_second: usize) -> Self {
        Self {
            tick_rate: per_second,
            ..self
        }
    }

    /// The ticks between comparisons of checksums, by default 10; 0 turns desync detection off.
    /// All players must use one value.
    pub fn check_every(self, ticks: u16) -> Self {
        Self {
            check_every: ticks,
            ..self
        }
    }

    /// How long a peer may be silent before it is dropped, by default 2 seconds. A peer that is waiting
    /// sends only every 200 ms, so stay well above that.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// Whether to record the match for [`Session::replay`](crate::Session::replay), by default not.
    pub fn record(self, record: bool) -> Self {
        Self { record, ..self }
    }

    /// The limits keep the inputs in flight within ggrs's queues of 128, which panic when full.
    pub(crate) fn check(&self, players: usize) -> Result<(), Error> {
        within("the number of players", players, 1..=16)?;
        within("`input_delay`", self.input_delay, 0..=16)?;
        within("`max_prediction`", self.max_prediction, 2..=32)?;
        within("`tick_rate`", self.tick_rate, 1..=1000)
    }
}

fn within(what: &str, value: usize, range: RangeInclusive<usize>) -> Result<(), Error> {
    if range.contains(&value) {
        return Ok(());
    }
    Err(Error::usage(format!(
        "{what} is {value}: it must be from {} to {}",
        range.start(),
        range.end()
    )))
}
