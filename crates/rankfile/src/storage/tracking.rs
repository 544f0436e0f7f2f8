//! Change tracking. A write sets one bit; before anything can tell the difference, the bits are
//! handed to each reader's backlog, which is a column of marks and so is state like any other.
#![forbid(unsafe_code)]

use super::{Store, store::hook};
use crate::bits::{BLOCK, SharedBits, bit, ones};

/// The slots written since the last hand-over. It covers no slot until the type has a reader.
#[derive(Default)]
pub struct Touched {
    slots: SharedBits,
    blocks: SharedBits,
    /// The backlog columns.
    pub(crate) readers: Vec<usize>,
}

impl Touched {
    pub(crate) fn none() -> &'static Self {
        static NONE: Touched = Touched {
            slots: SharedBits::new(),
            blocks: SharedBits::new(),
            readers: Vec::new(),
        };
        &NONE
    }

    #[inline(always)]
    pub(crate) fn set(&self, slot: usize) {
        if self.slots.set(slot) {
            self.blocks.set(slot / BLOCK);
        }
    }

    pub(crate) fn cover(&mut self, blocks: usize) {
        if !self.readers.is_empty() {
            self.slots.cover(blocks);
            self.blocks.cover(blocks.div_ceil(BLOCK));
        }
    }
}

impl Store {
    /// Records a write that did not go through a query.
    pub(crate) fn touch(&mut self, id: usize, slot: usize) {
        let touched = &mut self.columns[id].touched;
        touched.cover(slot / BLOCK + 1);
        touched.slots.set_mut(slot);
        touched.blocks.set_mut(slot / BLOCK);
    }

    /// Brings the column's backlogs up to date, and adds one if it is new. Returns whether it was.
    pub(crate) fn add_reader(&mut self, id: usize, backlog: usize) -> bool {
        self.hand_over(id);
        let stored = &mut self.columns[id];
        let is_new = !stored.touched.readers.contains(&backlog);
        if is_new {
            stored.touched.readers.push(backlog);
            stored.touched.cover(self.slots.blocks());
            self.hook(id, hook::TRACKED);
        }
        is_new
    }

    pub(crate) fn remove_reader(&mut self, id: usize, backlog: usize) {
        self.columns[id].touched.readers.retain(|&reader| reader != backlog);
        self.clear_backlog(backlog);
    }

    pub(crate) fn clear_backlog(&mut self, backlog: usize) {
        let column = &mut self.columns[backlog].column;
        for page in (0..column.table().pages()).rev() {
            ones(page, column.table().summary(page)).for_each(|block| column.discard(block, !0, false, || ()));
        }
    }

    /// Moves all of a column's pending writes to its readers.
    pub(crate) fn hand_over(&mut self, id: usize) {
        for page in 0..self.columns[id].touched.blocks.words() {
            for block in ones(page, self.columns[id].touched.blocks.take(page, !0)) {
                self.hand_over_block(id, block, !0);
            }
        }
    }

    /// Moves one slot's pending write to the readers, ahead of the value's removal.
    pub(crate) fn hand_over_slot(&mut self, id: usize, slot: usize) {
        self.hand_over_block(id, slot / BLOCK, bit(slot));
    }

    fn hand_over_block(&mut self, id: usize, block: usize, mask: u64) {
        let word = self.columns[id].touched.slots.take(block, mask) & self.slots.alive(block);
        for position in 0..self.columns[id].touched.readers.len() {
            let reader = self.columns[id].touched.readers[position];
            // The tracked column is or was in the block, which so has the hook that backlogs need.
            self.columns[reader].column.insert_marks(block, word, || ());
        }
    }
}
