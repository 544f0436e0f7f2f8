//! Spawns whose handle is given out before they apply. A handle is reserved only within `reserving`, during which no
//! slot changes, and by whose end it is alive or dead for good. So a reservation is never state.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError, TryLockError};

use rustc_hash::{FxHashMap, FxHashSet};
use scopeguard::ScopeGuard;

use super::shape::Shape;
use super::{Descriptor, plan_for, sealed, write};
use crate::base::name::Name;
use crate::change::{self, Timing};
use crate::plan::{DynamicValue, PlanId};
use crate::registry::info_of;
use crate::storage::{Audience, ColumnId, ComponentInfo, CursorId, Forecast, PlacementKey, Store};
use crate::{Base, Commands, Component, DescriptorId, Entity, Error, Group, World};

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
    /// By the shape of a descriptor. It is never iterated.
    cursors: FxHashMap<u64, CursorId>,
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
        let cursor = *self
            .cursors
            .entry(shape)
            .or_insert_with(|| self.forecast.cursor(&placement_key(world, &descriptor, group, shape)));
        let entity = self.forecast.next(world.store().slots(), cursor);
        let number = self.reserved.len();
        self.reserved.push(Reserved { entity, cursor });
        self.spawns.run(move |world| place(world, number, group, descriptor));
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
fn place(world: &mut World, number: usize, group: Option<Group>, descriptor: impl Descriptor) -> Result<(), Error> {
    let reservations = parts(world).1;
    let reserved = reservations.reserved[number];
    if reservations.cancelled.contains(&reserved.entity) {
        spend(world, reserved);
        return Ok(());
    }
    let (plan_id, dangling) = check(world, group, &descriptor).inspect_err(|_| spend(world, reserved))?;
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

/// The plan of a descriptor, and the columns whose value links to a dead entity.
fn check(
    world: &mut World,
    group: Option<Group>,
    descriptor: &impl Descriptor,
) -> Result<(PlanId, Vec<ColumnId>), Error> {
    let plan = plan_for(world, descriptor, group)?;
    let contents = world.descriptor_table().plans()[plan].contents();
    Ok((
        plan,
        write::dangling_links(world.store(), contents, descriptor, Timing::Queued)?,
    ))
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
    reservations.cancelled.clear();
    reservations.unannounced.clear();
    reservations.spawns.clear();
}

/// Where a descriptor's entities are placed. Making a plan would need the whole world, so it may have to do without.
#[cold]
fn placement_key(world: &World, descriptor: &impl Descriptor, group: Option<Group>, shape: u64) -> Arc<PlacementKey> {
    let plans = world.descriptor_table().plans();
    if let Some(plan) = plans.find(shape) {
        return world.store().slots().pool_key(plans[plan].pool()).clone();
    }
    let mut reader = KeyReader {
        world,
        components: Vec::new(),
        group: None,
    };
    descriptor.describe(&mut reader);
    let cluster = group.or(reader.group).filter(|group| group.is_clustered());
    Arc::new(PlacementKey::new(
        reader.components,
        cluster.map(|group| Name::new(group.name())),
    ))
}

/// It passes over a descriptor's mistakes, which are reported when the spawn applies.
struct KeyReader<'w> {
    world: &'w World,
    components: Vec<Name>,
    group: Option<Group>,
}

impl KeyReader<'_> {
    fn note(&mut self, info: &ComponentInfo) {
        if info.is_state() {
            self.components.push(info.name);
        }
    }
}

impl sealed::Outline for KeyReader<'_> {
    fn add<T: Component>(&mut self, _value: &T) {
        if let Ok(info) = info_of::<T>() {
            self.note(&info);
        }
    }

    fn add_value(&mut self, value: &DynamicValue) {
        self.note(&value.info);
    }

    fn add_base<B: Base>(&mut self) {}

    fn add_dynamic(&mut self, id: DescriptorId) {
        if let Ok(descriptor) = self.world.descriptor_table().renewed(id) {
            for value in &descriptor.values {
                self.note(&value.info);
            }
            self.group = descriptor.group.or(self.group);
        }
    }

    fn scope(&mut self, body: impl FnOnce(&mut Self)) {
        body(self);
    }
}
