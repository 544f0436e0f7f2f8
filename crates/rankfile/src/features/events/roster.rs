//! Which systems keep state in a world under their names, and whether a schedule still holds them.
//! The roster is part of the program, not of the state.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use super::EventLog;
use crate::base::name::Name;
use crate::storage::{ResourceId, Resources};
use crate::{Error, Event};

/// Lives for as long as a system is in a schedule.
#[derive(Clone, Default)]
pub(crate) struct Presence(Arc<()>);

/// One piece of state that is kept under a system's name.
struct KeptState {
    system: Name,
    /// What the state is, in words.
    data: String,
    keepers: Vec<Weak<()>>,
    reader: Option<Reader>,
}

/// A system's place in an event log.
struct Reader {
    log: ResourceId,
    look_up: fn(&Resources, ResourceId, Name) -> bool,
    is_in_log: bool,
}

impl KeptState {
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
pub(crate) struct Roster(Arc<Mutex<Vec<KeptState>>>);

impl Roster {
    fn entries(&self) -> MutexGuard<'_, Vec<KeptState>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Notes that a system keeps `data` under its name.
    pub fn enter(&self, keeper: &Presence, system: Name, data: String) {
        self.enter_with(keeper, system, data, None);
    }

    /// Notes that a system reads the events of a log.
    pub fn enter_reader<T: Event>(&self, keeper: &Presence, system: Name, log: ResourceId) {
        let look_up = |resources: &Resources, log: ResourceId, system| {
            let log = resources[log].get::<EventLog<T>>();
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
            let entry = KeptState {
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

    /// Looks which readers are in their logs. Returns whether a schedule has one that is not.
    pub(super) fn review(&self, resources: &Resources) -> bool {
        let mut entries = self.entries();
        for entry in entries.iter_mut() {
            if let Some(reader) = &mut entry.reader {
                reader.is_in_log = (reader.look_up)(resources, reader.log, entry.system);
            }
        }
        entries.iter().any(KeptState::is_missing_reader)
    }

    /// The systems that a schedule has, and that read a log which lacks them.
    pub(super) fn missing_readers(&self, log: ResourceId) -> Vec<Name> {
        let entries = self.entries();
        let of_log = entries
            .iter()
            .filter(|entry| entry.reader.as_ref().is_some_and(|reader| reader.log == log));
        of_log
            .filter(|entry| entry.is_missing_reader())
            .map(|entry| entry.system)
            .collect()
    }

    /// Names that two schedules share, and readers that none runs, by system name.
    pub fn mistakes(&self) -> Vec<Error> {
        self.entries().iter().filter_map(KeptState::mistake).collect()
    }
}
