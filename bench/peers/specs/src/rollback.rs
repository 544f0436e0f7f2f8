//! Rollback by copying each storage's slice and mask.
//!
//! specs's allocator of handles can be neither copied nor set. So its entities form a pool that stays alive, and the
//! generations and the free list are kept here, where a snapshot reaches them.

use crate::components::*;
use crate::frame::{Storages, build, passes};
use crate::layout::{Column, Filled, Layout, Sliced, Value};
use bytemuck::cast_slice;
use harness::workload::frame::{FrameWorld, Tick};
use harness::workload::state::RollbackWorld;
use harness::{Digest, Seed};
use specs::prelude::*;
use xxhash_rust::xxh3::Xxh3Default;

/// Evaluates the body for each of the frame's types, under the given name, with its number.
macro_rules! for_each_type {
    (|$type:ident, $number:pat_param| $body:expr) => {
        for_each_type!(@ $type, $number, $body, 0 Pos 1 Vel 2 Acc 3 Drag 4 Health 5 Regen 6 Heat 7 Burning)
    };
    (@ $type:ident, $number:pat_param, $body:expr, $($nth:literal $name:ident)*) => {{
        $({
            type $type = $name;
            let $number = $nth;
            $body;
        })*
    }};
}

#[derive(Clone, Copy)]
pub struct Handle {
    slot: u32,
    generation: u32,
}

#[derive(Default)]
struct Slots {
    generations: Vec<u32>,
    free: Vec<u32>,
}

impl Slots {
    fn take(&mut self) -> Handle {
        let slot = self.free.pop().expect("the pool has room for every entity");
        Handle {
            slot,
            generation: self.generations[slot as usize],
        }
    }

    fn release(&mut self, handle: Handle) {
        self.generations[handle.slot as usize] += 1;
        self.free.push(handle.slot);
    }

    fn live(&self, handle: Handle) -> usize {
        assert_eq!(
            self.generations[handle.slot as usize], handle.generation,
            "the entity lives"
        );
        handle.slot as usize
    }

    fn copy_from(&mut self, other: &Self) {
        self.generations.clone_from(&other.generations);
        self.free.clone_from(&other.free);
    }
}

#[derive(Default)]
struct StorageCopy {
    mask: Vec<usize>,
    floats: Vec<f32>,
}

#[derive(Default)]
pub struct Snapshot {
    slots: Slots,
    storages: [StorageCopy; 8],
}

/// `L` is one of the layouts over `DefaultVecStorage`.
pub struct Pooled<L> {
    world: World,
    pool: Vec<Entity>,
    slots: Slots,
    layout: L,
}

impl<L: Layout> Pooled<L> {
    pub fn new(size: usize, layout: L) -> Self {
        let mut world = world_of::<(Storages<Sliced>, Column<Sliced, Burning>)>();
        let pool: Vec<_> = world.create_iter().take(size).collect();
        // Every slice and mask gets its full length now, so that all snapshots have one shape.
        for_each_type!(|T, _| {
            let mut storage = world.write_storage::<Filled<T>>();
            put(&mut storage, pool[size - 1], Filled::default());
            storage.remove(pool[size - 1]);
        });
        let slots = Slots {
            generations: vec![0; size],
            free: (0..size as u32).rev().collect(),
        };
        Self {
            world,
            pool,
            slots,
            layout,
        }
    }

    /// Inserts and removes where the masks differ, then copies all values.
    fn restore_storage<T: Value>(&self, copy: &StorageCopy) {
        let mut storage = self.world.write_storage::<Filled<T>>();
        for (nth, (&wanted, entities)) in copy.mask.iter().zip(self.pool.chunks(usize::BITS as usize)).enumerate() {
            let mut differing = wanted ^ storage.mask().layer0_as_slice()[nth];
            while differing != 0 {
                let entity = entities[differing.trailing_zeros() as usize];
                if storage.remove(entity).is_none() {
                    put(&mut storage, entity, Filled::default());
                }
                differing &= differing - 1;
            }
        }
        storage.as_mut_slice().copy_from_slice(cast_slice(&copy.floats));
    }
}

impl<L: Layout> FrameWorld for Pooled<L> {
    type Handle = Handle;

    fn spawn(&mut self, seed: Seed) -> Handle {
        let handle = self.slots.take();
        build::<Sliced>(&mut self.world.system_data(), self.pool[handle.slot as usize], seed);
        handle
    }

    fn change(&mut self, tick: &Tick, handles: &mut [Handle]) {
        let Self { world, pool, slots, .. } = self;
        for_each_type!(|T, _| {
            let mut storage = world.write_storage::<Filled<T>>();
            for old in &tick.replace {
                storage.remove(pool[slots.live(handles[old.index])]);
            }
        });
        for old in &tick.replace {
            slots.release(handles[old.index]);
        }
        let (mut storages, mut burning) = world.system_data::<(Storages<Sliced>, Column<Sliced, Burning>)>();
        for new in &tick.replace {
            handles[new.index] = slots.take();
            build::<Sliced>(&mut storages, pool[handles[new.index].slot as usize], new.seed);
        }
        for &(index, value) in &tick.gain {
            put(&mut burning, pool[slots.live(handles[index])], Filled(Burning(value)));
        }
        for &index in &tick.lose {
            burning.remove(pool[slots.live(handles[index])]);
        }
    }

    fn passes(&mut self) {
        passes(self.layout, &self.world);
    }

    fn digest(&mut self) -> Digest {
        L::digest(&mut self.world)
    }
}

impl<L: Layout> RollbackWorld for Pooled<L> {
    type Snapshot = Snapshot;

    fn snapshot(&mut self) -> Snapshot {
        let mut snapshot = Snapshot::default();
        self.snapshot_into(&mut snapshot);
        snapshot
    }

    fn snapshot_into(&mut self, snapshot: &mut Snapshot) {
        snapshot.slots.copy_from(&self.slots);
        for_each_type!(|T, number| {
            let (storage, copy) = (self.world.read_storage::<Filled<T>>(), &mut snapshot.storages[number]);
            storage.mask().layer0_as_slice().clone_into(&mut copy.mask);
            cast_slice::<_, f32>(storage.as_slice()).clone_into(&mut copy.floats);
        });
    }

    fn restore(&mut self, snapshot: &Snapshot) {
        self.slots.copy_from(&snapshot.slots);
        for_each_type!(|T, number| self.restore_storage::<T>(&snapshot.storages[number]));
    }

    /// Hashes each mask and slice where it lies, absent slots included.
    fn checksum(&mut self) -> u128 {
        let mut hasher = Xxh3Default::new();
        hasher.update(cast_slice(&self.slots.generations));
        hasher.update(cast_slice(&self.slots.free));
        for_each_type!(|T, _| {
            let storage = self.world.read_storage::<Filled<T>>();
            hasher.update(cast_slice(storage.mask().layer0_as_slice()));
            hasher.update(cast_slice(storage.as_slice()));
        });
        hasher.digest128()
    }
}
