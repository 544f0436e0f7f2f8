//! Copies of some columns as they were when the last tick began. They lie in a local resource, and count only until
//! the next restore.

use std::collections::BTreeSet;
use std::fmt;
use std::num::NonZeroU32;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::commit_journals;
use crate::base::bits::{BLOCK, type_key};
use crate::base::entity::DEAD;
use crate::base::name::bare_name;
use crate::base::stored_name::StoredName;
use crate::base::{Unique, Version};
use crate::features::events;
use crate::registry::column_for;
use crate::storage::{Column, ColumnId, ResourceId, ResourceInfo, Store};
use crate::{Component, Entity, Error, Event, Query, World};

/// The event that says that an entity has jumped in this tick, so that [`Interpolated`] does not draw it on the way.
///
/// Unless a system reads it, it leaves no trace in the state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Teleported(pub Entity);

const TELEPORTED: &str = "Teleported";

impl Event for Teleported {
    fn name() -> String {
        TELEPORTED.into()
    }

    fn on_send(&Self(entity): &Self, world: &mut World) {
        if let Some(start) = world.store_mut().resources_mut().get_mut::<TickStart>() {
            start.teleported.insert(entity);
        }
    }
}

inventory::submit!(events::event::<Teleported>(TELEPORTED));

/// What the world was like when the last tick began.
#[derive(Default)]
pub(crate) struct TickStart {
    copied_at: Option<Version>,
    /// The world's `restore_id` then. `NONE` while the copies are incomplete.
    restore_id: Unique,
    generations: Vec<NonZeroU32>,
    columns: Vec<ColumnCopy>,
    /// Who has jumped since.
    teleported: BTreeSet<Entity>,
}

struct ColumnCopy {
    original: ColumnId,
    values: Column,
    copy_block: fn(&mut Column, &Column, usize),
    copied_at: Option<Version>,
}

/// Starts to copy the column of `T` before each tick. Returns the resource that holds the copies.
pub(crate) fn keep<T: Component + Clone>(world: &mut World) -> Result<ResourceId, Error> {
    let store = world.store_mut();
    let original = column_for::<T>(store)?;
    let element = store.info(original).element;
    // From here on, only a restore changes the `restore_id`.
    store.slots_mut().record_spawns();
    let mut info = ResourceInfo::local::<TickStart>(StoredName::Other("tick_start").intern_local());
    info.type_key = Some(type_key::<TickStart>());
    let resource = store.resources_mut().register(&Arc::new(info))?;
    let start = store.resources_mut()[resource].get_or_insert_with(TickStart::default);
    if start.copy_of(original).is_none() {
        start.columns.push(ColumnCopy {
            original,
            values: Column::new(element),
            copy_block: Column::copy_block::<T>,
            copied_at: None,
        });
    }
    Ok(resource)
}

#[inline]
pub(crate) fn before_tick(world: &mut World) {
    if let Some(resource) = world.store().resources().of_type::<TickStart>() {
        copy_changes(world.store_mut(), resource);
    }
}

#[inline(never)]
fn copy_changes(store: &mut Store, resource: ResourceId) {
    let Some(start) = store.resources_mut()[resource]
        .get_mut::<TickStart>()
        .map(std::mem::take)
    else {
        return;
    };
    let mut lent = scopeguard::guard((store, start), |(store, start)| {
        store.resources_mut()[resource].set(start);
    });
    let (store, start) = &mut *lent;
    start.restore_id = Unique::NONE;
    start.teleported.clear();
    let version = commit_journals(store);
    start.copy_generations(store, version);
    for copy in &mut start.columns {
        copy.catch_up(store, version);
    }
    start.restore_id = store.slots().restore_id();
}

impl TickStart {
    fn copy_of(&self, column: ColumnId) -> Option<&ColumnCopy> {
        self.columns.iter().find(|copy| copy.original == column)
    }

    fn copy_generations(&mut self, store: &Store, version: Version) {
        let (slots, generations) = (store.slots(), store.slots().generations());
        let Some(since) = self.copied_at.replace(version) else {
            self.generations = generations.to_vec();
            return;
        };
        self.generations.resize(generations.len(), DEAD);
        let changed = slots.journal().changed_since(since);
        for block in changed.take_while(|&block| block < slots.blocks()) {
            self.generations[block * BLOCK..][..BLOCK].copy_from_slice(&generations[block * BLOCK..][..BLOCK]);
        }
    }
}

impl ColumnCopy {
    fn catch_up(&mut self, store: &Store, version: Version) {
        let original = store.column(self.original);
        // A first copy that panicked may have left values behind.
        if self.copied_at.is_none() {
            self.values = Column::new(store.info(self.original).element);
        }
        let copy_block = |block| (self.copy_block)(&mut self.values, original, block);
        match self.copied_at {
            Some(since) => original.journal().changed_since(since).for_each(copy_block),
            None => original.table().entries().map(|(block, _)| block).for_each(copy_block),
        }
        self.copied_at = Some(version);
    }
}

/// The values of `T` before and after the last tick, for drawing in between.
///
/// Take it as a parameter of a presentation system, or get it from [`World::interpolated`]. Where there is nothing to
/// move from, both values are the present one: for an entity that is new, has just got its `T` or was [`Teleported`],
/// and for all when no tick has run since a restore or a load.
///
/// ```
/// # use rankfile::prelude::*;
/// # #[derive(Component, Clone, serde::Serialize, serde::Deserialize)] struct Height(f32);
/// let mut world = World::new();
/// world.interpolate::<Height>()?;
/// let lift = world.spawn(Height(10.0));
/// world.run_tick(|world| world.get_mut::<Height>(lift).unwrap().0 = 20.0);
///
/// let (from, to) = world.interpolated::<Height>()?.get(lift).unwrap();
/// assert_eq!(from.0 + (to.0 - from.0) * 0.25, 12.5);
/// # Ok::<(), rankfile::Error>(())
/// ```
pub struct Interpolated<'w, T: Component> {
    present: Query<'w, (Entity, &'static T)>,
    /// `None` if the copies do not count.
    before: Option<(&'w TickStart, &'w Column)>,
}

impl<'w, T: Component> Interpolated<'w, T> {
    /// `None` unless `keep` has been called for `T`.
    pub(crate) fn new(present: Query<'w, (Entity, &'static T)>, start: Option<&'w TickStart>) -> Option<Self> {
        let (store, start) = (present.store(), start?);
        let copy = start.copy_of(store.column_of::<T>()?)?;
        let counts = start.restore_id == store.slots().restore_id();
        Some(Self {
            present,
            before: counts.then_some((start, &copy.values)),
        })
    }

    pub(crate) fn of(world: &'w World) -> Result<Self, Error> {
        let (store, name) = (world.store(), bare_name::<T>);
        Self::new(Query::shared(store), store.resources().get()).ok_or_else(|| Error::Parameter {
            reason: format!(
                "the last values of `{0}` are not kept: call `world.interpolate::<{0}>()` first",
                name()
            ),
        })
    }

    /// The value before the last tick and the present one, if the entity is alive and enabled, and has a `T`.
    #[inline]
    pub fn get(&self, entity: Entity) -> Option<(&'w T, &'w T)> {
        let (_, now) = self.present.get(entity)?;
        Some((self.earlier(entity).unwrap_or(now), now))
    }

    /// Every such entity with its two values, ascending.
    pub fn iter(&self) -> impl Iterator<Item = (Entity, &T, &T)> {
        let present = self.present.iter();
        present.map(|(entity, now)| (entity, self.earlier(entity).unwrap_or(now), now))
    }

    #[inline]
    fn earlier(&self, entity: Entity) -> Option<&'w T> {
        let (start, values) = self.before?;
        let was_alive = start.generations.get(entity.index())?.get() == entity.generation();
        if !was_alive || start.teleported.contains(&entity) {
            return None;
        }
        values.get(entity.index())
    }
}

impl<T: Component> fmt::Debug for Interpolated<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Interpolated").finish_non_exhaustive()
    }
}
