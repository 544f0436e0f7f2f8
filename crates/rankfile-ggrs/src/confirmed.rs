//! Events that are held back until no rollback can undo their tick.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use rankfile::{Event, Listener, World};

type Inbox<T> = Mutex<Vec<(u64, T)>>;

/// Receives each event of one type once, when its tick is confirmed. See [`Session::listen`](crate::Session::listen).
#[derive(Debug)]
#[must_use = "dropping it ends the listening"]
pub struct Confirmed<T>(Arc<Inbox<T>>);

impl<T> Confirmed<T> {
    /// The events confirmed since the last call, in order, each with the tick during which it was sent.
    pub fn take(&self) -> Vec<(u64, T)> {
        std::mem::take(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

/// Values that belong to unconfirmed ticks, ascending.
pub(crate) struct Tentative<T>(pub VecDeque<(u64, T)>);

impl<T> Tentative<T> {
    /// Forgets those of `tick` and later.
    pub fn rewind(&mut self, tick: u64) {
        self.0.truncate(self.0.partition_point(|entry| entry.0 < tick));
    }

    /// Gives up those before `tick`.
    pub fn confirm(&mut self, tick: u64) -> impl Iterator<Item = (u64, T)> {
        self.0.drain(..self.0.partition_point(|entry| entry.0 < tick))
    }
}

/// The session's end of a [`Confirmed`], whatever its event type.
pub(crate) trait Feed {
    fn rewind(&mut self, tick: u64);
    /// Returns whether anyone still listens.
    fn confirm(&mut self, tick: u64) -> bool;
}

struct Held<T> {
    listener: Listener<T>,
    events: Tentative<T>,
    inbox: Weak<Inbox<T>>,
}

impl<T> Feed for Held<T> {
    fn rewind(&mut self, tick: u64) {
        self.events.0.extend(self.listener.take());
        self.events.rewind(tick);
    }

    fn confirm(&mut self, tick: u64) -> bool {
        let Some(inbox) = self.inbox.upgrade() else {
            return false;
        };
        self.events.0.extend(self.listener.take());
        inbox
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .extend(self.events.confirm(tick));
        true
    }
}

pub(crate) fn listen<T: Event>(world: &mut World) -> (Box<dyn Feed>, Confirmed<T>) {
    let inbox = Arc::default();
    let held = Held {
        listener: world.listen(),
        events: Tentative(VecDeque::new()),
        inbox: Arc::downgrade(&inbox),
    };
    (Box::new(held), Confirmed(inbox))
}
