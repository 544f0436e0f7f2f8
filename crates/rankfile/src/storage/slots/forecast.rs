//! The handles that spawns would get, worked out without taking a slot. A forecast holds for as long as the slots do
//! not change, and `allocate_foreseen` then makes it true.

use std::sync::Arc;

use super::{MAX_SLOTS, PlacementKey, Slots, revive};
use crate::Entity;
use crate::base::bits::{BLOCK, SlotSet, ones, pop_lowest};
use crate::base::entity::DEAD;
use crate::base::id_type;

id_type! {
    /// A placement key, in one forecast.
    CursorId
}

/// How far the spawns of one key have come.
struct Cursor {
    key: Arc<PlacementKey>,
    block: usize,
    /// The slots of `block` that are yet to be given out.
    free: u64,
    /// Where to look for the next block that the key has already. `None` once there is no more.
    next_open: Option<usize>,
}

#[derive(Default)]
pub(crate) struct Forecast {
    cursors: Vec<Cursor>,
    /// By the hash of the key. It is never iterated.
    by_key: rustc_hash::FxHashMap<u64, CursorId>,
    /// The empty blocks below this have been claimed.
    next_empty: usize,
}

impl Forecast {
    pub fn cursor(&mut self, key: &Arc<PlacementKey>) -> CursorId {
        *self.by_key.entry(key.hash).or_insert_with(|| {
            self.cursors.push(Cursor {
                key: key.clone(),
                block: 0,
                free: 0,
                next_open: Some(0),
            });
            CursorId::at(self.cursors.len() - 1)
        })
    }

    /// The handle of the next spawn with a key, after all those foreseen so far.
    #[inline]
    pub fn next(&mut self, slots: &Slots, cursor: CursorId) -> Entity {
        if self.cursors[cursor.index()].free == 0 {
            self.advance(slots, cursor);
        }
        let cursor = &mut self.cursors[cursor.index()];
        let slot = cursor.block * BLOCK + pop_lowest(&mut cursor.free);
        let mut generation = slots.generations.get(slot).copied().unwrap_or(DEAD);
        revive(slot, &mut generation)
    }

    /// Moves on to the key's next block with room, or else to the lowest empty one.
    fn advance(&mut self, slots: &Slots, cursor: CursorId) {
        let cursor = &mut self.cursors[cursor.index()];
        let pool = slots.pools_by_key.get(cursor.key.hash);
        let open = pool
            .zip(cursor.next_open)
            .and_then(|(pool, from)| first_from(&slots.pools[pool.index()].open, from));
        cursor.next_open = open.map(|block| block + 1);
        cursor.block = open.unwrap_or_else(|| {
            let block = first_from(&slots.empty, self.next_empty).unwrap_or(self.next_empty.max(slots.blocks()));
            assert!(
                block < MAX_SLOTS / BLOCK,
                "a world has at most {MAX_SLOTS} entity slots"
            );
            self.next_empty = block + 1;
            block
        });
        cursor.free = slots.blocks.get(cursor.block).map_or(!0, |block| block.free);
    }

    pub fn clear(&mut self) {
        self.cursors.clear();
        self.by_key.clear();
        self.next_empty = 0;
    }
}

/// The lowest member of a set that is at least `from`.
fn first_from(set: &SlotSet, from: usize) -> Option<usize> {
    let mut page = from / BLOCK / BLOCK;
    while page < set.pages() {
        let blocks = ones(page, set.summary(page)).filter(|&block| block >= from / BLOCK);
        let mut members = blocks.flat_map(|block| ones(block, set.word(block)));
        if let Some(member) = members.find(|&member| member >= from) {
            return Some(member);
        }
        page += 1;
    }
    None
}

impl Slots {
    /// Brings to life a handle that `forecast` gave out for `cursor`.
    #[inline]
    pub(crate) fn allocate_foreseen(&mut self, forecast: &Forecast, cursor: CursorId, entity: Entity) {
        let block = entity.index() / BLOCK;
        if self.alive(block) == 0 {
            while self.blocks() <= block {
                self.push_block();
            }
            let pool = self.pool(&forecast.cursors[cursor.index()].key);
            self.withdraw(block);
            self.blocks[block].pool = Some(pool);
            self.offer(block);
        }
        assert!(self.generations[entity.index()] >= DEAD, "a foreseen slot was taken");
        let allocated = self.allocate_one(block, entity.index() % BLOCK);
        assert!(allocated == entity, "a foreseen slot was used");
    }
}
