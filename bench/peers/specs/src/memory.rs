//! The memory rows. specs has no call that shrinks a storage, but has storages for components that few entities hold.

use crate::components::*;
use crate::layout::Joined;
use crate::queries::moving_world;
use harness::workload::{Census, Motion, Rare};
use harness::{Digest, Job};
use specs::prelude::*;
use specs::shred::ResourceId;
use specs::storage::{MaskedStorage, Storage};

pub struct Dense<const WORDS: usize>([f32; WORDS]);
pub struct Hashed<const WORDS: usize>([f32; WORDS]);
struct Group(u32);

impl<const WORDS: usize> Component for Dense<WORDS> {
    type Storage = DenseVecStorage<Self>;
}
impl<const WORDS: usize> Component for Hashed<WORDS> {
    type Storage = HashMapStorage<Self>;
}
in_vec_storage!(Group);

/// A census's component, in either storage.
pub trait Blob<const WORDS: usize>: Component<Storage: Default> {
    fn new(floats: [f32; WORDS]) -> Self;
    fn floats(&self) -> &[f32];
}

macro_rules! blob {
    ($($type:ident),*) => {
        $(impl<const WORDS: usize> Blob<WORDS> for $type<WORDS> {
            fn new(floats: [f32; WORDS]) -> Self {
                Self(floats)
            }

            fn floats(&self) -> &[f32] {
                &self.0
            }
        })*
    };
}
blob!(Dense, Hashed);

fn storage_id<B: Component>(ty: usize) -> ResourceId {
    ResourceId::new_with_dynamic_id::<MaskedStorage<B>>(ty as u64)
}

fn blobs<B: Component>(world: &World, ty: usize) -> WriteStorage<'_, B> {
    Storage::new(world.fetch(), world.try_fetch_mut_by_id(storage_id::<B>(ty)).unwrap())
}

pub fn dense(motion: &Motion) -> Job<'_> {
    Job::held(moving_world::<Joined>(motion), digest)
}

/// A storage for each type, under a resource id chosen at run time.
pub fn census<B: Blob<WORDS>, const WORDS: usize>(census: &Census<WORDS>) -> Job<'_> {
    let mut world = world_of::<WriteStorage<Group>>();
    for ty in 0..census.types {
        world.insert_by_id(storage_id::<B>(ty), MaskedStorage::<B>::new(Default::default()));
    }
    for (index, seed) in census.seeds.iter().enumerate() {
        let entity = world
            .create_entity()
            .maybe_with(census.groups.get(index).copied().map(Group))
            .build();
        for &ty in &census.kinds[seed.kind] {
            put(&mut blobs(&world, ty), entity, B::new(Census::blob(seed.kind, ty)));
        }
    }
    Job::held(world, |world| {
        Digest::of(|digest| {
            for ty in 0..census.types {
                blobs::<B>(world, ty)
                    .join()
                    .for_each(|blob| digest.floats("blob", blob.floats()));
            }
            each(world, |&Group(group)| digest.number("group", group.into()));
        })
    })
}

/// `HashMapStorage`, which specs advises for rare components.
pub fn rare(rare: &Rare) -> Job<'_> {
    let mut world = world_of::<(WriteStorage<Pos>, WriteStorage<Hashed<256>>)>();
    let handles: Vec<_> = rare
        .seeds
        .iter()
        .map(|seed| world.create_entity().with(Pos(seed.pos())).build())
        .collect();
    for &index in &rare.holders {
        put(&mut world.write_storage(), handles[index], Hashed(Rare::blob(index)));
    }
    Job::held(world, |world| {
        let mut digest = digest(world);
        each(world, |blob: &Hashed<256>| digest.floats("blob", &blob.0));
        digest
    })
}
