//! The simulation's events as Bevy's messages. A listener outlives its match, to deliver the last verdicts.

use std::marker::PhantomData;

use bevy_app::{App, FixedUpdate};
use bevy_ecs::prelude::*;
use rankfile::Event;
use rankfile_timeline::{Predicted, Prediction};

use crate::step::step;
use crate::{Driver, Match, Simulation};

/// The message that carries news of one event: first that it was heard, then that it is confirmed or cancelled.
/// See [`SimulationPlugin::forward`](crate::SimulationPlugin::forward).
#[derive(Message, Clone, Debug)]
pub struct Forwarded<T: Event>(pub Prediction<T>);

#[derive(Resource)]
struct Listeners<D: Driver, T: Event> {
    /// The last is that of the latest match.
    listeners: Vec<Predicted<T>>,
    driver: PhantomData<fn(D)>,
}

pub(crate) fn install<D: Driver, T: Event>(app: &mut App) {
    if app.world().contains_resource::<Listeners<D, T>>() {
        return;
    }
    let listeners = Listeners::<D, T> {
        listeners: Vec::new(),
        driver: PhantomData,
    };
    let systems = (listen::<D, T>.before(step::<D>), deliver::<D, T>.after(step::<D>));
    app.insert_resource(listeners)
        .add_message::<Forwarded<T>>()
        .add_systems(FixedUpdate, systems);
}

fn listen<D: Driver, T: Event>(
    game: Option<NonSendMut<Match<D>>>,
    simulation: Option<ResMut<Simulation>>,
    mut own: ResMut<Listeners<D, T>>,
) {
    if let (Some(mut game), Some(mut simulation)) = (game, simulation)
        && !game.has_stepped
    {
        own.listeners.push(game.session.predict(&mut simulation.world));
    }
}

fn deliver<D: Driver, T: Event>(mut own: ResMut<Listeners<D, T>>, mut messages: MessageWriter<Forwarded<T>>) {
    for listener in &own.listeners {
        messages.write_batch(listener.take().into_iter().map(Forwarded));
    }
    let replaced = own.listeners.len().saturating_sub(1);
    own.listeners.drain(..replaced);
}
