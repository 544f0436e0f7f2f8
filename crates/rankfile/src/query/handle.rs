//! `Query`, the safe handle. For its lifetime it has its view's access to the values of every
//! entity that its types match; the constructors here are the only source of that.

use std::marker::PhantomData;
use std::ops::RangeBounds;

use super::access::{self, Access};
use super::scope::{Scope, Set};
use super::walk::{Matcher, Position};
use super::{Fetch, Filter, Iter, ReadView, SliceView, Source, UnseenChanges, View, With, Without};
use crate::base::bits::{BLOCK, Found, bit};
use crate::base::name::bare_name;
use crate::derived::value_index;
use crate::storage::Store;
use crate::{DescriptorId, Entity, Error, Group, Indexed};

/// The entities that match the view `V` and the filter `F`, in ascending order.
///
/// Get one from [`World::query`](crate::World::query) or [`World::read`](crate::World::read), or
/// as a system's parameter. Disabled entities are passed over unless asked for.
///
/// ```
/// # use rankfile::prelude::*;
/// # #[derive(Component, Clone, serde::Serialize, serde::Deserialize)] struct Pos(f32);
/// # #[derive(Component, Clone, serde::Serialize, serde::Deserialize)] struct Vel(f32);
/// # #[derive(Component, Clone, serde::Serialize, serde::Deserialize)] struct Frozen;
/// let mut world = World::new();
/// let ball = world.spawn((Pos(0.0), Vel(2.0)));
/// world.spawn((Pos(0.0), Vel(2.0), Frozen));
///
/// // `for_each` is the fast form: whole blocks run vectorised.
/// world.query::<(&mut Pos, &Vel)>().without::<Frozen>().for_each(|(pos, vel)| pos.0 += vel.0);
///
/// for (entity, pos) in world.read::<(Entity, &Pos)>() {
///     assert_eq!(pos.0, if entity == ball { 2.0 } else { 0.0 });
/// }
/// ```
#[must_use = "a query does nothing until it is used"]
pub struct Query<'w, V: View, F: Filter = ()> {
    pub(super) matcher: Matcher<'w, V::Fetch, F::Fetch>,
    generations: &'w [std::num::NonZeroU32],
    view: PhantomData<fn() -> V>,
}

const fn no_changes<T: Fetch>() {
    assert!(
        !T::READS_CHANGES,
        "`Changed` works only in the type of a system's `Query` parameter"
    );
}

impl<'w, V: View, F: Filter> Query<'w, V, F> {
    /// # Safety
    /// `V` must have passed `access::check`, nothing else may use its access for `'w`, and if it
    /// writes, the derived data must not be stale, or `find` would read the columns.
    #[inline(always)]
    pub(super) unsafe fn new(source: Source<'w>, scope: Scope<'w>) -> Self {
        Self {
            matcher: Matcher::new(source, scope),
            generations: source.store.slots().generations(),
            view: PhantomData,
        }
    }

    /// # Safety
    /// As for `new`.
    #[inline(always)]
    unsafe fn over(store: &'w Store) -> Self {
        const { no_changes::<(V::Fetch, F::Fetch)>() };
        // SAFETY: the same contract.
        unsafe { Self::new(Source { store, unseen: &[] }, Scope::new(store)) }
    }

    /// A system's query, with the unseen changes of each component under `Changed`.
    ///
    /// # Safety
    /// As for `new`.
    #[inline(always)]
    pub(crate) unsafe fn for_system(store: &'w Store, unseen: &'w [UnseenChanges]) -> Self {
        // SAFETY: the same contract.
        unsafe { Self::new(Source { store, unseen }, Scope::new(store)) }
    }

    #[inline(always)]
    pub(crate) fn shared(store: &'w Store) -> Self
    where
        V: ReadView,
    {
        // SAFETY: the view only reads. Queries that write keep their `&Store` to themselves, and no
        // system is lent the world beside one.
        unsafe { Self::over(store) }
    }

    #[inline(always)]
    pub(crate) fn exclusive(store: &'w mut Store) -> Result<Self, Error> {
        access::check::<V::Fetch, V>()?;
        store.refresh_derived();
        // SAFETY: the view is checked and the store is ours alone.
        Ok(unsafe { Self::over(store) })
    }

    pub(crate) fn pair<B: View>(store: &'w mut Store) -> Result<(Self, Query<'w, B>), Error> {
        access::check::<V::Fetch, V>()?;
        access::check::<B::Fetch, B>()?;
        if access::overlap::<V::Fetch, B::Fetch>(0).is_some()
            && let Some(subject) = Access::of::<V::Fetch>().conflict(&Access::of::<B::Fetch>())
        {
            return Err(Error::Conflict {
                data: (subject.name)(),
                first: bare_name::<V>(),
                second: bare_name::<B>(),
            });
        }
        store.refresh_derived();
        // SAFETY: both views are checked, they do not conflict, and the store is ours alone.
        Ok(unsafe { (Self::over(store), Query::over(store)) })
    }

    /// For tables, indexes and names only: another query may be writing the values.
    pub(crate) fn store(&self) -> &'w Store {
        self.matcher.source.store
    }

    #[inline(always)]
    fn narrow(mut self, set: Set<'w>) -> Self {
        self.matcher.scope.narrow(set);
        self
    }

    #[inline(always)]
    fn filter<G: Filter>(self) -> Query<'w, V, (F, G)> {
        const { no_changes::<G::Fetch>() };
        let Matcher {
            source,
            view,
            filter,
            scope,
        } = self.matcher;
        Query {
            matcher: Matcher {
                source,
                view,
                filter: (filter, G::Fetch::state(source)),
                scope,
            },
            generations: self.generations,
            view: PhantomData,
        }
    }

    /// Keeps the entities that have the component `G`, or that match the filter `G`.
    #[inline(always)]
    pub fn with<G: Filter>(self) -> Query<'w, V, (F, With<G>)> {
        self.filter()
    }

    /// Keeps the entities that lack the component `G`, or that do not match the filter `G`.
    #[inline(always)]
    pub fn without<G: Filter>(self) -> Query<'w, V, (F, Without<G>)> {
        self.filter()
    }

    /// Keeps the entities that have the component of this name: none, if the world knows no such name.
    pub fn with_named(self, component: &str) -> Self {
        let set = Set::holders(self.store(), self.store().component_called(component));
        self.narrow(set)
    }

    /// Keeps the entities that lack the component of this name.
    pub fn without_named(self, component: &str) -> Self {
        let store = self.store();
        match self.store().component_called(component) {
            Some(column) => self.narrow(Set::NonHolders(store.column(column).table())),
            None => self,
        }
    }

    /// Keeps the entities in a group.
    #[inline]
    pub fn in_group(self, group: Group) -> Self {
        let set = Set::group(self.store(), group);
        self.narrow(set)
    }

    /// Keeps the entities in any of several groups. The order is still that of the entities.
    pub fn in_groups(self, groups: impl IntoIterator<Item = Group>) -> Self {
        let set = Set::groups(self.store(), groups.into_iter().collect());
        self.narrow(set)
    }

    /// Keeps the entities built from a descriptor, or from one that extends it: [`IsA`](super::IsA)
    /// for descriptors that have no type.
    pub fn built_from(self, base: DescriptorId) -> Self {
        let set = Set::holders(self.store(), self.store().column_named(base.column_name()));
        self.narrow(set)
    }

    /// Keeps the entities whose indexed component equals `value`.
    #[inline]
    pub fn find<T: Indexed>(self, value: &T) -> Self {
        let found = value_index::find(self.store(), value);
        self.among(found)
    }

    /// Keeps the entities whose indexed component lies in `range`, in entity order.
    pub fn find_range<T: Indexed>(self, range: impl RangeBounds<T>) -> Self {
        let found = value_index::find_range(self.store(), &range);
        self.among(found)
    }

    /// The matching entities whose indexed component lies in `range`: by value, then ascending. The list does not
    /// borrow the query, so [`get_mut`](Self::get_mut) can give each one's item.
    pub fn list_by_value<T: Indexed>(&self, range: impl RangeBounds<T>) -> Vec<Entity> {
        let slots = value_index::list_range(self.store(), &range).into_iter();
        let holders = slots.map(|slot| self.store().slots().entity(slot));
        holders.filter(|&holder| self.contains(holder)).collect()
    }

    #[inline(always)]
    pub(crate) fn among(self, found: Found<'w>) -> Self {
        self.narrow(Set::Found(found))
    }

    /// Matches disabled entities too.
    #[inline]
    pub fn include_disabled(mut self) -> Self {
        self.matcher.scope.include_disabled();
        self
    }

    /// A copy that borrows this query, to narrow or consume while keeping the original.
    #[inline]
    pub fn reborrow(&mut self) -> Query<'_, V, F> {
        // SAFETY: the copy has our access while we are borrowed exclusively.
        unsafe { Query::new(self.matcher.source, self.matcher.scope.clone()) }
    }

    /// Iterates a read-only query.
    #[inline]
    pub fn iter(&self) -> Iter<'_, V, F>
    where
        V: ReadView,
    {
        // SAFETY: reads can be shared.
        unsafe { Iter::new(Matcher::new(self.matcher.source, self.matcher.scope.clone())) }
    }

    /// Iterates a query that may write.
    #[inline]
    pub fn iter_mut(&mut self) -> Iter<'_, V, F> {
        self.reborrow().into_iter()
    }

    /// Visits every item. This is faster than a `for` loop: neighbours run vectorised, with the
    /// widest instructions that the processor has, and with the same results on any.
    #[inline(always)]
    pub fn for_each(self, mut visit: impl FnMut(V::Item<'w>)) {
        // SAFETY: the query has the access, and ends here.
        unsafe { self.matcher.for_each(move |raw| visit(V::assemble(raw))) }
    }

    /// Visits the matches as slices of equal length, at most 64 entities at a time, for SIMD by hand.
    ///
    /// A view `(&mut A, &B)`, or a struct with those fields, gives `(&mut [A], &[B])`.
    ///
    /// ```
    /// # use rankfile::prelude::*;
    /// # #[derive(Component, Clone, serde::Serialize, serde::Deserialize)] struct Heat(f32);
    /// # let mut world = World::new();
    /// world.spawn_batch((0..100).map(|_| Heat(1.0)));
    /// let mut lengths = Vec::new();
    /// world.query::<&mut Heat>().for_each_slice(|heat| lengths.push(heat.len()));
    /// assert_eq!(lengths, [64, 36]);
    /// ```
    #[inline(always)]
    pub fn for_each_slice(self, visit: impl FnMut(<V::Fetch as Fetch>::Run<'w>))
    where
        V: SliceView,
    {
        // SAFETY: the query has the access, and ends here.
        unsafe { self.matcher.walker().for_each_run::<false>(visit) }
    }

    /// As [`for_each_slice`](Self::for_each_slice), but a slice goes on for as long as the entities and their values
    /// are neighbours. It suits a routine that is costly to start, such as an upload or a hand-written vector loop.
    ///
    /// The items and their order are state. **Where the slices are cut is not**: like an address, it may differ after
    /// a restore or a load. So treat every item alike, and use `for_each_slice` for a result per slice.
    ///
    /// ```
    /// # use rankfile::prelude::*;
    /// # #[derive(Component, Clone, serde::Serialize, serde::Deserialize)] struct Heat(f32);
    /// # let mut world = World::new();
    /// world.spawn_batch((0..1000).map(|_| Heat(8.0)));
    /// let mut for_drawing = Vec::new();
    /// world.read::<&Heat>().for_each_run(|heats| for_drawing.extend_from_slice(heats));
    /// assert_eq!(for_drawing.len(), 1000);
    /// ```
    #[inline(always)]
    pub fn for_each_run(self, visit: impl FnMut(<V::Fetch as Fetch>::Run<'w>))
    where
        V: SliceView,
    {
        // SAFETY: the query has the access, and ends here.
        unsafe { self.matcher.walker().for_each_run::<true>(visit) }
    }

    /// How many entities match.
    pub fn count(&self) -> usize {
        self.matcher.walker().count(Position::default())
    }

    /// Whether no entity matches.
    pub fn is_empty(&self) -> bool {
        self.matcher.walker().next_block(&mut Position::default()).is_none()
    }

    /// Whether the entity is alive and matches.
    #[inline(always)]
    pub fn contains(&self, entity: Entity) -> bool {
        self.locate(entity).is_some()
    }

    #[inline(always)]
    fn locate(&self, entity: Entity) -> Option<<V::Fetch as Fetch>::Cell> {
        if self
            .generations
            .get(entity.index())
            .is_none_or(|found| found.get() != entity.generation())
        {
            return None;
        }
        let (word, cell) = self.matcher.walker().candidates(entity.index() / BLOCK);
        (word & bit(entity.index()) != 0).then(|| V::Fetch::skip(cell, entity.index() % BLOCK))
    }

    /// # Safety
    /// For `'a`, which is within `'w`, no other item of this entity may exist if the view writes.
    #[inline(always)]
    unsafe fn item<'a>(&self, entity: Entity) -> Option<V::Item<'a>> {
        let cell = self.locate(entity)?;
        V::Fetch::mark_written(&self.matcher.view, entity.index() / BLOCK);
        // SAFETY: the slot matches, and the caller lends it our access.
        Some(V::assemble(unsafe { V::Fetch::item(cell) }))
    }

    /// One entity's item of a read-only query, if the entity is alive and matches.
    #[inline(always)]
    pub fn get(&self, entity: Entity) -> Option<V::Item<'w>>
    where
        V: ReadView,
    {
        // SAFETY: the view does not write.
        unsafe { self.item(entity) }
    }

    /// One entity's item, if the entity is alive and matches.
    #[inline(always)]
    pub fn get_mut(&mut self, entity: Entity) -> Option<V::Item<'_>> {
        // SAFETY: the item borrows the query exclusively.
        unsafe { self.item(entity) }
    }

    #[inline(always)]
    pub(crate) fn into_item(self, entity: Entity) -> Option<V::Item<'w>> {
        // SAFETY: the query ends here, so this is its only item.
        unsafe { self.item(entity) }
    }

    /// The items of several entities at once.
    ///
    /// # Errors
    /// If one of them is dead, does not match, or is listed twice.
    pub fn get_many_mut<const N: usize>(&mut self, entities: [Entity; N]) -> Result<[V::Item<'_>; N], Error> {
        for (position, &entity) in entities.iter().enumerate() {
            if !self.store().slots().contains(entity) {
                return Err(Error::Dead { action: "get", entity });
            } else if !self.contains(entity) {
                return Err(Error::NoMatch {
                    entity,
                    view: bare_name::<V>(),
                });
            } else if entities[..position].contains(&entity) {
                return Err(Error::Repeated { entity });
            }
        }
        // SAFETY: distinct live handles have distinct slots, and the items borrow the query exclusively.
        Ok(entities.map(|entity| unsafe { self.item(entity) }.expect("it was just matched")))
    }
}

/// A read-only query is cheap to clone, so one that is shared, as in a parallel pass, can still be narrowed:
/// `query.clone().find(&value)`.
impl<V: ReadView, F: Filter> Clone for Query<'_, V, F> {
    #[inline]
    fn clone(&self) -> Self {
        // SAFETY: reads can be shared.
        unsafe { Self::new(self.matcher.source, self.matcher.scope.clone()) }
    }
}

impl<'w, V: View, F: Filter> IntoIterator for Query<'w, V, F> {
    type Item = V::Item<'w>;
    type IntoIter = Iter<'w, V, F>;

    #[inline(always)]
    fn into_iter(self) -> Self::IntoIter {
        // SAFETY: the query hands over its access.
        unsafe { Iter::new(self.matcher) }
    }
}

impl<'a, V: ReadView, F: Filter> IntoIterator for &'a Query<'_, V, F> {
    type Item = V::Item<'a>;
    type IntoIter = Iter<'a, V, F>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<'a, V: View, F: Filter> IntoIterator for &'a mut Query<'_, V, F> {
    type Item = V::Item<'a>;
    type IntoIter = Iter<'a, V, F>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        self.iter_mut()
    }
}

impl<V: View, F: Filter> std::fmt::Debug for Query<'_, V, F> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} with {} matches", bare_name::<Self>(), self.count())
    }
}
