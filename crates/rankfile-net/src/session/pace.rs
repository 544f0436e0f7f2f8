//! When to send the input of which tick. Each ping tells at which of the room's ticks a message sent then arrives, so
//! the two clocks are never compared and the two directions need not be equally fast.

use std::collections::VecDeque;
use std::ops::Range;
use std::time::Duration;

const BETWEEN_PINGS: Duration = Duration::from_millis(200);
const SAMPLES: usize = 15;
/// In seconds. A message that is later than the quickest by more has met a stall, which is no reason to run ahead.
const MOST_JITTER: f64 = 0.1;
/// In seconds. Likewise for the time between two calls.
const LONGEST_FRAME: f64 = 0.1;

pub(super) struct Pace {
    tick_rate: f64,
    next_ping_at: Duration,
    samples: VecDeque<Sample>,
    /// The first tick for which no input has been sent.
    next_input: Option<u64>,
    stepped_at: Duration,
    /// About the longest time between recent steps, in ticks.
    frame: f64,
    fraction: f32,
}

struct Sample {
    /// The room's tick at the ping's arrival, less this clock's at its sending.
    offset: f64,
    round_trip: Duration,
}

impl Pace {
    pub fn new(tick_rate: u32, now: Duration) -> Self {
        Self {
            tick_rate: tick_rate.into(),
            next_ping_at: now,
            samples: VecDeque::new(),
            next_input: None,
            stepped_at: now,
            frame: 0.0,
            fraction: 0.0,
        }
    }

    fn in_ticks(&self, time: Duration) -> f64 {
        time.as_secs_f64() * self.tick_rate
    }

    /// Whether to send a ping now.
    pub fn take_ping(&mut self, now: Duration) -> bool {
        let is_due = now >= self.next_ping_at;
        if is_due {
            self.next_ping_at = now + BETWEEN_PINGS;
        }
        is_due
    }

    pub fn note_pong(&mut self, sent_at: Duration, room_tick: f64, now: Duration) {
        if self.samples.len() == SAMPLES {
            self.samples.pop_front();
        }
        self.samples.push_back(Sample {
            offset: room_tick - self.in_ticks(sent_at),
            round_trip: now.saturating_sub(sent_at),
        });
    }

    /// The median of the last few.
    pub fn round_trip(&self) -> Option<Duration> {
        let mut trips: Vec<_> = self
            .samples
            .iter()
            .rev()
            .take(5)
            .map(|sample| sample.round_trip)
            .collect();
        trips.sort();
        trips.get(trips.len().checked_sub(1)? / 2).copied()
    }

    /// The room's tick at which a message sent now arrives, if it is quick and if it is slow.
    fn arrival(&self, now: Duration) -> Option<(f64, f64)> {
        let mut offsets: Vec<_> = self.samples.iter().map(|sample| sample.offset).collect();
        offsets.sort_by(f64::total_cmp);
        let quick = *offsets.first()?;
        let slow = offsets[offsets.len() * 9 / 10].min(quick + MOST_JITTER * self.tick_rate);
        Some((self.in_ticks(now) + quick, self.in_ticks(now) + slow))
    }

    /// The ticks whose inputs to send now, all before `limit`.
    pub fn step(&mut self, now: Duration, limit: u64) -> Range<u64> {
        let elapsed = self.in_ticks(now.saturating_sub(self.stepped_at));
        self.stepped_at = now;
        self.frame = (0.98 * self.frame).max(elapsed.min(LONGEST_FRAME * self.tick_rate));
        let Some((quick, slow)) = self.arrival(now) else {
            return 0..0;
        };
        // Tick n is sent when the room's clock reaches n + 1, and the next chance to send is a frame away.
        let wanted = slow + self.frame + 1.25;
        let first = self.next_input.unwrap_or(0).max(quick as u64);
        let owed = wanted - first as f64;
        // A program that calls once a tick gets one tick a call, though the two clocks waver against each other.
        let count = if elapsed >= 0.75 && owed >= 0.25 {
            (owed as u64).max(1)
        } else {
            owed as u64
        };
        let end = first.saturating_add(count).min(limit);
        if first < end {
            self.next_input = Some(end);
        }
        self.fraction = (wanted - self.next_input() as f64).clamp(0.0, 1.0) as f32;
        first..end
    }

    pub fn next_input(&self) -> u64 {
        self.next_input.unwrap_or(0)
    }

    pub fn has_sent_input(&self) -> bool {
        self.next_input.is_some()
    }

    pub fn fraction(&self) -> f32 {
        self.fraction
    }
}
