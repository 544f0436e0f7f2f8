//! `Space`, which finds entities by place. It reads every point of its component, and nothing else of any value.
#![forbid(unsafe_code)]

use std::fmt;
use std::marker::PhantomData;
use std::ops::Range;
use std::sync::Arc;

use super::{Filter, Query, View};
use crate::base::name::bare_name;
use crate::derived::space::{Hits, Index, Nearest, SpatialIndex};
use crate::error::or_panic;
use crate::registry::builtin::DISABLED;
use crate::registry::{Point, info_of};
use crate::storage::{Column, ColumnId, ComponentInfo, Store};
use crate::{Component, Entity, Error, Spatial, ValueError};

/// Finds the entities that hold the [`Spatial`] component `P` by where they are.
///
/// Get one from [`World::space`](crate::World::space), or as a system's parameter. It sees every earlier write, and
/// conflicts with any query that writes `P`. Results depend on the present state alone, and borrow nothing.
/// Disabled entities are passed over, and so is any whose point has a coordinate that is NaN or infinite.
///
/// ```
/// # use rankfile::prelude::*;
/// #[derive(Component, Clone, serde::Serialize, serde::Deserialize)]
/// #[component(space(x, y))]
/// struct Pos { x: f32, y: f32 }
///
/// let mut world = World::new();
/// let [far, near, _] = [5.0, 1.0, 9.0].map(|x| world.spawn(Pos { x, y: 0.0 }));
///
/// let space = world.space::<Pos>();
/// assert!(space.within([0.0, 0.0], 5.0).eq([far, near]));
/// assert!(space.nearest([0.0, 0.0], 2).eq([near, far]));
/// ```
pub struct Space<'w, P: Spatial = [f64; 3]> {
    store: &'w Store,
    /// `None` if the world has not met the component.
    source: Option<(&'w SpatialIndex, &'w Column)>,
    index: Held<'w>,
    /// Without one, the enabled entities match.
    query: Option<&'w dyn Matches>,
    component: PhantomData<fn() -> P>,
}

/// A narrowed space borrows the index, so that threads which each make one do not contend for its count.
enum Held<'w> {
    Counted(Arc<Index>),
    Borrowed(&'w Index),
}

/// A query without its types.
trait Matches: Sync {
    fn matches(&self, entity: Entity) -> bool;
}

impl<V: View, F: Filter> Matches for Query<'_, V, F> {
    fn matches(&self, entity: Entity) -> bool {
        self.contains(entity)
    }
}

/// A result. Up to `N` entities need no allocation. A `SmallVec` would be copied whole on its way to the loop.
struct Entities<const N: usize> {
    few: [Option<Entity>; N],
    many: Vec<Entity>,
    left: Range<usize>,
}

impl<const N: usize> Entities<N> {
    #[inline(always)]
    fn new(entities: impl Iterator<Item = Entity>, at_most: usize) -> Self {
        let mut all = Self {
            few: [None; N],
            many: Vec::new(),
            left: 0..0,
        };
        if at_most > N {
            all.many = entities.collect();
            all.left.end = all.many.len();
            return all;
        }
        for (place, entity) in all.few.iter_mut().zip(entities) {
            *place = Some(entity);
            all.left.end += 1;
        }
        all
    }
}

impl<const N: usize> Iterator for Entities<N> {
    type Item = Entity;

    #[inline]
    fn next(&mut self) -> Option<Entity> {
        let position = self.left.next()?;
        self.many.get(position).copied().or(self.few[position % N])
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.left.size_hint()
    }
}

impl<const N: usize> ExactSizeIterator for Entities<N> {}

impl<'w, P: Spatial + Component> Space<'w, P> {
    /// Nobody may write `P` during `'w`.
    #[track_caller]
    pub(crate) fn of_type(store: &'w Store) -> Self {
        or_panic(Self::new(store, store.column_of::<P>(), info_of::<P>))
    }
}

impl<'w, P: Spatial> Space<'w, P> {
    /// `info` describes the component, in case the store has no index of it. Nobody may write it during `'w`.
    pub(crate) fn new(
        store: &'w Store,
        column: Option<ColumnId>,
        info: impl FnOnce() -> Result<Arc<ComponentInfo>, Error>,
    ) -> Result<Self, Error> {
        let source = column.and_then(|column| Some((SpatialIndex::of(store, column)?, store.column(column))));
        let index = match source {
            Some((index, column)) => index.current(store, column),
            None => {
                let info = info()?;
                let lazy = info.lazy_derived.as_ref().map(|new| new(info.name));
                let index = lazy.as_ref().and_then(|lazy| lazy.downcast::<SpatialIndex>());
                let index = index.ok_or_else(|| Error::Value {
                    what: format!("component `{}`", info.name),
                    cause: ValueError::new("it is not indexed by place: add `#[component(space(x, y))]` to its type"),
                })?;
                index.current(store, Column::empty())
            }
        };
        Ok(Self {
            store,
            source,
            index: Held::Counted(index),
            query: None,
            component: PhantomData,
        })
    }

    #[inline(always)]
    fn index(&self) -> &Index {
        match &self.index {
            Held::Counted(index) => index,
            Held::Borrowed(index) => index,
        }
    }

    /// The same space with only the entities that match a query, which also decides about disabled ones. It costs
    /// nothing to make. The query takes the place of any earlier one, and may be one that writes.
    ///
    /// ```
    /// # use rankfile::{Space, prelude::*};
    /// # #[derive(Component, Clone, serde::Serialize, serde::Deserialize)] #[component(space(0, 1))] struct Pos(f32, f32);
    /// # #[derive(Component, Clone, serde::Serialize, serde::Deserialize)] struct Health(i32);
    /// fn explode(space: Space<Pos>, mut living: Query<&mut Health>) {
    ///     for victim in space.among(&living).within([0.0, 0.0], 3.0) {
    ///         living.get_mut(victim).unwrap().0 -= 10;
    ///     }
    /// }
    /// ```
    #[inline]
    pub fn among<'a, V: View, F: Filter>(&'a self, query: &'a Query<'_, V, F>) -> Space<'a, P> {
        Space {
            store: self.store,
            source: self.source,
            index: Held::Borrowed(self.index()),
            query: Some(query),
            component: PhantomData,
        }
    }

    #[inline(always)]
    fn matches(&self, slot: usize) -> bool {
        match self.query {
            Some(query) => query.matches(self.store.slots().entity(slot)),
            None => !self.store.has(DISABLED, slot),
        }
    }

    #[inline(always)]
    fn matches_all(&self) -> bool {
        self.query.is_none() && self.store.column(DISABLED).table().is_empty()
    }

    /// The entities that `search` finds, and that match.
    #[inline(always)]
    fn matching(&self, search: impl FnOnce(&Index, &mut Hits)) -> Entities<32> {
        let mut hits = Hits::new();
        search(self.index(), &mut hits);
        let (slots, matches_all) = (hits.sorted(), self.matches_all());
        let found = slots.iter().map(|&slot| slot as usize);
        let found = found.filter(|&slot| matches_all || self.matches(slot));
        Entities::new(found.map(|slot| self.store.slots().entity(slot)), slots.len())
    }

    /// The entities whose [squared distance](Self::distance_squared) from `centre` is at most `radius * radius`,
    /// ascending. There are none if the radius is negative or NaN, or the centre is not finite.
    #[inline]
    pub fn within(&self, centre: P::Point, radius: f64) -> impl ExactSizeIterator<Item = Entity> + use<P> {
        self.matching(|index, hits| index.within(centre.solid(), radius, hits))
    }

    /// The entities from `min` to `max` on every axis, both included, ascending. On a torus the box may reach over an
    /// edge. There are none if a coordinate of `min` is above that of `max`, or either is NaN.
    pub fn in_box(&self, min: P::Point, max: P::Point) -> impl ExactSizeIterator<Item = Entity> + use<P> {
        self.matching(|index, hits| index.in_box(min.solid(), max.solid(), hits, |_| true))
    }

    /// As [`in_box`](Self::in_box), for a region of any shape within the box. `keep` is given [wrapped](Self::wrap)
    /// points, in no fixed order, so its answer must follow from the point alone.
    pub fn in_region<K: Fn(P::Point) -> bool>(
        &self,
        min: P::Point,
        max: P::Point,
        keep: K,
    ) -> impl ExactSizeIterator<Item = Entity> + use<P, K> {
        let keep = |point| keep(Point::from_solid(point));
        self.matching(|index, hits| index.in_box(min.solid(), max.solid(), hits, keep))
    }

    /// The `count` entities nearest to `centre`, or all if there are fewer: by distance, then ascending.
    /// An entity that lies on the centre is among them.
    #[inline]
    pub fn nearest(&self, centre: P::Point, count: usize) -> impl ExactSizeIterator<Item = Entity> + use<P> {
        self.nearest_within(centre, f64::INFINITY, count)
    }

    /// As [`nearest`](Self::nearest), among the entities [`within`](Self::within) a radius. It looks no further, and
    /// so is faster where few entities match.
    pub fn nearest_within(
        &self,
        centre: P::Point,
        radius: f64,
        count: usize,
    ) -> impl ExactSizeIterator<Item = Entity> + use<P> {
        let matches = |slot| self.matches(slot);
        let mut nearest = Nearest::new(count, radius, (!self.matches_all()).then_some(&matches));
        self.index().nearest(centre.solid(), &mut nearest);
        let entities = nearest.slots().map(|slot| self.store.slots().entity(slot));
        Entities::<8>::new(entities, count)
    }

    /// Every two entities that lie within `radius` of each other, once, the lower first. The pairs ascend, and are
    /// found as they are asked for.
    pub fn pairs(&self, radius: f64) -> impl Iterator<Item = (Entity, Entity)> {
        let slots = self.source.into_iter().flat_map(|(_, column)| column.table().slots());
        slots.filter(|&slot| self.matches(slot)).flat_map(move |slot| {
            let first = self.store.slots().entity(slot);
            let near = self.within(self.point_of(first).expect("the slot has a value"), radius);
            near.filter(move |second| second.index() > slot)
                .map(move |second| (first, second))
        })
    }

    /// The point that an entity's component gives, if the entity is alive and has one. It need not match.
    pub fn point_of(&self, entity: Entity) -> Option<P::Point> {
        let (index, column) = self.source.filter(|_| self.store.contains(entity))?;
        index.point(column, entity.index()).map(Point::from_solid)
    }

    /// The length of each of the two or three axes. It is infinite unless
    /// [`World::set_torus`](crate::World::set_torus) has made the axis wrap.
    pub fn size(&self) -> &[f64] {
        self.index().size()
    }

    /// The same place, with each coordinate that wraps at least 0 and less than the length of its axis.
    #[inline]
    pub fn wrap(&self, point: P::Point) -> P::Point {
        Point::from_solid(self.index().wrap(point.solid()))
    }

    /// The shortest way from one point to another: `to - from`, unless it is shorter to go round the torus.
    #[inline]
    pub fn offset(&self, from: P::Point, to: P::Point) -> P::Point {
        Point::from_solid(self.index().offset(from.solid(), to.solid()))
    }

    /// The squares of the [`offset`](Self::offset), summed in the order x, y, z. Every search goes by this.
    #[inline]
    pub fn distance_squared(&self, from: P::Point, to: P::Point) -> f64 {
        self.index().distance_squared(from.solid(), to.solid())
    }
}

impl<P: Spatial> fmt::Debug for Space<'_, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of size {:?}", bare_name::<Self>(), self.size())
    }
}
