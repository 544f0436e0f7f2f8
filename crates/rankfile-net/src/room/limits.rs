//! What a room allows, and the allowance that refills with time.

use std::time::Duration;

/// The limits of a [`Room`](super::Room) that its operator may choose.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Limits {
    /// How long a client may take to say hello, and may then be silent. By default 5 seconds, and at most a year.
    pub timeout: Duration,
    /// How long the seat of a player who was cut off is kept from others. By default 60 seconds.
    pub seat_kept: Duration,
    /// The most spectators, by default 32.
    pub spectators: usize,
    /// The largest save, by default 64 MiB. A room holds one at a time.
    pub save_bytes: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            timeout: Duration::from_secs(5),
            seat_kept: Duration::from_secs(60),
            spectators: 32,
            save_bytes: 64 << 20,
        }
    }
}

/// A token bucket, which starts full.
pub(super) struct Allowance {
    left: f64,
    most: f64,
    per_second: f64,
    refilled_at: Duration,
}

impl Allowance {
    pub fn new(per_second: usize, most: usize, now: Duration) -> Self {
        Self {
            left: most as f64,
            most: most as f64,
            per_second: per_second as f64,
            refilled_at: now,
        }
    }

    pub fn try_spend(&mut self, amount: usize, now: Duration) -> bool {
        let elapsed = now.saturating_sub(self.refilled_at);
        self.left = self.most.min(self.left + elapsed.as_secs_f64() * self.per_second);
        self.refilled_at = now;
        let is_enough = self.left >= amount as f64;
        if is_enough {
            self.left -= amount as f64;
        }
        is_enough
    }
}
