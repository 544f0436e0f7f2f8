//! The rows in which entities point at each other, through relationship pairs.

use crate::components::*;
use crate::table::{Fill, Home};
use crate::walk::Walk;
use flecs_ecs::prelude::*;
use harness::workload::trees::{Forest, Pursuit, Tree, add, digest_link};
use harness::{Digest, Job, Seed, Vec3};
use std::collections::BTreeMap;

#[derive(Component, Clone, Copy)]
struct Global(Vec3);

const CHILD_OF: u64 = flecs::ChildOf::ID;

fn digest_with_links(world: &World, relation: u64) -> Digest {
    let mut places = BTreeMap::new();
    world.new_query::<&Pos>().each_entity(|entity, pos| {
        places.insert(*entity.id(), pos.0);
    });
    Digest::of(|digest| {
        each(world, |Global(global)| digest.floats("global", global));
        world.new_query::<&Pos>().each_entity(|entity, pos| {
            digest.floats("pos", &pos.0);
            if let Some(target) = entity.target(Entity::new(relation), 0) {
                digest_link(digest, &pos.0, &places[&*target.id()]);
            }
        });
    })
}

/// The table of the roots, or of one parent's children.
fn home(world: &World, parent: Option<Entity>) -> Home {
    let pair = parent.map(|parent| ecs_pair(CHILD_OF, *parent));
    Home::new(
        world,
        [id_of::<Pos>(world), id_of::<Global>(world)].into_iter().chain(pair),
    )
}

fn node(home: &Home, seed: Seed) -> Entity {
    home.spawn().fill(Pos(seed.pos())).fill(Global([0.0; 3])).id()
}

fn plant(world: &World, roots: &Home, tree: &Tree) -> Entity {
    let root = node(roots, tree.root);
    let children = home(world, Some(root));
    for branch in &tree.branches {
        let leaves = home(world, Some(node(&children, branch.child)));
        for leaf in branch.leaves {
            node(&leaves, leaf);
        }
    }
    root
}

/// A cached query with `cascade`, which yields the tables by depth.
pub fn propagate(forest: &Forest, walk: Walk) -> Job<'_> {
    let world = World::new();
    let roots = home(&world, None);
    for tree in &forest.trees {
        plant(&world, &roots, tree);
    }
    let query = world
        .query::<(&Pos, Option<&Global>, &mut Global)>()
        .term_at(1)
        .parent()
        .cascade()
        .set_cached()
        .build();
    // The query comes first, since it must be dropped before its world.
    Job::new(
        (query, world),
        move |(query, _), _| {
            if walk == Walk::Each {
                return query
                    .each(|(pos, above, global)| global.0 = above.map_or(pos.0, |above| add(&pos.0, &above.0)));
            }
            query.run(|mut tables| {
                while tables.next() {
                    let above = tables.get_field::<Global>(1).map_or([0.0; 3], |above| above[0].0);
                    let (pos, mut global) = (tables.field::<Pos>(0), tables.field_mut::<Global>(2));
                    for (global, pos) in global.as_mut_slice().iter_mut().zip(pos.as_slice()) {
                        global.0 = add(&pos.0, &above);
                    }
                }
            });
        },
        |(_, world)| digest_with_links(world, CHILD_OF),
    )
}

fn plant_and_fell<'w>(world: World, forest: &'w Forest, plant: impl Fn(&World, &Tree) -> Entity + 'w) -> Job<'w> {
    let mut roots = Vec::new();
    Job::new(
        world,
        move |world, run| {
            roots.extend(forest.trees.iter().map(|tree| plant(world, tree)));
            run.witness(|| digest_with_links(world, CHILD_OF));
            for root in roots.drain(..) {
                world.entity_from_id(root).destruct();
            }
        },
        |world| {
            let mut left = 0;
            each(world, |_: &Pos| left += 1);
            Digest::of_number("left", left)
        },
    )
}

pub fn spawn(forest: &Forest) -> Job<'_> {
    let world = World::new();
    let roots = home(&world, None);
    plant_and_fell(world, forest, move |world, tree| plant(world, &roots, tree))
}

/// Instances of a prefab with children.
pub fn prefab(forest: &Forest) -> Job<'_> {
    let world = World::new();
    let part = |seed: Seed| world.prefab().set(Pos(seed.pos())).set(Global([0.0; 3]));
    let tree = &forest.trees[0];
    let root = part(tree.root).id();
    for branch in &tree.branches {
        let child = part(branch.child).child_of(root);
        for leaf in branch.leaves {
            part(leaf).child_of(child);
        }
    }
    plant_and_fell(world, forest, move |world, _| world.entity().is_a(root).id())
}

/// An exclusive relationship, so that adding a pair replaces the last.
pub fn links(pursuit: &Pursuit) -> Job<'_> {
    let world = World::new();
    let targets = *world.entity().add_trait::<flecs::Exclusive>().id();
    let pair = move |target: Entity| Id::new(ecs_pair(targets, *target));
    let home = Home::new(&world, [id_of::<Pos>(&world)]);
    let body = move |seed: &Seed| home.spawn().fill(Pos(seed.pos())).id();
    let mut handles: Vec<_> = pursuit.seeds.iter().map(&body).collect();
    for (&holder, &target) in handles.iter().zip(&pursuit.targets) {
        world.entity_from_id(holder).add(pair(handles[target]));
    }
    Job::new(
        world,
        move |world, run| {
            let tick = &pursuit.ticks[run.tick];
            for &(holder, target) in &tick.retargeted {
                world.entity_from_id(handles[holder]).add(pair(handles[target]));
            }
            for (old, _) in &tick.replaced {
                world.entity_from_id(handles[old.index]).destruct();
            }
            for &(new, target) in &tick.replaced {
                handles[new.index] = world.entity_from_id(body(&new.seed)).add(pair(handles[target])).id();
            }
        },
        move |world| digest_with_links(world, targets),
    )
}
