//! The map from a block to its columns. They are ordered by the hash of their name: that order decides the order of
//! drops, and does not depend on which type was used first.

use smallvec::SmallVec;

use super::ColumnId;

#[derive(Default)]
pub(super) struct BlockColumns {
    blocks: Vec<SmallVec<[ColumnId; 8]>>,
    /// For each column, the hash of its name.
    ranks: Vec<u64>,
}

impl BlockColumns {
    #[inline]
    pub fn of(&self, block: usize) -> &[ColumnId] {
        self.blocks.get(block).map_or(&[], |columns| columns)
    }

    pub fn add_column(&mut self, rank: u64) {
        self.ranks.push(rank);
    }

    /// Lists a column in a block, unless it is there.
    pub fn list(&mut self, block: usize, column: ColumnId) {
        if self.blocks.len() <= block {
            self.blocks.resize_with(block + 1, SmallVec::new);
        }
        let (columns, rank) = (&mut self.blocks[block], self.ranks[column.index()]);
        let at = columns.iter().filter(|other| self.ranks[other.index()] < rank).count();
        if columns.get(at) != Some(&column) {
            columns.insert(at, column);
        }
    }

    #[inline(never)]
    pub fn unlist(&mut self, block: usize, column: ColumnId) {
        if let Some(columns) = self.blocks.get_mut(block)
            && let Some(at) = columns.iter().position(|&listed| listed == column)
        {
            columns.remove(at);
        }
    }

    /// How many entries all blocks have together.
    pub fn listed(&self) -> usize {
        self.blocks.iter().map(SmallVec::len).sum()
    }

    /// Forgets the blocks from `blocks` on.
    pub fn truncate(&mut self, blocks: usize) {
        self.blocks.truncate(blocks);
    }

    pub fn shrink_to_fit(&mut self) {
        for columns in &mut self.blocks {
            columns.shrink_to_fit();
        }
        self.blocks.shrink_to_fit();
    }
}
