//! One event type's log. It is state, exists only while it has readers, and holds only what one of them has yet to see.

use serde::{Deserialize, Serialize};

use crate::base::name::Name;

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
    pub(super) fn new() -> Self {
        Self {
            events: Vec::new(),
            readers: Vec::new(),
        }
    }

    #[inline]
    pub(super) fn push(&mut self, event: T) {
        self.events.push(event);
    }

    /// What a reader has yet to see, if the log has that reader.
    pub fn unread(&self, reader: Name) -> Option<&[T]> {
        let &(_, seen) = self.readers.iter().find(|&&(name, _)| name == reader)?;
        Some(self.events.get(seen..).unwrap_or_default())
    }

    /// Puts a reader at the end, adding it if it is new.
    pub(super) fn catch_up(&mut self, reader: Name) {
        match self.readers.iter_mut().find(|(name, _)| *name == reader) {
            Some((_, seen)) => *seen = self.events.len(),
            None => {
                self.readers.push((reader, self.events.len()));
                self.readers.sort_unstable();
            }
        }
        self.drop_seen();
    }

    pub(super) fn remove_reader(&mut self, reader: Name) {
        self.readers.retain(|&(name, _)| name != reader);
        self.drop_seen();
    }

    pub(super) fn has_readers(&self) -> bool {
        !self.readers.is_empty()
    }

    fn drop_seen(&mut self) {
        let seen_by_all = self
            .readers
            .iter()
            .map(|&(_, seen)| seen)
            .fold(self.events.len(), usize::min);
        for (_, seen) in &mut self.readers {
            *seen -= seen_by_all;
        }
        self.events.drain(..seen_by_all);
    }
}
