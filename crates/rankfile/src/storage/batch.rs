//! Changes all of an entity's columns at once: first finds every place, and only then writes.
//! Loads that do not wait behind stores overlap, and a run of spawns finds its places only once.

use std::any::TypeId;
use std::mem::MaybeUninit;

use super::column::Place;
use super::{Store, hook};
use crate::bits::{BLOCK, bit, pop_lowest};

/// Wider entities take the general path.
const MAX_COLUMNS: usize = 16;

pub(crate) const MISMATCH: &str = "a descriptor's `write` does not match its `describe`";

/// Places in one block. They stay valid for as long as no column is borrowed mutably.
struct Places<P> {
    all: [MaybeUninit<P>; MAX_COLUMNS],
    len: usize,
}

impl<P> Places<P> {
    #[inline(always)]
    fn new() -> Self {
        Self { all: [const { MaybeUninit::uninit() }; MAX_COLUMNS], len: 0 }
    }

    #[inline(always)]
    fn push(&mut self, place: P) -> Option<()> {
        self.all.get_mut(self.len)?.write(place);
        self.len += 1;
        Some(())
    }

    #[inline(always)]
    fn as_slice(&self) -> &[P] {
        // SAFETY: `push` has written the first `len`.
        unsafe { self.all[..self.len].assume_init_ref() }
    }
}

/// Writes new entities into the free slots of a block. No column has them until `commit`.
pub(crate) struct Batch<'a> {
    store: &'a mut Store,
    places: Places<Place>,
    /// Whether every column asked for has a place.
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
    pub fn new(store: &'a mut Store, block: usize) -> Self {
        Self { places: Places::new(), ready: true, block, free: store.slots.free(block), written: 0, store }
    }

    /// Adds a column, before any row is written. The columns are a plan's, and so all differ.
    #[inline(always)]
    pub fn add(&mut self, id: usize) {
        let place = self.store.columns.get_mut(id).and_then(|stored| stored.column.place(self.block));
        self.ready &= self.written == 0 && place.and_then(|place| self.places.push(place)).is_some();
    }

    /// Whether another row can be written.
    #[inline(always)]
    pub fn has_room(&self) -> bool {
        self.ready && self.free != 0
    }

    /// Writes the entity of the lowest free slot. If `write` panics, its values leak.
    #[inline(always)]
    pub fn push(&mut self, write: impl FnOnce(&mut Row<'_>)) {
        assert!(self.has_room());
        let mut row = Row { places: self.places.as_slice(), index: pop_lowest(&mut self.free) };
        write(&mut row);
        assert!(row.places.is_empty(), "{MISMATCH}");
        self.written |= 1 << row.index;
    }

    /// Gives the columns their rows, and returns the slots, which the caller must bring to life.
    #[inline(always)]
    pub fn commit(self) -> (&'a mut Store, u64) {
        for place in self.places.as_slice() {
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
        // SAFETY: the cell is whole and of this type, `index` is below 64, and the batch borrows the store.
        unsafe { place.start.cast::<T>().add(place.offset + self.index).write(value) };
        self.places = rest;
    }
}

impl Store {
    /// The common case of `erase`: no hook, no destructor, and no column left with an empty block.
    /// In any other it changes no state, and is `None`.
    #[inline]
    pub(crate) fn erase_plainly(&mut self, slot: usize, hooks: u8) -> Option<()> {
        if hooks & !hook::OBSERVED != 0 {
            return None;
        }
        let mut words = Places::new();
        for &id in self.holdings.of(slot / BLOCK) {
            words.push(std::ptr::from_mut(self.columns[id as usize].column.word_to_clear(slot)?))?;
        }
        for &word in words.as_slice() {
            // SAFETY: each is a word of a different column, none of which has been touched since.
            unsafe { *word &= !bit(slot) };
        }
        self.slots.release(slot);
        Some(())
    }
}
