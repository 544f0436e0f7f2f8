//! Rollback with passes and the checksum in the order of storage.
//!
//! A tick that runs again gives the same checksum, because a restore keeps the world's archetypes and the order of
//! their rows. Equal values that were reached another way may give another.

use crate::components::for_each_type;
use crate::frame::Game;
use crate::snapshot::Snapshot;
use harness::workload::state::RollbackWorld;
use xxhash_rust::xxh3::Xxh3Default;

impl RollbackWorld for Game {
    type Snapshot = Snapshot;

    fn snapshot(&mut self) -> Snapshot {
        let mut snapshot = Snapshot::default();
        snapshot.copy_from(&self.world);
        snapshot
    }

    fn snapshot_into(&mut self, snapshot: &mut Snapshot) {
        snapshot.copy_from(&self.world);
    }

    fn restore(&mut self, snapshot: &Snapshot) {
        snapshot.restore(&mut self.world);
    }

    /// Hashes each column where it lies.
    fn checksum(&mut self) -> u128 {
        let Self {
            world, handle_bytes, ..
        } = self;
        handle_bytes.clear();
        handle_bytes.extend(world.freelist().map(|entity| entity.to_bits().get().to_le_bytes()));
        let live = world.query_mut::<hecs::Entity>().into_iter();
        live.for_each(|entity| handle_bytes.push(entity.to_bits().get().to_le_bytes()));

        let mut hasher = Xxh3Default::new();
        hasher.update(handle_bytes.as_flattened());
        for archetype in world.archetypes().filter(|archetype| !archetype.is_empty()) {
            for_each_type!(|T, id| if let Some(column) = archetype.get::<&T>() {
                hasher.update(&[id]);
                hasher.update(bytemuck::cast_slice(&column));
            });
        }
        hasher.digest128()
    }
}
