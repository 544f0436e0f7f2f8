//! Generations and placement. The next handle is a function of the generations and of each block's key;
//! everything else here is derived from those two.

mod forecast;
mod image;
mod pool;

use std::num::NonZeroU32;
use std::sync::Arc;

pub(crate) use forecast::{CursorId, Forecast};
pub(crate) use image::BlockImage;
use pool::Pool;
pub(crate) use pool::{PlacementKey, PoolId};

use crate::Entity;
use crate::base::bits::{BLOCK, IdMap, Journal, SlotSet, bit, runs, word_of};
use crate::base::entity::DEAD;
use crate::base::{Unique, Version};

/// A dead slot whose generations have run out.
const RETIRED: NonZeroU32 = NonZeroU32::MAX;
/// Keeps the offsets of a column, gaps included, within 32 bits.
pub(crate) const MAX_SLOTS: usize = 1 << 30;

#[derive(Clone, Copy)]
struct Block {
    alive: u64,
    /// Neither alive nor retired.
    free: u64,
    /// `None` while no slot is alive.
    pool: Option<PoolId>,
}

/// Gives a free slot its next generation.
#[inline(always)]
fn revive(slot: usize, generation: &mut NonZeroU32) -> Entity {
    *generation = NonZeroU32::MIN.saturating_add(generation.get() & !DEAD.get());
    Entity::new(slot, *generation)
}

#[derive(Default)]
pub struct Slots {
    generations: Vec<NonZeroU32>,
    blocks: Vec<Block>,
    pools: Vec<Pool>,
    pools_by_key: IdMap<PoolId>,
    /// Blocks with no live entity and a free slot.
    empty: SlotSet,
    len: usize,
    /// The `restore_id` under which each entity was spawned. Empty until the first snapshot.
    spawned_in: Vec<Unique>,
    /// Renewed by each restore, so that no handle is given out twice under one id.
    restore_id: Unique,
    journal: Journal,
}

impl Slots {
    /// How many entities are alive.
    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub(crate) fn blocks(&self) -> usize {
        self.blocks.len()
    }

    #[inline(always)]
    pub(crate) fn generations(&self) -> &[NonZeroU32] {
        &self.generations
    }

    #[inline(always)]
    pub(crate) fn contains(&self, entity: Entity) -> bool {
        self.generations
            .get(entity.index())
            .is_some_and(|found| found.get() == entity.generation())
    }

    /// Whether the entity has lived, and lives no more, or was left behind by a fragment.
    pub(crate) fn has_died(&self, entity: Entity) -> bool {
        let latest = self
            .generations
            .get(entity.index())
            .map_or(0, |generation| generation.get() & !DEAD.get());
        latest >= entity.generation() && !self.contains(entity) || entity.is_nowhere()
    }

    /// The handle of a live slot.
    #[inline]
    pub(crate) fn entity(&self, slot: usize) -> Entity {
        Entity::new(slot, self.generations[slot])
    }

    #[inline(always)]
    pub(crate) fn alive(&self, block: usize) -> u64 {
        self.blocks.get(block).map_or(0, |block| block.alive)
    }

    #[inline]
    pub(crate) fn free(&self, block: usize) -> u64 {
        self.blocks[block].free
    }

    pub(crate) fn key(&self, block: usize) -> Option<&Arc<PlacementKey>> {
        self.blocks[block].pool.map(|pool| self.pool_key(pool))
    }

    pub(crate) fn pool_key(&self, pool: PoolId) -> &Arc<PlacementKey> {
        &self.pools[pool.index()].key
    }

    #[inline(always)]
    pub(crate) fn journal(&self) -> &Journal {
        &self.journal
    }

    /// Records that the blocks changed since the last call did so at `version`. The first call starts the journal.
    pub(crate) fn commit(&mut self, version: Version) {
        self.journal.start(self.blocks().div_ceil(BLOCK));
        self.journal.commit(version);
    }

    /// The pool that `allocate` takes for spawns with this key.
    pub(crate) fn pool(&mut self, key: &Arc<PlacementKey>) -> PoolId {
        if let Some(known) = self.pools_by_key.get(key.hash) {
            return known;
        }
        let pool = PoolId::at(self.pools.len());
        self.pools_by_key.insert(key.hash, pool);
        self.pools.push(Pool::new(key.clone()));
        pool
    }

    /// The block of the pool's next entity, unless that needs a new one.
    #[inline(always)]
    pub(crate) fn open_block(&self, pool: PoolId) -> Option<usize> {
        self.pools[pool.index()].lowest()
    }

    pub(crate) fn allocate(&mut self, pool: PoolId) -> Entity {
        let block = self.open_block(pool).unwrap_or_else(|| self.claim_block(pool));
        self.allocate_one(block, self.free(block).trailing_zeros() as usize)
    }

    /// Takes one free slot of a block that has a key.
    #[inline(always)]
    pub(crate) fn allocate_one(&mut self, block: usize, offset: usize) -> Entity {
        let slot = block * BLOCK + offset;
        if let Some(spawned_in) = self.spawned_in.get_mut(slot) {
            *spawned_in = self.restore_id;
        }
        let entity = revive(slot, &mut self.generations[slot]);
        self.occupy(block, bit(offset), 1);
        entity
    }

    /// Takes several, and appends their handles in ascending order.
    pub(crate) fn allocate_all(&mut self, block: usize, word: u64, entities: &mut Vec<Entity>) {
        self.occupy(block, word, word.count_ones() as usize);
        for run in runs(word) {
            let slots = block * BLOCK + run.start..block * BLOCK + run.end;
            if let Some(spawned_in) = self.spawned_in.get_mut(slots.clone()) {
                spawned_in.fill(self.restore_id);
            }
            let generations = &mut self.generations[slots.clone()];
            entities.extend(
                slots
                    .zip(generations)
                    .map(|(slot, generation)| revive(slot, generation)),
            );
        }
    }

    #[inline(always)]
    fn occupy(&mut self, block: usize, word: u64, count: usize) {
        self.len += count;
        self.journal.mark_mut(block);
        let entry = &mut self.blocks[block];
        entry.alive |= word;
        entry.free &= !word;
        if entry.free == 0 {
            self.withdraw(block);
        }
    }

    #[cold]
    fn claim_block(&mut self, pool: PoolId) -> usize {
        if self.empty.is_empty() {
            self.push_block();
        }
        let block = self.empty.first().expect("an empty block was just ensured");
        self.withdraw(block);
        self.blocks[block].pool = Some(pool);
        self.offer(block);
        block
    }

    fn push_block(&mut self) {
        assert!(
            self.generations.len() < MAX_SLOTS,
            "a world has at most {MAX_SLOTS} entity slots"
        );
        let block = self.blocks.len();
        self.generations.extend([DEAD; BLOCK]);
        if self.restore_id != Unique::NONE {
            self.spawned_in.extend([Unique::NONE; BLOCK]);
        }
        self.blocks.push(Block {
            alive: 0,
            free: !0,
            pool: None,
        });
        self.empty.insert(block);
        self.journal.mark_new(block);
    }

    /// Ahead of `release`, for a slot whose handle nobody has seen.
    pub(super) fn take_back_generation(&mut self, slot: usize) {
        self.generations[slot] = DEAD | (self.generations[slot].get() - 1);
    }

    /// Frees a live slot.
    #[inline(always)]
    pub(super) fn release(&mut self, slot: usize) {
        let (block, generation) = (slot / BLOCK, &mut self.generations[slot]);
        *generation |= DEAD;
        let entry = &mut self.blocks[block];
        entry.alive &= !bit(slot);
        self.len -= 1;
        self.journal.mark_mut(block);
        match entry.pool {
            Some(pool) if *generation != RETIRED && entry.alive != 0 => {
                entry.free |= bit(slot);
                // Adding the block again costs less than a mispredicted test for whether it was full.
                self.pools[pool.index()].add(block);
            }
            _ => self.release_last(slot),
        }
    }

    /// The rest of `release`, for the last generation of a slot or the last entity of a block.
    #[cold]
    fn release_last(&mut self, slot: usize) {
        let block = slot / BLOCK;
        if self.generations[slot] != RETIRED {
            self.blocks[block].free |= bit(slot);
        }
        if self.blocks[block].alive == 0 {
            self.withdraw(block);
            self.blocks[block].pool = None;
            self.offer(block);
        }
    }

    /// Enters a block in the set from which it can be given out, if it has a free slot.
    fn offer(&mut self, block: usize) {
        match self.blocks[block] {
            Block { free: 0, .. } => {}
            Block { pool: None, .. } => self.empty.insert(block),
            Block { pool: Some(pool), .. } => self.pools[pool.index()].add(block),
        }
    }

    fn withdraw(&mut self, block: usize) {
        match self.blocks[block].pool {
            None => self.empty.remove(block),
            Some(pool) => self.pools[pool.index()].remove(block),
        }
    }

    pub(crate) fn reserve(&mut self, additional: usize) {
        let blocks = additional.div_ceil(BLOCK);
        self.generations.reserve(blocks * BLOCK);
        self.blocks.reserve(blocks);
    }

    pub(super) fn shrink_to_fit(&mut self) {
        self.generations.shrink_to_fit();
        self.spawned_in.shrink_to_fit();
        self.blocks.shrink_to_fit();
        self.empty.shrink_to_fit();
        for pool in &mut self.pools {
            pool.open.shrink_to_fit();
        }
    }

    pub(crate) fn assert_invariants(&self) {
        let (mut alive, mut with_room) = (0, 0);
        for (block, entry) in self.blocks.iter().enumerate() {
            let generations = &self.generations[block * BLOCK..][..BLOCK];
            let free = !entry.alive & word_of(|i| generations[i] != RETIRED);
            let offered_in = entry.pool.map_or(&self.empty, |pool| &self.pools[pool.index()].open);
            assert_eq!(
                entry.alive,
                word_of(|i| generations[i] < DEAD),
                "block {block} is wrong about who is alive"
            );
            assert_eq!(entry.free, free, "block {block} is wrong about its free slots");
            assert_eq!(
                entry.alive != 0,
                entry.pool.is_some(),
                "block {block} has a key and no entity, or the reverse"
            );
            assert_eq!(
                offered_in.contains(block),
                free != 0,
                "block {block} is not on offer as it should be"
            );
            assert!(self.journal.covers(block), "the journal of slots misses block {block}");
            alive += entry.alive.count_ones() as usize;
            with_room += usize::from(free != 0);
        }
        assert_eq!(self.len, alive, "the count of entities is wrong");
        let on_offer = self.empty.count() + self.pools.iter().map(|pool| pool.open.count()).sum::<usize>();
        assert_eq!(on_offer, with_room, "a block is on offer twice");
        assert!(
            self.pools.iter().all(|pool| pool.open.first() == pool.lowest()),
            "a pool's lowest block is wrong"
        );
    }

    /// Ages a dead slot, so that tests reach retirement without two billion spawns.
    #[cfg(test)]
    pub(crate) fn leave_generations(&mut self, slot: usize, left: u32) {
        self.generations[slot] = DEAD | (RETIRED.get() - left);
        self.journal.mark_mut(slot / BLOCK);
    }
}
