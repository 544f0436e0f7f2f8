//! The kinds of session, behind one trait. This is the only file that names them.

use std::convert::Infallible;
use std::marker::PhantomData;

use rankfile::{Event, Schedule, State, World};
use rankfile_ggrs::{Address, Session};
use rankfile_timeline::{Input, Inputs, Predicted, Timeline};

/// What runs a simulation's ticks: [`Alone`], a ggrs [`Session`], a [relay's](rankfile_net::Session), or a session of
/// your own.
pub trait Driver: 'static {
    /// What one player does in one tick.
    type Input: Send + Sync + 'static;
    /// What it tells the program, through [`Noticed`](crate::Noticed).
    type Notice: Send + Sync + 'static;
    /// Why a step failed.
    type Error: std::error::Error;

    /// Takes one fixed step, with an input for each local player. It may run any number of ticks, and must not block.
    ///
    /// # Errors
    /// As the kind of session has it. It is called again in the next step all the same.
    fn advance(
        &mut self,
        world: &mut World,
        schedule: &mut Schedule,
        inputs: &[Self::Input],
    ) -> Result<Vec<Self::Notice>, Self::Error>;

    /// Starts to collect one type of event.
    fn predict<T: Event>(&mut self, world: &mut World) -> Predicted<T>;
}

impl<I: Input, A: Address> Driver for Session<I, A> {
    type Input = I;
    type Notice = rankfile_ggrs::Notice<A>;
    type Error = rankfile_ggrs::Error;

    fn advance(
        &mut self,
        world: &mut World,
        schedule: &mut Schedule,
        inputs: &[I],
    ) -> Result<Vec<Self::Notice>, Self::Error> {
        Session::advance(self, world, schedule, inputs)
    }

    fn predict<T: Event>(&mut self, world: &mut World) -> Predicted<T> {
        Session::predict(self, world)
    }
}

/// It has one seat, and so takes the first input, or the default if there is none.
impl<I: State + Default, O: State> Driver for rankfile_net::Session<I, O> {
    type Input = I;
    type Notice = rankfile_net::Notice;
    type Error = rankfile_net::Error;

    fn advance(
        &mut self,
        world: &mut World,
        schedule: &mut Schedule,
        inputs: &[I],
    ) -> Result<Vec<Self::Notice>, Self::Error> {
        rankfile_net::Session::advance(self, world, schedule, inputs.first().unwrap_or(&I::default()))
    }

    fn predict<T: Event>(&mut self, world: &mut World) -> Predicted<T> {
        rankfile_net::Session::predict(self, world)
    }
}

/// Play with no network: each step is one tick, in which every player is local and all is confirmed at once.
///
/// Between steps, the program is free to edit, load, restore and reload the world.
#[derive(Debug)]
pub struct Alone<I> {
    timeline: Timeline,
    input: PhantomData<fn(I)>,
}

impl<I: Input> Alone<I> {
    /// Starts at the world's present state.
    pub fn new(world: &World) -> Self {
        Self {
            timeline: Timeline::new(world, 0),
            input: PhantomData,
        }
    }
}

impl<I: Input> Driver for Alone<I> {
    type Input = I;
    type Notice = Infallible;
    type Error = rankfile_timeline::Error;

    fn advance(
        &mut self,
        world: &mut World,
        schedule: &mut Schedule,
        inputs: &[I],
    ) -> Result<Vec<Infallible>, Self::Error> {
        if self.timeline.check_untouched(world).is_err() {
            self.timeline.restart(world)?;
        }
        self.timeline.input(world, Inputs::new(inputs.iter().copied()))?;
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
