//! Generations and placement. The next handle is a function of the generations and of each
//! block's key; everything else here is derived from those two.

use std::num::NonZeroU32;
use std::sync::Arc;

use super::Entity;
use crate::bits::{BLOCK, IdMap, Journal, SlotSet, bit, ones, runs};
use crate::name::Name;

/// Set in the generation of a slot with no entity. Alone, it marks a slot never used.
pub(crate) const DEAD: NonZeroU32 = NonZeroU32::new(1 << 31).unwrap();
/// A dead slot whose generations have run out.
const RETIRED: NonZeroU32 = NonZeroU32::MAX;
/// Keeps the offsets of a column, gaps included, within 32 bits.
pub(crate) const MAX_SLOTS: usize = 1 << 30;
const NONE: u32 = u32::MAX;

/// What the entities of one block were spawned as.
pub(crate) struct Key {
    /// State components, sorted.
    pub components: Box<[Name]>,
    pub cluster: Option<Name>,
    /// The same in every process; the checksum covers it.
    pub id: u64,
}

impl Key {
    pub fn new(mut components: Vec<Name>, cluster: Option<Name>) -> Self {
        components.sort_unstable();
        components.dedup();
        let ids = components
            .iter()
            .map(|name| name.id())
            .chain([cluster.map_or(0, Name::id)]);
        let bytes: Vec<u8> = ids.flat_map(u64::to_le_bytes).collect();
        Self {
            components: components.into(),
            cluster,
            id: xxhash_rust::xxh3::xxh3_64(&bytes),
        }
    }
}

/// The blocks that serve one key and have a free slot.
struct Pool {
    key: Arc<Key>,
    open: SlotSet,
    lowest: u32,
}

impl Pool {
    #[inline(always)]
    fn add(&mut self, block: usize) {
        self.open.insert(block);
        self.lowest = self.lowest.min(block as u32);
    }

    fn remove(&mut self, block: usize) {
        self.open.remove(block);
        if self.lowest as usize == block {
            self.lowest = self.open.first().map_or(NONE, |block| block as u32);
        }
    }
}

#[derive(Clone, Copy)]
struct Block {
    alive: u64,
    /// Neither alive nor retired.
    free: u64,
    pool: u32,
}

/// One block's state, as snapshots and saves hold it. It has a key if and only if a slot is alive.
#[derive(Clone)]
pub(crate) struct BlockImage {
    pub generations: [NonZeroU32; BLOCK],
    /// Tells apart entities that had one handle on different sides of a restore; zero if unknown.
    pub births: [u64; BLOCK],
    pub key: Option<Arc<Key>>,
}

impl BlockImage {
    pub const UNUSED: Self = Self {
        generations: [DEAD; BLOCK],
        births: [0; BLOCK],
        key: None,
    };

    pub fn alive(&self) -> u64 {
        mask(|i| self.generations[i] < DEAD)
    }
}

/// Gives a free slot its next generation.
#[inline(always)]
fn revive(slot: usize, generation: &mut NonZeroU32) -> Entity {
    *generation = NonZeroU32::MIN.saturating_add(generation.get() & !DEAD.get());
    Entity::new(slot, *generation)
}

fn mask(test: impl Fn(usize) -> bool) -> u64 {
    (0..BLOCK).fold(0, |word, i| word | u64::from(test(i)) << i)
}

#[derive(Default)]
pub struct Slots {
    generations: Vec<NonZeroU32>,
    blocks: Vec<Block>,
    pools: Vec<Pool>,
    pool_ids: IdMap,
    /// Blocks with no live entity and a free slot.
    empty: SlotSet,
    len: usize,
    /// The `era` in which each entity was spawned. Empty until the first snapshot.
    births: Vec<u64>,
    /// Renewed by each restore, so that no handle is given out twice in one era. Zero until then.
    era: u64,
    pub(crate) journal: Journal,
}

impl Slots {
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

    /// The handle of a live slot.
    #[inline]
    pub(crate) fn entity(&self, slot: usize) -> Entity {
        Entity::new(slot, self.generations[slot])
    }

    #[inline(always)]
    pub(crate) fn alive(&self, block: usize) -> u64 {
        self.blocks.get(block).map_or(0, |block| block.alive)
    }

    pub(crate) fn key(&self, block: usize) -> Option<&Arc<Key>> {
        self.pools.get(self.blocks[block].pool as usize).map(|pool| &pool.key)
    }

    /// The pool that `allocate` takes for spawns with this key.
    pub(crate) fn pool(&mut self, key: &Arc<Key>) -> usize {
        self.pool_ids.get(key.id).unwrap_or_else(|| {
            self.pool_ids.insert(key.id, self.pools.len());
            self.pools.push(Pool {
                key: key.clone(),
                open: SlotSet::new(),
                lowest: NONE,
            });
            self.pools.len() - 1
        })
    }

    /// The block of the pool's next entity, unless that needs a new one.
    #[inline(always)]
    pub(crate) fn open_block(&self, pool: usize) -> Option<usize> {
        Some(self.pools[pool].lowest)
            .filter(|&lowest| lowest != NONE)
            .map(|lowest| lowest as usize)
    }

    pub(crate) fn allocate(&mut self, pool: usize) -> Entity {
        let block = self.open_block(pool).unwrap_or_else(|| self.claim_block(pool));
        self.allocate_one(block, self.free(block).trailing_zeros() as usize)
    }

    /// Takes one free slot of a block that has a key.
    #[inline(always)]
    pub(crate) fn allocate_one(&mut self, block: usize, offset: usize) -> Entity {
        let slot = block * BLOCK + offset;
        if let Some(birth) = self.births.get_mut(slot) {
            *birth = self.era;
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
            if let Some(births) = self.births.get_mut(slots.clone()) {
                births.fill(self.era);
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
    fn occupy(&mut self, index: usize, word: u64, count: usize) {
        self.len += count;
        self.journal.mark_mut(index);
        let block = &mut self.blocks[index];
        block.alive |= word;
        block.free &= !word;
        if block.free == 0 {
            self.pools[block.pool as usize].remove(index);
        }
    }

    #[inline]
    pub(crate) fn free(&self, block: usize) -> u64 {
        self.blocks[block].free
    }

    #[cold]
    fn claim_block(&mut self, pool: usize) -> usize {
        if self.empty.is_empty() {
            self.push_block();
        }
        let block = self.empty.first().expect("an empty block was just ensured");
        self.empty.remove(block);
        self.blocks[block].pool = pool as u32;
        self.pools[pool].add(block);
        block
    }

    fn push_block(&mut self) {
        assert!(
            self.generations.len() < MAX_SLOTS,
            "a world has at most {MAX_SLOTS} entity slots"
        );
        let block = self.blocks.len();
        self.generations.extend([DEAD; BLOCK]);
        if self.era != 0 {
            self.births.extend([0; BLOCK]);
        }
        self.blocks.push(Block {
            alive: 0,
            free: !0,
            pool: NONE,
        });
        self.empty.insert(block);
        self.journal.mark_new(block);
    }

    /// Ahead of `release`, for a slot whose handle nobody has seen.
    pub(crate) fn take_back_generation(&mut self, slot: usize) {
        self.generations[slot] = DEAD | (self.generations[slot].get() - 1);
    }

    /// Frees a live slot.
    #[inline(always)]
    pub(crate) fn release(&mut self, slot: usize) {
        let (index, generation) = (slot / BLOCK, &mut self.generations[slot]);
        *generation |= DEAD;
        let block = &mut self.blocks[index];
        block.alive &= !bit(slot);
        self.len -= 1;
        self.journal.mark_mut(index);
        if *generation == RETIRED || block.alive == 0 {
            return self.release_last(slot);
        }
        block.free |= bit(slot);
        // Entering the block again costs less than a mispredicted test for whether it was full.
        self.pools[block.pool as usize].add(index);
    }

    /// The rest of `release`, for the last generation of a slot or the last entity of a block.
    #[cold]
    fn release_last(&mut self, slot: usize) {
        let index = slot / BLOCK;
        let block = &mut self.blocks[index];
        if self.generations[slot] != RETIRED {
            block.free |= bit(slot);
        }
        if block.alive == 0 {
            self.pools[std::mem::replace(&mut block.pool, NONE) as usize].remove(index);
            self.link(index);
        }
    }

    /// Enters a block in the set from which it can be given out, if any.
    fn link(&mut self, index: usize) {
        match self.blocks[index] {
            Block { free: 0, .. } => {}
            Block { pool: NONE, .. } => self.empty.insert(index),
            Block { pool, .. } => self.pools[pool as usize].add(index),
        }
    }

    fn unlink(&mut self, index: usize) {
        match self.blocks[index].pool {
            NONE => self.empty.remove(index),
            pool => self.pools[pool as usize].remove(index),
        }
    }

    pub(crate) fn reserve(&mut self, additional: usize) {
        let blocks = additional.div_ceil(BLOCK);
        self.generations.reserve(blocks * BLOCK);
        self.blocks.reserve(blocks);
    }

    pub(crate) fn shrink_to_fit(&mut self) {
        self.generations.shrink_to_fit();
        self.births.shrink_to_fit();
        self.blocks.shrink_to_fit();
        self.empty.shrink_to_fit();
        self.pools.iter_mut().for_each(|pool| pool.open.shrink_to_fit());
    }

    /// A number that each restore changes.
    #[inline]
    pub(crate) fn era(&self) -> u64 {
        self.era
    }

    /// Starts recording births, if that has not begun.
    pub(crate) fn record_births(&mut self, era: u64) {
        if self.era == 0 {
            self.era = era;
            self.births = vec![era; self.generations.len()];
        }
    }

    /// Begins a new era, ahead of a restore.
    pub(crate) fn renew(&mut self, era: u64) {
        self.record_births(era);
        self.era = era;
    }

    /// Copies a block out. Births must be on record.
    pub(crate) fn export(&self, block: usize, image: &mut BlockImage) {
        let slots = block * BLOCK..(block + 1) * BLOCK;
        image.generations.copy_from_slice(&self.generations[slots.clone()]);
        image.births.copy_from_slice(&self.births[slots]);
        let key = self.key(block);
        if image.key.as_ref().map(|key| key.id) != key.map(|key| key.id) {
            image.key = key.cloned();
        }
    }

    /// The live slots of a block whose very entity is not in `image`.
    pub(crate) fn lost(&self, block: usize, image: &BlockImage) -> u64 {
        let (generations, births) = (
            &self.generations[block * BLOCK..][..BLOCK],
            &self.births[block * BLOCK..][..BLOCK],
        );
        self.alive(block) & mask(|i| generations[i] != image.generations[i] || births[i] != image.births[i])
    }

    /// Replaces a block, adding unused ones up to it as needed. Births must be on record.
    pub(crate) fn import(&mut self, index: usize, image: &BlockImage) {
        while self.blocks.len() <= index {
            self.push_block();
        }
        self.unlink(index);
        let alive = image.alive();
        self.generations[index * BLOCK..][..BLOCK].copy_from_slice(&image.generations);
        let births = &mut self.births[index * BLOCK..][..BLOCK];
        for i in ones(0, alive) {
            births[i] = image.births[i];
        }
        self.len = self.len + alive.count_ones() as usize - self.alive(index).count_ones() as usize;
        self.blocks[index] = Block {
            alive,
            free: !alive & mask(|i| image.generations[i] != RETIRED),
            pool: image.key.as_ref().map_or(NONE, |key| self.pool(key) as u32),
        };
        self.link(index);
        self.journal.mark_mut(index);
    }

    /// Forgets the blocks from `blocks` on, as if they had never been used.
    pub(crate) fn truncate(&mut self, blocks: usize) {
        for index in blocks..self.blocks.len() {
            self.unlink(index);
            self.len -= self.alive(index).count_ones() as usize;
            self.journal.mark_mut(index);
        }
        self.blocks.truncate(blocks);
        self.generations.truncate(blocks * BLOCK);
        self.births.truncate(blocks * BLOCK);
    }

    pub(crate) fn assert_invariants(&self) {
        for (index, block) in self.blocks.iter().enumerate() {
            let generations = &self.generations[index * BLOCK..][..BLOCK];
            assert_eq!(
                block.alive,
                mask(|i| generations[i] < DEAD),
                "block {index} is wrong about who is alive"
            );
            assert_eq!(
                block.free,
                !block.alive & mask(|i| generations[i] != RETIRED),
                "block {index} is wrong about its free slots"
            );
            assert_eq!(
                block.alive == 0,
                block.pool == NONE,
                "block {index} has a key without an entity, or the reverse"
            );
            let set = self
                .pools
                .get(block.pool as usize)
                .map_or(&self.empty, |pool| &pool.open);
            assert_eq!(
                set.contains(index),
                block.free != 0,
                "block {index} is not on offer as it should be"
            );
        }
        let on_offer = self
            .pools
            .iter()
            .map(|pool| &pool.open)
            .chain([&self.empty])
            .flat_map(SlotSet::slots)
            .count();
        assert_eq!(
            on_offer,
            self.blocks.iter().filter(|block| block.free != 0).count(),
            "a block is on offer twice"
        );
        assert!(
            self.pools
                .iter()
                .all(|pool| pool.open.first().map_or(NONE, |first| first as u32) == pool.lowest)
        );
    }

    /// Ages a dead slot, so that tests reach retirement without two billion spawns.
    #[cfg(test)]
    pub(crate) fn leave_generations(&mut self, slot: usize, left: u32) {
        self.generations[slot] = DEAD | (RETIRED.get() - left);
        self.journal.mark_mut(slot / BLOCK);
    }
}
