//! Narrowing a query to the holders of a link. It reads the link's index, and none of its values.
#![forbid(unsafe_code)]

use super::{Filter, Query, View};
use crate::base::bits::Found;
use crate::derived::links::{self, order};
use crate::{Entity, Link, OrderedLink};

impl<'w, V: View, F: Filter> Query<'w, V, F> {
    /// Keeps the entities whose link `L` points at `target`. Finding them takes constant time.
    #[inline]
    pub fn linked<L: Link>(self, target: Entity) -> Self {
        let index = links::index_of::<L>(self.store());
        self.among(index.map_or(Found::NOBODY, |index| index.found(target)))
    }

    /// The matching entities whose link `L` points at `target`, in the target's order. The list does not borrow the
    /// query, so [`get_mut`](Self::get_mut) can give each one's item.
    pub fn linked_in_order<L: OrderedLink>(&self, target: Entity) -> Vec<Entity> {
        let store = self.store();
        let holders = order::holders(store, store.column_of::<L>(), target);
        holders.filter(|&holder| self.contains(holder)).collect()
    }
}
