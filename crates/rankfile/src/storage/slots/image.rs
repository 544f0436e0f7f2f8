//! A block of slots as snapshots and saves hold it, and the copying in each direction.

use std::num::NonZeroU32;
use std::sync::Arc;

use super::{Block, PlacementKey, RETIRED, Slots};
use crate::base::Unique;
use crate::base::bits::{BLOCK, Journal, ones, word_of};
use crate::base::entity::DEAD;
use crate::storage::Original;

/// One block's state. It has a key if and only if a slot is alive.
#[derive(Clone)]
pub(crate) struct BlockImage {
    pub generations: [NonZeroU32; BLOCK],
    /// Tells apart entities that had one handle on different sides of a restore.
    pub spawned_in: [Unique; BLOCK],
    pub key: Option<Arc<PlacementKey>>,
}

impl BlockImage {
    pub const UNUSED: Self = Self {
        generations: [DEAD; BLOCK],
        spawned_in: [Unique::NONE; BLOCK],
        key: None,
    };

    pub fn alive(&self) -> u64 {
        word_of(|i| self.generations[i] < DEAD)
    }
}

/// Blocks are copied only after `record_spawns`.
impl Original<BlockImage> for Slots {
    fn journal(&self) -> &Journal {
        &self.journal
    }

    fn blocks(&self) -> impl Iterator<Item = usize> {
        0..self.blocks.len()
    }

    fn has(&self, block: usize) -> bool {
        block < self.blocks.len()
    }

    fn blank(&self) -> Arc<BlockImage> {
        Arc::new(BlockImage::UNUSED)
    }

    fn copy(&self, block: usize, image: &mut BlockImage) {
        let slots = block * BLOCK..(block + 1) * BLOCK;
        image.generations.copy_from_slice(&self.generations[slots.clone()]);
        image.spawned_in.copy_from_slice(&self.spawned_in[slots]);
        let key = self.key(block);
        if image.key.as_ref().map(|key| key.hash) != key.map(|key| key.hash) {
            image.key = key.cloned();
        }
    }
}

impl Slots {
    /// Changes with each restore.
    #[inline]
    pub(crate) fn restore_id(&self) -> Unique {
        self.restore_id
    }

    /// Starts to record when each entity was spawned, unless that has begun.
    pub(crate) fn record_spawns(&mut self) {
        if self.restore_id == Unique::NONE {
            self.restore_id = Unique::new();
            self.spawned_in = vec![self.restore_id; self.generations.len()];
        }
    }

    /// Ahead of a restore, after which handles may be given out a second time.
    pub(crate) fn begin_restore(&mut self) {
        self.record_spawns();
        self.restore_id = Unique::new();
    }

    /// The slots of a block that have the very same entity in `image`.
    pub(crate) fn kept(&self, block: usize, image: &BlockImage) -> u64 {
        if block >= self.blocks() {
            return 0;
        }
        let generations = &self.generations[block * BLOCK..][..BLOCK];
        let spawned_in = &self.spawned_in[block * BLOCK..][..BLOCK];
        self.alive(block)
            & word_of(|i| (generations[i] == image.generations[i]) & (spawned_in[i] == image.spawned_in[i]))
    }

    /// Replaces a block, after `begin_restore`. It adds unused blocks up to this one as needed.
    pub(crate) fn import(&mut self, block: usize, image: &BlockImage) {
        while self.blocks.len() <= block {
            self.push_block();
        }
        self.withdraw(block);
        let alive = image.alive();
        self.generations[block * BLOCK..][..BLOCK].copy_from_slice(&image.generations);
        let spawned_in = &mut self.spawned_in[block * BLOCK..][..BLOCK];
        for i in ones(0, alive) {
            spawned_in[i] = image.spawned_in[i];
        }
        self.len = self.len + alive.count_ones() as usize - self.alive(block).count_ones() as usize;
        self.blocks[block] = Block {
            alive,
            free: !alive & word_of(|i| image.generations[i] != RETIRED),
            pool: image.key.as_ref().map(|key| self.pool(key)),
        };
        self.offer(block);
        self.journal.mark_mut(block);
    }

    /// Forgets the blocks from `blocks` on, as if they had never been used.
    pub(crate) fn truncate(&mut self, blocks: usize) {
        for block in blocks..self.blocks.len() {
            self.withdraw(block);
            self.len -= self.alive(block).count_ones() as usize;
            self.journal.mark_mut(block);
        }
        self.blocks.truncate(blocks);
        self.generations.truncate(blocks * BLOCK);
        self.spawned_in.truncate(blocks * BLOCK);
    }
}
