//! Changes all of an entity's columns at once: first finds every place, and only then writes.
//! Loads that do not wait behind stores overlap, and a run of spawns finds its places only once.

use std::any::TypeId;
use std::mem::MaybeUninit;

use super::column::Place;
use super::{Element, Store};
use crate::bits::{cold, pop_lowest};

/// Wider entities take the general path.
const MAX_COLUMNS: usize = 16;

pub(crate) const MISMATCH: &str = "a descriptor's `write_values` does not match its `describe`";

/// Room for a batch's places. It is apart from the batch, whose counters can so stay in registers.
pub(crate) struct Places([MaybeUninit<Place>; MAX_COLUMNS]);

impl Places {
    #[inline(always)]
    pub fn new() -> Self {
        Self([const { MaybeUninit::uninit() }; MAX_COLUMNS])
    }
}

/// Writes new entities into the free slots of a block. No column has them until `commit`.
pub(crate) struct Batch<'a> {
    store: &'a mut Store,
    /// While `ready`, the first `len` are written. They stay valid because the store is borrowed.
    places: &'a mut Places,
    len: usize,
    ready: bool,
    block: usize,
    free: u64,
    written: u64,
}

/// One entity's values, given in the order in which the columns were added.
pub(crate) struct Row<'a> {
    places: &'a [Place],
    index: usize,
}

impl<'a> Batch<'a> {
    #[inline(always)]
    pub fn new(store: &'a mut Store, places: &'a mut Places, block: usize) -> Self {
        Self { places, len: 0, ready: true, block, free: store.slots.free(block), written: 0, store }
    }

    /// Adds a column, before any row is written. The columns are a plan's, and so all differ.
    /// Naming the column's `element` lets the compiler drop the type check from each row.
    #[inline(always)]
    pub fn add(&mut self, id: usize, element: Option<Element>) {
        let place = self.store.columns.get_mut(id).and_then(|stored| stored.column.place(self.block, element));
        match (place, self.places.0.get_mut(self.len)) {
            (Some(place), Some(room)) if self.written == 0 => _ = room.write(place),
            _ => {
                cold();
                self.ready = false;
            }
        }
        self.len += 1;
    }

    #[inline(always)]
    fn places(&self) -> &[Place] {
        assert!(self.ready);
        // SAFETY: while the batch is ready, each `add` has written its place.
        unsafe { self.places.0[..self.len].assume_init_ref() }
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
        let mut row = Row { places: self.places(), index };
        write(&mut row);
        assert!(row.places.is_empty(), "{MISMATCH}");
        self.written |= 1 << index;
        index
    }

    /// Gives the columns their rows, and returns the slots, which the caller must bring to life.
    #[inline(always)]
    pub fn commit(self) -> (&'a mut Store, u64) {
        for place in self.places() {
            // SAFETY: the store has been borrowed throughout, and `push` wrote these slots in every column.
            unsafe { *place.word |= self.written };
        }
        (self.store, self.written)
    }
}

impl Row<'_> {
    #[inline(always)]
    pub fn push<T: 'static>(&mut self, value: T) {
        let Some((place, rest)) = self.places.split_first().filter(|split| split.0.id == TypeId::of::<T>()) else {
            panic!("{MISMATCH}");
        };
        let target = place.cell.cast::<T>().wrapping_add(self.index);
        super::buffer::prefetch(target);
        // SAFETY: the cell is whole and of this type, `index` is below 64, and the batch borrows the store.
        unsafe { target.write(value) };
        self.places = rest;
    }
}
