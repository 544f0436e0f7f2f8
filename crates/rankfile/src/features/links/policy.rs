//! What becomes of the links to an entity that dies: `Parent` first, then each link by name, holders ascending.
//! A policy waits in the queue, and lapses unless its holder still points at the dead target by then.

use super::{Parent, edit};
use crate::change::{self, EntityHooks};
use crate::derived::links::{self, OnDead, order, walk};
use crate::storage::{ColumnId, Store};
use crate::{Commands, Entity, Error, World};

pub(crate) struct LinkHooks;

/// The columns of all links but `Parent`, by name.
fn beside_parent(store: &Store) -> impl Iterator<Item = ColumnId> {
    let parent = store.column_of::<Parent>();
    let all = store.columns_with_targets().iter().copied();
    all.filter(move |&column| Some(column) != parent)
}

/// The columns of all links, in the order in which their policies run.
pub(super) fn in_policy_order(store: &Store) -> impl Iterator<Item = ColumnId> {
    store.column_of::<Parent>().into_iter().chain(beside_parent(store))
}

fn has_holders(store: &Store, column: ColumnId, target: Entity) -> bool {
    links::index(store, column).is_some_and(|index| index.holders(target).is_some())
}

fn policy_of(store: &Store, column: ColumnId) -> Option<OnDead> {
    links::index(store, column).map(|index| index.link().options.on_dead)
}

impl EntityHooks for LinkHooks {
    fn watches(&self, world: &World, entity: Entity) -> bool {
        let mut columns = world.store().columns_with_targets().iter();
        columns.any(|&column| has_holders(world.store(), column, entity))
    }

    fn ending_first(&self, world: &World, target: Entity, ahead: &mut Vec<Entity>) {
        let store = world.store();
        let all = store.columns_with_targets().iter().copied();
        let columns = all.filter(|&column| policy_of(store, column) == Some(OnDead::DespawnFirst));
        if columns.clone().any(|column| has_holders(store, column, target)) {
            ahead.append(&mut walk::leaves_first(store, columns, target));
        }
    }

    fn at_end(&self, world: &mut World, target: Entity) {
        world.with_policies(|store, commands| {
            for column in in_policy_order(store) {
                queue_for_holders(commands, store, column, target);
            }
        });
    }

    fn settle(&self, world: &mut World) {
        settle(world);
    }

    fn linked_to_dead(&self, world: &mut World, holder: Entity, column: ColumnId) {
        world.with_policies(|store, commands| {
            for target in links::targets(store, column, holder.index()).iter() {
                if !store.contains(target) {
                    queue_policy(commands, column, holder, target);
                }
            }
        });
    }
}

#[inline]
fn queue_for_holders(commands: &mut Commands, store: &Store, column: ColumnId, target: Entity) {
    if let Some(holders) = links::index(store, column).and_then(|index| index.holders(target)) {
        holders.for_each_slot(|slot| queue_policy(commands, column, store.slots().entity(slot), target));
    }
}

#[inline]
pub(super) fn queue_policy(commands: &mut Commands, column: ColumnId, holder: Entity, target: Entity) {
    commands.push_uncounted(holder.into(), move |holder, world| {
        apply_policy(world, column, holder, target)
    });
}

#[inline]
fn apply_policy(world: &mut World, column: ColumnId, holder: Entity, target: Entity) -> Result<(), Error> {
    let store = world.store();
    // A restore may have brought the target back.
    if store.contains(target) || !links::targets(store, column, holder.index()).contains(target) {
        return Ok(());
    }
    match policy_of(store, column) {
        Some(OnDead::Despawn | OnDead::DespawnFirst) => change::despawn(world, holder),
        _ => edit::unlink(world, holder, Some(column), target),
    }
}

/// Mends a save from before a component was a link, or was ordered, and a world whose waiting policies were lost.
/// `Parent` is left as it is, since format 1 pins its future.
fn settle(world: &mut World) {
    let columns: Vec<_> = beside_parent(world.store()).collect();
    for column in columns {
        if world.store().info(column).follow_up.is_some() {
            order::reconcile_all(world.store_mut(), column);
        }
        let store = world.store();
        let targets = links::index(store, column)
            .into_iter()
            .flat_map(|index| index.all_targets());
        let mut dead: Vec<_> = targets.filter(|&target| !store.contains(target)).collect();
        dead.sort_unstable();
        for target in dead {
            world.with_policies(|store, commands| queue_for_holders(commands, store, column, target));
        }
    }
}
