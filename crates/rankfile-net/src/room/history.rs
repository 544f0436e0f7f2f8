//! The last ticks as they were sent, for those who start from an earlier state.

use std::collections::VecDeque;

use bytes::Bytes;

const MAX_BYTES: usize = 8 << 20;

pub(super) struct History {
    first: u64,
    ticks: VecDeque<Bytes>,
    bytes: usize,
    max_ticks: u64,
}

impl History {
    pub fn new(first: u64, max_ticks: u64) -> Self {
        Self {
            first,
            ticks: VecDeque::new(),
            bytes: 0,
            max_ticks,
        }
    }

    pub fn first_tick(&self) -> u64 {
        self.first
    }

    /// The first tick that has not been sent.
    pub fn next_tick(&self) -> u64 {
        self.first + self.ticks.len() as u64
    }

    /// Whether a state at `tick` can be brought up to the present.
    pub fn reaches(&self, tick: u64) -> bool {
        (self.first..=self.next_tick()).contains(&tick)
    }

    pub fn push(&mut self, tick: Bytes) {
        self.bytes += tick.len();
        self.ticks.push_back(tick);
        while self.bytes > MAX_BYTES || self.ticks.len() as u64 > self.max_ticks {
            self.bytes -= self.ticks.pop_front().map_or(0, |oldest| oldest.len());
            self.first += 1;
        }
    }

    pub fn since(&self, tick: u64) -> impl Iterator<Item = &Bytes> {
        self.ticks.range((tick - self.first) as usize..)
    }
}
