//! The rows in which entities point at each other, through relationships.

use crate::components::*;
use bevy_ecs::entity::EntityCloner;
use bevy_ecs::prelude::*;
use bevy_ecs::relationship::Relationship;
use harness::workload::trees::{Branch, Forest, Pursuit, Tree, add, digest_link};
use harness::{Digest, Job, Seed, Vec3};

#[derive(Component, Clone)]
struct Global(Vec3);

/// Each relationship has its two components in tables, or in sparse sets.
#[derive(Component)]
#[relationship(relationship_target = TargetedBy)]
pub struct Targets(Entity);
#[derive(Component)]
#[relationship_target(relationship = Targets)]
pub struct TargetedBy(Vec<Entity>);

#[derive(Component)]
#[component(storage = "SparseSet")]
#[relationship(relationship_target = SparseTargetedBy)]
pub struct SparseTargets(Entity);
#[derive(Component)]
#[component(storage = "SparseSet")]
#[relationship_target(relationship = SparseTargets)]
pub struct SparseTargetedBy(Vec<Entity>);

fn node(seed: Seed) -> (Pos, Global) {
    (Pos(seed.pos()), Global([0.0; 3]))
}

fn digest_with_links<R: Relationship>(world: &mut World) -> Digest {
    Digest::of(|digest| {
        each(world, |Pos(pos)| digest.floats("pos", pos));
        each(world, |Global(global)| digest.floats("global", global));
        for (pos, link) in world.query::<(&Pos, &R)>().iter(world) {
            digest_link(digest, &pos.0, &world.get::<Pos>(link.get()).unwrap().0);
        }
    })
}

fn plant(world: &mut World, tree: &Tree) -> Entity {
    let root = world.spawn(node(tree.root)).id();
    for branch in &tree.branches {
        let child = world.spawn((node(branch.child), ChildOf(root))).id();
        for leaf in branch.leaves {
            world.spawn((node(leaf), ChildOf(child)));
        }
    }
    root
}

fn plant_nested(world: &mut World, tree: &Tree) -> Entity {
    let branch = |&Branch { child, leaves }: &Branch| (node(child), children![node(leaves[0]), node(leaves[1])]);
    let [a, b, c] = tree.branches.each_ref().map(branch);
    world.spawn((node(tree.root), children![a, b, c])).id()
}

type Node = (&'static Pos, &'static mut Global, Option<&'static Children>);

fn descend(nodes: &Query<Node, With<ChildOf>>, children: Option<&Children>, above: Vec3) {
    for &child in children.into_iter().flatten() {
        // SAFETY: an entity has one parent and the forest has no cycle, so nothing else borrows this one.
        let (pos, mut global, below) = unsafe { nodes.get_unchecked(child) }.unwrap();
        let sum = add(&pos.0, &above);
        global.bypass_change_detection().0 = sum;
        descend(nodes, below, sum);
    }
}

/// Down from each root through `Children`, which is how Bevy passes on its own transforms.
pub fn propagate(forest: &Forest) -> Job<'_> {
    let mut world = World::new();
    for tree in &forest.trees {
        plant(&mut world, tree);
    }
    let mut roots = world.query_filtered::<Node, Without<ChildOf>>();
    let mut nodes = world.query_filtered::<Node, With<ChildOf>>();
    Job::new(
        world,
        move |world, _| {
            let world = world.as_unsafe_world_cell();
            // SAFETY: the world is borrowed mutably, and no entity matches both queries.
            let (mut roots, nodes) = unsafe { (roots.query_unchecked(world), nodes.query_unchecked(world)) };
            roots.iter_mut().for_each(|(pos, mut global, children)| {
                global.bypass_change_detection().0 = pos.0;
                descend(&nodes, children, pos.0);
            });
        },
        digest_with_links::<ChildOf>,
    )
}

fn plant_and_fell<'w>(mut plant_all: impl FnMut(&mut World, &mut Vec<Entity>) + 'w) -> Job<'w> {
    let mut roots = Vec::new();
    Job::new(
        World::new(),
        move |world, run| {
            plant_all(world, &mut roots);
            run.witness(|| digest_with_links::<ChildOf>(world));
            for root in roots.drain(..) {
                world.despawn(root);
            }
            world.clear_trackers();
        },
        |world| Digest::of_number("left", world.query::<&Pos>().iter(world).count() as u64),
    )
}

pub fn spawn(forest: &Forest) -> Job<'_> {
    plant_and_fell(|world, roots| roots.extend(forest.trees.iter().map(|tree| plant(world, tree))))
}

/// Bundles nested with `children!`.
pub fn prefab_nested(forest: &Forest) -> Job<'_> {
    plant_and_fell(|world, roots| roots.extend(forest.trees.iter().map(|_| plant_nested(world, &forest.trees[0]))))
}

/// Linked clones of a template, which counts as the first of them.
pub fn prefab_clones(forest: &Forest) -> Job<'_> {
    plant_and_fell(|world, roots| {
        let template = plant(world, &forest.trees[0]);
        let mut builder = EntityCloner::build_opt_out(world);
        builder.linked_cloning(true);
        let mut cloner = builder.finish();
        roots.push(template);
        roots.extend((1..forest.trees.len()).map(|_| cloner.spawn_clone(world, template)));
    })
}

pub fn links<R: Relationship>(pursuit: &Pursuit, batch: bool) -> Job<'_> {
    let mut world = World::new();
    let bodies = pursuit.seeds.iter().map(|seed| Pos(seed.pos()));
    let mut handles: Vec<_> = world.spawn_batch(bodies).collect();
    for (&holder, &target) in handles.iter().zip(&pursuit.targets) {
        world.entity_mut(holder).insert(R::from(handles[target]));
    }
    Job::new(
        world,
        move |world, run| {
            let tick = &pursuit.ticks[run.tick];
            let link = |&(holder, target): &(usize, usize)| (handles[holder], R::from(handles[target]));
            crate::structure::insert_all(world, batch, tick.retargeted.iter().map(link));
            world.flush();
            for (old, _) in &tick.replaced {
                world.despawn(handles[old.index]);
            }
            for &(new, target) in &tick.replaced {
                handles[new.index] = world.spawn((Pos(new.seed.pos()), R::from(handles[target]))).id();
            }
            world.clear_trackers();
        },
        digest_with_links::<R>,
    )
}
