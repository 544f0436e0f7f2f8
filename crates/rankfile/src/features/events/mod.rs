//! Events. Each type has a log, which is a resource; what is kept here is only the program's side: the types by name,
//! and the systems that read them.

pub(crate) mod declared;
mod listener;
mod log;
mod part;
pub(crate) mod readers;
mod roster;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

pub use listener::Listener;
pub(crate) use listener::listen;
pub(crate) use log::EventLog;
pub(crate) use part::EventsPart;
pub(crate) use roster::{Presence, Roster};

use crate::base::bits::type_key;
use crate::base::name::Name;
use crate::base::stored_name::StoredName;
use crate::error::checked_name;
use crate::registry::listed::Listed;
use crate::storage::{ResourceId, ResourceInfo};
use crate::{Error, State, Value, ValueError, World};

/// A message from one system to others. Derive it; `#[event(name = "..")]` sets its stable name.
///
/// Send with [`EventWriter`](crate::EventWriter), [`Commands::send`](crate::Commands::send) or
/// [`World::send`], and receive with [`EventReader`](crate::EventReader). Unread events are state.
#[diagnostic::on_unimplemented(message = "`{Self}` is not an event", note = "add `#[derive(Event)]`")]
pub trait Event: State {
    /// The stable name.
    fn name() -> String;

    /// Lets a feature act on an event of its own.
    #[doc(hidden)]
    #[inline]
    fn on_send(_event: &Self, _world: &mut World) {}
}

/// Sends an event that is given as a value.
type Sender = fn(&mut World, &Value) -> Result<(), ValueError>;

#[derive(Default)]
struct Events {
    senders: BTreeMap<&'static str, Sender>,
    /// Each log with a system that was added to read it, for which a save may hold a place.
    declared_readers: BTreeSet<(ResourceId, &'static str)>,
    roster: Roster,
    /// Whether a schedule may have a reader that the restored state lacks.
    lacks_readers: bool,
}

pub(crate) fn roster(world: &World) -> &Roster {
    &world.extension::<Events>().roster
}

/// Makes an event known by name, and returns the resource that holds its log.
pub(crate) fn register<T: Event>(world: &mut World) -> Result<ResourceId, Error> {
    let name: Name = checked_name(&T::name())?;
    let mut info = ResourceInfo::state::<EventLog<T>>(StoredName::EventLog(name.as_str()).intern(), None);
    info.type_key = Some(type_key::<EventLog<T>>());
    info.hash_as_list = Some(|log, hasher| log.downcast_ref::<EventLog<T>>()?.hash(hasher));
    info.rust_name = std::any::type_name::<T>();
    let log = world.store_mut().resources_mut().register(&Arc::new(info))?;
    let sender: Sender = |world, value| value.to::<T>().map(|event| send(world, event));
    world.extension_mut::<Events>().senders.insert(name.as_str(), sender);
    Ok(log)
}

pub(crate) fn send<T: Event>(world: &mut World, event: T) {
    <T as Event>::on_send(&event, world);
    listener::deliver(world, &event);
    if world.extension::<Events>().lacks_readers {
        readers::start_missing::<T>(world);
    }
    if let Some(log) = world.store_mut().resources_mut().get_mut::<EventLog<T>>() {
        log.push(event);
    }
}

pub(crate) fn send_named(world: &mut World, name: &str, value: &Value) -> Result<(), Error> {
    if declared::is_declared(world, name) {
        return declared::send(world, name, value);
    }
    if let Some(listed) = unregistered(world, name)? {
        (listed.register)(world)?;
    }
    let send = world.extension::<Events>().senders[name];
    send(world, value).map_err(|cause| Error::Value {
        what: format!("event `{name}`"),
        cause,
    })
}

/// Fails unless `send_named` would find the name.
pub(crate) fn check_name(world: &World, name: &str) -> Result<(), Error> {
    if declared::is_declared(world, name) {
        return Ok(());
    }
    unregistered(world, name).map(drop)
}

#[cfg(feature = "files")]
pub(crate) fn is_rust_type(world: &World, name: &str) -> bool {
    world.extension::<Events>().senders.contains_key(name) || Listed::<EventType>::names().any(|known| known == name)
}

/// `None` for a registered event, the entry of a derived one, and otherwise an error.
fn unregistered(world: &World, name: &str) -> Result<Option<&'static EventType>, Error> {
    let senders = &world.extension::<Events>().senders;
    if senders.contains_key(name) {
        return Ok(None);
    }
    match Listed::<EventType>::find("event", name, |_| true)? {
        Some(listed) => Ok(Some(listed)),
        None => {
            let known = senders.keys().chain(world.descriptor_table().declared().events.keys());
            Err(Error::unknown(
                "event",
                name,
                known.copied().chain(Listed::<EventType>::names()),
            ))
        }
    }
}

#[allow(missing_debug_implementations, reason = "only derived code names it")]
pub struct EventType {
    register: fn(&mut World) -> Result<ResourceId, Error>,
}

inventory::collect!(Listed<EventType>);

/// The entry of a derived event in the program's list.
pub const fn event<T: Event>(name: &'static str) -> Listed<EventType> {
    Listed::new::<T>(
        name,
        EventType {
            register: register::<T>,
        },
    )
}
