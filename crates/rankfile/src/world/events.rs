//! Sending events, and listening to them from outside the simulation.

use crate::error::or_panic;
use crate::features::events;
use crate::{Error, Event, Listener, Value, World};

impl World {
    /// Sends an event to every reader and listener. If there is none, it is dropped.
    pub fn send<T: Event>(&mut self, event: T) {
        events::send(self, event);
    }

    /// Sends an event of a derived or registered type, given as a value.
    ///
    /// # Errors
    /// If no event has the name, or the value does not fit it.
    pub fn send_named(&mut self, event: &str, value: Value) -> Result<(), Error> {
        events::send_named(self, event, &value)
    }

    /// Starts to collect events for use outside the simulation, until the listener is dropped.
    ///
    /// A listener is not state: when ticks are run again after a restore, it hears them again.
    ///
    /// # Panics
    /// Where [`register_event`](Self::register_event) fails.
    #[track_caller]
    pub fn listen<T: Event>(&mut self) -> Listener<T> {
        or_panic(events::listen(self))
    }

    /// Makes an event known by name, as a generic one or one that shares its name needs. Readers,
    /// writers and listeners do it too.
    ///
    /// # Errors
    /// If the name is invalid, or another event has it.
    pub fn register_event<T: Event>(&mut self) -> Result<(), Error> {
        events::register::<T>(self).map(drop)
    }
}
