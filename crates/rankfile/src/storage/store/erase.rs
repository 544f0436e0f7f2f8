//! Freeing a slot. Even if a destructor panics, no value stays behind in a dead slot.

use scopeguard::ScopeGuard;

use super::Store;
use crate::base::bits::{BLOCK, bit};
use crate::storage::Audience;

impl Store {
    /// Frees a live slot and drops its values. `audience` is the entity's, whose observers and watchers have been told.
    #[inline(always)]
    pub(crate) fn erase(&mut self, slot: usize, audience: Audience) {
        let needs_more = Audience::DERIVED | Audience::READERS | Audience::DESTRUCTORS | Audience::WATCHERS;
        if !audience.intersects(needs_more) && self.try_forget_values(slot) {
            self.slots.release(slot);
        } else {
            self.erase_slow(slot, audience);
        }
    }

    /// Clears a slot in the columns of its block. It stops at the first for which that is not enough.
    #[inline(always)]
    fn try_forget_values(&mut self, slot: usize) -> bool {
        let journal_is_on = self.keeps_journals;
        let mut columns = self.block_columns.of(slot / BLOCK).iter();
        columns.all(|&column| self.columns[column].column.try_forget(slot, journal_is_on))
    }

    #[inline(never)]
    fn erase_slow(&mut self, slot: usize, audience: Audience) {
        if audience.contains(Audience::DERIVED) {
            self.leave_entity(slot);
        }
        self.vacate(slot, audience);
        if !audience.contains(Audience::DESTRUCTORS) && self.try_forget_values(slot) {
            return;
        }
        let mut store = scopeguard::guard(self, |store| store.leak_values(slot));
        // Last first, since a column that leaves the block shortens the list.
        for position in (0..store.columns_in(slot / BLOCK).len()).rev() {
            let column = store.columns_in(slot / BLOCK)[position];
            store.discard(column, slot);
        }
        ScopeGuard::into_inner(store);
    }

    /// Frees the slot of a spawn that panicked before `enter_entity`, and runs no user code. It uses up no handle,
    /// just as a spawn through a batch would not.
    #[cold]
    pub(crate) fn abandon(&mut self, slot: usize) {
        self.slots.take_back_generation(slot);
        self.vacate(slot, Audience::all());
        self.leak_values(slot);
    }

    #[inline]
    fn vacate(&mut self, slot: usize, audience: Audience) {
        self.slots.release(slot);
        self.interest.unwatch(slot);
        if audience.contains(Audience::READERS) {
            // The slot is dead by now, so its pending writes reach no reader.
            self.for_each_heard(slot, Audience::READERS, |store, column| store.flush_write(column, slot));
            for &unseen in &self.unlisted {
                self.columns[unseen].column.leak(slot / BLOCK, bit(slot), || ());
            }
        }
    }

    #[cold]
    fn leak_values(&mut self, slot: usize) {
        let block = slot / BLOCK;
        for position in (0..self.columns_in(block).len()).rev() {
            let column = self.columns_in(block)[position];
            let unlist = || self.block_columns.unlist(block, column);
            self.columns[column].column.leak(block, bit(slot), unlist);
        }
    }
}
