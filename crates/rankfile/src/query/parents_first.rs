//! A pass down a forest. It goes through the matches in ascending order, and ahead of each visits those of its
//! ancestors that have not had their turn. A parent's item is found by indexing a table of the matching blocks.

use std::marker::PhantomData;

use super::walk::Position;
use super::{Fetch, Filter, Query, View};
use crate::base::bits::{BLOCK, bit, pop_lowest};
use crate::derived::links::{self, LinkIndex};
use crate::storage::Slots;
use crate::{Entity, Link};

impl<'w, V: View, F: Filter> Query<'w, V, F> {
    /// Visits the matches so that each comes after its parent by the link `L`, and is handed the parent's item.
    ///
    /// ```
    /// # use rankfile::prelude::*;
    /// # #[derive(Component, Clone, serde::Serialize, serde::Deserialize)] struct Local(f32);
    /// # #[derive(Component, Clone, serde::Serialize, serde::Deserialize)] struct Global(f32);
    /// let mut world = World::new();
    /// let tank = world.spawn((Local(10.0), Global(0.0)));
    /// let turret = world.spawn((Local(1.0), Global(0.0), Parent(tank)));
    ///
    /// let places = world.query::<(&Local, &mut Global)>();
    /// places.parents_first::<Parent>().for_each(|(local, global), parent| {
    ///     global.0 = local.0 + parent.map_or(0.0, |(_, above)| above.0);
    /// });
    /// assert_eq!(world.get::<Global>(turret).unwrap().0, 11.0);
    /// ```
    #[inline]
    pub fn parents_first<L: Link<To = Entity>>(self) -> ParentsFirst<'w, V, F, L> {
        ParentsFirst {
            query: self,
            link: PhantomData,
        }
    }
}

/// A query in which parents come before their children, from [`Query::parents_first`].
#[must_use = "a query does nothing until it is used"]
pub struct ParentsFirst<'w, V: View, F: Filter, L> {
    query: Query<'w, V, F>,
    link: PhantomData<fn() -> L>,
}

impl<V: View, F: Filter, L: Link<To = Entity>> ParentsFirst<'_, V, F, L> {
    /// Visits every item once, with its parent's. The parent is `None` for a root, and where it does not match the query.
    ///
    /// The order is ascending, but that an entity's ancestors are brought forward. In a cycle, the entity that is
    /// visited first is given no parent.
    #[inline]
    pub fn for_each(self, mut visit: impl for<'a> FnMut(V::Item<'a>, Option<V::Item<'a>>)) {
        let matcher = &self.query.matcher;
        let Some(index) = links::index_of::<L>(matcher.source.store) else {
            return self.query.for_each(|item| visit(item, None));
        };
        let mut forest = Forest::<V::Fetch> {
            slots: matcher.source.store.slots(),
            first_block: 0,
            blocks: Vec::new(),
        };
        let (walker, mut position) = (matcher.walker(), Position::default());
        while let Some((block, word, cell)) = walker.next_block(&mut position) {
            V::Fetch::mark_written(&matcher.view, block);
            forest.add(block, word, cell);
        }
        forest.for_each(index, |cell, parent| {
            // SAFETY: both slots match, and they differ. The query has the access and ends here, and no item outlives
            // this call, since `visit` takes items of any lifetime.
            let (item, parent) = unsafe { (V::Fetch::item(cell), parent.map(|cell| V::Fetch::item(cell))) };
            visit(V::assemble(item), parent.map(V::assemble));
        });
    }
}

impl<V: View, F: Filter, L> std::fmt::Debug for ParentsFirst<'_, V, F, L> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("ParentsFirst").field(&self.query).finish()
    }
}

#[derive(Clone, Copy)]
struct Block<C> {
    matches: u64,
    /// The slots that were brought forward.
    early: u64,
    cell: C,
}

/// Every block from the first that has a match to the last.
struct Forest<'w, T: Fetch> {
    slots: &'w Slots,
    first_block: usize,
    blocks: Vec<Block<T::Cell>>,
}

impl<T: Fetch> Forest<'_, T> {
    /// Adds a block that lies after all others.
    #[inline]
    fn add(&mut self, block: usize, matches: u64, cell: T::Cell) {
        if self.blocks.is_empty() {
            self.first_block = block;
        }
        let gap = Block {
            matches: 0,
            early: 0,
            cell,
        };
        self.blocks.resize(block - self.first_block, gap);
        self.blocks.push(Block { matches, ..gap });
    }

    /// The block of an entity that is alive and matches.
    #[inline(always)]
    fn block_of(&self, entity: Entity) -> Option<&Block<T::Cell>> {
        let block = self
            .blocks
            .get((entity.index() / BLOCK).wrapping_sub(self.first_block))?;
        (block.matches & bit(entity.index()) != 0 && self.slots.contains(entity)).then_some(block)
    }

    /// Visits the cell of each match, with that of another match or none.
    #[inline(always)]
    fn for_each(&mut self, index: &LinkIndex, mut visit: impl FnMut(T::Cell, Option<T::Cell>)) {
        let mut path = Vec::new();
        for position in 0..self.blocks.len() {
            let Block { matches, early, cell } = self.blocks[position];
            let block = self.first_block + position;
            let parents = index.targets_in_block(block);
            let mut left = matches & !early;
            while left != 0 {
                let offset = pop_lowest(&mut left) % BLOCK;
                let slot = block * BLOCK + offset;
                let Some((parent, above)) = parents[offset].and_then(|it| Some((it.index(), self.block_of(it)?)))
                else {
                    visit(T::skip(cell, offset), None);
                    continue;
                };
                // A slot is brought forward only while a lower one is in turn, so this parent is not the slot itself.
                if parent < slot || above.early & bit(parent) != 0 {
                    visit(T::skip(cell, offset), Some(T::skip(above.cell, parent % BLOCK)));
                    continue;
                }
                let mut above = self.climb(index, slot, &mut path);
                while let Some((_, cell)) = path.pop() {
                    visit(cell, above.replace(cell));
                }
                left &= !self.blocks[position].early;
            }
        }
    }

    /// Lists `start` and its ancestors that have yet to be visited, nearest first, and marks them as brought forward.
    /// Returns the cell of the last one's parent, unless that is in the list.
    #[inline(never)]
    fn climb(&mut self, index: &LinkIndex, start: usize, path: &mut Vec<(usize, T::Cell)>) -> Option<T::Cell> {
        let mut slot = start;
        loop {
            let block = &mut self.blocks[slot / BLOCK - self.first_block];
            block.early |= bit(slot);
            path.push((slot, T::skip(block.cell, slot % BLOCK)));
            let parent = index.target_of(slot)?;
            let above = self.block_of(parent)?;
            slot = parent.index();
            if slot < start || above.early & bit(slot) != 0 {
                let is_cycle = path.iter().any(|&(below, _)| below == slot);
                return (!is_cycle).then(|| T::skip(above.cell, slot % BLOCK));
            }
        }
    }
}
