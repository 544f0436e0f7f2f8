//! Finding matches: pages, then blocks, each ascending and each at most once. No value is reached here.
#![forbid(unsafe_code)]

use super::scope::{Scope, Sets};
use super::{Fetch, Source};
use crate::base::bits::{BLOCK, bit, cold, pop_lowest};
use crate::storage::Slots;

/// What a query is made of.
pub(super) struct Matcher<'w, V: Fetch, F: Fetch> {
    pub source: Source<'w>,
    pub view: V::State<'w>,
    pub filter: F::State<'w>,
    pub scope: Scope<'w>,
}

impl<'w, V: Fetch, F: Fetch> Matcher<'w, V, F> {
    #[inline(always)]
    pub fn new(source: Source<'w>, scope: Scope<'w>) -> Self {
        Self {
            source,
            view: V::state(source),
            filter: F::state(source),
            scope,
        }
    }

    #[inline(always)]
    pub fn walker(&self) -> Walker<'_, 'w, V, F> {
        Walker {
            slots: self.source.store.slots(),
            view: self.view,
            filter: self.filter,
            sets: self.scope.sets(),
        }
    }
}

/// A matcher by value. Calls get a copy, never an address, so loops keep their state in registers.
pub(super) struct Walker<'a, 'w, V: Fetch, F: Fetch> {
    pub slots: &'w Slots,
    pub view: V::State<'w>,
    filter: F::State<'w>,
    pub sets: Sets<'a>,
}

impl<V: Fetch, F: Fetch> Clone for Walker<'_, '_, V, F> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<V: Fetch, F: Fetch> Copy for Walker<'_, '_, V, F> {}

/// How far a walk has come.
#[derive(Clone, Copy, Default)]
pub(super) struct Position {
    next_page: usize,
    /// The blocks still to try in the page before `next_page`.
    blocks: u64,
    /// How many entries of the scope's list lie behind.
    listed: usize,
}

impl Position {
    /// Starts a walk at `block`.
    pub fn at(block: usize) -> Self {
        Self {
            next_page: block / BLOCK + 1,
            blocks: !0 << (block % BLOCK),
            listed: 0,
        }
    }
}

impl<V: Fetch, F: Fetch> Walker<'_, '_, V, F> {
    /// The matching slots of a block, whether or not they are alive.
    #[inline(always)]
    pub fn candidates(self, block: usize) -> (u64, V::Cell) {
        let (word, cell) = V::cell(&self.view, block);
        (word & F::cell(&self.filter, block).0 & self.sets.word(block), cell)
    }

    /// The matching slots of a block that are alive.
    #[inline(always)]
    pub fn matches(self, block: usize) -> (u64, V::Cell) {
        let (word, cell) = self.candidates(block);
        if V::BOUNDED || F::BOUNDED {
            (word, cell)
        } else {
            (word & self.slots.alive(block), cell)
        }
    }

    #[inline(always)]
    fn pages(self) -> usize {
        self.slots.blocks().div_ceil(BLOCK)
    }

    /// Whether a walk is known to have no block left.
    #[inline(always)]
    pub fn has_ended(self, position: &Position) -> bool {
        position.blocks == 0 && position.next_page >= self.pages() && !self.follows_a_list()
    }

    #[inline(never)]
    fn advance_out_of_line(self, page: usize) -> Position {
        self.advance(page)
    }

    /// The first page from `page` on that may have a match. It has no blocks if there is none.
    #[inline(always)]
    fn advance(self, mut page: usize) -> Position {
        let pages = self.pages();
        while page < pages {
            page = V::next_page(&self.view, page)
                .max(F::next_page(&self.filter, page))
                .max(self.sets.next_page(page));
            if page >= pages {
                break;
            }
            let blocks = V::summary(&self.view, page) & F::summary(&self.filter, page) & self.sets.summary(page);
            page += 1;
            if blocks != 0 {
                return Position {
                    next_page: page,
                    blocks,
                    listed: 0,
                };
            }
        }
        Position {
            next_page: pages,
            blocks: 0,
            listed: 0,
        }
    }

    pub fn follows_a_list(self) -> bool {
        self.sets.list.is_some()
    }

    /// Takes the blocks that are still to try in the current page, or else in the next that may have a match.
    /// A walk that follows a list goes on to no further page.
    #[inline(always)]
    pub fn next_page(self, position: &mut Position) -> Option<(usize, u64)> {
        if position.blocks == 0 && !self.follows_a_list() {
            *position = self.advance(position.next_page);
        }
        (position.blocks != 0).then(|| (position.next_page - 1, std::mem::take(&mut position.blocks)))
    }

    /// The next block with a match: its number, its word and its cell.
    #[inline(always)]
    pub fn next_block(self, position: &mut Position) -> Option<(usize, u64, V::Cell)> {
        loop {
            if position.blocks == 0 {
                if let Some(list) = self.sets.list {
                    return self.next_listed(list, position);
                }
                cold();
                // A copy made field by field lives only on this cold path. Passing `self` would keep it in memory.
                let Self {
                    slots,
                    view,
                    filter,
                    sets,
                } = self;
                *position = Self {
                    slots,
                    view,
                    filter,
                    sets,
                }
                .advance_out_of_line(position.next_page);
                if position.blocks == 0 {
                    return None;
                }
            }
            let block = (position.next_page - 1) * BLOCK + pop_lowest(&mut position.blocks);
            let (word, cell) = self.matches(block);
            if word != 0 {
                return Some((block, word, cell));
            }
        }
    }

    /// As `next_block`, among the blocks of a list.
    #[inline(always)]
    fn next_listed(mut self, list: &[u32], position: &mut Position) -> Option<(usize, u64, V::Cell)> {
        self.sets.list = None;
        while let Some(&first) = list.get(position.listed) {
            let (block, mut listed) = (first as usize / BLOCK, bit(first as usize));
            position.listed += 1;
            while let Some(&next) = list.get(position.listed)
                && next as usize / BLOCK == block
            {
                listed |= bit(next as usize);
                position.listed += 1;
            }
            let (word, cell) = self.matches(block);
            // A walk that started within a page has been through that page already.
            if word & listed != 0 && block >= position.next_page * BLOCK {
                return Some((block, word & listed, cell));
            }
        }
        None
    }

    pub fn count(self, mut position: Position) -> usize {
        std::iter::from_fn(|| self.next_block(&mut position))
            .map(|(_, word, _)| word.count_ones() as usize)
            .sum()
    }
}
