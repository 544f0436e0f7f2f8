//! rankfile's side of the memory rows, each after `shrink_to_fit`.

use harness::workload::{Census, Motion, Rare};
use harness::{Digest, Job, OURS, Suite, Vec3, per_census_type, rows::*};
use rankfile::DescriptorBuilder;
use rankfile::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Component, Clone, Serialize, Deserialize)]
struct Pos(Vec3);
#[derive(Component, Clone, Serialize, Deserialize)]
struct Vel(Vec3);
#[derive(Component, Clone, Serialize, Deserialize)]
struct Large([[f32; 16]; 16]);
#[derive(Component, Clone, Serialize, Deserialize)]
#[serde(bound(
    serialize = "[f32; WORDS]: Serialize",
    deserialize = "[f32; WORDS]: Deserialize<'de>"
))]
struct Blob<const WORDS: usize, const HIGH: usize, const LOW: usize>([f32; WORDS]);

pub fn enter(suite: &mut Suite) {
    let mut ours = suite.library(OURS);
    ours.row(MEMORY_DENSE, dense);
    ours.row(MEMORY_KINDS, census);
    ours.row(MEMORY_TAIL, census);
    ours.row(MEMORY_GROUPS, census);
    ours.row(MEMORY_RARE, rare);
}

fn held<'w>(mut world: World, more: impl Fn(&World, &mut Digest) + 'w) -> Job<'w> {
    world.shrink_to_fit();
    Job::held(world, move |world| {
        Digest::of(|digest| {
            world.read::<&Pos>().for_each(|pos| digest.floats("pos", &pos.0));
            world.read::<&Vel>().for_each(|vel| digest.floats("vel", &vel.0));
            more(world, digest);
        })
    })
}

fn dense(motion: &Motion) -> Job<'_> {
    let mut world = World::new();
    world.spawn_batch(motion.seeds.iter().map(|seed| (Pos(seed.pos()), Vel(seed.vel()))));
    held(world, |_, _| {})
}

fn rare(rare: &Rare) -> Job<'_> {
    let mut world = World::new();
    let handles = world.spawn_batch(rare.seeds.iter().map(|seed| Pos(seed.pos())));
    for &index in &rare.holders {
        world
            .insert(
                handles[index],
                Large(Rare::blob(index).as_chunks().0.try_into().unwrap()),
            )
            .unwrap();
    }
    held(world, |world, digest| {
        world
            .read::<&Large>()
            .for_each(|large| digest.floats("blob", large.0.as_flattened()))
    })
}

struct BlobType<const WORDS: usize> {
    add: fn(DescriptorBuilder<'_>, [f32; WORDS]) -> DescriptorBuilder<'_>,
    digest: fn(&World, &mut Digest),
}

fn blob_type<const WORDS: usize, const HIGH: usize, const LOW: usize>() -> BlobType<WORDS>
where
    [f32; WORDS]: rankfile::State,
{
    BlobType {
        add: |builder, blob| builder.with(Blob::<WORDS, HIGH, LOW>(blob)),
        digest: |world, digest| {
            for blob in world.read::<&Blob<WORDS, HIGH, LOW>>() {
                digest.floats("blob", &blob.0);
            }
        },
    }
}

/// A dynamic descriptor for each kind, so the entities' ancestry is counted too.
fn census<const WORDS: usize>(census: &Census<WORDS>) -> Job<'_>
where
    [f32; WORDS]: rankfile::State,
{
    let types = per_census_type!(blob_type, WORDS);
    let mut world = World::new();
    let define = |(kind, held): (usize, &Vec<usize>)| {
        let add = |builder, &ty: &usize| (types.as_flattened()[ty].add)(builder, Census::blob(kind, ty));
        held.iter()
            .fold(world.define(&format!("Kind{kind}")), add)
            .build()
            .unwrap()
    };
    let kinds: Vec<_> = census.kinds.iter().enumerate().map(define).collect();
    for (index, seed) in census.seeds.iter().enumerate() {
        let group = census
            .groups
            .get(index)
            .map_or(Group::DEFAULT, |group| Group::named(&group.to_string()));
        world.spawn_in(group, kinds[seed.kind]);
    }
    held(world, move |world, digest| {
        types.as_flattened().iter().for_each(|ty| (ty.digest)(world, digest));
        let groups = world
            .read::<Entity>()
            .into_iter()
            .filter_map(|entity| world.group_of(entity)?.name().parse().ok());
        groups.for_each(|group| digest.number("group", group));
    })
}
