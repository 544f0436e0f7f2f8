//! Keeps derived data and readers in step with the columns. If a user's code panics midway, derived data is
//! rebuilt at once, unless that would run the user's code again. Such data is *stale*: changes pass it by, and
//! look-ups search the column instead, until `refresh_derived`.

use scopeguard::ScopeGuard;
use smallvec::SmallVec;

use super::Store;
use crate::base::bits::{BLOCK, bit};
use crate::storage::columns::ColumnSlot;
use crate::storage::{Audience, Column, ColumnId, Derived, LazyDerived};

impl Store {
    /// A column's derived data of the type `D`, unless it has none or a panic has left that stale.
    #[inline(always)]
    pub(crate) fn derived<D: Derived>(&self, column: ColumnId) -> Option<&D> {
        let derived = self.columns[column]
            .derived
            .iter()
            .find_map(|derived| derived.downcast::<D>())?;
        if self.derived_is_stale && derived.runs_user_code() {
            return None;
        }
        Some(derived)
    }

    /// A column's lazy derived data, if that is of the type `D`.
    #[inline]
    pub(crate) fn lazy_derived<D: LazyDerived>(&self, column: ColumnId) -> Option<&D> {
        self.columns[column].lazy_derived.as_ref()?.downcast()
    }

    /// Makes a column's lazy derived data anew, and has the journal keep marks for it.
    pub(super) fn start_lazy_derived(&mut self, column: ColumnId) {
        let slot = &mut self.columns[column];
        slot.lazy_derived = slot.info.lazy_derived.as_ref().map(|new| new(slot.info.name));
        if slot.lazy_derived.is_some() {
            let pages = slot.column.table().pages();
            slot.column.journal_mut().add_follower(pages);
            self.keeps_journals = true;
        }
    }

    /// A column with its only derived data, for the owner of both, which may update the two faster than `rewrite`.
    #[inline(always)]
    pub(crate) fn column_and_derived<D: Derived>(&mut self, column: ColumnId) -> (&mut Column, &mut D) {
        let ColumnSlot { column, derived, .. } = &mut self.columns[column];
        let [derived] = &mut **derived else {
            panic!("a column that is updated by hand has other derived data")
        };
        let derived = derived.downcast_mut();
        (column, derived.expect("the column has derived data of this type"))
    }

    /// Tells derived data and readers of a new entity, whose values are all in place.
    #[inline]
    pub(crate) fn enter_entity(&mut self, slot: usize, audience: Audience) {
        self.enter_entity_except(slot, audience, None);
    }

    /// As `enter_entity`, where the derived data of the column `entered` has the value already.
    #[inline]
    pub(crate) fn enter_entity_except(&mut self, slot: usize, audience: Audience, entered: Option<ColumnId>) {
        if audience.contains(Audience::READERS) {
            self.for_each_heard(slot, Audience::READERS, |store, column| {
                store.record_write(column, slot)
            });
        }
        if audience.contains(Audience::DERIVED) {
            self.updating_derived(|store| {
                store.for_each_heard(slot, Audience::DERIVED, |store, column| {
                    if Some(column) != entered {
                        store.enter(column, slot / BLOCK, bit(slot));
                    }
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
                store.write_and_record(column, slot, audience, write);
                store.enter(column, slot / BLOCK, bit(slot));
            });
        } else {
            self.write_and_record(column, slot, audience, write);
        }
        if audience.contains(Audience::FOLLOW_UP) {
            self.follow_up(column, slot);
        }
        // A new indexed value runs the user's code in any case, so it is an occasion to try that again.
        if self.derived_is_stale && self.has(column, slot) && self.runs_user_code(column) {
            self.refresh_derived();
        }
    }

    /// Readers hear of the new value even if the old one's destructor panics.
    #[inline(always)]
    fn write_and_record(
        &mut self,
        column: ColumnId,
        slot: usize,
        audience: Audience,
        write: &mut dyn FnMut(&mut Self),
    ) {
        let mut store = scopeguard::guard(self, |store| {
            if audience.contains(Audience::READERS) && store.has(column, slot) {
                store.record_write(column, slot);
            }
        });
        write(&mut store);
    }

    fn runs_user_code(&self, column: ColumnId) -> bool {
        self.columns[column]
            .derived
            .iter()
            .any(|derived| derived.runs_user_code())
    }

    /// Enters the values that a column has among `slots` of a block.
    pub(super) fn enter(&mut self, column: ColumnId, block: usize, slots: u64) {
        let ColumnSlot { column, derived, .. } = &mut self.columns[column];
        let present = slots & column.table().word(block);
        if present == 0 {
            return;
        }
        self.interest.cover(self.slots.blocks());
        for derived in derived {
            let is_stale = self.derived_is_stale && derived.runs_user_code();
            if !is_stale {
                derived.enter(column, block, present, &mut self.interest);
            }
        }
    }

    /// Withdraws the values that a column has among `slots` of a block.
    pub(super) fn leave(&mut self, column: ColumnId, block: usize, slots: u64) {
        let ColumnSlot { column, derived, .. } = &mut self.columns[column];
        let present = slots & column.table().word(block);
        if present == 0 {
            return;
        }
        for derived in derived {
            let is_stale = self.derived_is_stale && derived.runs_user_code();
            if !is_stale {
                derived.leave(column, block, present);
            }
        }
    }

    /// Runs a change that calls `enter` and `leave`, and recovers if it panics.
    #[inline]
    pub(super) fn updating_derived(&mut self, change: impl FnOnce(&mut Self)) {
        let mut store = scopeguard::guard(self, Self::recover_derived);
        change(&mut store);
        ScopeGuard::into_inner(store);
    }

    /// Rebuilds all that needs none of the user's code, and marks the rest as stale.
    #[cold]
    pub(super) fn recover_derived(&mut self) {
        self.derived_is_stale = true;
        // The rest of a tree may have its values and never be entered. Its later writes must still be recorded.
        for column in self.columns.ids() {
            self.columns[column].pending_writes.cover(self.slots.blocks());
        }
        self.rebuild_derived(Rebuild::WithoutUserCode);
    }

    /// Rebuilds what a panic has left stale. It comes before every query that writes, so that a look-up never
    /// has to search a column beside one. It may panic again and enters every stored value, so no change may be half done.
    #[inline]
    pub(crate) fn refresh_derived(&mut self) {
        if self.derived_is_stale {
            self.rebuild_derived(Rebuild::WithUserCode);
            self.derived_is_stale = false;
        }
    }

    #[cold]
    fn rebuild_derived(&mut self, which: Rebuild) {
        self.interest.cover(self.slots.blocks());
        for column in self.columns.ids() {
            let ColumnSlot { column, derived, .. } = &mut self.columns[column];
            for derived in derived {
                let is_due = match which {
                    Rebuild::WithUserCode => derived.runs_user_code(),
                    Rebuild::WithoutUserCode => !derived.runs_user_code(),
                };
                if !is_due {
                    continue;
                }
                derived.clear();
                for (block, entry) in column.table().entries() {
                    derived.enter(column, block, entry.word, &mut self.interest);
                }
            }
        }
    }
}

/// Which derived data to rebuild.
#[derive(Clone, Copy)]
enum Rebuild {
    WithUserCode,
    WithoutUserCode,
}
