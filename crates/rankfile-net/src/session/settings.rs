//! The settings of a session, and their limits.

use std::fmt::{self, Display};
use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::Duration;

use crate::wire::{self, Game};
use crate::{Error, Token};

/// How a [`Session`](crate::Session) behaves. Starting one refuses values outside the ranges below.
///
/// ```
/// let settings = rankfile_net::Settings::new("my game 1.2").name("Ada").seats(4);
/// ```
#[derive(Clone)]
#[must_use]
pub struct Settings {
    pub(crate) game: Game,
    pub(crate) name: String,
    pub(crate) secret: String,
    pub(crate) token: Option<Token>,
    pub(crate) is_spectator: bool,
    pub(crate) input_delay: usize,
    pub(crate) max_prediction: usize,
    pub(crate) timeout: Duration,
    pub(crate) give_up_after: Duration,
    pub(crate) record: bool,
    pub(crate) clock: Option<Arc<dyn Fn() -> Duration + Send + Sync>>,
}

impl Settings {
    /// The defaults. `build` names the game and its version in up to 256 bytes, and a room takes only clients of one
    /// build. Change it whenever the simulation or the types of inputs and orders change.
    pub fn new(build: impl Into<String>) -> Self {
        Self {
            game: Game {
                build: build.into(),
                content: None,
                seats: 8,
                tick_rate: 60,
                check_every: 30,
            },
            name: String::new(),
            secret: String::new(),
            token: None,
            is_spectator: false,
            input_delay: 2,
            max_prediction: 8,
            timeout: Duration::from_secs(5),
            give_up_after: Duration::from_secs(30),
            record: false,
            clock: None,
        }
    }

    /// The name that others see: up to 64 bytes, with no control character.
    pub fn name(mut self, name: impl Into<String>) -> Self {
        self.name = name.into();
        self
    }

    /// The room's secret, of up to 256 bytes. Whoever opens the room sets it.
    pub fn secret(mut self, secret: impl Into<String>) -> Self {
        self.secret = secret.into();
        self
    }

    /// Returns to the seat that an earlier session's [`token`](crate::Session::token) stands for.
    pub fn token(mut self, token: Token) -> Self {
        self.token = Some(token);
        self
    }

    /// Whether to watch and take no seat, by default not.
    pub fn spectate(mut self, spectate: bool) -> Self {
        self.is_spectator = spectate;
        self
    }

    /// The room's seats: 1 to 32, by default 8. All clients must use one value.
    pub fn seats(mut self, seats: usize) -> Self {
        self.game.seats = seats;
        self
    }

    /// Ticks per second: 1 to 240, by default 60. All clients must use one value.
    pub fn tick_rate(mut self, per_second: u32) -> Self {
        self.game.tick_rate = per_second;
        self
    }

    /// The ticks between comparisons of checksums: 1 to 600, by default 30. All clients must use one value.
    pub fn check_every(mut self, ticks: u32) -> Self {
        self.game.check_every = ticks;
        self
    }

    /// The ticks until a local input takes effect: 0 to 16, by default 2. More delay means shorter rollbacks.
    pub fn input_delay(mut self, ticks: usize) -> Self {
        self.input_delay = ticks;
        self
    }

    /// How far the world may run past the last tick received: 0 to 32 ticks, by default 8. With 0 it is lockstep.
    pub fn max_prediction(mut self, ticks: usize) -> Self {
        self.max_prediction = ticks;
        self
    }

    /// How long the relay may be silent before the session connects anew, by default 5 seconds.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.timeout = timeout;
        self
    }

    /// How long the session keeps trying to connect, at first and after each loss, by default 30 seconds.
    pub fn give_up_after(mut self, time: Duration) -> Self {
        self.give_up_after = time;
        self
    }

    /// Whether to record the match for [`Session::replay`](crate::Session::replay), by default not.
    pub fn record(mut self, record: bool) -> Self {
        self.record = record;
        self
    }

    /// Replaces the system's clock, for a simulated network. It counts from any start and never goes back. The session
    /// then starts no thread, so that equal messages and times give equal behaviour.
    pub fn clock(mut self, now: impl Fn() -> Duration + Send + Sync + 'static) -> Self {
        self.clock = Some(Arc::new(now));
        self
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        within("`seats`", self.game.seats, wire::SEATS)?;
        within("`tick_rate`", self.game.tick_rate, wire::TICK_RATES)?;
        within("`check_every`", self.game.check_every, wire::CHECK_INTERVALS)?;
        within("`input_delay`", self.input_delay, 0..=16)?;
        within("`max_prediction`", self.max_prediction, 0..=32)?;
        within(
            "the length of the build",
            self.game.build.len(),
            0..=wire::MAX_TEXT_BYTES,
        )?;
        within("the length of the secret", self.secret.len(), 0..=wire::MAX_TEXT_BYTES)?;
        if !wire::is_valid_name(&self.name) {
            return Err(Error::usage(format!(
                "cannot use the name {:?}: it must have at most {} bytes and no control character",
                self.name,
                wire::MAX_NAME_BYTES
            )));
        }
        Ok(())
    }
}

/// Leaves out the secret.
impl fmt::Debug for Settings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Settings")
            .field("game", &self.game)
            .field("name", &self.name)
            .finish_non_exhaustive()
    }
}

fn within<T: PartialOrd + Display>(what: &str, value: T, range: RangeInclusive<T>) -> Result<(), Error> {
    if range.contains(&value) {
        return Ok(());
    }
    let (least, most) = range.into_inner();
    Err(Error::usage(format!(
        "{what} is {value}: it must be from {least} to {most}"
    )))
}
