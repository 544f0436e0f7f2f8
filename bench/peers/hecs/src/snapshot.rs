//! A copy of the frame's world, column by column, from which it can be rebuilt with the same handles.

use crate::components::for_each_type;
use crate::structure::fill;
use hecs::{ColumnBatchType, Entity, World};
use std::any::Any;

#[derive(Default)]
pub struct Snapshot {
    pub archetypes: Vec<Archetype>,
    pub free: Vec<Entity>,
}

#[derive(Default)]
pub struct Archetype {
    pub entities: Vec<Entity>,
    /// For each of the frame's types that the archetype has, a `Vec` of it.
    pub columns: [Option<Box<dyn Any>>; 8],
}

/// The archetypes that are not empty, each with its handles.
pub fn occupied(world: &World) -> impl Iterator<Item = (&hecs::Archetype, Vec<Entity>)> {
    world
        .archetypes()
        .filter(|archetype| !archetype.is_empty())
        .map(|archetype| {
            // SAFETY: an archetype lists only live entities.
            (
                archetype,
                archetype
                    .ids()
                    .iter()
                    .map(|&id| unsafe { world.find_entity_from_id(id) })
                    .collect(),
            )
        })
}

impl Snapshot {
    /// Overwrites the snapshot, in the buffers that it has.
    pub fn copy_from(&mut self, world: &World) {
        self.archetypes
            .resize_with(world.archetypes().len(), Archetype::default);
        for (copy, archetype) in self.archetypes.iter_mut().zip(world.archetypes()) {
            copy.entities.clear();
            // SAFETY: an archetype lists only live entities.
            let handles = archetype
                .ids()
                .iter()
                .map(|&id| unsafe { world.find_entity_from_id(id) });
            copy.entities.extend(handles);
            for_each_type!(|T, id| {
                let buffer = &mut copy.columns[usize::from(id)];
                match archetype.get::<&T>() {
                    Some(column) => {
                        let buffer = buffer.get_or_insert_with(|| Box::new(Vec::<T>::new()));
                        column[..].clone_into(buffer.downcast_mut().unwrap());
                    }
                    None => *buffer = None,
                }
            });
        }
        self.free.clear();
        self.free.extend(world.freelist());
    }

    /// Column batches at the old handles, then the free list, as `World::freelist` prescribes.
    /// The world keeps its archetypes, with their memory and the cached moves between them.
    pub fn restore(&self, world: &mut World) {
        world.clear();
        // Claiming a handle searches the free list, so the slots are made live first, which leaves that list empty.
        let slots = self
            .archetypes
            .iter()
            .flat_map(|archetype| &archetype.entities)
            .map(|entity| entity.id() + 1);
        let placeholders: Vec<_> = world.spawn_batch((0..slots.max().unwrap_or(0)).map(|_| ())).collect();
        for Archetype { entities, columns } in self.archetypes.iter().filter(|copy| !copy.entities.is_empty()) {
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
        for &unclaimed in self.free.iter().filter_map(|free| placeholders.get(free.id() as usize)) {
            world.despawn(unclaimed).unwrap();
        }
        world.set_freelist(&self.free);
    }
}
