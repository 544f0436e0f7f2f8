//! The memory rows. sparsey has one kind of storage, and no call that shrinks it.

use crate::components::*;
use crate::queries::moving_world;
use harness::workload::{Census, Motion, Rare};
use harness::{Digest, Job, per_census_type};
use sparsey::{Entity, World};

struct Blob<const WORDS: usize, const HIGH: usize, const LOW: usize>([f32; WORDS]);
struct Group(u32);
struct Large([f32; 256]);

struct BlobType<const WORDS: usize> {
    register: fn(&mut World) -> bool,
    insert: fn(&mut World, Entity, [f32; WORDS]) -> bool,
    digest: fn(&World, &mut Digest),
}

fn blob_type<const WORDS: usize, const HIGH: usize, const LOW: usize>() -> BlobType<WORDS> {
    BlobType {
        register: World::register::<Blob<WORDS, HIGH, LOW>>,
        insert: |world, entity, blob| world.insert(entity, (Blob::<WORDS, HIGH, LOW>(blob),)),
        digest: |world, digest| each(world, |blob: &Blob<WORDS, HIGH, LOW>| digest.floats("blob", &blob.0)),
    }
}

pub fn dense(motion: &Motion) -> Job<'_> {
    Job::held(moving_world(motion), digest)
}

pub fn census<const WORDS: usize>(census: &Census<WORDS>) -> Job<'_> {
    let types = per_census_type!(blob_type, WORDS);
    let mut world = World::builder().register::<Group>().build();
    for ty in &types.as_flattened()[..census.types] {
        (ty.register)(&mut world);
    }
    for (index, seed) in census.seeds.iter().enumerate() {
        let entity = world.create(());
        for &ty in &census.kinds[seed.kind] {
            (types.as_flattened()[ty].insert)(&mut world, entity, Census::blob(seed.kind, ty));
        }
        if let Some(&group) = census.groups.get(index) {
            world.insert(entity, (Group(group),));
        }
    }
    Job::held(world, move |world| {
        Digest::of(|digest| {
            types.as_flattened().iter().for_each(|ty| (ty.digest)(world, digest));
            each(world, |&Group(group)| digest.number("group", group.into()));
        })
    })
}

pub fn rare(rare: &Rare) -> Job<'_> {
    let mut world = World::builder().register::<Pos>().register::<Large>().build();
    let handles = world.extend(rare.seeds.iter().map(|seed| (Pos(seed.pos()),))).to_vec();
    for &index in &rare.holders {
        world.insert(handles[index], (Large(Rare::blob(index)),));
    }
    Job::held(world, |world| {
        let mut digest = digest(world);
        each(world, |Large(blob)| digest.floats("blob", blob));
        digest
    })
}
