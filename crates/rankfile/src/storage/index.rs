//! Sorted maps from a component's value to its holders. They are derived from the column, and
//! while a user's `Ord` or `Clone` has left them in doubt, the column is searched instead.
#![forbid(unsafe_code)]

use std::any::{Any, type_name};
use std::collections::{BTreeMap, btree_map::Entry};
use std::ops::{Bound, RangeBounds};

use super::{Column, Found, Store, hook};
use crate::bits::{BLOCK, bit, ones};

pub(crate) trait Index: Any + Send + Sync {
    /// Enters or withdraws the values that `column` has in `mask`. Doing either twice is harmless.
    fn update(&mut self, column: &Column, block: usize, mask: u64, enter: bool);
    fn clear(&mut self);
    fn holders(&self) -> usize;
    /// The holders of `value`, which is of the index's type.
    fn find(&self, store: &Store, value: &dyn Any) -> Found;
}

impl dyn Index {
    pub fn of<T: Ord + Clone + Send + Sync + 'static>() -> Box<dyn Index> {
        Box::new(Sorted::<T>(BTreeMap::new()))
    }
}

/// One word of holders per value and block, so that the holders of a value come out ascending.
struct Sorted<T>(BTreeMap<(T, usize), u64>);

impl<T: Ord + Clone + Send + Sync + 'static> Index for Sorted<T> {
    fn update(&mut self, column: &Column, block: usize, mask: u64, enter: bool) {
        for slot in ones(block, mask) {
            let Some(value) = column.get::<T>(slot) else { continue };
            match self.0.entry((value.clone(), block)) {
                entry if enter => *entry.or_insert(0) |= bit(slot),
                Entry::Occupied(entry) if *entry.get() == bit(slot) => drop(entry.remove()),
                Entry::Occupied(mut entry) => *entry.get_mut() &= !bit(slot),
                Entry::Vacant(_) => {}
            }
        }
    }

    fn clear(&mut self) {
        self.0.clear();
    }

    fn holders(&self) -> usize {
        self.0.values().map(|word| word.count_ones() as usize).sum()
    }

    fn find(&self, store: &Store, value: &dyn Any) -> Found {
        let value: &T = value.downcast_ref().expect("an index is given only values of its type");
        store.find::<T>(&(value..=value))
    }
}

impl Store {
    fn index<T: 'static>(&self) -> Option<&BTreeMap<(T, usize), u64>> {
        let index: &dyn Any = self.stored::<T>()?.index.as_deref()?;
        index.downcast_ref::<Sorted<T>>().map(|sorted| &sorted.0)
    }

    /// Whether any entity may hold `value`.
    pub(crate) fn is_indexed<T: Ord + Clone + 'static>(&self, value: &T) -> bool {
        let first = self.index().and_then(|index| index.range((value.clone(), 0)..).next());
        self.indexes_in_doubt || first.is_some_and(|((found, _), _)| found == value)
    }

    /// The holders of the values in `range`.
    pub(crate) fn find<T: Ord + Clone + 'static>(&self, range: &impl RangeBounds<T>) -> Found {
        let Some(stored) = self.stored::<T>() else {
            return Found::of(std::iter::empty());
        };
        let Some(index) = self.index::<T>() else {
            panic!(
                "`{}` implements `Indexed`, but its spec does not call `indexed`",
                type_name::<T>()
            );
        };
        if self.indexes_in_doubt {
            let holds = |&slot: &usize| stored.column.get(slot).is_some_and(|value| range.contains(value));
            return Found::of(
                stored
                    .column
                    .table()
                    .slots()
                    .filter(holds)
                    .map(|slot| (slot / BLOCK, bit(slot))),
            );
        }
        let start = match range.start_bound() {
            Bound::Included(value) => Bound::Included((value.clone(), 0)),
            Bound::Excluded(value) => Bound::Excluded((value.clone(), usize::MAX)),
            Bound::Unbounded => Bound::Unbounded,
        };
        let entries = index
            .range((start, Bound::Unbounded))
            .take_while(|(key, _)| range.contains(&key.0));
        Found::of(entries.map(|(&(_, block), &word)| (block, word)))
    }

    /// Runs a change to indexed columns. If it panics, the indexes stay in doubt.
    pub(crate) fn reindexing<R>(&mut self, change: impl FnOnce(&mut Self) -> R) -> R {
        self.trust_indexes();
        self.indexes_in_doubt = true;
        let result = change(self);
        self.indexes_in_doubt = false;
        result
    }

    /// Rebuilds the indexes if they are in doubt.
    #[inline]
    pub(crate) fn trust_indexes(&mut self) {
        if self.indexes_in_doubt {
            self.rebuild_indexes();
        }
    }

    #[cold]
    fn rebuild_indexes(&mut self) {
        for stored in &mut self.columns {
            let Some(index) = &mut stored.index else { continue };
            index.clear();
            for (block, entry) in stored.column.table().entries() {
                index.update(&stored.column, block, entry.word, true);
            }
        }
        self.indexes_in_doubt = false;
    }

    /// Enters or withdraws some values of one column in its index, if it has one.
    pub(crate) fn index_block(&mut self, id: usize, block: usize, mask: u64, enter: bool) {
        let stored = &mut self.columns[id];
        if let Some(index) = &mut stored.index {
            index.update(&stored.column, block, mask & stored.column.table().word(block), enter);
        }
    }

    /// Enters or withdraws all the indexed values of one entity.
    pub(crate) fn index_entity(&mut self, slot: usize, enter: bool) {
        self.reindexing(|store| {
            store.for_each_hooked(slot, hook::INDEXED, |store, id| {
                store.index_block(id, slot / BLOCK, bit(slot), enter)
            });
        });
    }
}
