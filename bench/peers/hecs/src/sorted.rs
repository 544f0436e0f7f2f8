//! Rollback with passes and the checksum in the order of the handles, as rankfile has them.

use crate::components::*;
use crate::frame::Game;
use crate::snapshot::Snapshot;
use harness::workload::frame::{FrameWorld, Tick, burn, heal, slow, warm};
use harness::workload::state::RollbackWorld;
use harness::{Digest, Seed, step};
use hecs::{Component, Entity};
use xxhash_rust::xxh3::xxh3_128;

/// Slots are dense, so a query is sorted by marking its slots in a bit set, with no comparisons.
#[derive(Default)]
pub struct Sorted {
    game: Game,
    /// The handle in each slot, listed once a tick for all of that tick's passes and its checksum.
    handles: Vec<Option<Entity>>,
    marks: Vec<u64>,
    bytes: Vec<u8>,
}

/// The frame's components, as the checksum reads them.
type Row<'a> = (
    &'a Pos,
    &'a Vel,
    Option<&'a Acc>,
    Option<&'a Drag>,
    Option<&'a Health>,
    Option<&'a Regen>,
    Option<&'a Heat>,
    Option<&'a Burning>,
);

impl Sorted {
    fn pass<W: Component, R: Component>(&mut self, apply: impl Fn(&mut W, &R)) {
        let Self {
            game: Game { world, .. },
            handles,
            marks,
            ..
        } = self;
        marks.resize(handles.len().div_ceil(64), 0);
        for archetype in world.archetypes().filter(|archetype| archetype.satisfies::<(&W, &R)>()) {
            archetype
                .ids()
                .iter()
                .for_each(|&slot| marks[slot as usize / 64] |= 1 << (slot % 64));
        }
        let mut view = world.view_mut::<(&mut W, &R)>();
        for (word, handles) in marks.iter_mut().zip(handles.chunks(64)) {
            let mut left = std::mem::take(word);
            while left != 0 {
                let (written, read) = view.get_mut(handles[left.trailing_zeros() as usize].unwrap()).unwrap();
                apply(written, read);
                left &= left - 1;
            }
        }
    }
}

impl FrameWorld for Sorted {
    type Handle = Entity;

    fn spawn(&mut self, seed: Seed) -> Entity {
        self.game.spawn(seed)
    }

    fn change(&mut self, tick: &Tick, handles: &mut [Entity]) {
        self.game.change(tick, handles);
        let Self {
            game: Game { world, .. },
            handles: slots,
            ..
        } = self;
        slots.clear();
        slots.resize(world.len() as usize + world.freelist().len(), None);
        world
            .query_mut::<Entity>()
            .into_iter()
            .for_each(|entity| slots[entity.id() as usize] = Some(entity));
    }

    fn passes(&mut self) {
        self.pass(|Vel(vel), Acc(acc)| step(vel, acc));
        self.pass(|Vel(vel), &Drag(drag)| slow(vel, drag));
        self.pass(|Pos(pos), Vel(vel)| step(pos, vel));
        self.pass(|Heat(heat), Pos(pos)| warm(heat, pos));
        self.pass(|Health(health), &Regen(regen)| heal(health, regen));
        self.pass(|Health(health), &Burning(burning)| burn(health, burning));
    }

    fn digest(&mut self) -> Digest {
        self.game.digest()
    }
}

impl RollbackWorld for Sorted {
    type Snapshot = Snapshot;

    fn snapshot(&mut self) -> Snapshot {
        self.game.snapshot()
    }

    fn snapshot_into(&mut self, snapshot: &mut Snapshot) {
        self.game.snapshot_into(snapshot);
    }

    fn restore(&mut self, snapshot: &Snapshot) {
        self.game.restore(snapshot);
    }

    /// Gathers the bytes in order and hashes them in one call.
    fn checksum(&mut self) -> u128 {
        let Self {
            game, handles, bytes, ..
        } = self;
        bytes.clear();
        bytes.extend(
            game.world
                .freelist()
                .flat_map(|entity| entity.to_bits().get().to_le_bytes()),
        );
        let view = game.world.view_mut::<Row>();
        for &entity in handles.iter().flatten() {
            let (pos, vel, acc, drag, health, regen, heat, burning) = view.get(entity).unwrap();
            bytes.extend_from_slice(&entity.to_bits().get().to_le_bytes());
            for vector in [Some(pos.0), Some(vel.0), acc.map(|acc| acc.0)].into_iter().flatten() {
                bytes.extend_from_slice(vector.map(f32::to_le_bytes).as_flattened());
            }
            let scalars = [
                drag.map(|c| c.0),
                health.map(|c| c.0),
                regen.map(|c| c.0),
                heat.map(|c| c.0),
                burning.map(|c| c.0),
            ];
            bytes.extend_from_slice(
                scalars
                    .map(|scalar| scalar.unwrap_or(f32::NAN).to_le_bytes())
                    .as_flattened(),
            );
        }
        xxh3_128(bytes)
    }
}
