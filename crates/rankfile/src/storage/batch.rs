//! Changes all of an entity's columns at once: first finds every place, and only then writes.
//! Loads that do not wait behind stores overlap, and a run of spawns finds its places only once.
//!
//! A batch's data is in three parts, each a variable of its own. So a guard against panics can
//! hold the `PendingRows`, while the other two stay in registers.

use std::any::TypeId;
use std::mem::MaybeUninit;

use super::column::Place;
use super::{ColumnId, Element, Store};
use crate::base::bits::{BLOCK, cold, pop_lowest};

/// Wider entities take the general path.
const MAX_COLUMNS: usize = 16;

pub(crate) const MISMATCH: &str = "a descriptor's `write_values` does not match its `describe`";

/// Room for each column's type and cell.
pub(crate) struct Places([MaybeUninit<(TypeId, *mut u8)>; MAX_COLUMNS]);

impl Places {
    #[inline(always)]
    pub fn new() -> Self {
        Self([const { MaybeUninit::uninit() }; MAX_COLUMNS])
    }
}

/// New entities in the free slots of a block. No column has them until `commit`.
pub(crate) struct PendingRows<'s> {
    store: &'s mut Store,
    block: usize,
    /// Once a slot is `written`, the first `len` are the words of the columns that have its values.
    /// They stay valid because the store is borrowed.
    words: [MaybeUninit<*mut u64>; MAX_COLUMNS],
    len: usize,
    written: u64,
}

/// Writes the rows of a `PendingRows`.
pub(crate) struct Batch<'a, 's> {
    rows: &'a mut PendingRows<'s>,
    /// While `ready`, the first `len` of these and of the rows' words are written.
    places: &'a mut Places,
    len: usize,
    ready: bool,
    free: u64,
}

/// One entity's values, given in the order in which the columns were added.
pub(crate) struct Row<'a> {
    places: &'a [(TypeId, *mut u8)],
    index: usize,
}

impl<'s> PendingRows<'s> {
    #[inline(always)]
    pub fn new(store: &'s mut Store, block: usize) -> Self {
        Self {
            store,
            block,
            words: [MaybeUninit::uninit(); MAX_COLUMNS],
            len: 0,
            written: 0,
        }
    }

    #[inline(always)]
    pub fn batch<'a>(&'a mut self, places: &'a mut Places) -> Batch<'a, 's> {
        assert!(self.written == 0, "the rows of another batch are not yet committed");
        Batch {
            places,
            len: 0,
            ready: true,
            free: self.store.slots().free(self.block),
            rows: self,
        }
    }

    /// Gives the columns their rows, and returns the slots, which the caller must bring to life.
    #[inline(always)]
    pub fn commit(&mut self) -> (&mut Store, u64) {
        for word in &self.words[..std::mem::take(&mut self.len)] {
            // SAFETY: `push` set `len`, and wrote these slots in every column. Nothing else has had the store.
            unsafe { *word.assume_init() |= self.written };
        }
        (self.store, std::mem::take(&mut self.written))
    }
}

impl Batch<'_, '_> {
    /// Adds a column, before any row is written. The columns are a plan's, and so all differ.
    /// Naming the column's `element` lets the compiler drop the type check from each row.
    #[inline(always)]
    pub fn add(&mut self, column: ColumnId, element: Option<Element>) {
        let PendingRows {
            store,
            block,
            words,
            written,
            ..
        } = &mut *self.rows;
        match store.place(column, *block, element) {
            Some(Place { type_id, cell, word }) if self.len < MAX_COLUMNS && *written == 0 => {
                self.places.0[self.len].write((type_id, cell));
                words[self.len].write(word);
            }
            _ => {
                cold();
                self.ready = false;
            }
        }
        self.len += 1;
    }

    /// Whether another row can be written.
    #[inline(always)]
    pub fn has_room(&self) -> bool {
        self.ready && self.free != 0
    }

    /// Writes the entity of the lowest free slot, and returns its offset. If `write` panics, its values leak.
    #[inline(always)]
    pub fn push(&mut self, write: impl FnOnce(&mut Row<'_>)) -> usize {
        assert!(self.has_room());
        let index = pop_lowest(&mut self.free);
        // SAFETY: while the batch is ready, each `add` has written its place, and the batch borrows the store.
        unsafe { Row::write(self.places.0[..self.len].assume_init_ref(), index, write) };
        self.rows.len = self.len;
        self.rows.written |= 1 << index;
        index
    }
}

impl Row<'_> {
    /// Has `write` give a value to each of the places, at one index.
    ///
    /// # Safety
    /// Each place must be a whole cell of its type, which nothing else uses meanwhile.
    #[inline(always)]
    pub(super) unsafe fn write(places: &[(TypeId, *mut u8)], index: usize, write: impl FnOnce(&mut Row<'_>)) {
        assert!(index < BLOCK);
        let mut row = Row { places, index };
        write(&mut row);
        assert!(row.places.is_empty(), "{MISMATCH}");
    }

    #[inline(always)]
    pub fn push<T: 'static>(&mut self, value: T) {
        let Some((&(type_id, cell), rest)) = self.places.split_first() else {
            panic!("{MISMATCH}")
        };
        assert!(type_id == TypeId::of::<T>(), "{MISMATCH}");
        let target = cell.cast::<T>().wrapping_add(self.index);
        super::buffer::prefetch(target);
        // SAFETY: the cell is whole and of this type, and `index` is below 64, by the contract of `write`.
        unsafe { target.write(value) };
        self.places = rest;
    }
}
