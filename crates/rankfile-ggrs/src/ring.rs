//! A ring of reused snapshots, by frame. Each is refilled from the same world, so only changed blocks are copied.

use ggrs::Frame;
use rankfile::{Snapshot, World};

#[derive(Default)]
struct Slot {
    frame: Option<Frame>,
    snapshot: Snapshot,
}

pub(crate) struct Ring {
    slots: Vec<Slot>,
    /// Only frames that are multiples of this are stored.
    stride: usize,
}

impl Ring {
    pub fn new(len: usize, stride: usize) -> Self {
        Self {
            slots: std::iter::repeat_with(Slot::default).take(len).collect(),
            stride,
        }
    }

    fn index(&self, frame: Frame) -> usize {
        frame as usize / self.stride % self.slots.len()
    }

    pub fn store(&mut self, frame: Frame, world: &mut World) {
        let index = self.index(frame);
        let slot = &mut self.slots[index];
        world.snapshot_into(&mut slot.snapshot);
        slot.frame = Some(frame);
    }

    pub fn get(&self, frame: Frame) -> Option<&Snapshot> {
        let slot = &self.slots[self.index(frame)];
        (slot.frame == Some(frame)).then_some(&slot.snapshot)
    }
}
