//! Drawing between two ticks.

use crate::features::drawing::interpolation;
use crate::{Component, Error, Interpolated, World};

impl World {
    /// From now on, keeps the values that `T` has when a tick begins, for [`interpolated`](Self::interpolated).
    /// They are not state. Adding a system that takes [`Interpolated<T>`] calls this.
    ///
    /// # Errors
    /// If the name of `T` is invalid, or another type has it.
    pub fn interpolate<T: Component + Clone>(&mut self) -> Result<(), Error> {
        interpolation::keep::<T>(self).map(drop)
    }

    /// The values of `T` before and after the last tick.
    ///
    /// # Errors
    /// If [`interpolate`](Self::interpolate) has not been called for `T`.
    pub fn interpolated<T: Component>(&self) -> Result<Interpolated<'_, T>, Error> {
        Interpolated::of(self)
    }
}
