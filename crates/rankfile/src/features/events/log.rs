//! One event type's log. It is state, exists only while it has readers, and holds only what one of them has yet to see.
//!
//! An idle reader makes it long, so a copy and a hash pass over the chunks that they have met before.

use serde::{Deserialize, Serialize};

use crate::base::chunk_ids::{CHUNK, ChunkIds};
use crate::base::name::Name;
use crate::value::ListHasher;

#[derive(Serialize, Deserialize)]
pub(crate) struct EventLog<T> {
    events: Vec<T>,
    /// Each reader with the number of `events` that it has seen, sorted by name.
    readers: Vec<(Name, usize)>,
    /// Those of `events`.
    #[serde(skip)]
    chunks: ChunkIds,
}

impl<T: Clone> Clone for EventLog<T> {
    fn clone(&self) -> Self {
        let mut copy = Self::new();
        copy.clone_from(self);
        copy
    }

    fn clone_from(&mut self, source: &Self) {
        let shared = self.chunks.keep_shared(&source.chunks) * CHUNK;
        self.events.truncate(source.events.len());
        let (overwritten, added) = source.events.split_at(self.events.len());
        self.events[shared..].clone_from_slice(&overwritten[shared..]);
        self.events.extend_from_slice(added);
        self.chunks.copy_rest(&source.chunks);
        // A log from a save comes without ids.
        self.chunks.cover(self.events.len());
        self.readers.clone_from(&source.readers);
    }
}

impl<T: Serialize> EventLog<T> {
    /// The hash of the derived `Serialize`, unless the hasher declines.
    pub(super) fn hash(&self, hasher: &mut ListHasher) -> Option<u128> {
        hasher.hash(&self.events, &self.chunks, &self.readers)
    }
}

impl<T> EventLog<T> {
    pub(super) fn new() -> Self {
        Self {
            events: Vec::new(),
            readers: Vec::new(),
            chunks: ChunkIds::default(),
        }
    }

    #[inline]
    pub(super) fn push(&mut self, event: T) {
        self.events.push(event);
        self.chunks.cover(self.events.len());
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
        if seen_by_all == 0 {
            return;
        }
        for (_, seen) in &mut self.readers {
            *seen -= seen_by_all;
        }
        // The rest moves, and so counts as new. That befalls an event at most once for each reader.
        self.chunks.clear();
        self.events.drain(..seen_by_all);
        self.chunks.cover(self.events.len());
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::value::HashEncoder;

    #[test]
    fn the_incremental_hash_is_that_of_the_serialised_log() {
        let (mut log, mut hasher, mut whole) = (EventLog::new(), ListHasher::default(), HashEncoder::default());
        log.catch_up(Name::new("idle"));
        for number in 0..1500_u32 {
            log.push((number, vec![7_u8; number as usize % 3]));
            log.catch_up(Name::new("busy"));
            whole.value(&log);
            let expected = Some(whole.finish()).filter(|_| log.events.len() >= CHUNK);
            assert_eq!(log.hash(&mut hasher), expected, "event {number}");
        }
    }
}
