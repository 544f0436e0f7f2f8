//! The memory rows, after `shrink_memory`. The count includes flecs's built-in entities.

use crate::components::*;
use crate::queries::moving_world;
use crate::table::Home;
use flecs_ecs::prelude::*;
use harness::alloc::uncounted;
use harness::workload::{Census, Motion, Rare};
use harness::{Digest, Job};

#[derive(Component, Default)]
struct Group(u32);
#[derive(Component)]
struct Large([f32; 256]);

fn shrunk<'w>(world: World, digest: impl FnMut(&mut World) -> Digest + 'w) -> Job<'w> {
    world.shrink_memory();
    Job::held(world, digest)
}

pub fn dense(motion: &Motion) -> Job<'_> {
    shrunk(moving_world(motion), digest)
}

/// Run-time components, which are entities with a size and an alignment.
pub fn census<const WORDS: usize>(census: &Census<WORDS>) -> Job<'_> {
    let world = World::new();
    let size = size_of::<[f32; WORDS]>();
    let group_id = (!census.groups.is_empty()).then(|| id_of::<Group>(&world));
    let mut types = uncounted(|| Vec::with_capacity(census.types));
    types.extend((0..census.types).map(|_| {
        *world
            .entity()
            .set(flecs::Component {
                size: size as i32,
                alignment: align_of::<f32>() as i32,
            })
            .id()
    }));
    let home = |held: &Vec<usize>| Home::new(&world, held.iter().map(|&ty| types[ty]).chain(group_id));
    let homes: Vec<_> = census.kinds.iter().map(home).collect();

    let mut handles = uncounted(|| Vec::with_capacity(census.seeds.len()));
    for (index, seed) in census.seeds.iter().enumerate() {
        let entity = homes[seed.kind].spawn();
        for &ty in &census.kinds[seed.kind] {
            // SAFETY: the blob has the component's size.
            unsafe { entity.set_ptr_w_size(types[ty], size, Census::<WORDS>::blob(seed.kind, ty).as_ptr().cast()) };
        }
        if let Some(&group) = census.groups.get(index) {
            entity.set(Group(group));
        }
        handles.push(entity.id());
    }
    drop(homes);
    shrunk(world, move |world| {
        Digest::of(|digest| {
            for (&entity, seed) in handles.iter().zip(&census.seeds) {
                for &ty in &census.kinds[seed.kind] {
                    let blob = world
                        .entity_from_id(entity)
                        .get_untyped(types[ty])
                        .cast::<[f32; WORDS]>();
                    // SAFETY: the pointer is null, or to a component that was written as this type.
                    digest.floats("blob", unsafe { blob.as_ref() }.unwrap());
                }
            }
            each(world, |&Group(group)| digest.number("group", group.into()));
        })
    })
}

pub fn rare(rare: &Rare) -> Job<'_> {
    let world = World::new();
    let handles: Vec<_> = rare
        .seeds
        .iter()
        .map(|seed| world.entity().set(Pos(seed.pos())).id())
        .collect();
    for &index in &rare.holders {
        world.entity_from_id(handles[index]).set(Large(Rare::blob(index)));
    }
    shrunk(world, |world| {
        let mut digest = digest(world);
        each(world, |Large(blob)| digest.floats("blob", blob));
        digest
    })
}
