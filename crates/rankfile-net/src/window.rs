//! How many chunks of a save may be on their way. Inputs and ticks queue behind them, so the window closes as soon as
//! chunks take longer than they need.

use std::collections::VecDeque;
use std::time::Duration;

const FEWEST: usize = 2;
const MOST: usize = 64;

pub(crate) struct Window {
    size: usize,
    /// When each unanswered chunk was sent.
    in_flight: VecDeque<Duration>,
    shortest_trip: Duration,
}

impl Default for Window {
    fn default() -> Self {
        Self {
            size: 2 * FEWEST,
            in_flight: VecDeque::new(),
            shortest_trip: Duration::MAX,
        }
    }
}

impl Window {
    pub fn is_open(&self) -> bool {
        self.in_flight.len() < self.size
    }

    pub fn is_empty(&self) -> bool {
        self.in_flight.is_empty()
    }

    pub fn note_sent(&mut self, now: Duration) {
        self.in_flight.push_back(now);
    }

    /// A chunk may take `tolerance` longer than the quickest did. Returns false if none was on its way.
    pub fn note_received(&mut self, now: Duration, tolerance: Duration) -> bool {
        let Some(sent_at) = self.in_flight.pop_front() else {
            return false;
        };
        let trip = now.saturating_sub(sent_at);
        self.shortest_trip = self.shortest_trip.min(trip);
        self.size = if trip <= self.shortest_trip + tolerance {
            MOST.min(self.size + 1)
        } else {
            FEWEST.max(self.size - 1)
        };
        true
    }
}
