//! All that enters the simulation in one tick. A frame follows from the tick's message and the frame before, which is
//! state, so a newcomer replaces a missing input just as everyone else does.

use rankfile::{Checksum, State, World};
use rankfile_timeline::{Inputs, Timeline};

use super::payload;
use super::turn::{Standing, changes_between};
use crate::wire::{Slot, Tick};
use crate::{Error, Turn};

pub(super) struct Frame<I, O> {
    inputs: Inputs<I>,
    turn: Turn<O>,
}

impl<I: State + Default, O: State> Frame<I, O> {
    /// Of the last tick that the world has run, without its orders.
    pub fn last_of(world: &World) -> Self {
        let mut turn = Turn::new();
        if let Ok(last) = world.resource::<Turn<O>>() {
            turn.seats.clone_from(&last.seats);
        }
        let inputs = world.resource::<Inputs<I>>().cloned().unwrap_or_default();
        Self { inputs, turn }
    }

    /// The frame after this one, as the relay has it.
    pub fn confirm_next(&self, tick: &Tick, seats: usize, guess: fn(&I) -> I) -> Self {
        let (mut inputs, mut turn) = (Vec::with_capacity(seats), Turn::new());
        for seat in 0..seats {
            let is_new = tick.joined.contains(&seat);
            let last = if is_new { I::default() } else { self.inputs.get(seat) };
            let (standing, input) = match tick.slots.get(seat).unwrap_or(&Slot::Free) {
                Slot::Free => (Standing::Free, None),
                Slot::Away => (Standing::Away, None),
                Slot::Missing => (Standing::Missing, Some(guess(&last))),
                Slot::Same => (Standing::Present, Some(self.inputs.get(seat))),
                Slot::Input(bytes) => match payload::decode(bytes) {
                    Some(input) => (Standing::Present, Some(input)),
                    None => (Standing::Missing, Some(guess(&last))),
                },
            };
            let changes = changes_between(self.turn.standing(seat), standing, is_new);
            turn.changes.extend(changes.into_iter().map(|change| (seat, change)));
            turn.seats.push(standing);
            inputs.push(input);
        }
        for order in tick.orders.iter().filter(|order| order.seat < seats) {
            if let Some(decoded) = payload::decode(&order.bytes) {
                turn.orders.push((order.seat, decoded));
            }
        }
        let inputs = Inputs::with_leavers(inputs);
        Self { inputs, turn }
    }

    /// The frame after this one, if nobody comes, goes or gives an order. `own` is this client's seat, with its input
    /// if it has sent one.
    pub fn guess_next(&self, own: Option<(usize, Option<&I>)>, seats: usize, guess: fn(&I) -> I) -> Self {
        let (mut inputs, mut turn) = (Vec::with_capacity(seats), Turn::new());
        for seat in 0..seats {
            let guessed = || Some(guess(&self.inputs.get(seat)));
            let (standing, input) = match (self.turn.standing(seat), own.filter(|(own, _)| *own == seat)) {
                (absent @ (Standing::Free | Standing::Away), _) => (absent, None),
                (_, Some((_, Some(input)))) => (Standing::Present, Some(input.clone())),
                (_, Some((_, None))) => (Standing::Missing, guessed()),
                (standing, None) => (standing, guessed()),
            };
            turn.seats.push(standing);
            inputs.push(input);
        }
        let inputs = Inputs::with_leavers(inputs);
        Self { inputs, turn }
    }

    /// Equal for two frames just when the world cannot tell them apart. By `==`, 0.0 would stand for -0.0.
    pub fn checksum(&self) -> Checksum {
        Checksum::of(&(&self.inputs, &self.turn))
    }

    pub fn give(self, timeline: &mut Timeline, world: &mut World) -> Result<(), Error> {
        timeline.input(world, self.inputs)?;
        Ok(timeline.input(world, self.turn)?)
    }
}
