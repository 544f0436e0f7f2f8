//! The fixed step: one call of the match's driver.

use std::fmt;
use std::marker::PhantomData;

use bevy_app::{App, FixedUpdate, Plugin};
use bevy_ecs::prelude::*;
use bevy_time::{Fixed, Time};

use crate::{Driver, Simulation, forward};

/// Advances the [`Simulation`] in `FixedUpdate`, whenever there is a [`Match<D>`]. It needs Bevy's `TimePlugin`.
///
/// A game that plays both alone and in a match adds one for each kind of driver.
pub struct SimulationPlugin<D> {
    forwards: Vec<fn(&mut App)>,
    driver: PhantomData<fn(D)>,
}

impl<D: Driver> SimulationPlugin<D> {
    /// A plugin that forwards no events.
    pub fn new() -> Self {
        Self {
            forwards: Vec::new(),
            driver: PhantomData,
        }
    }

    /// Forwards the simulation's events of one type, as the message [`Forwarded<T>`](crate::Forwarded).
    #[must_use]
    pub fn forward<T: rankfile::Event>(mut self) -> Self {
        self.forwards.push(forward::install::<D, T>);
        self
    }
}

impl<D: Driver> Plugin for SimulationPlugin<D> {
    fn build(&self, app: &mut App) {
        app.init_resource::<LocalInputs<D::Input>>()
            .add_message::<Noticed<D::Notice>>()
            .add_systems(FixedUpdate, step::<D>);
        for install in &self.forwards {
            install(app);
        }
    }
}

impl<D: Driver> Default for SimulationPlugin<D> {
    fn default() -> Self {
        Self::new()
    }
}

impl<D> fmt::Debug for SimulationPlugin<D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SimulationPlugin").finish_non_exhaustive()
    }
}

/// The non-send resource that holds a session. Insert it to start the simulation, and remove it to stop.
#[derive(Debug)]
pub struct Match<D: Driver> {
    /// The session. To put another in its place, or to run another world, insert a new `Match`.
    pub session: D,
    error: Option<D::Error>,
    pub(crate) has_stepped: bool,
}

impl<D: Driver> Match<D> {
    /// Wraps a session that was started on the world of the [`Simulation`].
    pub fn new(session: D) -> Self {
        Self {
            session,
            error: None,
            has_stepped: false,
        }
    }

    /// Why the last step failed, if it did. An error is also logged, unless the step before had the same.
    pub fn error(&self) -> Option<&D::Error> {
        self.error.as_ref()
    }
}

/// The resource with each local player's input for the coming steps. It starts empty, as a spectator needs it.
#[derive(Resource, Clone, Debug)]
pub struct LocalInputs<I: Send + Sync + 'static>(pub Vec<I>);

impl<I: Send + Sync + 'static> Default for LocalInputs<I> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

/// The message that carries one of a session's notices, such as `rankfile_ggrs::Notice`.
#[derive(Message, Debug)]
pub struct Noticed<N: Send + Sync + 'static>(pub N);

pub(crate) fn step<D: Driver>(
    game: Option<NonSendMut<Match<D>>>,
    simulation: Option<ResMut<Simulation>>,
    inputs: Res<LocalInputs<D::Input>>,
    clock: Res<Time<Fixed>>,
    mut notices: MessageWriter<Noticed<D::Notice>>,
) {
    let (Some(mut game), Some(mut simulation)) = (game, simulation) else {
        return;
    };
    let Simulation {
        world,
        schedule,
        moved_at,
    } = &mut *simulation;
    let tick = world.tick();
    game.has_stepped = true;
    match game.session.advance(world, schedule, &inputs.0) {
        Ok(news) => {
            notices.write_batch(news.into_iter().map(Noticed));
            game.error = None;
        }
        Err(error) => {
            if game.error().map(ToString::to_string) != Some(error.to_string()) {
                log::error!("{error}");
            }
            game.error = Some(error);
        }
    }
    if world.tick() != tick {
        *moved_at = Some(clock.elapsed());
    }
}
