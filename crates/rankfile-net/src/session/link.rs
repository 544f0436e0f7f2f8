//! A transport with its timers: when to try again, when silence means a loss, and when to give up.

use std::time::Duration;

use crate::wire::{self, Request};
use crate::{Error, Settings, Transport};

const FIRST_RETRY: Duration = Duration::from_millis(100);
const LAST_RETRY: Duration = Duration::from_secs(2);
/// Long enough for every other client of a room to have tried again.
const GIVING_WAY: Duration = Duration::from_secs(5);

pub(super) struct Link {
    transport: Box<dyn Transport>,
    state: State,
    timeout: Duration,
    give_up_after: Duration,
    /// The time spent in attempts since the relay last answered.
    trying_for: Duration,
    next_wait: Duration,
}

#[derive(Clone, Copy)]
enum State {
    Closed { retry_at: Duration },
    Open { heard_at: Duration },
}

impl Link {
    pub fn new(transport: Box<dyn Transport>, settings: &Settings) -> Self {
        Self {
            transport,
            state: State::Closed {
                retry_at: Duration::ZERO,
            },
            timeout: settings.timeout,
            give_up_after: settings.give_up_after,
            trying_for: Duration::ZERO,
            next_wait: Duration::ZERO,
        }
    }

    /// Returns whether it has begun a connection, on which the caller must say hello.
    pub fn connect_if_due(&mut self, now: Duration) -> bool {
        let is_due = matches!(self.state, State::Closed { retry_at } if now >= retry_at);
        if is_due {
            self.transport.connect();
            self.state = State::Open { heard_at: now };
        }
        is_due
    }

    /// The relay has been reached, so the attempts count anew.
    pub fn note_answer(&mut self) {
        (self.trying_for, self.next_wait) = (Duration::ZERO, Duration::ZERO);
    }

    pub fn send(&mut self, request: &Request) {
        if matches!(self.state, State::Open { .. }) {
            self.transport.send(wire::encode(request).into());
        }
    }

    /// As [`Transport::receive`], and silence is a failure too.
    pub fn receive(&mut self, now: Duration) -> Result<Option<Vec<u8>>, String> {
        let State::Open { heard_at } = &mut self.state else {
            return Ok(None);
        };
        let message = self.transport.receive()?;
        if message.is_some() {
            *heard_at = now;
        } else if now.saturating_sub(*heard_at) > self.timeout {
            return Err(format!("it was silent for {:?}", self.timeout));
        }
        Ok(message)
    }

    pub fn silence(&self, now: Duration) -> Duration {
        match self.state {
            State::Open { heard_at } => now.saturating_sub(heard_at),
            State::Closed { .. } => Duration::ZERO,
        }
    }

    /// Closes the connection, and plans the next attempt.
    pub fn retry(&mut self, cause: &str, now: Duration) -> Result<(), Error> {
        // A pause of the program counts as one attempt, however long it was.
        let attempt = self.silence(now).min(self.timeout);
        self.close();
        if self.trying_for > self.give_up_after {
            return Err(Error::Unreachable { cause: cause.into() });
        }
        self.trying_for += attempt + self.next_wait;
        self.state = State::Closed {
            retry_at: now + self.next_wait,
        };
        self.next_wait = (2 * self.next_wait).clamp(FIRST_RETRY, LAST_RETRY);
        Ok(())
    }

    /// Puts the next attempt off, so that the room's other clients come first.
    pub fn give_way(&mut self, now: Duration) {
        self.close();
        self.state = State::Closed {
            retry_at: now + GIVING_WAY,
        };
    }

    fn close(&mut self) {
        if matches!(self.state, State::Open { .. }) {
            self.transport.close();
        }
        self.state = State::Closed {
            retry_at: Duration::MAX,
        };
    }

    /// Closes for good and drops the transport, which may so finish sending.
    pub fn shut(&mut self) {
        self.close();
        self.transport = Box::new(Shut);
    }
}

struct Shut;

impl Transport for Shut {
    fn connect(&mut self) {}

    fn send(&mut self, _: Vec<u8>) {}

    fn receive(&mut self) -> Result<Option<Vec<u8>>, String> {
        Ok(None)
    }

    fn close(&mut self) {}
}
