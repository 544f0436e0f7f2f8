//! hecs made exact: a snapshot keeps the free list, and passes and the checksum go in the order of the handles.

use crate::components::*;
use crate::frame::Game;
use crate::structure::fill;
use harness::workload::frame::{FrameWorld, Tick, burn, heal, slow, warm};
use harness::workload::state::RollbackWorld;
use harness::{Digest, Seed, step};
use hecs::{ColumnBatchType, Component, Entity, World};
use std::any::Any;
use xxhash_rust::xxh3::xxh3_128;

#[derive(Default)]
pub struct Exact {
    game: Game,
    /// Sorted once a tick, for all of that tick's passes and its checksum.
    order: Vec<Entity>,
    bytes: Vec<u8>,
}

#[derive(Default)]
pub struct Snapshot {
    archetypes: Vec<Archetype>,
    free: Vec<Entity>,
}

struct Archetype {
    entities: Vec<Entity>,
    /// For each of the frame's types that the archetype has, a `Vec` of it.
    columns: [Option<Box<dyn Any>>; 8],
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

impl Exact {
    fn pass<W: Component, R: Component>(&mut self, apply: impl Fn(&mut W, &R)) {
        let mut view = self.game.0.view_mut::<(&mut W, &R)>();
        for &entity in &self.order {
            if let Some((written, read)) = view.get_mut(entity) {
                apply(written, read);
            }
        }
    }
}

impl FrameWorld for Exact {
    type Handle = Entity;

    fn spawn(&mut self, seed: Seed) -> Entity {
        self.game.spawn(seed)
    }

    fn change(&mut self, tick: &Tick, handles: &mut [Entity]) {
        self.game.change(tick, handles);
        self.order.clear();
        self.game.0.query_mut::<Entity>().into_iter().for_each(|entity| self.order.push(entity));
        self.order.sort_unstable_by_key(|entity| entity.id());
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

impl RollbackWorld for Exact {
    type Snapshot = Snapshot;

    /// Copies whole columns.
    fn snapshot(&mut self) -> Snapshot {
        let world = &self.game.0;
        let copy = |archetype: &hecs::Archetype| {
            let mut columns: [Option<Box<dyn Any>>; 8] = Default::default();
            for_each_type!(|T, id| if let Some(column) = archetype.get::<&T>() {
                columns[usize::from(id)] = Some(Box::new(column.to_vec()));
            });
            // SAFETY: an archetype lists only live entities.
            let entities = archetype.ids().iter().map(|&id| unsafe { world.find_entity_from_id(id) }).collect();
            Archetype { entities, columns }
        };
        let archetypes = world.archetypes().filter(|archetype| !archetype.is_empty()).map(copy).collect();
        Snapshot { archetypes, free: world.freelist().collect() }
    }

    /// A new world, column batches at the old handles, then the free list, as `World::freelist` prescribes.
    fn restore(&mut self, snapshot: &Snapshot) {
        let mut world = World::new();
        // Claiming a handle searches the free list, so the slots are made live first, which leaves that list empty.
        let slots = snapshot.archetypes.iter().flat_map(|archetype| &archetype.entities).map(|entity| entity.id() + 1);
        let placeholders: Vec<_> = world.spawn_batch((0..slots.max().unwrap_or(0)).map(|_| ())).collect();
        for Archetype { entities, columns } in &snapshot.archetypes {
            let mut types = ColumnBatchType::new();
            for_each_type!(|T, id| if columns[usize::from(id)].is_some() {
                types.add::<T>();
            });
            let batch = types.into_batch(entities.len() as u32);
            for_each_type!(|T, id| if let Some(column) = &columns[usize::from(id)] {
                fill(&batch, column.downcast_ref::<Vec<T>>().unwrap().iter().copied());
            });
            world.spawn_column_batch_at(entities, batch.build().unwrap());
        }
        for &unclaimed in snapshot.free.iter().filter_map(|free| placeholders.get(free.id() as usize)) {
            world.despawn(unclaimed).unwrap();
        }
        world.set_freelist(&snapshot.free);
        self.game.0 = world;
    }

    /// Gathers the bytes in order and hashes them in one call.
    fn checksum(&mut self) -> u128 {
        let Self { game, order, bytes } = self;
        bytes.clear();
        bytes.extend(game.0.freelist().flat_map(|entity| entity.to_bits().get().to_le_bytes()));
        let view = game.0.view_mut::<Row>();
        for &entity in order.iter() {
            let (pos, vel, acc, drag, health, regen, heat, burning) = view.get(entity).unwrap();
            bytes.extend_from_slice(&entity.to_bits().get().to_le_bytes());
            for vector in [Some(pos.0), Some(vel.0), acc.map(|acc| acc.0)].into_iter().flatten() {
                bytes.extend_from_slice(vector.map(f32::to_le_bytes).as_flattened());
            }
            let scalars =
                [drag.map(|c| c.0), health.map(|c| c.0), regen.map(|c| c.0), heat.map(|c| c.0), burning.map(|c| c.0)];
            bytes.extend_from_slice(scalars.map(|scalar| scalar.unwrap_or(f32::NAN).to_le_bytes()).as_flattened());
        }
        xxh3_128(bytes)
    }
}
