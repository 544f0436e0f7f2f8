//! Giving an entity a component, and taking one off.

use std::any::Any;

use super::observers::notify_column;
use super::{Signal, Timing, World};
use crate::base::bits::cold;
use crate::plan::DynamicValue;
use crate::registry::column_for;
use crate::storage::{Audience, ColumnId, Store};
use crate::{Component, Entity, Error};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Change {
    Add,
    Replace,
    Remove,
}

#[inline(always)]
pub(crate) fn insert<T: Component>(world: &mut World, entity: Entity, value: T, timing: Timing) -> Result<(), Error> {
    if world.store.contains(entity)
        && let Some(column) = world.store.quiet_column::<T>()
        && let Some(fill) = column.vacancy(entity.index())
    {
        fill(value);
        return Ok(());
    }
    cold();
    insert_slow(world, entity, value, timing)
}

#[inline(never)]
fn insert_slow<T: Component>(world: &mut World, entity: Entity, value: T, timing: Timing) -> Result<(), Error> {
    let slot = world.store.slot_of(entity, "insert into")?;
    let column = column_for::<T>(&mut world.store)?;
    if world.store.is_quiet::<T>(column) {
        world.store.put(column, slot, value);
        return Ok(());
    }
    let dangles = check_insert(&world.store, entity, column, &value, timing)?;
    // The old value leaves through `held`, so that its destructor runs when all else is done.
    let mut held = Some(value);
    insert_and_notify(world, entity, column, dangles, &mut |store| {
        held = held.take().and_then(|new| store.put(column, slot, new));
    });
    Ok(())
}

/// As `insert`, for a live entity and a value of the column's type.
pub(crate) fn insert_value(
    world: &mut World,
    entity: Entity,
    column: ColumnId,
    value: &DynamicValue,
    timing: Timing,
) -> Result<(), Error> {
    let dangles = check_insert(&world.store, entity, column, value.value.value(), timing)?;
    insert_and_notify(world, entity, column, dangles, &mut |store| {
        value.value.put(store, column, entity.index())
    });
    Ok(())
}

/// Asks the column's rules. Returns whether the value links to a dead entity.
#[inline]
fn check_insert(
    store: &Store,
    entity: Entity,
    column: ColumnId,
    value: &dyn Any,
    timing: Timing,
) -> Result<bool, Error> {
    if !store.interest().in_column(column).contains(Audience::RULES) {
        return Ok(false);
    }
    let dangles = timing
        .lets_dangle(store, column, value)
        .map_err(|error| error.held_by(entity))?;
    if let Some(rules) = &store.info(column).rules {
        rules.check_insert(store, entity, value)?;
    }
    Ok(dangles)
}

#[inline(never)]
fn insert_and_notify(
    world: &mut World,
    entity: Entity,
    column: ColumnId,
    dangles: bool,
    put: &mut dyn FnMut(&mut Store),
) {
    let change = if world.store.has(column, entity.index()) {
        Change::Replace
    } else {
        Change::Add
    };
    if !dangles {
        return write_and_notify(world, entity, column, change, put);
    }
    world.operation(|world| {
        write_and_notify(world, entity, column, change, put);
        world.report_dangling(entity, column);
    });
}

#[inline(always)]
pub(crate) fn remove<T: Component>(world: &mut World, entity: Entity) -> Result<Option<T>, Error> {
    if world.store.contains(entity)
        && let Some(column) = world.store.quiet_column::<T>()
        && let Some(value) = column.remove_one_of_several(entity.index())
    {
        return Ok(Some(value));
    }
    cold();
    remove_slow(world, entity)
}

#[inline(never)]
fn remove_slow<T: Component>(world: &mut World, entity: Entity) -> Result<Option<T>, Error> {
    let slot = world.store.slot_of(entity, "remove from")?;
    let Some(column) = world.store.column_of::<T>() else {
        return Ok(None);
    };
    if world.store.is_quiet::<T>(column) {
        return Ok(world.store.take(column, slot));
    }
    let mut taken = None;
    remove_and_notify(world, entity, column, &mut |store| taken = store.take(column, slot))?;
    Ok(taken)
}

/// As `remove`, for a live entity. The value is dropped.
pub(crate) fn remove_column(world: &mut World, entity: Entity, column: ColumnId) -> Result<(), Error> {
    remove_and_notify(world, entity, column, &mut |store| {
        store.discard(column, entity.index())
    })
}

#[inline(never)]
fn remove_and_notify(
    world: &mut World,
    entity: Entity,
    column: ColumnId,
    take: &mut dyn FnMut(&mut Store),
) -> Result<(), Error> {
    if !world.store.has(column, entity.index()) {
        return Ok(());
    }
    if let Some(rules) = &world.store.info(column).rules {
        rules.check_remove(&world.store, entity)?;
    }
    write_and_notify(world, entity, column, Change::Remove, take);
    Ok(())
}

/// Replaces a value by editing it, for an owner of the column who also sees to its derived data.
pub(crate) fn edit_in_place(world: &mut World, entity: Entity, column: ColumnId, edit: impl FnOnce(&mut Store)) {
    world.operation(|world| {
        notify_column(world, entity, column, Change::Replace, Signal::Removed);
        edit(&mut world.store);
        world.store.follow_up(column, entity.index());
        notify_column(world, entity, column, Change::Replace, Signal::Added);
    });
}

/// Runs a write to one slot of a column between the observers that lose and gain the entity.
fn write_and_notify(
    world: &mut World,
    entity: Entity,
    column: ColumnId,
    change: Change,
    write: &mut dyn FnMut(&mut Store),
) {
    let is_observed = world.store.interest().in_column(column).contains(Audience::OBSERVERS);
    if !is_observed || change == Change::Replace && !world.store.info(column).is_replaced_whole() {
        return world.store.rewrite(column, entity.index(), write);
    }
    world.operation(|world| {
        notify_column(world, entity, column, change, Signal::Removed);
        world.store.rewrite(column, entity.index(), write);
        notify_column(world, entity, column, change, Signal::Added);
    });
}
