//! The memory rows. shipyard has one kind of storage, and no call that shrinks it.

use crate::components::*;
use crate::queries::moving_world;
use harness::workload::{Census, Motion, Rare};
use harness::{Digest, Job};
use shipyard::advanced::StorageId;
use shipyard::sparse_set::SparseSet;
use shipyard::{AddComponent, Component, ViewMut, World};

#[derive(Component)]
struct Blob<const WORDS: usize>([f32; WORDS]);
#[derive(Component)]
struct Group(u32);
#[derive(Component)]
struct Large([f32; 256]);

fn blobs<const WORDS: usize>(world: &World, ty: usize) -> ViewMut<'_, Blob<WORDS>> {
    ViewMut::new_for_custom_storage(StorageId::Custom(ty as u64), world.all_storages().unwrap()).unwrap()
}

pub fn dense(motion: &Motion) -> Job<'_> {
    Job::held(moving_world(motion), digest)
}

/// A custom storage for each type: the same sparse set, under an id chosen at run time.
pub fn census<const WORDS: usize>(census: &Census<WORDS>) -> Job<'_> {
    let mut world = World::new();
    for ty in 0..census.types as u64 {
        world
            .add_custom_storage(StorageId::Custom(ty), SparseSet::<Blob<WORDS>>::new_custom_storage())
            .unwrap();
    }
    for (index, seed) in census.seeds.iter().enumerate() {
        let entity = world.add_entity(());
        for &ty in &census.kinds[seed.kind] {
            blobs::<WORDS>(&world, ty).add_component_unchecked(entity, Blob(Census::blob(seed.kind, ty)));
        }
        if let Some(&group) = census.groups.get(index) {
            world.add_component(entity, Group(group));
        }
    }
    Job::held(world, |world| {
        Digest::of(|digest| {
            for ty in 0..census.types {
                blobs::<WORDS>(world, ty)
                    .as_slice()
                    .iter()
                    .for_each(|blob| digest.floats("blob", &blob.0));
            }
            each(world, |&Group(group)| digest.number("group", group.into()));
        })
    })
}

pub fn rare(rare: &Rare) -> Job<'_> {
    let mut world = World::new();
    let handles: Vec<_> = world
        .bulk_add_entity(rare.seeds.iter().map(|seed| Pos(seed.pos())))
        .collect();
    for &index in &rare.holders {
        world.add_component(handles[index], Large(Rare::blob(index)));
    }
    Job::held(world, |world| {
        let mut digest = digest(world);
        each(world, |Large(blob)| digest.floats("blob", blob));
        digest
    })
}
