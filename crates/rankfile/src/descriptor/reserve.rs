//! Spawns whose handle is given out before they apply. A handle is reserved only within `reserving`, during which no
//! slot changes, and by whose end it is alive or dead for good. So a reservation is never state.

use std::ops::Range;
use std::sync::{Mutex, MutexGuard, PoisonError, TryLockError};

use rustc_hash::{FxHashMap, FxHashSet};
use scopeguard::ScopeGuard;

use super::shape::Shape;
use super::{Descriptor, placement, plan_for, tree, write};
use crate::change::{self, Timing};
use crate::plan::PlanId;
use crate::storage::{Audience, ColumnId, CursorId, Forecast, Store};
use crate::{Commands, Entity, Error, Group, World};

/// A handle that has been given out.
#[derive(Clone, Copy)]
struct Reserved {
    entity: Entity,
    cursor: CursorId,
}

/// An entity that has its values, and that no observer has heard of.
struct Unannounced {
    entity: Entity,
    audience: Audience,
    dangling: Vec<ColumnId>,
}

#[derive(Default)]
pub(crate) struct Reservations {
    forecast: Forecast,
    /// By the shape of a descriptor: its part of `cursor_list`, with a cursor for each entity. It is never iterated.
    cursors: FxHashMap<u64, Range<usize>>,
    cursor_list: Vec<CursorId>,
    /// The descendants of the trees among `reserved`. Nobody has seen their handles, so none needs spending.
    descendants: Vec<Reserved>,
    /// In the order made.
    reserved: Vec<Reserved>,
    /// It is never iterated.
    cancelled: FxHashSet<Entity>,
    /// One for each of `reserved`, which holds the descriptor.
    spawns: Commands,
    unannounced: Vec<Unannounced>,
}

/// The world's extension. A system reaches it through a shared world.
type Shared = Mutex<Reservations>;

pub(crate) fn install(world: &mut World) {
    world.add_extension(Shared::default());
}

/// The reservations, for the one system or script that is allowed to make any just now.
pub(crate) fn lock(world: &World) -> MutexGuard<'_, Reservations> {
    match world.extension::<Shared>().try_lock() {
        Ok(reservations) => reservations,
        // What a panic left was cleared by `spend_the_rest`.
        Err(TryLockError::Poisoned(poisoned)) => poisoned.into_inner(),
        Err(TryLockError::WouldBlock) => panic!("a `Spawner` was leaked instead of dropped"),
    }
}

fn parts(world: &mut World) -> (&mut Store, &mut Reservations) {
    let (store, shared) = world.store_and_extension::<Shared>();
    (store, shared.get_mut().unwrap_or_else(PoisonError::into_inner))
}

impl Reservations {
    /// Returns the handle that the spawn will have. `group` overrides the descriptor's own.
    #[inline]
    pub fn reserve(&mut self, world: &World, group: Option<Group>, descriptor: impl Descriptor) -> Entity {
        let shape = Shape::of(&descriptor, group).key;
        let cursors = self.cursors.entry(shape).or_insert_with(|| {
            let start = self.cursor_list.len();
            placement::for_each_key(world, &descriptor, group, shape, &mut |key| {
                self.cursor_list.push(self.forecast.cursor(key));
            });
            start..self.cursor_list.len()
        });
        let cursor = self.cursor_list[cursors.start];
        let entity = self.forecast.next(world.store().slots(), cursor);
        let number = self.reserved.len();
        self.reserved.push(Reserved { entity, cursor });
        let first_descendant = self.descendants.len();
        for &cursor in &self.cursor_list[cursors.start + 1..cursors.end] {
            let entity = self.forecast.next(world.store().slots(), cursor);
            self.descendants.push(Reserved { entity, cursor });
        }
        self.spawns
            .run(move |world| place(world, number, first_descendant, group, descriptor));
        entity
    }

    pub fn cancel(&mut self, entity: Entity) {
        // Otherwise nothing would clear the set.
        if !self.reserved.is_empty() {
            self.cancelled.insert(entity);
        }
    }
}

/// Runs `body`, which may reserve handles and must change no slot, and then applies those spawns.
#[inline]
pub(crate) fn reserving<R>(world: &mut World, body: impl FnOnce(&mut World) -> R) -> R {
    let mut guarded = scopeguard::guard(world, spend_the_rest);
    let result = body(&mut guarded);
    let world = ScopeGuard::into_inner(guarded);
    if !parts(world).1.reserved.is_empty() {
        world.operation(apply);
    }
    result
}

fn apply(world: &mut World) {
    let mut world = scopeguard::guard(world, spend_the_rest);
    let mut spawns = std::mem::take(&mut parts(&mut world).1.spawns);
    spawns.run_on(&mut world);
    let reservations = parts(&mut world).1;
    reservations.spawns = spawns;
    let mut unannounced = std::mem::take(&mut reservations.unannounced);
    for new in unannounced.drain(..) {
        change::announce(&mut world, new.entity, new.audience, &new.dangling);
    }
    parts(&mut world).1.unannounced = unannounced;
}

/// Builds the entity of one reservation, or spends its handle, so that later ones may link to it either way.
fn place(
    world: &mut World,
    number: usize,
    first_descendant: usize,
    group: Option<Group>,
    descriptor: impl Descriptor,
) -> Result<(), Error> {
    let reservations = parts(world).1;
    let reserved = reservations.reserved[number];
    if reservations.cancelled.contains(&reserved.entity) {
        spend(world, reserved);
        return Ok(());
    }
    let plan_id = plan_for(world, &descriptor, group).inspect_err(|_| spend(world, reserved))?;
    let plan = &world.descriptor_table().plans()[plan_id];
    if !plan.tree().is_empty() {
        let descendants = first_descendant..first_descendant + plan.tree().len() - 1;
        let placed = place_tree(world, reserved, descendants, plan_id, group, descriptor);
        return placed.inspect_err(|_| spend(world, reserved));
    }
    let dangling = write::dangling_links(world.store(), plan.contents(), &descriptor, Timing::Queued);
    let dangling = dangling.inspect_err(|_| spend(world, reserved))?;
    let (entity, (store, reservations)) = (reserved.entity, parts(world));
    store
        .slots_mut()
        .allocate_foreseen(&reservations.forecast, reserved.cursor, entity);

    let (store, descriptors) = world.store_and_descriptors();
    let mut store = scopeguard::guard(store, |store| store.abandon(entity.index()));
    let contents = descriptors.plans()[plan_id].contents();
    write::write_to_slot(contents, descriptor, &mut store, entity.index());
    ScopeGuard::into_inner(store);

    let audience = change::complete_spawn(world, entity, plan_id, group.as_ref());
    if audience.contains(Audience::OBSERVERS) || !dangling.is_empty() {
        parts(world).1.unannounced.push(Unannounced {
            entity,
            audience,
            dangling,
        });
    }
    Ok(())
}

#[inline(never)]
fn place_tree(
    world: &mut World,
    root: Reserved,
    descendants: Range<usize>,
    plan: PlanId,
    group: Option<Group>,
    descriptor: impl Descriptor,
) -> Result<(), Error> {
    let dangling = tree::check(world, plan, &descriptor, Timing::Queued)?;
    let mut entities = world.store_and_descriptors().1.take_handle_list();
    let (store, reservations) = parts(world);
    for &Reserved { entity, cursor } in [&root].into_iter().chain(&reservations.descendants[descendants]) {
        store
            .slots_mut()
            .allocate_foreseen(&reservations.forecast, cursor, entity);
        entities.push(entity);
    }
    tree::fill(world, plan, &entities, descriptor)?;
    let audience = tree::complete_one(world, plan, &entities, group);
    if audience.contains(Audience::OBSERVERS) || !dangling.is_empty() {
        for (node, &entity) in entities.iter().enumerate() {
            let own = dangling.iter().filter(|&&(holder, _)| holder == node);
            let dangling = own.map(|&(_, column)| column).collect();
            parts(world).1.unannounced.push(Unannounced {
                entity,
                audience,
                dangling,
            });
        }
    }
    world.store_and_descriptors().1.keep_handle_list(entities);
    Ok(())
}

/// Uses up a handle that has not come to life: it may have been stored, and must never name another entity.
fn spend(world: &mut World, Reserved { entity, cursor }: Reserved) {
    let (store, reservations) = parts(world);
    if !store.contains(entity) && !store.slots().has_died(entity) {
        store
            .slots_mut()
            .allocate_foreseen(&reservations.forecast, cursor, entity);
        store.erase(entity.index(), Audience::empty());
    }
}

/// Ends all reservations. Only after a panic is there any handle left to spend.
fn spend_the_rest(world: &mut World) {
    let mut reserved = std::mem::take(&mut parts(world).1.reserved);
    for reserved in reserved.drain(..) {
        spend(world, reserved);
    }
    let reservations = parts(world).1;
    reservations.reserved = reserved;
    reservations.forecast.clear();
    reservations.cursors.clear();
    reservations.cursor_list.clear();
    reservations.descendants.clear();
    reservations.cancelled.clear();
    reservations.unannounced.clear();
    reservations.spawns.clear();
}
