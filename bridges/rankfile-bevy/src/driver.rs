//! The kinds of session, behind one trait.

use rankfile::{Event, Schedule, World};
#[cfg(feature = "ggrs")]
use rankfile_ggrs::{Address, Input, Session};
use rankfile_timeline::Predicted;

/// What runs a simulation's ticks: [`Alone`](crate::Alone), the `Session` of `rankfile-ggrs` or of `rankfile-net`, or a
/// session of your own.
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

#[cfg(feature = "ggrs")]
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
#[cfg(feature = "relay")]
impl<I: rankfile::State + Default, O: rankfile::State> Driver for rankfile_net::Session<I, O> {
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
