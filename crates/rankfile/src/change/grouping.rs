//! Groups and the disabled flag. Neither moves an entity's slot or any of its components.

use super::observers::notify_entity;
use super::{Signal, World};
use crate::derived::groups;
use crate::registry::builtin::DISABLED;
use crate::{Entity, Error, Group};

#[inline(always)]
pub(crate) fn move_to(world: &mut World, entity: Entity, group: Group) -> Result<(), Error> {
    let slot = world.store.slot_of(entity, "move")?;
    if world.store.interest().in_moves() {
        // Wrapping makes a copy, so that the quiet path need not keep the group in memory.
        move_and_notify(world, entity, &Some(group));
    } else {
        groups::set_group(&mut world.store, slot, group);
    }
    Ok(())
}

#[inline(never)]
fn move_and_notify(world: &mut World, entity: Entity, to: &Option<Group>) {
    let from = groups::group_of(&world.store, entity.index());
    if let Some(to) = *to
        && to != from
    {
        groups::set_group(&mut world.store, entity.index(), to);
        world.operation(|world| notify_entity(world, entity, Signal::Moved { from, to }));
    }
}

pub(crate) fn set_enabled(world: &mut World, entity: Entity, enabled: bool) -> Result<(), Error> {
    let slot = world
        .store
        .slot_of(entity, if enabled { "enable" } else { "disable" })?;
    let was_enabled = !world.store.has(DISABLED, slot);
    if was_enabled == enabled {
        return Ok(());
    }
    if enabled {
        world.store.discard(DISABLED, slot);
    } else {
        world.store.put(DISABLED, slot, ());
    }
    for hooks in world.hooks() {
        hooks.enabled(world, entity, enabled);
    }
    Ok(())
}
