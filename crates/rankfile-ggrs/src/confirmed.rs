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

/// Values that belong to unconfirmed ticks, each with its tick, ascending.
pub(crate) struct Tentative<T>(VecDeque<(u64, T)>);

impl<T> Tentative<T> {
    pub fn new() -> Self {
        Self(VecDeque::new())
    }

    pub fn push(&mut self, tick: u64, value: T) {
        self.0.push_back((tick, value));
    }

    /// Forgets the values of `tick` and later.
    pub fn rewind(&mut self, tick: u64) {
        self.0.truncate(self.count_before(tick));
    }

    /// Hands out the values of the ticks before `tick`.
    pub fn confirm(&mut self, tick: u64) -> impl Iterator<Item = (u64, T)> {
        self.0.drain(..self.count_before(tick))
    }

    fn count_before(&self, end: u64) -> usize {
        self.0.partition_point(|&(tick, _)| tick < end)
    }
}

/// The session's end of a [`Confirmed`], whatever its event type.
pub(crate) trait Feed {
    fn rewind(&mut self, tick: u64);
    /// Returns whether anyone still listens.
    fn confirm(&mut self, tick: u64) -> bool;
}

struct EventFeed<T> {
    listener: Listener<T>,
    events: Tentative<T>,
    inbox: Weak<Inbox<T>>,
}

impl<T> EventFeed<T> {
    fn collect_events(&mut self) {
        for (tick, event) in self.listener.take() {
            self.events.push(tick, event);
        }
    }
}

impl<T> Feed for EventFeed<T> {
    fn rewind(&mut self, tick: u64) {
        self.collect_events();
        self.events.rewind(tick);
    }

    fn confirm(&mut self, tick: u64) -> bool {
        let Some(inbox) = self.inbox.upgrade() else {
            return false;
        };
        self.collect_events();
        inbox
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .extend(self.events.confirm(tick));
        true
    }
}

pub(crate) fn listen<T: Event>(world: &mut World) -> (Box<dyn Feed>, Confirmed<T>) {
    let inbox = Arc::default();
    let feed = EventFeed {
        listener: world.listen(),
        events: Tentative::new(),
        inbox: Arc::downgrade(&inbox),
    };
    (Box::new(feed), Confirmed(inbox))
}
