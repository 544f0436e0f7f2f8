//! A ring of reused snapshots, by tick. Each is refilled from the same world, so only changed blocks are copied.

use rankfile::{Snapshot, World};

/// The last few states of one world, by tick. Not part of the API: the crates of the sessions share it.
#[derive(Debug)]
pub struct SnapshotRing {
    slots: Vec<Slot>,
    stride: u64,
}

#[derive(Debug, Default)]
struct Slot {
    tick: Option<u64>,
    snapshot: Snapshot,
}

impl SnapshotRing {
    /// Room for `len` states that lie `stride` ticks apart. Both count as at least 1.
    pub fn new(len: usize, stride: u64) -> Self {
        Self {
            slots: std::iter::repeat_with(Slot::default).take(len.max(1)).collect(),
            stride: stride.max(1),
        }
    }

    fn index(&self, tick: u64) -> usize {
        (tick / self.stride % self.slots.len() as u64) as usize
    }

    /// Stores the world's state under its tick, in place of the one that is `len` strides older.
    pub fn store(&mut self, world: &mut World) {
        let index = self.index(world.tick());
        let slot = &mut self.slots[index];
        world.snapshot_into(&mut slot.snapshot);
        slot.tick = Some(world.tick());
    }

    /// The state that was last stored at `tick`, unless it has been replaced.
    pub fn get(&self, tick: u64) -> Option<&Snapshot> {
        let slot = &self.slots[self.index(tick)];
        (slot.tick == Some(tick)).then_some(&slot.snapshot)
    }
}
