//! The hierarchy. Following parents upward always ends, and a child does not outlive its parent.

use std::any::Any;

use serde::{Deserialize, Serialize};

use crate::base::bits::BLOCK;
use crate::change::{self, EntityHooks};
use crate::derived::value_index;
use crate::storage::{AnyBox, Column, ColumnId, Derived, Interest, Rules, Store};
use crate::{Commands, Component, ComponentSpec, Entity, Error, Indexed, ValueError, World};

/// Makes an entity the child of another, with which it is despawned.
///
/// ```
/// # use rankfile::prelude::*;
/// let mut world = World::new();
/// let ship = world.spawn(());
/// let turret = world.spawn(Parent(ship));
/// assert!(world.children(ship).into_iter().eq([turret]));
/// assert!(world.insert(ship, Parent(turret)).is_err());
///
/// world.despawn(ship)?;
/// assert!(!world.contains(turret));
/// # Ok::<(), rankfile::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Parent(pub Entity);

impl Component for Parent {
    const HAS_TARGETS: bool = true;

    fn spec() -> ComponentSpec<Self> {
        let spec = ComponentSpec::state("Parent", None).indexed_by_hash();
        spec.with_derived(|| AnyBox::derived(WatchedParents))
            .with_rules(ParentRules)
    }
}

impl Indexed for Parent {}

fn parent_in(value: &dyn Any) -> Entity {
    value
        .downcast_ref::<Parent>()
        .expect("rules are given only values of their type")
        .0
}

struct ParentRules;

impl Rules for ParentRules {
    fn check_insert(&self, store: &Store, child: Entity, value: &dyn Any) -> Result<(), Error> {
        let parent = parent_in(value);
        if is_within(store, parent, child) {
            Err(Error::ParentCycle { child, parent })
        } else {
            Ok(())
        }
    }

    fn for_each_target(&self, value: &dyn Any, visit: &mut dyn FnMut(Entity)) {
        visit(parent_in(value));
    }

    fn dead_target(&self, parent: Entity) -> Error {
        Error::DeadParent { parent }
    }

    fn refusal_in_descriptors(&self) -> Option<&'static str> {
        Some("it would outlive its `Parent`")
    }

    /// Walks up from each entity, and marks the way with the walk's number: meeting that again is a cycle.
    fn check_loaded(&self, parents: &Column, is_alive: &dyn Fn(Entity) -> bool) -> Result<(), ValueError> {
        let mut walk_of = vec![0; parents.table().pages() * BLOCK * BLOCK];
        for (walk, mut slot) in (1u32..).zip(parents.table().slots()) {
            while let Some(&Parent(parent)) = parents.get(slot) {
                if walk_of[slot] == walk {
                    return Err(ValueError::new("an entity is its own ancestor"));
                }
                if walk_of[slot] != 0 || !is_alive(parent) {
                    break;
                }
                walk_of[slot] = walk;
                slot = parent.index();
            }
        }
        Ok(())
    }
}

/// Whether `entity` is `root` or one of its descendants.
///
/// It lies no further below `root` than `root` has descendants. So the walk up takes a step for each of those, and
/// costs the smaller of the two, whichever way a chain is built.
fn is_within(store: &Store, entity: Entity, root: Entity) -> bool {
    let children_of = |parent| value_index::holders(store, &Parent(parent));
    let (mut above, mut below, mut suspended) = (entity, children_of(root), Vec::new());
    while above != root {
        let descendant = loop {
            if let Some(slot) = below.next() {
                break store.slots().entity(slot);
            }
            let Some(siblings) = suspended.pop() else { return false };
            below = siblings;
        };
        let Some(&Parent(next)) = store.get(above) else {
            return false;
        };
        above = next;
        suspended.push(std::mem::replace(&mut below, children_of(descendant)));
    }
    true
}

/// Keeps every parent watched, so that no other entity's despawn has to look for children.
struct WatchedParents;

impl Derived for WatchedParents {
    fn enter(&mut self, column: &Column, block: usize, slots: u64, interest: &mut Interest) {
        for (_, Parent(parent)) in column.values_among(block, slots) {
            interest.watch(parent.index());
        }
    }

    fn leave(&mut self, _: &Column, _: usize, _: u64) {}

    fn clear(&mut self) {}

    /// The world checks it, through `watches`.
    fn check(&self, _: &Column) {}
}

pub(crate) struct ParentHooks;

impl EntityHooks for ParentHooks {
    fn watches(&self, world: &World, entity: Entity) -> bool {
        !value_index::find(world.store(), &Parent(entity)).is_empty()
    }

    fn at_end(&self, world: &mut World, parent: Entity) {
        world.store_mut().refresh_derived();
        world.with_commands(|world, commands| {
            for slot in value_index::holders(world.store(), &Parent(parent)) {
                despawn_orphan(commands, world.store().slots().entity(slot), parent);
            }
        });
    }

    fn linked_to_dead(&self, world: &mut World, holder: Entity, column: ColumnId) {
        if world.store().column_of::<Parent>() == Some(column)
            && let Some(&Parent(parent)) = world.store().get(holder)
        {
            world.with_commands(|_, commands| despawn_orphan(commands, holder, parent));
        }
    }
}

/// Queues the despawn of a child, which lapses if it has another parent by then, or none, or its own back.
fn despawn_orphan(commands: &mut Commands, child: Entity, parent: Entity) {
    commands.push_uncounted(child.into(), move |child, world| {
        let is_orphan = world.store().get(child) == Some(&Parent(parent)) && !world.store().contains(parent);
        if is_orphan {
            change::despawn(world, child)
        } else {
            Ok(())
        }
    });
}
