//! Events that are heard on a guess. Each is remembered until its tick is confirmed, and judged only then: an event
//! that one rollback takes away, the next may bring back.

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};

use rankfile::{Checksum, Event, Listener, World};

use crate::feed::{Feed, Inbox, Tentative};

/// Receives each event of one type as soon as its tick has run, and later whether it really happened. A session's
/// `predict` gives one.
///
/// A tick that runs again is not heard again: an event is the same if its tick and its value are.
#[derive(Debug)]
#[must_use = "dropping it ends the listening"]
pub struct Predicted<T>(Arc<Inbox<Prediction<T>>>);

impl<T> Predicted<T> {
    /// The news since the last call, oldest first. Each event comes twice: as [`Heard`](Outlook::Heard), and then as
    /// [`Confirmed`](Outlook::Confirmed) or [`Cancelled`](Outlook::Cancelled).
    pub fn take(&self) -> Vec<Prediction<T>> {
        std::mem::take(&mut self.0.lock())
    }
}

/// News of one predicted event.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Prediction<T> {
    /// What has become of it.
    pub outlook: Outlook,
    /// The same in both items of one event, and in no other from this listener. Keep the event's effect under it.
    pub id: u64,
    /// The tick during which it was sent.
    pub tick: u64,
    /// The event.
    pub event: T,
}

/// What is known of a predicted event.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outlook {
    /// It was sent, perhaps on a wrong guess. Start its effect.
    Heard,
    /// Its tick is final, and it happened.
    Confirmed,
    /// Its tick is final and it did not happen, or the match has ended before that tick. Withdraw its effect.
    Cancelled,
}

/// The equal events of one tick that have been heard.
struct Equals<T> {
    event: T,
    ids: Vec<u64>,
    /// How many of them the latest run of the tick has sent.
    sent: usize,
}

struct PredictedFeed<T: Event> {
    listener: Listener<T>,
    /// Sent since the last delivery.
    fresh: Tentative<T>,
    /// By tick, then value.
    heard: BTreeMap<u64, BTreeMap<Checksum, Equals<T>>>,
    next_id: u64,
    inbox: Weak<Inbox<Prediction<T>>>,
}

impl<T: Event> PredictedFeed<T> {
    fn hear_fresh(&mut self, news: &mut Vec<Prediction<T>>) {
        self.fresh.extend(self.listener.take());
        for (tick, event) in self.fresh.take_before(u64::MAX) {
            let of_tick = self.heard.entry(tick).or_default();
            let equals = of_tick.entry(Checksum::of(&event)).or_insert_with(|| Equals {
                event: event.clone(),
                ids: Vec::new(),
                sent: 0,
            });
            equals.sent += 1;
            if equals.sent > equals.ids.len() {
                equals.ids.push(self.next_id);
                news.push(Prediction {
                    outlook: Outlook::Heard,
                    id: self.next_id,
                    tick,
                    event,
                });
                self.next_id += 1;
            }
        }
    }

    /// Confirms or cancels the events of the ticks before `end`, by tick and then in the order heard.
    fn judge_before(&mut self, end: u64, news: &mut Vec<Prediction<T>>) {
        let start = news.len();
        for (tick, of_tick) in self.heard.extract_if(..end, |_, _| true) {
            for Equals { event, ids, sent } in of_tick.into_values() {
                news.extend(ids.into_iter().enumerate().map(|(position, id)| Prediction {
                    outlook: if position < sent {
                        Outlook::Confirmed
                    } else {
                        Outlook::Cancelled
                    },
                    id,
                    tick,
                    event: event.clone(),
                }));
            }
        }
        news[start..].sort_by_key(|verdict| (verdict.tick, verdict.id));
    }
}

impl<T: Event> Feed for PredictedFeed<T> {
    fn rewind(&mut self, tick: u64) {
        self.fresh.extend(self.listener.take());
        self.fresh.rewind(tick);
        for (_, of_tick) in self.heard.range_mut(tick..) {
            for equals in of_tick.values_mut() {
                equals.sent = 0;
            }
        }
    }

    fn confirm(&mut self, tick: u64) -> bool {
        let Some(inbox) = self.inbox.upgrade() else {
            return false;
        };
        let mut news = inbox.lock();
        self.hear_fresh(&mut news);
        self.judge_before(tick, &mut news);
        true
    }
}

/// However a match ends, no event is left without a verdict.
impl<T: Event> Drop for PredictedFeed<T> {
    fn drop(&mut self) {
        if let Some(inbox) = self.inbox.upgrade() {
            self.rewind(0);
            self.judge_before(u64::MAX, &mut inbox.lock());
        }
    }
}

#[track_caller]
pub(crate) fn listen<T: Event>(world: &mut World) -> (Box<dyn Feed>, Predicted<T>) {
    let inbox = Arc::new(Inbox::new());
    let feed = PredictedFeed {
        listener: world.listen(),
        fresh: Tentative::new(),
        heard: BTreeMap::new(),
        next_id: 0,
        inbox: Arc::downgrade(&inbox),
    };
    (Box::new(feed), Predicted(inbox))
}
