//! A project as an experiment: its parameters, its strictness, its reports and its space.

use crate::features::{events, settings};
use crate::{DeclaredSpace, Error, Value, World, content};

impl World {
    /// The present value of an entry of the content's `[params]`.
    ///
    /// # Errors
    /// If there is no such parameter.
    pub fn param(&self, name: &str) -> Result<&Value, Error> {
        settings::param(self, name)
    }

    /// Sets a parameter: before the spawns, after a load, or between ticks.
    ///
    /// Parameters are state. A restore takes the change back, and a [`Recorder`](crate::Recorder) records it.
    ///
    /// # Errors
    /// If there is no such parameter, or the value is of another type or out of bounds.
    pub fn set_param(&mut self, name: &str, value: Value) -> Result<(), Error> {
        content::set_param(self, name, value)
    }

    /// Whether the content has a `[run]` table, or [`make_strict`](Self::make_strict) was called.
    ///
    /// In a strict world the script pass ends at the first script that fails, and a language may be stricter too.
    /// Whoever runs the ticks should stop at the first that gives an error.
    #[inline]
    pub fn is_strict(&self) -> bool {
        settings::is_strict(self)
    }

    /// Makes the world [strict](Self::is_strict) whatever its content. That is state, so call it after a load.
    pub fn make_strict(&mut self) {
        settings::make_strict(self);
    }

    /// Works out the content's `[report]`, in the order of [`Content::report_names`](crate::Content::report_names).
    /// It changes no state.
    ///
    /// # Errors
    /// [`Error::Content`], with the place of the first report that fails.
    pub fn report(&mut self) -> Result<Vec<Value>, Error> {
        content::report(self)
    }

    /// Works out the content's `stop_when`, and is false if there is none. It changes no state.
    ///
    /// # Errors
    /// [`Error::Content`], if it fails or gives anything but true or false.
    pub fn should_stop(&mut self) -> Result<bool, Error> {
        content::should_stop(self)
    }

    /// The content's `[space]`, if it has one.
    pub fn declared_space(&self) -> Option<DeclaredSpace> {
        content::declared_space(self)
    }

    /// What was sent during the last finished tick, of an event that a file declares. Those that are sent between
    /// ticks count with the next.
    ///
    /// # Errors
    /// If no file declares the event, or it has changed since in a way that these values do not fit.
    pub fn declared_events(&self, event: &str) -> Result<Vec<Value>, Error> {
        events::declared::of_last_tick(self, event)
    }

    /// How many [`declared_events`](Self::declared_events) would give.
    #[doc(hidden)]
    pub fn count_declared_events(&self, event: &str) -> Result<usize, Error> {
        events::declared::count_of_last_tick(self, event)
    }
}
