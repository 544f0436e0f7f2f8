//! This client's orders, each kept until the relay says that it has run. A seat's orders are numbered across
//! connections, so one that is sent again cannot run twice.

use std::collections::VecDeque;

use bytes::Bytes;

use crate::Error;
use crate::wire::{ORDER_WINDOW, Request, order_cost};

/// The cost of all that may wait.
const MAX_WAITING: usize = 4 << 20;

#[derive(Default)]
pub(super) struct Orders {
    queue: VecDeque<Bytes>,
    cost: usize,
    /// The number of the first in the queue. `None` until this client has a seat.
    first: Option<u64>,
    /// How many of the queue have been sent on this connection, and on any.
    sent: usize,
    ever_sent: usize,
}

impl Orders {
    pub fn push(&mut self, order: Bytes) -> Result<(), Error> {
        if self.cost + order_cost(&order) > MAX_WAITING {
            let waiting = self.queue.len();
            return Err(Error::usage(format!(
                "cannot take another order while {waiting} are waiting: give it when `pending_orders` has fallen"
            )));
        }
        self.cost += order_cost(&order);
        self.queue.push_back(order);
        Ok(())
    }

    pub fn len(&self) -> usize {
        self.queue.len()
    }

    /// On a new connection, all that has not run is sent again.
    pub fn reconnect(&mut self, next_order: u64) {
        self.note_run_before(next_order);
        self.sent = 0;
    }

    pub fn note_run_before(&mut self, next_order: u64) {
        let run = next_order.saturating_sub(self.first.replace(next_order).unwrap_or(next_order));
        self.forget(run.min(self.ever_sent as u64) as usize);
    }

    /// Returns how many orders may or may not have run.
    pub fn lose_seat(&mut self) -> usize {
        let doubtful = self.ever_sent;
        self.forget(doubtful);
        self.first = None;
        doubtful
    }

    fn forget(&mut self, count: usize) {
        self.cost -= self.queue.drain(..count).map(|order| order_cost(&order)).sum::<usize>();
        self.sent = self.sent.saturating_sub(count);
        self.ever_sent -= count;
    }

    /// The next order that the relay has room for.
    pub fn next_to_send(&mut self) -> Option<Request> {
        let bytes = self.queue.get(self.sent)?.clone();
        if self
            .queue
            .range(..=self.sent)
            .map(|order| order_cost(order))
            .sum::<usize>()
            > ORDER_WINDOW
        {
            return None;
        }
        let sequence = self.first?.checked_add(self.sent as u64)?;
        self.sent += 1;
        self.ever_sent = self.ever_sent.max(self.sent);
        Some(Request::Order { sequence, bytes })
    }
}
