//! Ending entities. Features and observers hear of it while the values are in place, and then the values drop.

use super::observers::notify_entity;
use super::{Signal, World};
use crate::storage::Audience;
use crate::{Entity, Error};

#[inline(always)]
pub(crate) fn despawn(world: &mut World, entity: Entity) -> Result<(), Error> {
    let slot = world.store.slot_of(entity, "despawn")?;
    let audience = world.store.interest().in_entity(slot);
    if audience.intersects(Audience::OBSERVERS | Audience::WATCHERS) {
        despawn_and_notify(world, entity, audience);
    } else {
        world.store.erase(slot, audience);
    }
    Ok(())
}

#[inline(never)]
fn despawn_and_notify(world: &mut World, entity: Entity, audience: Audience) {
    world.operation(|world| {
        if audience.contains(Audience::WATCHERS) {
            let mut ahead = Vec::new();
            for hooks in world.hooks() {
                hooks.ending_first(world, entity, &mut ahead);
            }
            for other in ahead {
                end(world, other, world.store.interest().in_entity(other.index()));
            }
        }
        end(world, entity, audience);
    });
}

/// Tells the audience of a live entity, and erases it. It must run within an operation.
#[inline(always)]
fn end(world: &mut World, entity: Entity, audience: Audience) {
    let watchers = if audience.contains(Audience::WATCHERS) {
        world.hooks()
    } else {
        &[]
    };
    for hooks in watchers {
        hooks.before_end(world, entity);
    }
    if audience.contains(Audience::OBSERVERS) {
        notify_entity(world, entity, Signal::Removed);
    }
    for hooks in watchers {
        hooks.at_end(world, entity);
    }
    world.store.erase(entity.index(), audience);
}

/// Despawns each in turn, unless it has ended ahead of an earlier one, and then applies what was queued.
pub(crate) fn despawn_in_order(world: &mut World, entities: Vec<Entity>) -> Result<(), Error> {
    world.operation(|world| {
        for entity in entities {
            if world.store.contains(entity) {
                despawn(world, entity)?;
            }
        }
        Ok(())
    })
}

/// Despawns all or, if one is dead, none. The result is as if they went in ascending order.
pub(crate) fn despawn_batch(world: &mut World, entities: &[Entity]) -> Result<(), Error> {
    let mut audience = Audience::empty();
    for &entity in entities {
        audience |= world
            .store
            .interest()
            .in_entity(world.store.slot_of(entity, "despawn")?);
    }
    if audience.is_empty() {
        for &entity in entities {
            // One that is listed twice is gone by its second turn.
            if world.store.contains(entity) {
                world.store.erase(entity.index(), Audience::empty());
            }
        }
        return Ok(());
    }
    let mut ascending = entities.to_vec();
    ascending.sort_unstable();
    ascending.dedup();
    despawn_in_order(world, ascending)
}
