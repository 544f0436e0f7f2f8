//! The memory rows. bevy_ecs has no call that shrinks a world; a batch reserves no more than it needs.

use crate::components::*;
use crate::queries::moving_world;
use bevy_ecs::component::{ComponentCloneBehavior, ComponentDescriptor, StorageType};
use bevy_ecs::prelude::*;
use bevy_ecs::ptr::OwningPtr;
use harness::alloc::uncounted;
use harness::workload::{Census, Motion, Rare};
use harness::{Digest, Job};
use std::alloc::Layout;
use std::ptr::NonNull;

#[derive(Component)]
struct Group(u32);
#[derive(Component)]
struct Large([f32; 256]);

pub fn dense(motion: &Motion) -> Job<'_> {
    Job::held(moving_world(motion), digest)
}

/// Run-time components in tables, all inserted in one move, so that no archetype is made on the way.
pub fn census<const WORDS: usize>(census: &Census<WORDS>) -> Job<'_> {
    let mut world = World::new();
    let mut types = uncounted(|| Vec::with_capacity(census.types));
    types.extend((0..census.types).map(|_| {
        let (layout, clone) = (Layout::new::<[f32; WORDS]>(), ComponentCloneBehavior::Default);
        // SAFETY: floats are `Send` and `Sync` and need no drop.
        let descriptor = unsafe {
            ComponentDescriptor::new_with_layout("Blob", StorageType::Table, layout, None, true, false, clone, None)
        };
        world.register_component_with_descriptor(descriptor)
    }));
    let group_id = world.register_component::<Group>();

    let mut handles = uncounted(|| Vec::with_capacity(census.seeds.len()));
    for (index, seed) in census.seeds.iter().enumerate() {
        let held = &census.kinds[seed.kind];
        let mut blobs: Vec<_> = held.iter().map(|&ty| Census::<WORDS>::blob(seed.kind, ty)).collect();
        let mut group = census.groups.get(index).copied().map(Group);
        let ids: Vec<_> = held
            .iter()
            .map(|&ty| types[ty])
            .chain(group.is_some().then_some(group_id))
            .collect();
        let blobs = blobs.iter_mut().map(|blob| NonNull::from(blob).cast());
        let values = blobs.chain(group.iter_mut().map(|group| NonNull::from(group).cast()));
        let mut entity = world.spawn_empty();
        // SAFETY: each pointer is to a live value with the layout of its id, and none of them needs a drop.
        unsafe { entity.insert_by_ids(&ids, values.map(|value| OwningPtr::new(value))) };
        handles.push(entity.id());
    }
    Job::held(world, move |world| {
        Digest::of(|digest| {
            for (&entity, seed) in handles.iter().zip(&census.seeds) {
                for &ty in &census.kinds[seed.kind] {
                    let blob = world.get_by_id(entity, types[ty]).unwrap();
                    // SAFETY: the component was registered and written as this type.
                    digest.floats("blob", unsafe { blob.deref::<[f32; WORDS]>() });
                }
            }
            each(world, |&Group(group)| digest.number("group", group.into()));
        })
    })
}

/// In tables: a sparse set would add an index as long as the entities.
pub fn rare(rare: &Rare) -> Job<'_> {
    let mut world = World::new();
    let handles: Vec<_> = world
        .spawn_batch(rare.seeds.iter().map(|seed| Pos(seed.pos())))
        .collect();
    world.insert_batch(
        rare.holders
            .iter()
            .map(|&index| (handles[index], Large(Rare::blob(index)))),
    );
    Job::held(world, |world| {
        let mut digest = digest(world);
        each(world, |Large(blob)| digest.floats("blob", blob));
        digest
    })
}
