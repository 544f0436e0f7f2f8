//! Play with no network.

use std::convert::Infallible;
use std::marker::PhantomData;

use rankfile::{Event, Schedule, State, World};
#[cfg(feature = "relay")]
use rankfile_net::Turn;
use rankfile_timeline::{Error, Inputs, Predicted, Timeline};

use crate::Driver;

/// Play with no network: each step is one tick, in which every player is local and all is confirmed at once.
///
/// Between steps, the program is free to edit, load, restore and reload the world.
///
/// `O` is the type of a relay game's orders. With the feature `relay`, each tick gets a new `Turn<O>` if `O` is not `()`
/// or the world holds a `Turn`. In it the local players join the first seats, and those of an earlier match leave.
#[derive(Debug)]
pub struct Alone<I, O = ()> {
    timeline: Timeline,
    /// For the coming tick, each with its seat.
    #[cfg(feature = "relay")]
    orders: Vec<(usize, O)>,
    types: PhantomData<fn(I, O)>,
}

impl<I: State + Default, O: State> Alone<I, O> {
    /// Starts at the world's present state.
    pub fn new(world: &World) -> Self {
        Self {
            timeline: Timeline::new(world, 0),
            #[cfg(feature = "relay")]
            orders: Vec::new(),
            types: PhantomData,
        }
    }
}

#[cfg(feature = "relay")]
impl<I, O: State> Alone<I, O> {
    /// Gives an order of the local player in `seat`. It runs once, in the next tick.
    pub fn order(&mut self, seat: usize, order: O) {
        self.orders.push((seat, order));
    }

    /// A game that knows nothing of relays gets none, so that its saves and checksums do not depend on a feature.
    fn give_turn(&mut self, world: &mut World, players: usize) -> Result<(), Error> {
        use std::any::TypeId;

        let has_orders = TypeId::of::<O>() != TypeId::of::<()>() || !self.orders.is_empty();
        // By name, so that a turn with other orders is an error, and does not run again and again.
        if !has_orders && !world.resource_names().contains(&"RelayTurn") {
            return Ok(());
        }
        world.register_resource::<Turn<O>>()?;
        let mut turn = world.resource().unwrap_or(&Turn::<O>::new()).next_with(players);
        for (seat, order) in self.orders.drain(..) {
            turn = turn.with_order(seat, order);
        }
        self.timeline.input(world, turn)
    }
}

impl<I: State + Default, O: State> Driver for Alone<I, O> {
    type Input = I;
    type Notice = Infallible;
    type Error = Error;

    fn advance(&mut self, world: &mut World, schedule: &mut Schedule, inputs: &[I]) -> Result<Vec<Infallible>, Error> {
        if self.timeline.check_untouched(world).is_err() {
            self.timeline.restart(world)?;
        }
        #[cfg(feature = "relay")]
        self.give_turn(world, inputs.len())?;
        self.timeline.input(world, Inputs::new(inputs.iter().cloned()))?;
        self.timeline.run(world, schedule)?;
        match self.timeline.confirm(world.tick()).pop() {
            Some(failure) => Err(failure.into()),
            None => Ok(Vec::new()),
        }
    }

    fn predict<T: Event>(&mut self, world: &mut World) -> Predicted<T> {
        self.timeline.predict(world)
    }
}
