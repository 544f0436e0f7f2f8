//! A fetch's hold on one column. An absent column reads as an empty one.

use crate::base::bits::BlockEntry;
use crate::storage::{Column, ColumnId, Store};

/// A column's table and data, held by value so that loops keep them in registers.
pub struct Cursor<'w, T> {
    flat: &'w [BlockEntry<u32>],
    data: *mut T,
    pub(super) column: &'w Column,
}

impl<T> Clone for Cursor<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Cursor<'_, T> {}

// SAFETY: the pointer leads to values of a type that is `Send` and `Sync`.
unsafe impl<T: Send + Sync> Send for Cursor<'_, T> {}
// SAFETY: as above.
unsafe impl<T: Send + Sync> Sync for Cursor<'_, T> {}

impl<'w, T: 'static> Cursor<'w, T> {
    #[inline(always)]
    pub(super) fn new(store: &'w Store, column: Option<ColumnId>) -> Self {
        let (column, data) = match column.map(|column| store.column(column)) {
            Some(column) => (column, column.data()),
            None => (Column::empty(), std::ptr::dangling_mut()),
        };
        Self {
            flat: column.table().flat(),
            data,
            column,
        }
    }

    #[inline(always)]
    pub(super) fn cell(&self, block: usize) -> (u64, *mut T) {
        // No closure: one that fails to inline into a pass costs a call for each block.
        let entry = match self.flat.get(block) {
            Some(entry) => *entry,
            None => self.column.table().get_sparse(block),
        };
        (entry.word, self.data.wrapping_add(entry.value as usize))
    }
}
