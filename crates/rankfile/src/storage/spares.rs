//! Counted values that snapshots have given up, kept so that later ones allocate nothing.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// Values to which nothing else points. What they hold is stale.
pub(crate) struct Spares<T: ?Sized>(Vec<Arc<T>>);

impl<T: ?Sized> Default for Spares<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

/// Whether nothing else points to a value. None of these values has a weak pointer.
#[inline]
pub(super) fn is_unshared<T: ?Sized>(value: &Arc<T>) -> bool {
    Arc::strong_count(value) == 1
}

#[inline]
pub(super) fn is_same<T: ?Sized>(first: &Option<Arc<T>>, second: Option<&Arc<T>>) -> bool {
    let address = |value: &Arc<T>| Arc::as_ptr(value).cast::<()>();
    first.as_ref().map(address) == second.map(address)
}

impl<T: ?Sized> Spares<T> {
    /// Makes `place` point to `value`, and keeps what it held if that was its alone.
    #[inline]
    pub fn share(&mut self, place: &mut Option<Arc<T>>, value: Option<&Arc<T>>) {
        if !is_same(place, value)
            && let Some(old) = std::mem::replace(place, value.cloned())
            && is_unshared(&old)
        {
            self.0.push(old);
        }
    }

    /// Gives `place` a value of its own, to be overwritten: the one that it has, a spare, or a new one.
    #[inline]
    pub fn own<'p>(&mut self, place: &'p mut Option<Arc<T>>, new: impl FnOnce() -> Arc<T>) -> &'p mut T {
        if !place.as_ref().is_some_and(is_unshared) {
            *place = Some(self.0.pop().unwrap_or_else(new));
        }
        place.as_mut().and_then(Arc::get_mut).expect("the value is unshared")
    }
}

/// The spares of all the snapshots that descend from one another. They go with the last of those.
pub(crate) struct CommonSpares<S>(Arc<Mutex<S>>);

impl<S: Default> Default for CommonSpares<S> {
    fn default() -> Self {
        Self(Arc::default())
    }
}

impl<S> Clone for CommonSpares<S> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<S> CommonSpares<S> {
    /// Opens them, after changing over to those of a newer snapshot. Only the snapshots' own world asks, so it never waits.
    pub fn open(&mut self, newer: Option<&Self>) -> MutexGuard<'_, S> {
        if let Some(newer) = newer.filter(|newer| !Arc::ptr_eq(&self.0, &newer.0)) {
            *self = newer.clone();
        }
        // A panic cannot spoil what is stale anyway.
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
