//! The map from a block to its columns. They are ordered by the id of their name: that order decides
//! the order of drops, and does not depend on which type was used first.
//!
//! Backlogs are not listed, since they come and go in every tick. A block in which one may have a
//! mark has the hook `TRACKED` instead, which it never loses.
#![forbid(unsafe_code)]

use smallvec::SmallVec;

use super::hook;

#[derive(Default)]
struct Held {
    /// At least the hooks of the columns.
    hooks: u8,
    columns: SmallVec<[u32; 8]>,
}

#[derive(Default)]
pub(crate) struct Holdings {
    blocks: Vec<Held>,
    /// For each column, the id of its name, and every hook that it has had.
    ranks: Vec<u64>,
    column_hooks: Vec<u8>,
}

impl Holdings {
    #[inline]
    pub fn of(&self, block: usize) -> &[u32] {
        self.blocks.get(block).map_or(&[], |held| &held.columns)
    }

    #[inline]
    pub fn hooks(&self, block: usize) -> u8 {
        self.blocks.get(block).map_or(0, |held| held.hooks)
    }

    pub(super) fn add_column(&mut self, rank: u64, hooks: u8) {
        self.ranks.push(rank);
        self.column_hooks.push(hooks);
    }

    /// Gives a hook to a column, and to the blocks that it occupies.
    pub(super) fn hook(&mut self, id: usize, hook: u8, blocks: impl Iterator<Item = usize>) {
        self.column_hooks[id] |= hook;
        blocks.for_each(|block| self.blocks[block].hooks |= hook);
    }

    #[inline(never)]
    pub fn set(&mut self, block: usize, id: usize, held: bool) {
        if self.blocks.len() <= block {
            self.blocks.resize_with(block + 1, Held::default);
        }
        let Held { hooks, columns } = &mut self.blocks[block];
        if self.column_hooks[id] & hook::UNLISTED != 0 {
            return *hooks |= hook::TRACKED;
        }
        *hooks = self.column_hooks[id] | *hooks & if columns.is_empty() { hook::TRACKED } else { !0 };
        let rank = self.ranks[id];
        let at = columns
            .iter()
            .filter(|&&other| self.ranks[other as usize] < rank)
            .count();
        match (columns.get(at) == Some(&(id as u32)), held) {
            (false, true) => columns.insert(at, id as u32),
            (true, false) => _ = columns.remove(at),
            _ => {}
        }
    }

    /// Visits a block's columns, last first, each with a function that takes it off the list.
    #[inline]
    pub(super) fn visit_backwards(&mut self, block: usize, mut visit: impl FnMut(usize, &mut dyn FnMut())) {
        let Some(Held { columns, .. }) = self.blocks.get_mut(block) else {
            return;
        };
        for position in (0..columns.len()).rev() {
            visit(columns[position] as usize, &mut || _ = columns.remove(position));
        }
    }

    /// Forgets the blocks from `blocks` on.
    pub(super) fn truncate(&mut self, blocks: usize) {
        self.blocks.truncate(blocks);
    }

    pub(super) fn shrink_to_fit(&mut self) {
        self.blocks.iter_mut().for_each(|held| held.columns.shrink_to_fit());
        self.blocks.shrink_to_fit();
    }
}
