//! Change tracking. A write sets one bit. Before anything can tell the difference, the bits are flushed to each
//! reader's unseen changes, which are a column of marks and so are state like any other.

use super::Store;
use crate::base::bits::{BLOCK, SharedBits, bit, ones};
use crate::storage::{Audience, ColumnId};

/// The slots of one column written since the last flush. It covers no slot until the column has a reader.
#[derive(Default)]
pub struct PendingWrites {
    slots: SharedBits,
    blocks: SharedBits,
    /// Each reader's column of unseen changes.
    pub(super) readers: Vec<ColumnId>,
}

impl PendingWrites {
    /// Stands in for those of a type that a world has not met.
    pub(crate) fn none() -> &'static Self {
        static NONE: PendingWrites = PendingWrites {
            slots: SharedBits::new(),
            blocks: SharedBits::new(),
            readers: Vec::new(),
        };
        &NONE
    }

    #[inline(always)]
    pub(crate) fn record(&self, slot: usize) {
        if self.slots.set(slot) {
            self.blocks.set(slot / BLOCK);
        }
    }

    pub(super) fn cover(&mut self, blocks: usize) {
        if !self.readers.is_empty() {
            self.slots.cover(blocks);
            self.blocks.cover(blocks.div_ceil(BLOCK));
        }
    }

    /// Whether a write in this block would be recorded, if anyone reads.
    pub(super) fn covers(&self, block: usize) -> bool {
        self.readers.is_empty() || block < self.slots.words()
    }
}

impl Store {
    #[inline(always)]
    pub(crate) fn pending_writes(&self, column: ColumnId) -> &PendingWrites {
        &self.columns[column].pending_writes
    }

    /// Records a write that did not go through a query.
    pub(crate) fn record_write(&mut self, column: ColumnId, slot: usize) {
        let pending = self.columns.pending_writes_mut(column);
        pending.cover(slot / BLOCK + 1);
        pending.slots.set_mut(slot);
        pending.blocks.set_mut(slot / BLOCK);
    }

    /// Brings all of a column's readers up to date, and adds this one if it is new.
    pub(crate) fn add_reader(&mut self, column: ColumnId, unseen: ColumnId) {
        self.flush_writes(column);
        let pending = self.columns.pending_writes_mut(column);
        if !pending.readers.contains(&unseen) {
            pending.readers.push(unseen);
            pending.cover(self.slots.blocks());
            self.set_listening(column, Audience::READERS, true);
        }
    }

    pub(crate) fn remove_reader(&mut self, column: ColumnId, unseen: ColumnId) {
        self.columns[column]
            .pending_writes
            .readers
            .retain(|&reader| reader != unseen);
        self.clear_unseen(unseen);
    }

    pub(crate) fn clear_unseen(&mut self, unseen: ColumnId) {
        self.columns[unseen].column.clear_marks();
    }

    /// Moves all of a column's pending writes to its readers.
    pub(crate) fn flush_writes(&mut self, column: ColumnId) {
        for page in 0..self.columns[column].pending_writes.blocks.words() {
            for block in ones(page, self.columns.pending_writes_mut(column).blocks.take(page, !0)) {
                self.flush_block(column, block, !0);
            }
        }
    }

    /// Moves one slot's pending write to the readers.
    pub(super) fn flush_write(&mut self, column: ColumnId, slot: usize) {
        self.flush_block(column, slot / BLOCK, bit(slot));
    }

    fn flush_block(&mut self, column: ColumnId, block: usize, slots: u64) {
        let written = self.columns[column].pending_writes.slots.take(block, slots) & self.slots.alive(block);
        for position in 0..self.pending_writes(column).readers.len() {
            let unseen = self.pending_writes(column).readers[position];
            // The tracked column is or was in the block, whose audience therefore has `READERS` already.
            self.columns[unseen].column.insert_marks(block, written);
        }
    }
}
