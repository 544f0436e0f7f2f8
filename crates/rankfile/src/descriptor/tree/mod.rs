//! Spawning descriptors with children or references. Every check comes first; then all entities take their slots, then
//! their values, and only then does anyone hear of one.
//!
//! A tree's plan is kept apart from the others, so the quick paths never find one and need no test for children.

mod check;
mod planning;
#[cfg(feature = "files")]
mod together;
mod write;

use scopeguard::ScopeGuard;

pub(super) use planning::{is_tree, keep_tree};
#[cfg(feature = "files")]
pub(crate) use together::{SpawnEntry, spawn_together};

use super::Descriptor;
use super::shape::Shape;
use crate::base::name::Name;
use crate::change::{self, Timing};
use crate::plan::{PlanId, Plans, Reference, Start, TreeNode, node_above, node_below};
use crate::storage::{Audience, ColumnId, Store};
use crate::{Entity, Error, Group, World};

/// One tree of a spawn: its plan, and where its entities start in the spawn's list.
#[derive(Clone, Copy)]
struct Placed {
    plan: PlanId,
    first: usize,
}

/// What the references of a spawn can lead to.
#[derive(Clone, Copy)]
struct Surroundings<'a> {
    plans: &'a Plans,
    entities: &'a [Entity],
    /// Sorted by name.
    named: &'a [(Name, Placed)],
}

impl Surroundings<'_> {
    /// The position in `entities` that a reference leads to, from a node of a tree.
    fn follow(&self, tree: Placed, node: usize, reference: &Reference) -> Option<usize> {
        let (tree, start) = match reference.start {
            Start::Above(levels) => (tree, node_above(self.plans[tree.plan].tree(), node, levels)?),
            Start::Spawn(name) => {
                let found = self.named.binary_search_by_key(&name, |&(name, _)| name).ok()?;
                (self.named[found].1, 0)
            }
        };
        Some(tree.first + node_below(self.plans[tree.plan].tree(), start, &reference.path)?)
    }
}

/// Builds the tree of a descriptor whose shape has children.
#[inline]
pub(super) fn spawn_shaped(
    world: &mut World,
    shape: Shape,
    group: Option<Group>,
    descriptor: impl Descriptor,
    timing: Timing,
) -> Result<Entity, Error> {
    let plan = match world.descriptor_table().plans().find_tree(shape.key) {
        Some(plan) => plan,
        None => super::planning::make_plan(world, &descriptor, group, shape.key)?,
    };
    spawn(world, plan, group, descriptor, shape.has_targets.then_some(timing))
}

/// Builds the tree of a plan that has one, and returns its root. `group` overrides the root's own. `links` is `None`
/// if the descriptor hands over no link and no reference.
#[inline(never)]
pub(super) fn spawn(
    world: &mut World,
    plan: PlanId,
    group: Option<Group>,
    descriptor: impl Descriptor,
    links: Option<Timing>,
) -> Result<Entity, Error> {
    let dangling = match links {
        Some(timing) => check::values(world, plan, &descriptor, timing)?,
        None => Vec::new(),
    };
    let (store, descriptors) = world.store_and_descriptors();
    let mut entities = descriptors.take_handle_list();
    allocate(store, descriptors.plans(), plan, &mut entities);
    fill(world, plan, &entities, descriptor)?;

    let root = entities[0];
    world.operation(|world| {
        announce(world, &[Placed { plan, first: 0 }], &entities, group);
        for (node, column) in dangling {
            world.report_dangling(entities[node], column);
        }
        world.store_and_descriptors().1.keep_handle_list(entities);
    });
    Ok(root)
}

/// Checks the values of a tree's descriptor. Returns the nodes and columns whose value links to a dead entity, where
/// `timing` allows that.
#[inline]
pub(super) fn check(
    world: &World,
    plan: PlanId,
    descriptor: &impl Descriptor,
    timing: Timing,
) -> Result<Vec<(usize, ColumnId)>, Error> {
    if Shape::of(descriptor, None).has_targets {
        check::values(world, plan, descriptor, timing)
    } else {
        Ok(Vec::new())
    }
}

/// Gives the new entities of one tree their values, or frees their slots again.
#[inline]
pub(super) fn fill(
    world: &mut World,
    plan: PlanId,
    entities: &[Entity],
    descriptor: impl Descriptor,
) -> Result<(), Error> {
    let (store, descriptors) = world.store_and_descriptors();
    let mut store = scopeguard::guard(store, |store| abandon(store, entities));
    let around = Surroundings {
        plans: descriptors.plans(),
        entities,
        named: &[],
    };
    write::tree(
        &mut store,
        descriptors.child_columns(),
        around,
        Placed { plan, first: 0 },
        descriptor,
    )?;
    ScopeGuard::into_inner(store);
    Ok(())
}

/// Takes a slot for each node of a tree.
#[inline]
fn allocate(store: &mut Store, plans: &Plans, plan: PlanId, entities: &mut Vec<Entity>) {
    let nodes = plans[plan].tree().iter();
    entities.extend(nodes.map(|node: &TreeNode| store.slots_mut().allocate(plans[node.plan].pool())));
}

/// Frees the slots of a spawn that did not get all of its values.
#[cold]
fn abandon(store: &mut Store, entities: &[Entity]) {
    for entity in entities.iter().rev() {
        store.abandon(entity.index());
    }
}

/// Gives entities that have their values groups and scripts, and tells the observers, parents first.
/// It must run within an operation.
fn announce(world: &mut World, trees: &[Placed], entities: &[Entity], root_group: Option<Group>) {
    if complete(world, trees, entities, root_group).contains(Audience::OBSERVERS) {
        for_each_node(world, trees, entities, change::notify_spawned);
    }
}

/// All of a spawn after `fill` but the announcement. Returns the audience of the whole tree.
pub(super) fn complete_one(world: &mut World, plan: PlanId, entities: &[Entity], group: Option<Group>) -> Audience {
    complete(world, &[Placed { plan, first: 0 }], entities, group)
}

fn complete(world: &mut World, trees: &[Placed], entities: &[Entity], root_group: Option<Group>) -> Audience {
    let (mut audience, mut has_scripts) = (Audience::empty(), false);
    for_each_node(world, trees, entities, |world, entity, plan| {
        let group = root_group.as_ref().filter(|_| entity == entities[0]);
        audience |= change::enter_spawned(world, entity, plan, group);
        has_scripts |= !world.descriptor_table().plans()[plan].contents().scripts.is_empty();
    });
    if has_scripts {
        for_each_node(world, trees, entities, change::attach_scripts);
    }
    audience
}

#[inline(always)]
fn for_each_node(
    world: &mut World,
    trees: &[Placed],
    entities: &[Entity],
    mut visit: impl FnMut(&mut World, Entity, PlanId),
) {
    for tree in trees {
        for node in 0..world.descriptor_table().plans()[tree.plan].tree().len() {
            let plan = world.descriptor_table().plans()[tree.plan].tree()[node].plan;
            visit(world, entities[tree.first + node], plan);
        }
    }
}
