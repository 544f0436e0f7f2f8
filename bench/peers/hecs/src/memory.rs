//! The memory rows. hecs has no call that shrinks a world; a batch reserves no more than it needs.

use crate::components::*;
use crate::queries::moving_world;
use harness::workload::{Census, Motion, Rare};
use harness::{Digest, Job, per_census_type};
use hecs::{Archetype, EntityBuilder, World};

struct Blob<const WORDS: usize, const HIGH: usize, const LOW: usize>([f32; WORDS]);
struct Group(u32);
struct Large([f32; 256]);

struct BlobType<const WORDS: usize> {
    add: fn(&mut EntityBuilder, [f32; WORDS]),
    digest: fn(&Archetype, &mut Digest),
}

fn blob_type<const WORDS: usize, const HIGH: usize, const LOW: usize>() -> BlobType<WORDS> {
    BlobType {
        add: |builder, blob| _ = builder.add(Blob::<WORDS, HIGH, LOW>(blob)),
        digest: |archetype, digest| {
            if let Some(column) = archetype.get::<&Blob<WORDS, HIGH, LOW>>() {
                column.iter().for_each(|blob| digest.floats("blob", &blob.0));
            }
        },
    }
}

pub fn dense(motion: &Motion) -> Job<'_> {
    Job::held(moving_world(motion), digest)
}

/// An `EntityBuilder`, so that no archetype is made on the way.
pub fn census<const WORDS: usize>(census: &Census<WORDS>) -> Job<'_> {
    let types = per_census_type!(blob_type, WORDS);
    let mut world = World::new();
    let mut builder = EntityBuilder::new();
    for (index, seed) in census.seeds.iter().enumerate() {
        for &ty in &census.kinds[seed.kind] {
            (types.as_flattened()[ty].add)(&mut builder, Census::blob(seed.kind, ty));
        }
        if let Some(&group) = census.groups.get(index) {
            builder.add(Group(group));
        }
        world.spawn(builder.build());
    }
    Job::held(world, move |world| {
        Digest::of(|digest| {
            for archetype in world.archetypes() {
                types
                    .as_flattened()
                    .iter()
                    .for_each(|ty| (ty.digest)(archetype, digest));
            }
            each(world, |&Group(group)| digest.number("group", group.into()));
        })
    })
}

pub fn rare(rare: &Rare) -> Job<'_> {
    let mut world = World::new();
    let handles: Vec<_> = world
        .spawn_batch(rare.seeds.iter().map(|seed| (Pos(seed.pos()),)))
        .collect();
    for &index in &rare.holders {
        world.insert_one(handles[index], Large(Rare::blob(index))).unwrap();
    }
    Job::held(world, |world| {
        let mut digest = digest(world);
        each(world, |Large(blob)| digest.floats("blob", blob));
        digest
    })
}
