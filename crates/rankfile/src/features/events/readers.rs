//! A system's place in a log, kept under the system's name.

use super::{Event, EventLog, Events, register};
use crate::base::name::Name;
use crate::storage::ResourceId;
use crate::{Error, World};

/// Notes that the program has a reader, so that a save may hold its place. Returns the log.
pub(crate) fn declare<T: Event>(world: &mut World, reader: Name) -> Result<ResourceId, Error> {
    let log = register::<T>(world)?;
    world
        .extension_mut::<Events>()
        .declared_readers
        .insert((log, reader.as_str()));
    Ok(log)
}

fn unread<T: Event>(world: &World, log: ResourceId, reader: Name) -> Option<&[T]> {
    world.store().resources()[log].get::<EventLog<T>>()?.unread(reader)
}

fn move_to_end<T: Event>(world: &mut World, log: ResourceId, reader: Name) {
    world.store_mut().resources_mut()[log]
        .get_or_insert_with(EventLog::<T>::new)
        .catch_up(reader);
}

/// Starts a reader at the end of the log, unless it is there.
pub(crate) fn start<T: Event>(world: &mut World, log: ResourceId, reader: Name) {
    if unread::<T>(world, log, reader).is_none() {
        move_to_end::<T>(world, log, reader);
        review(world);
    }
}

/// Marks all events as seen by a reader. A quiet log is left untouched, and so is not copied again.
pub(crate) fn catch_up<T: Event>(world: &mut World, log: ResourceId, reader: Name) {
    if unread::<T>(world, log, reader).is_some_and(|unread| !unread.is_empty()) {
        move_to_end::<T>(world, log, reader);
    }
}

/// Removes a reader, and the events that only it had yet to see.
pub(crate) fn stop<T: Event>(world: &mut World, log: ResourceId, reader: Name) {
    let slot = &mut world.store_mut().resources_mut()[log];
    let Some(log) = slot.get_mut::<EventLog<T>>() else {
        return;
    };
    log.remove_reader(reader);
    if !log.has_readers() {
        *slot.value_mut() = None;
    }
    review(world);
}

/// Brings the roster up to date, after readers have joined or left a log.
pub(crate) fn review(world: &mut World) {
    let (store, events) = world.store_and_extension::<Events>();
    events.lacks_readers = events.roster.review(store.resources());
}

/// Starts the readers of `T` that a restored state lacks. That waits for the first event, so that a restore gives
/// exactly the state that was captured.
#[cold]
pub(super) fn start_missing<T: Event>(world: &mut World) {
    let Some(log) = world.store().resources().of_type::<EventLog<T>>() else {
        return;
    };
    for reader in world.extension::<Events>().roster.missing_readers(log) {
        start::<T>(world, log, reader);
    }
}
