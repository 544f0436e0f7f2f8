//! The steps that all new entities share: taking a slot, and announcing the entity once it is whole. Writing a
//! descriptor's values is in `descriptor/spawn.rs`. A spawn that panics midway leaves no entity.

use scopeguard::ScopeGuard;

use super::observers::notify_entity;
use super::{Signal, Timing, World};
use crate::base::bits::BLOCK;
use crate::derived::groups;
use crate::plan::{PlanId, pool_for};
use crate::storage::{Audience, ColumnId, PoolId, Role, Store};
use crate::{Entity, Error, Group};

/// Takes a slot and fills it, or frees it again if `fill` panics.
#[inline(always)]
pub(crate) fn build(store: &mut Store, pool: PoolId, fill: impl FnOnce(&mut Store, usize)) -> Entity {
    let entity = store.slots_mut().allocate(pool);
    let mut store = scopeguard::guard(store, |store| store.abandon(entity.index()));
    fill(&mut store, entity.index());
    ScopeGuard::into_inner(store);
    entity
}

/// Gives an entity that has its values a group and scripts, and announces it. `group` overrides the plan's.
#[inline(never)]
pub(crate) fn finish_spawn(world: &mut World, entity: Entity, plan_id: PlanId, group: Option<&Group>) {
    let audience = complete_spawn(world, entity, plan_id, group);
    notify_added(world, entity, audience);
}

/// All of `finish_spawn` but the announcement, whose audience it returns.
#[inline(always)]
pub(crate) fn complete_spawn(world: &mut World, entity: Entity, plan_id: PlanId, group: Option<&Group>) -> Audience {
    let audience = enter_spawned(world, entity, plan_id, group);
    attach_scripts(world, entity, plan_id);
    audience
}

/// The first step of a spawn that has its values. Entities that are spawned together all take each step before any takes the next.
#[inline(always)]
pub(crate) fn enter_spawned(world: &mut World, entity: Entity, plan_id: PlanId, group: Option<&Group>) -> Audience {
    let plan = &mut world.descriptors.plans_mut()[plan_id];
    let audience = plan.audience(world.store.interest());
    if let Some(&group) = group.or(plan.contents().group.as_ref()) {
        groups::set_group(&mut world.store, entity.index(), group);
    }
    world
        .store
        .enter_entity_except(entity.index(), audience, Some(groups::GROUP));
    audience
}

/// The second step.
#[inline(always)]
pub(crate) fn attach_scripts(world: &mut World, entity: Entity, plan_id: PlanId) {
    if !world.descriptors.plans()[plan_id].contents().scripts.is_empty() {
        for hooks in world.hooks() {
            hooks.spawned(world, entity, plan_id);
        }
    }
}

/// The last step.
pub(crate) fn notify_spawned(world: &mut World, entity: Entity, plan_id: PlanId) {
    let audience = world.descriptors.plans_mut()[plan_id].audience(world.store.interest());
    notify_added(world, entity, audience);
}

/// Tells observers of a new entity, and features of its links to dead ones. It must run within an operation.
pub(crate) fn announce(world: &mut World, entity: Entity, audience: Audience, dangling: &[ColumnId]) {
    notify_added(world, entity, audience);
    for &column in dangling {
        world.report_dangling(entity, column);
    }
}

/// The columns in which an entity links to one that is not alive, in the order of their policies.
pub(crate) fn dangling_links_of(store: &Store, entity: Entity, audience: Audience) -> Vec<ColumnId> {
    if !audience.contains(Audience::RULES) {
        return Vec::new();
    }
    let dangles = |&column: &ColumnId| {
        let value = store.get_any(column, entity.index());
        value.is_some_and(|value| !matches!(Timing::Queued.lets_dangle(store, column, value), Ok(false)))
    };
    let mut columns: Vec<_> = store.columns_at(entity.index()).filter(dangles).collect();
    columns.sort_by_key(|&column| {
        let info = store.info(column);
        (!info.rules.as_ref().is_some_and(|rules| rules.goes_first()), info.name)
    });
    columns
}

#[inline(always)]
fn notify_added(world: &mut World, entity: Entity, audience: Audience) {
    if audience.contains(Audience::OBSERVERS) {
        world.operation(|world| notify_entity(world, entity, Signal::Added));
    }
}

pub(crate) fn clone_entity(world: &mut World, original: Entity) -> Result<Entity, Error> {
    let store = &mut world.store;
    let from = store.slot_of(original, "clone")?;
    let held: Vec<_> = store
        .columns_at(from)
        .map(|column| (column, store.info(column).clone()))
        .collect();
    for &(column, _) in &held {
        if let Some(value) = store.get_any(column, from) {
            Timing::Immediate.lets_dangle(store, column, value)?;
        }
    }
    let components = held.iter().filter(|(_, info)| info.role == Role::Component);
    let pool = pool_for(store, components.map(|&(column, _)| column), placed_in(store, from));
    let copies: Vec<_> = world
        .hooks()
        .iter()
        .filter_map(|hooks| hooks.copy(world, original))
        .collect();

    let entity = build(&mut world.store, pool, |store, slot| {
        for (column, info) in &held {
            if let Some(duplicate) = &info.duplicate {
                duplicate(store, *column, from, slot);
            }
        }
    });
    let audience = world.store.interest().in_entity(entity.index());
    world.store.enter_entity(entity.index(), audience);
    for copy_to in copies {
        copy_to(world, entity);
    }
    notify_added(world, entity, audience);
    Ok(entity)
}

/// A slot's group, as a clustered handle if the slot lies in that group's blocks.
pub(crate) fn placed_in(store: &Store, slot: usize) -> Group {
    let group = groups::group_of(store, slot);
    let cluster = store.slots().key(slot / BLOCK).and_then(|key| key.cluster);
    if cluster.is_some_and(|name| name.id() == group.id()) {
        group.clustered()
    } else {
        group
    }
}
