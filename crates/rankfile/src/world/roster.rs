//! Which systems keep state in a world under their names, and whether a schedule still holds them.
//! The roster is part of the program, not of the state.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use super::EventLog;
use crate::name::Name;
use crate::storage::Resources;
use crate::{Error, Event, World};

/// Lives for as long as a system is in a schedule.
#[derive(Clone, Default)]
pub(crate) struct Presence(Arc<()>);

/// One piece of state that is kept under a system's name.
struct Entry {
    system: Name,
    /// What the state is, in words.
    data: String,
    keepers: Vec<Weak<()>>,
    reader: Option<Reader>,
}

/// A system's place in an event log.
struct Reader {
    log: usize,
    look_up: fn(&Resources, usize, Name) -> bool,
    is_in_log: bool,
}

impl Entry {
    fn live_keepers(&self) -> usize {
        self.keepers.iter().filter(|keeper| keeper.strong_count() != 0).count()
    }

    /// Whether a schedule has this reader, and the state does not.
    fn is_missing_reader(&self) -> bool {
        self.reader.as_ref().is_some_and(|reader| !reader.is_in_log) && self.live_keepers() != 0
    }

    fn mistake(&self) -> Option<Error> {
        let (system, data) = (self.system.as_str(), self.data.clone());
        let is_in_log = self.reader.as_ref().is_some_and(|reader| reader.is_in_log);
        match self.live_keepers() {
            0 if is_in_log => Some(Error::AbandonedReader { system, data }),
            0 | 1 => None,
            _ => Some(Error::SharedSystemName { system, data }),
        }
    }
}

/// A world shares its roster with its schedules, so that they can print it.
#[derive(Clone, Default)]
pub(crate) struct Roster(Arc<Mutex<Vec<Entry>>>);

impl Roster {
    fn entries(&self) -> MutexGuard<'_, Vec<Entry>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Notes that a system keeps `data` under its name.
    pub fn enter(&self, keeper: &Presence, system: Name, data: String) {
        self.enter_with(keeper, system, data, None);
    }

    /// Notes that a system reads the events of a log.
    pub fn enter_reader<T: Event>(&self, keeper: &Presence, system: Name, log: usize) {
        let look_up = |resources: &Resources, log: usize, system| {
            let log = resources.all[log].get::<EventLog<T>>();
            log.is_some_and(|log| log.unread(system).is_some())
        };
        let reader = Reader {
            log,
            look_up,
            is_in_log: false,
        };
        self.enter_with(keeper, system, format!("the events `{}`", T::name()), Some(reader));
    }

    fn enter_with(&self, keeper: &Presence, system: Name, data: String, reader: Option<Reader>) {
        let mut entries = self.entries();
        let found = entries.binary_search_by_key(&(system, &data), |entry| (entry.system, &entry.data));
        let at = found.unwrap_or_else(|at| {
            let keepers = Vec::new();
            let entry = Entry {
                system,
                data,
                keepers,
                reader,
            };
            entries.insert(at, entry);
            at
        });
        let (keepers, keeper) = (&mut entries[at].keepers, Arc::downgrade(&keeper.0));
        keepers.retain(|other| other.strong_count() != 0 && !other.ptr_eq(&keeper));
        keepers.push(keeper);
    }

    /// Names that two schedules share, and readers that none runs, by system name.
    pub fn mistakes(&self) -> Vec<Error> {
        self.entries().iter().filter_map(Entry::mistake).collect()
    }
}

impl World {
    /// Brings the roster up to date, after readers have joined or left a log.
    pub(crate) fn review_readers(&mut self) {
        let mut entries = self.roster.entries();
        for entry in entries.iter_mut() {
            if let Some(reader) = &mut entry.reader {
                reader.is_in_log = (reader.look_up)(&self.store.resources, reader.log, entry.system);
            }
        }
        self.lacks_readers = entries.iter().any(Entry::is_missing_reader);
    }

    /// Starts the readers of `T` that a restored state lacks. That waits for the first event, so
    /// that a restore gives exactly the state that was captured.
    #[cold]
    pub(super) fn start_missing_readers<T: Event>(&mut self) {
        let Some(log) = self.store.resources.id_of::<EventLog<T>>() else {
            return;
        };
        let reads_log = |entry: &Entry| entry.reader.as_ref().is_some_and(|reader| reader.log == log);
        let entries = self.roster.entries();
        let missing = entries
            .iter()
            .filter(|entry| reads_log(entry) && entry.is_missing_reader());
        let missing: Vec<_> = missing.map(|entry| entry.system).collect();
        drop(entries);
        for system in missing {
            self.start_reader::<T>(log, system);
        }
    }
}
