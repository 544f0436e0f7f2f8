//! Keeps derived data and readers in step with the columns. If a user's code panics midway, derived data is
//! rebuilt: at once, or, if that would run the user's code again, at the next `&mut` access.

use scopeguard::ScopeGuard;
use smallvec::SmallVec;

use super::Store;
use crate::base::bits::{BLOCK, bit};
use crate::storage::{Audience, Column, ColumnId, Derived};

impl Store {
    /// A column's derived data of the type `D`, unless it has none or a panic has left that stale.
    #[inline(always)]
    pub(crate) fn derived<D: Derived>(&self, column: ColumnId) -> Option<&D> {
        let derived = self.columns[column]
            .derived
            .iter()
            .find_map(|derived| derived.downcast::<D>())?;
        if self.derived_is_stale && derived.runs_user_code() {
            None
        } else {
            Some(derived)
        }
    }

    /// A column with its only derived data, for the owner of both, which may update the two faster than `rewrite`.
    #[inline(always)]
    pub(crate) fn with_derived<D: Derived>(&mut self, column: ColumnId) -> (&mut Column, &mut D) {
        let slot = &mut self.columns[column];
        let [derived] = &mut *slot.derived else {
            panic!("a column that is updated by hand has other derived data")
        };
        (
            &mut slot.column,
            derived
                .downcast_mut()
                .expect("the column has derived data of this type"),
        )
    }

    /// Tells derived data and readers of a new entity, whose values are all in place.
    #[inline]
    pub(crate) fn enter_entity(&mut self, slot: usize, audience: Audience) {
        if audience.contains(Audience::READERS) {
            self.for_each_heard(slot, Audience::READERS, |store, column| {
                store.record_write(column, slot)
            });
        }
        if audience.contains(Audience::DERIVED) {
            self.updating_derived(|store| {
                store.for_each_heard(slot, Audience::DERIVED, |store, column| {
                    store.enter(column, slot / BLOCK, bit(slot));
                });
            });
        }
        if audience.contains(Audience::FOLLOW_UP) {
            self.follow_up_on_entity(slot);
        }
    }

    #[inline(never)]
    fn follow_up_on_entity(&mut self, slot: usize) {
        // A follow-up may change the block's list of columns.
        let columns: SmallVec<[ColumnId; 16]> = self.columns_at(slot).collect();
        for column in columns {
            self.follow_up(column, slot);
        }
    }

    /// Runs the type's `follow_up`, if it has one.
    pub(crate) fn follow_up(&mut self, column: ColumnId, slot: usize) {
        if let Some(follow_up) = self.info(column).follow_up {
            follow_up(self, column, slot);
        }
    }

    /// Withdraws all of an entity's values from derived data.
    pub(super) fn leave_entity(&mut self, slot: usize) {
        self.updating_derived(|store| {
            store.for_each_heard(slot, Audience::DERIVED, |store, column| {
                store.leave(column, slot / BLOCK, bit(slot))
            });
        });
    }

    /// Runs `write`, which gives, replaces or takes the value of one slot, and tells derived data and readers.
    pub(crate) fn rewrite(&mut self, column: ColumnId, slot: usize, write: &mut dyn FnMut(&mut Self)) {
        let audience = self.interest.in_column(column);
        if audience.contains(Audience::READERS) {
            // A pending write is kept with the value, which may be about to go.
            self.flush_write(column, slot);
        }
        if audience.contains(Audience::DERIVED) {
            self.updating_derived(|store| {
                store.leave(column, slot / BLOCK, bit(slot));
                write(store);
                store.enter(column, slot / BLOCK, bit(slot));
            });
        } else {
            write(self);
        }
        if audience.contains(Audience::READERS) && self.has(column, slot) {
            self.record_write(column, slot);
        }
        if audience.contains(Audience::FOLLOW_UP) {
            self.follow_up(column, slot);
        }
    }

    /// Enters the values that a column has among `slots` of a block.
    pub(super) fn enter(&mut self, column: ColumnId, block: usize, slots: u64) {
        let slot = &mut self.columns[column];
        let present = slots & slot.column.table().word(block);
        if present == 0 {
            return;
        }
        self.interest.cover(self.slots.blocks());
        for derived in &mut slot.derived {
            derived.enter(&slot.column, block, present, &mut self.interest);
        }
    }

    /// Withdraws the values that a column has among `slots` of a block.
    pub(super) fn leave(&mut self, column: ColumnId, block: usize, slots: u64) {
        let slot = &mut self.columns[column];
        let present = slots & slot.column.table().word(block);
        if present == 0 {
            return;
        }
        for derived in &mut slot.derived {
            derived.leave(&slot.column, block, present);
        }
    }

    /// Runs a change that calls `enter` and `leave`, and recovers if it panics.
    #[inline]
    pub(super) fn updating_derived(&mut self, change: impl FnOnce(&mut Self)) {
        self.refresh_derived();
        let mut store = scopeguard::guard(self, Self::recover_derived);
        change(&mut store);
        ScopeGuard::into_inner(store);
    }

    /// Rebuilds all that needs none of the user's code, and marks the rest as stale.
    #[cold]
    pub(super) fn recover_derived(&mut self) {
        self.derived_is_stale = true;
        self.rebuild_derived(|derived| !derived.runs_user_code());
    }

    /// Rebuilds what a panic has left stale. It comes before every query that writes, so that a look-up never
    /// has to search a column beside one.
    #[inline]
    pub(crate) fn refresh_derived(&mut self) {
        if self.derived_is_stale {
            self.rebuild_derived(|derived| derived.runs_user_code());
            self.derived_is_stale = false;
        }
    }

    #[cold]
    fn rebuild_derived(&mut self, is_due: fn(&dyn Derived) -> bool) {
        self.interest.cover(self.slots.blocks());
        for column in self.columns.ids() {
            let slot = &mut self.columns[column];
            for derived in slot.derived.iter_mut().filter(|derived| is_due(&***derived)) {
                derived.clear();
                for (block, entry) in slot.column.table().entries() {
                    derived.enter(&slot.column, block, entry.word, &mut self.interest);
                }
            }
        }
    }
}
