//! Maps from a component's value to its holders. While a user's `Ord`, `Hash` or `Clone` has left one stale, the
//! column is searched instead.

use std::any::{Any, type_name};
use std::collections::BTreeMap;
use std::hash::Hash;
use std::ops::{Bound, RangeBounds};

use rustc_hash::FxHashMap;

use super::links;
use crate::base::bits::{BlockWord, Found, Holders};
use crate::storage::{AnyBox, Column, Derived, Interest, Store};

/// What an indexed type is, to this file.
pub(crate) trait Key: Ord + Clone + Send + Sync + 'static {}

impl<T: Ord + Clone + Send + Sync + 'static> Key for T {}

type Bounds<'a, T> = (Bound<&'a T>, Bound<&'a T>);

/// A map that has an entry for each value with a holder.
trait HolderMap<T>: Send + Sync {
    fn holders(&self, value: &T) -> Option<&Holders>;
    fn add(&mut self, value: &T, slot: usize);
    fn withdraw(&mut self, value: &T, slot: usize);
    /// The entries whose value lies within `bounds`, in an order that must never show.
    fn within<'a>(&'a self, bounds: Bounds<'a, T>) -> Box<dyn Iterator<Item = (&'a T, &'a Holders)> + 'a>;
    fn empty(&mut self);
}

/// The methods that read alike for both kinds of map.
macro_rules! exact_methods {
    () => {
        fn holders(&self, value: &T) -> Option<&Holders> {
            self.get(value)
        }

        fn add(&mut self, value: &T, slot: usize) {
            self.entry(value.clone()).or_default().insert(slot);
        }

        fn withdraw(&mut self, value: &T, slot: usize) {
            let Some(holders) = self.get_mut(value) else {
                return;
            };
            holders.remove(slot);
            if holders.is_empty() {
                self.remove(value);
            }
        }

        fn empty(&mut self) {
            self.clear();
        }
    };
}

impl<T: Key> HolderMap<T> for BTreeMap<T, Holders> {
    exact_methods!();

    fn within<'a>(&'a self, bounds: Bounds<'a, T>) -> Box<dyn Iterator<Item = (&'a T, &'a Holders)> + 'a> {
        // A range whose end lies before its start is empty, where `range` would panic.
        Box::new(
            self.range((bounds.0, Bound::Unbounded))
                .take_while(move |(value, _)| bounds.contains(*value)),
        )
    }
}

impl<T: Key + Hash> HolderMap<T> for FxHashMap<T, Holders> {
    exact_methods!();

    fn within<'a>(&'a self, bounds: Bounds<'a, T>) -> Box<dyn Iterator<Item = (&'a T, &'a Holders)> + 'a> {
        Box::new(self.iter().filter(move |(value, _)| bounds.contains(*value)))
    }
}

struct ValueIndex<T>(Box<dyn HolderMap<T>>);

/// An index in which a range costs what it holds.
pub(crate) fn sorted<T: Key>() -> AnyBox<dyn Derived> {
    AnyBox::derived(ValueIndex::<T>(Box::new(BTreeMap::new())))
}

/// An index in which one value is found in constant time, and a range costs a pass over the distinct values.
pub(crate) fn hashed<T: Key + Hash>() -> AnyBox<dyn Derived> {
    AnyBox::derived(ValueIndex::<T>(Box::new(FxHashMap::default())))
}

impl<T: Key> Derived for ValueIndex<T> {
    fn enter(&mut self, column: &Column, block: usize, slots: u64, _: &mut Interest) {
        for (slot, value) in column.values_among(block, slots) {
            self.0.add(value, slot);
        }
    }

    fn leave(&mut self, column: &Column, block: usize, slots: u64) {
        for (slot, value) in column.values_among(block, slots) {
            self.0.withdraw(value, slot);
        }
    }

    fn clear(&mut self) {
        self.0.empty();
    }

    fn check(&self, column: &Column) {
        let (name, mut listed) = (type_name::<T>(), 0);
        for (value, holders) in self.0.within((Bound::Unbounded, Bound::Unbounded)) {
            assert!(
                !holders.is_empty(),
                "the index of `{name}` keeps a value that nobody holds"
            );
            for slot in holders.slots() {
                assert!(
                    column.get(slot) == Some(value),
                    "the index of `{name}` is wrong about slot {slot}"
                );
                listed += 1;
            }
        }
        assert_eq!(listed, column.table().count(), "the index of `{name}` lacks a holder");
    }

    fn runs_user_code(&self) -> bool {
        true
    }
}

/// The index of `T`, unless the world has not met the type or the index is stale.
#[inline]
fn index_of<T: Key>(store: &Store) -> Option<&dyn HolderMap<T>> {
    store
        .derived::<ValueIndex<T>>(store.column_of::<T>()?)
        .map(|index| &*index.0)
}

/// The holders of a value, borrowed from the index.
#[inline]
pub(crate) fn find<'s, T: Key>(store: &'s Store, value: &T) -> Found<'s> {
    match index_of::<T>(store) {
        Some(index) => index.holders(value).map_or(Found::NOBODY, Holders::found),
        None => match links::index_of::<T>(store) {
            // An indexed link is nothing but its target, and has no index beside that of its targets.
            Some(index) => {
                let target = index.link().targets_in(value).iter().next();
                target.map_or(Found::NOBODY, |target| index.found(target))
            }
            None => search::<T>(store, &(value..=value)),
        },
    }
}

/// As `find`, for a value whose type is erased.
pub(crate) fn find_erased<'s, T: Key>(store: &'s Store, value: &dyn Any) -> Found<'s> {
    find::<T>(
        store,
        value.downcast_ref().expect("an index is given only values of its type"),
    )
}

/// The holders of the values in `range`.
pub(crate) fn find_range<'s, T: Key>(store: &'s Store, range: &impl RangeBounds<T>) -> Found<'s> {
    let Some(index) = index_of::<T>(store) else {
        return search(store, range);
    };
    let entries = index.within((range.start_bound(), range.end_bound()));
    Found::unite(entries.flat_map(|(_, holders)| holders.words()))
}

/// The slots that hold the values in `range`: by value, then ascending.
pub(crate) fn list_range<T: Key>(store: &Store, range: &impl RangeBounds<T>) -> Vec<usize> {
    let Some(index) = index_of::<T>(store) else {
        let column = store.column_of::<T>().map_or(Column::empty(), |it| store.column(it));
        let Found::United(found) = search(store, range) else {
            return Vec::new();
        };
        let mut slots: Vec<_> = found.slots().collect();
        slots.sort_by_key(|&slot| column.get::<T>(slot));
        return slots;
    };
    let mut entries: Vec<_> = index.within((range.start_bound(), range.end_bound())).collect();
    entries.sort_by_key(|&(value, _)| value);
    entries.iter().flat_map(|(_, holders)| holders.slots()).collect()
}

#[cold]
fn search<'s, T: Key>(store: &'s Store, range: &impl RangeBounds<T>) -> Found<'s> {
    let Some(column) = store.column_of::<T>() else {
        return Found::NOBODY;
    };
    assert!(
        store.info(column).find.is_some(),
        "`{}` implements `Indexed`, but its spec does not call `indexed`",
        type_name::<T>()
    );
    let column = store.column(column);
    let holds = |&slot: &usize| column.get(slot).is_some_and(|value| range.contains(value));
    Found::unite(column.table().slots().filter(holds).map(BlockWord::of_slot))
}
