//! The ways to get a query from a world, and the one pass that fills its commands.

use std::ops::RangeBounds;

use crate::error::or_panic;
use crate::{Commands, Entity, Error, Filter, Indexed, Parent, Query, ReadView, TypeName, View, World};

impl World {
    /// A query that may write.
    ///
    /// # Panics
    /// Where [`try_query`](Self::try_query) fails.
    #[inline(always)]
    #[track_caller]
    pub fn query<V: View>(&mut self) -> Query<'_, V> {
        or_panic(self.try_query())
    }

    /// A query that may write.
    ///
    /// # Errors
    /// If the view writes a component and borrows it a second time.
    #[inline(always)]
    pub fn try_query<V: View>(&mut self) -> Result<Query<'_, V>, Error> {
        Query::exclusive(self.store_mut())
    }

    /// A query that only reads. Any number can be held at once.
    #[inline(always)]
    pub fn read<V: ReadView>(&self) -> Query<'_, V> {
        Query::shared(self.store())
    }

    /// Two queries side by side, so that a loop over one can look into the other.
    ///
    /// ```
    /// # use rankfile::prelude::*;
    /// # #[derive(Component, Clone, serde::Serialize, serde::Deserialize)] struct Pos(f32);
    /// # #[derive(Component, Clone, serde::Serialize, serde::Deserialize)] struct Follows(Entity);
    /// let mut world = World::new();
    /// let leader = world.spawn(Pos(5.0));
    /// let follower = world.spawn((Pos(0.0), Follows(leader)));
    ///
    /// let (followers, leaders) = world.query_pair::<(&mut Pos, &Follows), (&Pos, Without<Follows>)>()?;
    /// for (pos, follows) in followers {
    ///     if let Some((target, _)) = leaders.get(follows.0) {
    ///         pos.0 = target.0;
    ///     }
    /// }
    /// assert_eq!(world.get::<Pos>(follower).unwrap().0, 5.0);
    /// # Ok::<(), rankfile::Error>(())
    /// ```
    ///
    /// # Errors
    /// If one view writes a component that the other could reach in the same entity.
    pub fn query_pair<A: View, B: View>(&mut self) -> Result<(Query<'_, A>, Query<'_, B>), Error> {
        Query::pair(self.store_mut())
    }

    /// One entity's item, if the entity is alive and matches; it may be disabled.
    ///
    /// # Panics
    /// Where [`try_query`](Self::try_query) fails.
    #[inline]
    #[track_caller]
    pub fn query_one<V: View>(&mut self, entity: Entity) -> Option<V::Item<'_>> {
        self.query::<V>().include_disabled().into_item(entity)
    }

    /// The entities whose indexed component equals `value`. To get their components in the same
    /// pass, use [`Query::find`].
    pub fn find<T: Indexed>(&self, value: &T) -> Query<'_, Entity> {
        self.read().find(value)
    }

    /// The entities whose indexed component lies in `range`, in entity order.
    pub fn find_range<T: Indexed>(&self, range: impl RangeBounds<T>) -> Query<'_, Entity> {
        self.read().find_range(range)
    }

    /// The entities whose type name starts with `base`. For an exact name, use [`find`](Self::find).
    pub fn find_derived(&self, base: &TypeName) -> Query<'_, Entity> {
        self.read().find_derived(base)
    }

    /// The entity's children, ascending.
    pub fn children(&self, parent: Entity) -> Query<'_, Entity> {
        self.linked::<Parent>(parent)
    }
}

impl<'w, V: View, F: Filter> Query<'w, V, F> {
    /// As [`par_for_each`](Self::par_for_each), with commands. They, and the events sent through
    /// them, join `commands` in the order in which a serial pass would have queued them.
    pub fn par_for_each_with(self, commands: &mut Commands, visit: impl Fn(V::Item<'w>, &mut Commands) + Sync) {
        for mut part in self.par_blocks(Commands::new, |part, item| visit(item, part)) {
            commands.append(&mut part);
        }
    }
}
