//! A room's seats, and the making of a tick from what their holders have sent.

use std::collections::VecDeque;
use std::time::Duration;

use bytes::Bytes;

use super::limits::Allowance;
use super::outbox::{ConnectionId, Fault};
use crate::wire::{self, MAX_INPUT_BYTES, MAX_ORDER_BYTES, ORDER_WINDOW, SeatOrder, Slot, Tick};
use crate::{Refusal, Token};

const ORDER_BYTES_PER_SECOND: usize = 64 * 1024;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Holder {
    Nobody,
    Connected(ConnectionId),
    AwaySince(Duration),
}

pub(super) struct Seat {
    pub holder: Holder,
    pub name: String,
    /// It outlasts the holder's absence, until the seat goes to someone else.
    pub token: Option<Token>,
    /// The orders before this one have run. It counts on from one holder to the next.
    pub next_order: u64,
    /// Whether the ticks have told of the holder, which they do from the first input on.
    has_joined: bool,
    is_join_due: bool,
    /// The tick of the last input on this connection.
    last_input: Option<u64>,
    inputs: VecDeque<(u64, Bytes)>,
    previous_input: Option<Bytes>,
    orders: VecDeque<Bytes>,
    order_allowance: Allowance,
}

impl Seat {
    pub fn new(now: Duration) -> Self {
        Self {
            holder: Holder::Nobody,
            name: String::new(),
            token: None,
            next_order: 0,
            has_joined: false,
            is_join_due: false,
            last_input: None,
            inputs: VecDeque::new(),
            previous_input: None,
            orders: VecDeque::new(),
            order_allowance: Allowance::new(ORDER_BYTES_PER_SECOND, ORDER_WINDOW, now),
        }
    }

    /// Orders that have not run are forgotten: a holder who returns sends them again.
    pub fn cut_off(&mut self, now: Duration) {
        self.holder = if self.has_joined {
            Holder::AwaySince(now)
        } else {
            Holder::Nobody
        };
        self.last_input = None;
        self.inputs.clear();
        self.orders.clear();
    }

    /// Frees the seat of a holder who is cut off.
    pub fn vacate(&mut self) {
        self.holder = Holder::Nobody;
        self.has_joined = false;
        self.is_join_due = false;
    }

    /// `next_tick` is the first that the room has yet to send. An input for an earlier one is late, and counts for nothing.
    pub fn take_input(&mut self, tick: u64, bytes: Bytes, next_tick: u64, max_lead: u64) -> Result<(), Fault> {
        check_size("an input", &bytes, MAX_INPUT_BYTES)?;
        if self.last_input.is_some_and(|last| tick <= last) || tick > next_tick + max_lead {
            return Err(Fault::out_of_turn("an input"));
        }
        self.last_input = Some(tick);
        self.is_join_due |= !self.has_joined;
        self.has_joined = true;
        if tick >= next_tick {
            self.inputs.push_back((tick, bytes));
        }
        Ok(())
    }

    pub fn take_order(&mut self, sequence: u64, bytes: Bytes) -> Result<(), Fault> {
        check_size("an order", &bytes, MAX_ORDER_BYTES)?;
        if self.last_input.is_none() || sequence != self.next_order + self.orders.len() as u64 {
            return Err(Fault::out_of_turn("an order"));
        }
        self.orders.push_back(bytes);
        if self.orders.iter().map(|order| wire::order_cost(order)).sum::<usize>() > ORDER_WINDOW {
            return Err(Fault::new(Refusal::Misbehaved, "too many orders were waiting to run"));
        }
        Ok(())
    }

    fn slot(&mut self, tick: u64) -> Slot {
        let input = self.inputs.pop_front_if(|(due, _)| *due == tick);
        let previous = std::mem::replace(&mut self.previous_input, input.map(|(_, bytes)| bytes));
        match &self.previous_input {
            _ if !self.has_joined => Slot::Free,
            _ if self.last_input.is_none() => Slot::Away,
            None => Slot::Missing,
            Some(input) if previous.as_ref() == Some(input) => Slot::Same,
            Some(input) => Slot::Input(input.clone()),
        }
    }
}

fn check_size(what: &str, bytes: &[u8], limit: usize) -> Result<(), Fault> {
    if bytes.len() > limit {
        let detail = format!("{what} had {} bytes, and the limit is {limit}", bytes.len());
        return Err(Fault::new(Refusal::Misbehaved, detail));
    }
    Ok(())
}

/// The seat for a newcomer. One whose token is still good goes last, since its holder may yet return.
pub(super) fn free_seat(seats: &[Seat], wish: Option<usize>) -> Option<usize> {
    let free = (0..seats.len()).filter(|&seat| seats[seat].holder == Holder::Nobody);
    free.min_by_key(|&seat| (Some(seat) != wish, seats[seat].token.is_some()))
}

pub(super) fn make_tick(seats: &mut [Seat], number: u64, now: Duration) -> Tick {
    let mut tick = Tick {
        number,
        slots: Vec::with_capacity(seats.len()),
        joined: Vec::new(),
        orders: Vec::new(),
    };
    for (index, seat) in seats.iter_mut().enumerate() {
        tick.slots.push(seat.slot(number));
        if std::mem::take(&mut seat.is_join_due) {
            tick.joined.push(index);
        }
        let allowance = &mut seat.order_allowance;
        while let Some(bytes) = seat
            .orders
            .pop_front_if(|order| allowance.try_spend(wire::order_cost(order), now))
        {
            tick.orders.push(SeatOrder {
                seat: index,
                sequence: seat.next_order,
                bytes,
            });
            seat.next_order += 1;
        }
    }
    while tick.slots.last() == Some(&Slot::Free) {
        tick.slots.pop();
    }
    tick
}
