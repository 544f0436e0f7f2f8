//! The rows in which entities point at each other.

use crate::components::*;
use harness::workload::trees::{Forest, Pursuit, Tree, add, digest_link};
use harness::{Digest, Job, Seed, Vec3};
use rankfile::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Component, Clone, Copy, Serialize, Deserialize)]
struct Global(Vec3);

#[derive(Component, Clone, Copy, Serialize, Deserialize)]
#[component(link)]
struct Targets(Entity);

#[inline]
fn node(seed: Seed) -> (Pos, Global) {
    (Pos(seed.pos()), Global([0.0; 3]))
}

fn digest_with_links<L: Component>(world: &World, target: fn(&L) -> Entity) -> Digest {
    Digest::of(|digest| {
        each(world, |Pos(pos)| digest.floats("pos", pos));
        each(world, |Global(global)| digest.floats("global", global));
        for (pos, link) in world.read::<(&Pos, &L)>() {
            digest_link(digest, &pos.0, &world.get::<Pos>(target(link)).unwrap().0);
        }
    })
}

fn digest_forest(world: &mut World) -> Digest {
    digest_with_links(world, |parent: &Parent| parent.0)
}

fn plant(world: &mut World, tree: &Tree) -> Entity {
    let root = world.spawn(node(tree.root));
    for branch in &tree.branches {
        let child = world.spawn((node(branch.child), Parent(root)));
        for leaf in branch.leaves {
            world.spawn((node(leaf), Parent(child)));
        }
    }
    root
}

pub fn propagate(forest: &Forest) -> Job<'_> {
    let mut world = World::new();
    for tree in &forest.trees {
        plant(&mut world, tree);
    }
    Job::new(
        world,
        |world, _| {
            let nodes = world.query::<(&Pos, &mut Global)>();
            nodes.parents_first::<Parent>().for_each(|(pos, global), parent| {
                global.0 = parent.map_or(pos.0, |(_, above)| add(&pos.0, &above.0));
            });
        },
        digest_forest,
    )
}

fn plant_and_fell<'w>(world: World, forest: &'w Forest, plant: impl Fn(&mut World, &Tree) -> Entity + 'w) -> Job<'w> {
    let mut roots = Vec::new();
    Job::new(
        world,
        move |world, run| {
            roots.extend(forest.trees.iter().map(|tree| plant(world, tree)));
            run.witness(|| digest_forest(world));
            for root in roots.drain(..) {
                world.despawn(root).unwrap();
            }
        },
        |world| Digest::of_number("left", world.len() as u64),
    )
}

pub fn spawn(forest: &Forest) -> Job<'_> {
    plant_and_fell(World::new(), forest, plant)
}

pub fn prefab(forest: &Forest) -> Job<'_> {
    let mut world = World::new();
    let tree = &forest.trees[0];
    let [a, b, c] = std::array::from_fn(|nth| {
        let branch = &tree.branches[nth];
        let [left, right] = branch.leaves.map(node);
        let child = world.define(&format!("Branch{nth}")).with(node(branch.child));
        child.child("left", left).child("right", right).build().unwrap()
    });
    let root = world.define("Tree").with(node(tree.root));
    let template = root.child("a", a).child("b", b).child("c", c).build().unwrap();
    plant_and_fell(world, forest, move |world, _| world.spawn(template))
}

pub fn links(pursuit: &Pursuit) -> Job<'_> {
    let mut world = World::new();
    let mut handles = world.spawn_batch(pursuit.seeds.iter().map(|seed| Pos(seed.pos())));
    for (&holder, &target) in handles.iter().zip(&pursuit.targets) {
        world.insert(holder, Targets(handles[target])).unwrap();
    }
    Job::new(
        world,
        move |world, run| {
            let tick = &pursuit.ticks[run.tick];
            for &(holder, target) in &tick.retargeted {
                world.insert(handles[holder], Targets(handles[target])).unwrap();
            }
            for (old, _) in &tick.replaced {
                world.despawn(handles[old.index]).unwrap();
            }
            for &(new, target) in &tick.replaced {
                handles[new.index] = world.spawn((Pos(new.seed.pos()), Targets(handles[target])));
            }
        },
        |world| digest_with_links(world, |link: &Targets| link.0),
    )
}
