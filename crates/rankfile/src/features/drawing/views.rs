//! A user's object for each entity that matches. After an update, there is an entry for exactly the census's matches.

use std::collections::{BTreeMap, VecDeque};
use std::fmt;

use scopeguard::ScopeGuard;
use serde::{Deserialize, Serialize};

use super::Census;
use crate::base::Version;
use crate::base::bits::BLOCK;
use crate::error::or_panic;
use crate::registry::listed;
use crate::storage::Store;
use crate::{Component, ComponentSpec, Entity, Filter, World};

/// A component that tells [`Views`] who an entity is, whatever its handle.
///
/// After a rollback a spawn may get another handle, because an earlier one has come or gone. Give it a number that
/// follows from its cause, such as the player and the count of that player's shots, and it keeps its view. Entities
/// with different numbers never share one.
///
/// It is state, and is replaced with `insert`, never written through `&mut`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ViewId(pub u64);

const VIEW_ID: &str = "ViewId";

#[diagnostic::do_not_recommend]
impl Component for ViewId {
    fn spec() -> ComponentSpec<Self> {
        ComponentSpec::state(VIEW_ID, None)
    }
}

inventory::submit!(listed::component::<ViewId>(VIEW_ID, true));

/// One object of yours, such as a sprite, for each enabled entity that matches the filter `F`.
///
/// It lies outside the world, and changes only in [`update`](Self::update). So a death that was taken back between two
/// frames loses no view, and a spawn that was simulated again makes no second one. An entity counts as the same if it
/// has the same [`ViewId`], or else the same handle and descriptors.
///
/// ```
/// # use rankfile::{prelude::*, Views};
/// # #[derive(Component, Clone, serde::Serialize, serde::Deserialize)] struct Ship;
/// let mut world = World::new();
/// let mut labels = Views::<String, Ship>::new();
/// let ship = world.spawn(Ship);
/// labels.update(&mut world, |_, entity| format!("ship {entity}"));
///
/// let alive = world.snapshot();
/// world.despawn(ship)?;
/// world.restore(&alive)?;
/// assert_eq!(labels.update(&mut world, |_, _| unreachable!()).count(), 0);
/// assert_eq!(labels.get(ship).unwrap(), "ship 0v1");
/// # Ok::<(), rankfile::Error>(())
/// ```
pub struct Views<T, F = ()> {
    census: Census<F>,
    entries: Entries<T>,
    /// The entries whose entity has gone during this update. One that finds it again is taken out.
    orphans: Vec<Option<Entry<T>>>,
    /// The entities that lack an entry during this update.
    newcomers: Vec<Entity>,
}

struct Entry<T> {
    entity: Entity,
    id: Option<ViewId>,
    view: T,
}

/// By slot. A block is empty until it has had an entry.
struct Entries<T> {
    blocks: Vec<Box<[Option<Entry<T>>]>>,
    len: usize,
}

impl<T, F: Filter> Views<T, F> {
    /// No views. The first update makes them all.
    pub fn new() -> Self {
        Self {
            census: Census::new(),
            entries: Entries {
                blocks: Vec::new(),
                len: 0,
            },
            orphans: Vec::new(),
            newcomers: Vec::new(),
        }
    }

    /// Calls `make` for each entity that has no view, in ascending order, and returns the views whose entity is gone,
    /// each with its last handle. Those that you do not take are dropped.
    ///
    /// Call it once in each frame, after the ticks. It changes no state, and costs in proportion to the change.
    ///
    /// # Panics
    /// If the filter names a type whose name another type has in this world.
    #[track_caller]
    pub fn update<M: FnMut(&World, Entity) -> T>(
        &mut self,
        world: &mut World,
        make: M,
    ) -> impl Iterator<Item = (Entity, T)> + use<'_, T, F, M> {
        or_panic(self.census.bind(world));
        let since = self.census.counted_at();
        self.census.prepare(world.store_mut());
        self.census.count(world.store());

        for &entity in &self.census.vanished {
            self.orphans.push(self.entries.take(entity.index()));
        }
        self.newcomers.clone_from(&self.census.appeared);
        self.follow_ids(world.store(), since);
        self.make_views(world, make);
        self.orphans.drain(..).flatten().map(|entry| (entry.entity, entry.view))
    }

    /// Gives newcomers the orphans that their ids entitle them to.
    fn follow_ids(&mut self, store: &Store, since: Option<Version>) {
        let mut fallbacks = self.orphan_relabelled(store, since);
        let mut by_id = BTreeMap::<ViewId, VecDeque<usize>>::new();
        for (position, orphan) in self.orphans.iter().enumerate() {
            if let Some(Entry { id: Some(id), .. }) = orphan {
                by_id.entry(*id).or_default().push_back(position);
            }
        }
        if !by_id.is_empty() {
            self.adopt(store, |entity| by_id.get_mut(store.get(entity)?)?.pop_front());
        }
        if !fallbacks.is_empty() {
            self.adopt(store, |entity| fallbacks.remove(&entity));
        }
    }

    /// Parts each entity that stayed from its entry if their ids now differ. Returns the positions of the orphans that
    /// may still go back, since only one of the two has an id.
    fn orphan_relabelled(&mut self, store: &Store, since: Option<Version>) -> BTreeMap<Entity, usize> {
        let ids = store.column_of::<ViewId>().map(|column| store.column(column));
        let blocks: Vec<usize> = match (since, ids) {
            (None, _) => (0..self.entries.blocks.len()).collect(),
            (Some(since), Some(ids)) => ids.journal().changed_since(since).collect(),
            (Some(_), None) => Vec::new(),
        };
        let mut fallbacks = BTreeMap::new();
        for block in blocks {
            for place in self.entries.blocks.get_mut(block).into_iter().flatten() {
                let Some(entry) = place else { continue };
                let id = ids.and_then(|ids| ids.get::<ViewId>(entry.entity.index())).copied();
                if id == entry.id {
                    continue;
                }
                if id.is_none() || entry.id.is_none() {
                    fallbacks.insert(entry.entity, self.orphans.len());
                }
                self.newcomers.push(entry.entity);
                self.orphans.push(place.take());
                self.entries.len -= 1;
            }
        }
        if self.newcomers.len() > self.census.appeared.len() {
            self.newcomers.sort_unstable();
        }
        fallbacks
    }

    /// Gives each newcomer the orphan at the position that `find` names, if it is still there.
    fn adopt(&mut self, store: &Store, mut find: impl FnMut(Entity) -> Option<usize>) {
        self.newcomers.retain(|&entity| {
            let Some(Entry { view, .. }) = find(entity).and_then(|position| self.orphans[position].take()) else {
                return true;
            };
            let id = store.get(entity).copied();
            self.entries.put(Entry { entity, id, view });
            false
        });
    }

    fn make_views(&mut self, world: &World, mut make: impl FnMut(&World, Entity) -> T) {
        let store = world.store();
        let ids = store.column_of::<ViewId>().map(|column| store.column(column));
        // If `make` panics, the next update takes up the rest.
        let mut waiting = scopeguard::guard(&self.newcomers[..], |waiting| {
            for &entity in waiting {
                self.census.forget(entity);
            }
        });
        while let Some((&entity, rest)) = waiting.split_first() {
            let id = ids.and_then(|ids| ids.get(entity.index())).copied();
            let view = make(world, entity);
            self.entries.put(Entry { entity, id, view });
            *waiting = rest;
        }
        ScopeGuard::into_inner(waiting);
    }
}

impl<T, F> Views<T, F> {
    /// The view of an entity that matched at the last update.
    #[inline]
    pub fn get(&self, entity: Entity) -> Option<&T> {
        let block = self.entries.blocks.get(entity.index() / BLOCK)?;
        let entry = block.get(entity.index() % BLOCK)?.as_ref()?;
        (entry.entity == entity).then_some(&entry.view)
    }

    /// As [`get`](Self::get), for writing.
    #[inline]
    pub fn get_mut(&mut self, entity: Entity) -> Option<&mut T> {
        let block = self.entries.blocks.get_mut(entity.index() / BLOCK)?;
        let entry = block.get_mut(entity.index() % BLOCK)?.as_mut()?;
        (entry.entity == entity).then_some(&mut entry.view)
    }

    /// Every view with its entity, ascending.
    pub fn iter(&self) -> impl Iterator<Item = (Entity, &T)> {
        let entries = self.entries.blocks.iter().flatten().flatten();
        entries.map(|entry| (entry.entity, &entry.view))
    }

    /// As [`iter`](Self::iter), for writing.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = (Entity, &mut T)> {
        let entries = self.entries.blocks.iter_mut().flatten().flatten();
        entries.map(|entry| (entry.entity, &mut entry.view))
    }

    /// How many views there are.
    pub fn len(&self) -> usize {
        self.entries.len
    }

    /// Whether there is no view.
    pub fn is_empty(&self) -> bool {
        self.entries.len == 0
    }
}

impl<T> Entries<T> {
    /// The slot must have an entry.
    #[inline]
    fn take(&mut self, slot: usize) -> Option<Entry<T>> {
        self.len -= 1;
        self.blocks[slot / BLOCK][slot % BLOCK].take()
    }

    /// The slot must have none.
    #[inline]
    fn put(&mut self, entry: Entry<T>) {
        let slot = entry.entity.index();
        if self.blocks.get(slot / BLOCK).is_none_or(|block| block.is_empty()) {
            self.open(slot / BLOCK);
        }
        self.blocks[slot / BLOCK][slot % BLOCK] = Some(entry);
        self.len += 1;
    }

    #[cold]
    fn open(&mut self, block: usize) {
        if self.blocks.len() <= block {
            self.blocks.resize_with(block + 1, Box::default);
        }
        self.blocks[block] = std::iter::repeat_with(|| None).take(BLOCK).collect();
    }
}

impl<T, F: Filter> Default for Views<T, F> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T: fmt::Debug, F> fmt::Debug for Views<T, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}
