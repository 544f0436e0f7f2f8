//! Turns uneven frames into even ticks. It lies outside the simulation and is not state.
#![forbid(unsafe_code)]

use std::time::Duration;

/// Says how many ticks to run for the time that has passed.
///
/// ```
/// # use rankfile::FixedTimestep;
/// # use std::time::Duration;
/// let mut clock = FixedTimestep::new(Duration::from_millis(20));
/// assert_eq!(clock.advance(Duration::from_millis(50)), 2);
/// assert_eq!(clock.fraction(), 0.5);
/// ```
#[derive(Clone, Debug)]
pub struct FixedTimestep {
    step: Duration,
    owed: Duration,
    max_ticks: u32,
}

impl FixedTimestep {
    /// One tick per `step`, and at most 8 per frame.
    ///
    /// # Panics
    /// If `step` is zero.
    pub fn new(step: Duration) -> Self {
        assert!(!step.is_zero(), "a timestep must be longer than zero");
        Self {
            step,
            owed: Duration::ZERO,
            max_ticks: 8,
        }
    }

    /// Sets the most ticks per frame. Time beyond them is dropped, so that a slow machine slows
    /// the game down instead of falling ever further behind.
    #[must_use]
    pub fn max_ticks(self, max_ticks: u32) -> Self {
        Self { max_ticks, ..self }
    }

    /// Adds the time since the last call, and returns the number of ticks that are due.
    pub fn advance(&mut self, elapsed: Duration) -> u32 {
        let (owed, step) = (self.owed.saturating_add(elapsed).as_nanos(), self.step.as_nanos());
        self.owed = Duration::from_nanos_u128(owed % step);
        (owed / step).min(self.max_ticks.into()) as u32
    }

    /// How far the present lies into the next tick, from 0 to 1, for drawing in between.
    pub fn fraction(&self) -> f32 {
        self.owed.div_duration_f32(self.step)
    }
}
