//! Events. A type's log is state, exists only while it has readers, and holds only what one of
//! them has yet to see. Listeners are local, and get copies.

use std::sync::{Arc, Mutex, PoisonError, Weak};

use serde::{Deserialize, Serialize};

use crate::bits::type_key;
use crate::error::or_panic;
use crate::listed::{self, EventType, Listed};
use crate::name::Name;
use crate::storage::ResourceInfo;
use crate::{Error, State, Value, ValueError, World};

/// How the resource that holds a log is named.
pub(crate) const LOG: &str = "$events:";

/// A message from one system to others. Derive it; `#[event(name = "..")]` sets its stable name.
///
/// Send with [`EventWriter`](crate::EventWriter), [`Commands::send`](crate::Commands::send) or
/// [`World::send`], and receive with [`EventReader`](crate::EventReader). Unread events are state.
#[diagnostic::on_unimplemented(message = "`{Self}` is not an event", note = "add `#[derive(Event)]`")]
pub trait Event: State {
    /// The stable name.
    fn name() -> String;
}

#[derive(Serialize, Deserialize)]
pub(crate) struct EventLog<T> {
    events: Vec<T>,
    /// Each reader with the number of `events` that it has seen, sorted by name.
    readers: Vec<(Name, usize)>,
}

impl<T: Clone> Clone for EventLog<T> {
    fn clone(&self) -> Self {
        Self {
            events: self.events.clone(),
            readers: self.readers.clone(),
        }
    }

    fn clone_from(&mut self, source: &Self) {
        self.events.clone_from(&source.events);
        self.readers.clone_from(&source.readers);
    }
}

impl<T> EventLog<T> {
    pub fn unread(&self, reader: Name) -> Option<&[T]> {
        let &(_, seen) = self.readers.iter().find(|entry| entry.0 == reader)?;
        Some(self.events.get(seen..).unwrap_or_default())
    }

    /// Puts a reader's cursor at the end, adding the reader if it is new.
    pub fn catch_up(&mut self, reader: Name) {
        match self.readers.iter_mut().find(|entry| entry.0 == reader) {
            Some(entry) => entry.1 = self.events.len(),
            None => {
                self.readers.push((reader, self.events.len()));
                self.readers.sort_unstable();
            }
        }
        self.trim();
    }

    fn trim(&mut self) {
        let seen = self
            .readers
            .iter()
            .map(|entry| entry.1)
            .fold(self.events.len(), usize::min);
        self.readers.iter_mut().for_each(|entry| entry.1 -= seen);
        self.events.drain(..seen);
    }
}

type Inbox<T> = Mutex<Vec<(u64, T)>>;

struct Listeners<T>(Vec<Weak<Inbox<T>>>);

/// Receives a copy of every event of one type, outside the simulation. See [`World::listen`].
#[derive(Debug)]
#[must_use = "dropping a listener ends the listening"]
pub struct Listener<T>(Arc<Inbox<T>>);

impl<T> Listener<T> {
    /// The events since the last call, each with the tick during which it was sent.
    pub fn take(&self) -> Vec<(u64, T)> {
        std::mem::take(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

/// Sends events that are given as values, for one event type.
pub(crate) struct Sender(fn(&mut World, &Value) -> Result<(), ValueError>);

const SENDER: &str = "$send:";
const READER: &str = "$reader:";

impl World {
    /// Sends an event to every reader and listener. If there is none, it is dropped.
    pub fn send<T: Event>(&mut self, event: T) {
        if let Some(Listeners(listeners)) = self.store.resources.get_mut::<Listeners<T>>() {
            listeners.retain(|inbox| inbox.strong_count() != 0);
            for inbox in listeners.iter().filter_map(Weak::upgrade) {
                inbox
                    .lock()
                    .unwrap_or_else(PoisonError::into_inner)
                    .push((self.tick, event.clone()));
            }
        }
        if self.lacks_readers {
            self.start_missing_readers::<T>();
        }
        if let Some(log) = self.store.resources.get_mut::<EventLog<T>>() {
            log.events.push(event);
        }
    }

    /// Starts to collect events for use outside the simulation, until the listener is dropped.
    ///
    /// A listener is not state: when ticks are run again after a restore, it hears them again.
    ///
    /// # Panics
    /// Where [`register_event`](Self::register_event) fails.
    #[track_caller]
    pub fn listen<T: Event>(&mut self) -> Listener<T> {
        or_panic(self.register_event::<T>());
        let name = Name::new(&format!("$listeners:{}", T::name()));
        let info = ResourceInfo {
            type_key: Some(type_key::<Listeners<T>>()),
            ..ResourceInfo::local::<Listeners<T>>(name)
        };
        let id = or_panic(self.store.resources.register(&Arc::new(info)));
        let single = &mut self.store.resources.all[id];
        single
            .value_mut()
            .get_or_insert_with(|| Box::new(Listeners::<T>(Vec::new())));
        let inbox = Arc::default();
        single
            .get_mut::<Listeners<T>>()
            .expect("it was just stored")
            .0
            .push(Arc::downgrade(&inbox));
        Listener(inbox)
    }

    /// Makes an event known by name, as a generic one or one that shares its name needs. Readers,
    /// writers and listeners do it too.
    ///
    /// # Errors
    /// If the name is invalid, or another event has it.
    pub fn register_event<T: Event>(&mut self) -> Result<(), Error> {
        self.event_log::<T>().map(drop)
    }

    /// Sends an event of a derived or registered type, given as a value.
    ///
    /// # Errors
    /// If no event has the name, or the value does not fit it.
    pub fn send_named(&mut self, event: &str, value: Value) -> Result<(), Error> {
        let resources = &self.store.resources;
        let Some(&Sender(send)) = resources
            .id_named(&format!("{SENDER}{event}"))
            .and_then(|id| resources.all[id].get())
        else {
            if let Some(listed) = listed::event_named(event)? {
                (listed.register)(self)?;
                return self.send_named(event, value);
            }
            let known = resources
                .sorted
                .iter()
                .filter_map(|&id| resources.all[id].info.name.as_str().strip_prefix(SENDER));
            return Err(Error::unknown(
                "event",
                event,
                known.chain(Listed::<EventType>::names()),
            ));
        };
        send(self, &value).map_err(|cause| Error::Value {
            what: format!("event `{event}`"),
            cause,
        })
    }

    /// The id of the resource that holds an event type's log.
    pub(crate) fn event_log<T: Event>(&mut self) -> Result<usize, Error> {
        let resources = &mut self.store.resources;
        let name = Name::checked(&T::name())?;
        let log = ResourceInfo::state::<EventLog<T>>(Name::new(&format!("{LOG}{name}")), None);
        let log = ResourceInfo {
            type_key: Some(type_key::<EventLog<T>>()),
            rust_name: std::any::type_name::<T>(),
            ..log
        };
        let id = resources.register(&Arc::new(log))?;
        let sender = resources.register(&Arc::new(ResourceInfo::local::<Sender>(Name::new(&format!(
            "{SENDER}{name}"
        )))))?;
        *resources.all[sender].value_mut() = Some(Box::new(Sender(|world, value| {
            value.to::<T>().map(|event| world.send(event))
        })));
        Ok(id)
    }

    /// Notes that the program has a reader, so that a save may hold its place in the log.
    pub(crate) fn declare_reader<T: Event>(&mut self, reader: Name) -> Result<usize, Error> {
        let name = Name::new(&format!("{READER}{}:{reader}", T::name()));
        self.store
            .resources
            .register(&Arc::new(ResourceInfo::local::<()>(name)))?;
        self.event_log::<T>()
    }

    pub(crate) fn has_reader(&self, event: &str, reader: &str) -> bool {
        self.store
            .resources
            .id_named(&format!("{READER}{event}:{reader}"))
            .is_some()
    }

    /// Starts a reader at the end of the log, unless it exists.
    pub(crate) fn start_reader<T: Event>(&mut self, id: usize, reader: Name) {
        let single = &mut self.store.resources.all[id];
        if single.get::<EventLog<T>>().and_then(|log| log.unread(reader)).is_none() {
            single.value_mut().get_or_insert_with(|| {
                Box::new(EventLog::<T> {
                    events: Vec::new(),
                    readers: Vec::new(),
                })
            });
            single
                .get_mut::<EventLog<T>>()
                .expect("it was just stored")
                .catch_up(reader);
            self.review_readers();
        }
    }

    /// Marks all events as seen by a reader. A quiet log is left untouched, and so is not copied again.
    pub(crate) fn catch_up<T: Event>(&mut self, id: usize, reader: Name) {
        let single = &mut self.store.resources.all[id];
        if single
            .get::<EventLog<T>>()
            .and_then(|log| log.unread(reader))
            .is_some_and(|unread| !unread.is_empty())
        {
            single
                .get_mut::<EventLog<T>>()
                .expect("it was just read")
                .catch_up(reader);
        }
    }

    /// Removes a reader and its backlog.
    pub(crate) fn stop_reader<T: Event>(&mut self, id: usize, reader: Name) {
        let single = &mut self.store.resources.all[id];
        let Some(log) = single.get_mut::<EventLog<T>>() else {
            return;
        };
        log.readers.retain(|entry| entry.0 != reader);
        log.trim();
        if log.readers.is_empty() {
            *single.value_mut() = None;
        }
        self.review_readers();
    }
}
