//! Fills the free slots of one block without looking up a column for each value. A slot comes to
//! life only once every column has its value.

use std::any::TypeId;

use super::Store;
use crate::Entity;
use crate::bits::pop_lowest;

/// Wider entities are spawned one by one.
const MAX_COLUMNS: usize = 16;

pub(crate) struct Batch<'a> {
    store: &'a mut Store,
    /// The columns that get a value, and those that get a mark.
    columns: &'a [u32],
    marks: &'a [usize],
    /// For each of `columns`: its type, and a whole cell for this block.
    cells: [(TypeId, *mut u8); MAX_COLUMNS],
    block: usize,
    free: u64,
    written: u64,
    entities: &'a mut Vec<Entity>,
}

/// One entity's values, given in the order of the columns.
pub(crate) struct Row<'a> {
    cells: std::slice::Iter<'a, (TypeId, *mut u8)>,
    index: usize,
}

impl<'a> Batch<'a> {
    /// `None` unless every column has a whole cell for the block already.
    #[inline]
    pub fn open(
        store: &'a mut Store,
        block: usize,
        columns: &'a [u32],
        marks: &'a [usize],
        entities: &'a mut Vec<Entity>,
    ) -> Option<Self> {
        let mut cells = [(TypeId::of::<()>(), std::ptr::null_mut()); MAX_COLUMNS];
        for (cell, &id) in cells.get_mut(..columns.len())?.iter_mut().zip(columns) {
            *cell = store.columns.get(id as usize)?.column.whole_cell(block)?;
        }
        let free = store.slots.free(block);
        Some(Self { store, columns, marks, cells, block, free, written: 0, entities })
    }

    #[inline(always)]
    pub fn has_room(&self) -> bool {
        self.free != 0
    }

    /// Writes the entity of the lowest free slot. If `write` panics, its values leak.
    #[inline(always)]
    pub fn push(&mut self, write: impl FnOnce(&mut Row<'_>)) {
        assert!(self.has_room());
        let mut row = Row { cells: self.cells[..self.columns.len()].iter(), index: pop_lowest(&mut self.free) };
        write(&mut row);
        assert!(row.cells.len() == 0, "{MISMATCH}");
        self.written |= 1 << row.index;
    }
}

pub(crate) const MISMATCH: &str = "a descriptor's `write` does not match its `describe`";

impl Row<'_> {
    #[inline(always)]
    pub fn push<T: 'static>(&mut self, value: T) {
        // The cell is used up only once it is written, so a caught panic cannot skip one.
        let Some(&(_, cell)) = self.cells.as_slice().first().filter(|cell| cell.0 == TypeId::of::<T>()) else {
            panic!("{MISMATCH}");
        };
        // SAFETY: the cell is whole and of this type, `index` is below 64, and the batch borrows the store.
        unsafe { cell.cast::<T>().add(self.index).write(value) };
        self.cells.next();
    }
}

impl Drop for Batch<'_> {
    #[inline]
    fn drop(&mut self) {
        fn commit(
            store: &mut Store,
            block: usize,
            written: u64,
            columns: &[u32],
            marks: &[usize],
            entities: &mut Vec<Entity>,
        ) {
            store.slots.allocate_all(block, written, entities);
            for &id in columns {
                // SAFETY: `push` wrote each of these slots in each of these columns.
                unsafe { store.columns[id as usize].column.adopt(block, written) };
            }
            marks.iter().for_each(|&id| store.put_marks(id, block, written));
        }
        commit(self.store, self.block, self.written, self.columns, self.marks, self.entities);
    }
}
