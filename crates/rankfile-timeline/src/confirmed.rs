//! Events that are held back until no rollback can undo their tick.

use std::sync::{Arc, Weak};

use rankfile::{Event, Listener, World};

use crate::feed::{Feed, Inbox, Tentative};

/// Receives each event of one type once, when its tick is confirmed. A session's `listen` gives one.
#[derive(Debug)]
#[must_use = "dropping it ends the listening"]
pub struct Confirmed<T>(Arc<Inbox<(u64, T)>>);

impl<T> Confirmed<T> {
    /// The events confirmed since the last call, in order, each with the tick during which it was sent.
    pub fn take(&self) -> Vec<(u64, T)> {
        std::mem::take(&mut self.0.lock())
    }
}

struct ConfirmedFeed<T> {
    listener: Listener<T>,
    events: Tentative<T>,
    inbox: Weak<Inbox<(u64, T)>>,
}

impl<T: Event> Feed for ConfirmedFeed<T> {
    fn rewind(&mut self, tick: u64) {
        self.events.extend(self.listener.take());
        self.events.rewind(tick);
    }

    fn confirm(&mut self, tick: u64) -> bool {
        let Some(inbox) = self.inbox.upgrade() else {
            return false;
        };
        self.events.extend(self.listener.take());
        inbox.lock().extend(self.events.take_before(tick));
        true
    }
}

#[track_caller]
pub(crate) fn listen<T: Event>(world: &mut World) -> (Box<dyn Feed>, Confirmed<T>) {
    let inbox = Arc::new(Inbox::new());
    let feed = ConfirmedFeed {
        listener: world.listen(),
        events: Tentative::new(),
        inbox: Arc::downgrade(&inbox),
    };
    (Box::new(feed), Confirmed(inbox))
}
