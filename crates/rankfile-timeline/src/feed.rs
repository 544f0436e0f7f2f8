//! What the two ways of hearing events share: values that a rollback takes back, and the inbox that a program empties.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// The timeline's end of a listener, whatever its event type.
pub(crate) trait Feed: Send {
    /// Takes back the events of `tick` and later.
    fn rewind(&mut self, tick: u64);
    /// Delivers what is due, now that the ticks before `tick` are final. Returns whether anyone still listens.
    fn confirm(&mut self, tick: u64) -> bool;
}

#[derive(Debug)]
pub(crate) struct Inbox<T>(Mutex<Vec<T>>);

impl<T> Inbox<T> {
    pub fn new() -> Self {
        Self(Mutex::default())
    }

    pub fn lock(&self) -> MutexGuard<'_, Vec<T>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Values that belong to unconfirmed ticks, each with its tick, ascending.
pub(crate) struct Tentative<T>(VecDeque<(u64, T)>);

impl<T> Tentative<T> {
    pub fn new() -> Self {
        Self(VecDeque::new())
    }

    pub fn extend(&mut self, values: impl IntoIterator<Item = (u64, T)>) {
        self.0.extend(values);
    }

    /// Forgets the values of `tick` and later.
    pub fn rewind(&mut self, tick: u64) {
        self.0.truncate(self.count_before(tick));
    }

    /// Hands out the values of the ticks before `tick`.
    pub fn take_before(&mut self, tick: u64) -> impl Iterator<Item = (u64, T)> {
        self.0.drain(..self.count_before(tick))
    }

    fn count_before(&self, end: u64) -> usize {
        self.0.partition_point(|&(tick, _)| tick < end)
    }
}
