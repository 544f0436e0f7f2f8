//! What snapshots need of the columns: journals that are committed, and blocks that are replaced whole. All that
//! follows from a block is mended with it.

use super::Store;
use crate::base::Version;
use crate::base::bits::ones;
use crate::storage::{BlockCopy, ColumnId, Shelf};

impl Store {
    /// Records that the blocks changed since the last call did so at `version`. The first call starts the journals.
    pub(crate) fn commit_columns(&mut self, version: Version) {
        self.keeps_journals = true;
        for column in self.columns.ids() {
            let pages = self.column(column).table().pages();
            let journal = self.columns.journal_mut(column);
            if !journal.is_on() {
                journal.start(pages);
            }
            journal.commit(version);
        }
    }

    /// Makes a column of state equal to `source`. The two are known to be equal as of the version `since`, if any.
    pub(crate) fn restore_column(&mut self, column: ColumnId, source: &Shelf<dyn BlockCopy>, since: Option<Version>) {
        self.columns[column].pending_writes.cover(self.slots.blocks());
        if !self.info(column).is_state() {
            return;
        }
        self.updating_derived(|store| {
            let Some(since) = since else {
                let ours = store.column(column).table().entries().map(|(block, _)| block);
                let extra: Vec<_> = ours.filter(|&block| source.get(block).is_none()).collect();
                for block in extra {
                    store.restore_block(column, None, block);
                }
                for (block, copy) in source.blocks() {
                    store.restore_block(column, Some(copy), block);
                }
                return;
            };
            for page in 0..store.column(column).journal().pages() {
                for block in ones(page, store.column(column).journal().changed_in_page(since, page)) {
                    store.restore_block(column, source.get(block), block);
                }
            }
        });
    }

    fn restore_block(&mut self, column: ColumnId, source: Option<&dyn BlockCopy>, block: usize) {
        let has_derived = !self.columns[column].derived.is_empty();
        if has_derived {
            self.leave(column, block, !0);
        }
        let slot = &mut self.columns[column];
        let before = slot.column.table().word(block);
        match source {
            Some(source) => source.copy_to(&mut slot.column, block),
            None => slot.column.discard(block, !0, || ()),
        }
        let after = slot.column.table().word(block);
        if before == 0 && after != 0 {
            self.list(block, column);
        } else if before != 0 && after == 0 {
            self.block_columns.unlist(block, column);
        }
        if has_derived {
            self.enter(column, block, !0);
        }
        // Presentation readers see restored values as changed.
        for position in 0..self.pending_writes(column).readers.len() {
            let unseen = self.pending_writes(column).readers[position];
            if !self.info(unseen).is_state() {
                self.put_marks(unseen, block, after);
            }
        }
    }

    /// Drops the local values of `slots` in a block.
    pub(crate) fn drop_locals(&mut self, block: usize, slots: u64) {
        if slots == 0 {
            return;
        }
        for position in (0..self.columns_in(block).len()).rev() {
            let column = self.columns_in(block)[position];
            if !self.info(column).is_state() {
                self.discard_in_block(column, block, slots);
            }
        }
        for &unseen in &self.unlisted {
            if !self.columns[unseen].info.is_state() {
                self.columns[unseen].column.leak(block, slots, || ());
            }
        }
    }

    /// After a panic in a restore: leaks the values of dead slots, and derives all else anew. It runs no user code.
    pub(crate) fn repair(&mut self) {
        self.block_columns.truncate(0);
        for column in self.columns.ids() {
            let blocks: Vec<_> = self.column(column).table().entries().map(|(block, _)| block).collect();
            for block in blocks {
                self.columns[column].column.leak(block, !self.slots.alive(block), || ());
                if self.column(column).table().word(block) != 0 {
                    self.list(block, column);
                }
            }
        }
        self.recover_derived();
    }
}
