//! Placement keys, and for each the blocks in which its next entity may go.

use std::sync::Arc;

use crate::base::bits::SlotSet;
use crate::base::id_type;
use crate::base::name::Name;

id_type! {
    /// The blocks of one key, in one world.
    PoolId
}

/// What the entities of one block were spawned as.
pub(crate) struct PlacementKey {
    /// State components, sorted.
    pub components: Box<[Name]>,
    pub cluster: Option<Name>,
    /// The same in every process; the checksum covers it.
    pub hash: u64,
}

impl PlacementKey {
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
            hash: xxhash_rust::xxh3::xxh3_64(&bytes),
        }
    }
}

/// Above every block, so that `min` finds the lowest without a branch.
const NO_BLOCK: u32 = u32::MAX;

/// The blocks that serve one key and have a free slot.
pub(super) struct Pool {
    pub key: Arc<PlacementKey>,
    pub open: SlotSet,
    lowest: u32,
}

impl Pool {
    pub fn new(key: Arc<PlacementKey>) -> Self {
        Self {
            key,
            open: SlotSet::new(),
            lowest: NO_BLOCK,
        }
    }

    #[inline(always)]
    pub fn lowest(&self) -> Option<usize> {
        (self.lowest != NO_BLOCK).then_some(self.lowest as usize)
    }

    #[inline(always)]
    pub fn add(&mut self, block: usize) {
        self.open.insert(block);
        self.lowest = self.lowest.min(block as u32);
    }

    pub fn remove(&mut self, block: usize) {
        self.open.remove(block);
        if self.lowest as usize == block {
            self.lowest = self.open.first().map_or(NO_BLOCK, |block| block as u32);
        }
    }
}
