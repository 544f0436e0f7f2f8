//! A map from block to presence word. It holds no zero word, and is flat or sparse, never both.

use super::{BLOCK, BlockWord, bit, ones};

/// What `next_page` gives past the last page.
pub(crate) const NO_PAGE: usize = usize::MAX;

#[derive(Clone, Copy, Default)]
pub struct BlockEntry<V> {
    pub word: u64,
    pub value: V,
}

/// Flat while a fair share of its range is occupied, so that a look-up is one load; otherwise a
/// sorted list, so that thousands of rare types and small groups cost only what they hold.
#[derive(Clone, Default)]
pub struct BlockTable<V> {
    flat: Vec<BlockEntry<V>>,
    /// For `flat`: one bit per block whose word is not zero.
    summary: Vec<u64>,
    sparse: Vec<(u32, BlockEntry<V>)>,
    occupied: usize,
}

/// An ordered set of slots, or of any other small integers.
pub type SlotSet = BlockTable<()>;

impl<V: Copy + Default> BlockTable<V> {
    /// How many flat entries one occupied block pays for. A value stands for a cell of data.
    const SPREAD: usize = if size_of::<V>() == 0 { 16 } else { 32 };

    pub const fn new() -> Self {
        Self {
            flat: Vec::new(),
            summary: Vec::new(),
            sparse: Vec::new(),
            occupied: 0,
        }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.occupied == 0
    }

    /// The entries that can be had by index. Ask `get_sparse` for blocks past its end.
    #[inline(always)]
    pub fn flat(&self) -> &[BlockEntry<V>] {
        &self.flat
    }

    #[inline(always)]
    pub fn get(&self, block: usize) -> BlockEntry<V> {
        match self.flat.get(block) {
            Some(entry) => *entry,
            None => self.get_sparse(block),
        }
    }

    #[cold]
    #[inline(never)]
    pub fn get_sparse(&self, block: usize) -> BlockEntry<V> {
        match self.sparse.get(self.rank(block)) {
            Some(&(found, entry)) if found as usize == block => entry,
            _ => BlockEntry::default(),
        }
    }

    #[inline]
    fn rank(&self, block: usize) -> usize {
        self.sparse.partition_point(|&(found, _)| (found as usize) < block)
    }

    #[inline(always)]
    pub fn word(&self, block: usize) -> u64 {
        self.get(block).word
    }

    #[inline(always)]
    pub fn contains(&self, slot: usize) -> bool {
        self.word(slot / BLOCK) & bit(slot) != 0
    }

    /// The entry of an occupied block. Whoever empties its word must `close` the block.
    #[inline(always)]
    pub fn get_mut(&mut self, block: usize) -> Option<&mut BlockEntry<V>> {
        if block < self.flat.len() {
            return Some(&mut self.flat[block]).filter(|entry| entry.word != 0);
        }
        self.get_sparse_mut(block)
    }

    #[cold]
    #[inline(never)]
    fn get_sparse_mut(&mut self, block: usize) -> Option<&mut BlockEntry<V>> {
        let at = self.rank(block);
        self.sparse
            .get_mut(at)
            .filter(|(found, _)| *found as usize == block)
            .map(|(_, entry)| entry)
    }

    /// As `get_mut`, but `None` if the table is sparse, and with the entry of an unoccupied block.
    #[inline(always)]
    pub fn flat_mut(&mut self, block: usize) -> Option<&mut BlockEntry<V>> {
        self.flat.get_mut(block)
    }

    /// Where the word of a block of `flat` lies. Reading the table leaves the pointer valid.
    #[inline(always)]
    pub fn flat_word_pointer(&mut self, block: usize) -> *mut u64 {
        let entry = self.flat.as_mut_ptr().wrapping_add(block);
        entry
            .wrapping_byte_add(std::mem::offset_of!(BlockEntry<V>, word))
            .cast()
    }

    /// Adds a block that is not occupied.
    #[inline]
    pub fn open(&mut self, block: usize, entry: BlockEntry<V>) {
        debug_assert!(entry.word != 0 && self.word(block) == 0);
        self.occupied += 1;
        let Some(flat) = self.flat.get_mut(block) else {
            return self.open_beyond(block, entry);
        };
        *flat = entry;
        self.summary[block / BLOCK] |= bit(block);
    }

    #[inline(never)]
    fn open_beyond(&mut self, block: usize, entry: BlockEntry<V>) {
        let affordable = self.occupied * Self::SPREAD;
        // Twice the limit, so that a table near it does not change form back and forth.
        if !self.flat.is_empty() && block >= 2 * affordable {
            self.make_sparse();
        }
        if self.flat.is_empty() {
            let last = self.sparse.last().map_or(block, |last| block.max(last.0 as usize));
            if last >= affordable {
                if self.sparse.capacity() == 0 {
                    self.sparse.reserve_exact(1);
                }
                return self.sparse.insert(self.rank(block), (block as u32, entry));
            }
            for (block, entry) in std::mem::take(&mut self.sparse) {
                self.put_flat(block as usize, entry);
            }
        }
        self.put_flat(block, entry);
    }

    fn put_flat(&mut self, block: usize, entry: BlockEntry<V>) {
        if block >= self.flat.len() {
            self.flat.resize(block + 1, BlockEntry::default());
            self.summary.resize(block / BLOCK + 1, 0);
        }
        self.flat[block] = entry;
        self.summary[block / BLOCK] |= bit(block);
    }

    fn make_sparse(&mut self) {
        self.sparse = self.entries().map(|(block, entry)| (block as u32, entry)).collect();
        self.flat = Vec::new();
        self.summary = Vec::new();
    }

    /// Removes an occupied block.
    #[inline]
    pub fn close(&mut self, block: usize) {
        self.occupied -= 1;
        if let Some(entry) = self.flat.get_mut(block) {
            entry.word = 0;
            self.summary[block / BLOCK] &= !bit(block);
        } else {
            self.sparse.remove(self.rank(block));
        }
    }

    /// One bit per occupied block of a page.
    #[inline]
    pub fn summary(&self, page: usize) -> u64 {
        if let Some(&summary) = self.summary.get(page) {
            return summary;
        }
        let blocks = self.sparse[self.rank(page * BLOCK)..]
            .iter()
            .map(|entry| entry.0 as usize);
        blocks
            .take_while(|block| block / BLOCK == page)
            .fold(0, |summary, block| summary | bit(block))
    }

    /// A page at or after `page`, with no occupied block between the two.
    #[inline]
    pub fn next_page(&self, page: usize) -> usize {
        if page < self.summary.len() {
            return page;
        }
        self.sparse
            .get(self.rank(page * BLOCK))
            .map_or(NO_PAGE, |entry| entry.0 as usize / BLOCK)
    }

    /// One past the last page that may be occupied.
    pub fn pages(&self) -> usize {
        self.sparse
            .last()
            .map_or(self.summary.len(), |last| last.0 as usize / BLOCK + 1)
    }

    /// The occupied blocks, ascending.
    pub fn entries(&self) -> impl Iterator<Item = (usize, BlockEntry<V>)> {
        let flat = self
            .summary
            .iter()
            .enumerate()
            .flat_map(|(page, &summary)| ones(page, summary));
        let sparse = self.sparse.iter().map(|&(block, entry)| (block as usize, entry));
        flat.map(|block| (block, self.flat[block])).chain(sparse)
    }

    /// The occupied blocks without their values, ascending.
    pub fn words(&self) -> impl Iterator<Item = BlockWord> {
        self.entries().map(|(block, entry)| BlockWord {
            block,
            word: entry.word,
        })
    }

    pub fn count(&self) -> usize {
        self.entries().map(|(_, entry)| entry.word.count_ones() as usize).sum()
    }

    /// The members, ascending.
    pub fn slots(&self) -> impl Iterator<Item = usize> {
        self.entries().flat_map(|(block, entry)| ones(block, entry.word))
    }

    pub fn shrink_to_fit(&mut self) {
        let end = self
            .flat
            .iter()
            .rposition(|entry| entry.word != 0)
            .map_or(0, |last| last + 1);
        self.flat.truncate(end);
        self.summary.truncate(end.div_ceil(BLOCK));
        if end > self.occupied * Self::SPREAD {
            self.make_sparse();
        }
        self.flat.shrink_to_fit();
        self.summary.shrink_to_fit();
        self.sparse.shrink_to_fit();
    }

    pub fn heap_bytes(&self) -> usize {
        self.flat.capacity() * size_of::<BlockEntry<V>>()
            + self.summary.capacity() * size_of::<u64>()
            + self.sparse.capacity() * size_of::<(u32, BlockEntry<V>)>()
    }
}

impl SlotSet {
    #[inline(always)]
    pub fn insert(&mut self, slot: usize) {
        self.insert_word(slot / BLOCK, bit(slot));
    }

    /// Adds the members in `word`, which is not zero. In a flat table, no branch depends on them.
    #[inline(always)]
    pub fn insert_word(&mut self, block: usize, word: u64) {
        let Some(entry) = self.flat.get_mut(block) else {
            return self.insert_beyond(block, word);
        };
        self.occupied += usize::from(entry.word == 0);
        entry.word |= word;
        self.summary[block / BLOCK] |= bit(block);
    }

    #[cold]
    fn insert_beyond(&mut self, block: usize, word: u64) {
        match self.get_mut(block) {
            Some(entry) => entry.word |= word,
            None => self.open(block, BlockEntry { word, value: () }),
        }
    }

    #[inline(always)]
    pub fn remove(&mut self, slot: usize) {
        let block = slot / BLOCK;
        let Some(entry) = self.flat.get_mut(block) else {
            return self.remove_sparse(slot);
        };
        let emptied = entry.word == bit(slot);
        entry.word &= !bit(slot);
        self.occupied -= usize::from(emptied);
        self.summary[block / BLOCK] &= !(u64::from(emptied) << (block % BLOCK));
    }

    #[cold]
    fn remove_sparse(&mut self, slot: usize) {
        if let Some(entry) = self.get_mut(slot / BLOCK) {
            entry.word &= !bit(slot);
            if entry.word == 0 {
                self.close(slot / BLOCK);
            }
        }
    }

    /// Empties the set, and keeps its memory.
    pub fn clear(&mut self) {
        for (page, summary) in self.summary.iter_mut().enumerate() {
            for block in ones(page, std::mem::take(summary)) {
                self.flat[block].word = 0;
            }
        }
        self.sparse.clear();
        self.occupied = 0;
    }

    #[inline]
    pub fn first(&self) -> Option<usize> {
        let (block, word) = match self.summary.iter().position(|&summary| summary != 0) {
            Some(page) => {
                let block = page * BLOCK + self.summary[page].trailing_zeros() as usize;
                (block, self.flat[block].word)
            }
            None => self
                .sparse
                .first()
                .map(|&(block, entry)| (block as usize, entry.word))?,
        };
        Some(block * BLOCK + word.trailing_zeros() as usize)
    }
}
