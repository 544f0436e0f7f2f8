//! Iteration one item at a time. Each match is yielded once.

use std::iter::FusedIterator;

use super::walk::{Matcher, Position};
use super::{Fetch, Filter, View};
use crate::base::bits::{BLOCK, cold, pop_lowest};

/// The items of a [`Query`](super::Query), in ascending entity order.
#[must_use = "an iterator does nothing until it is used"]
pub struct Iter<'w, V: View, F: Filter = ()> {
    /// Carries the view's access, for `'w`, to every match that has not been yielded.
    matcher: Matcher<'w, V::Fetch, F::Fetch>,
    position: Position,
    /// The current block. Its matches still to yield are `next..end`, and then those of `word`.
    cell: <V::Fetch as Fetch>::Cell,
    next: usize,
    end: usize,
    word: u64,
}

// SAFETY: the cell points at components, which are `Send` and `Sync`.
unsafe impl<V: View, F: Filter> Send for Iter<'_, V, F> {}
// SAFETY: as above.
unsafe impl<V: View, F: Filter> Sync for Iter<'_, V, F> {}

impl<'w, V: View, F: Filter> Iter<'w, V, F> {
    /// # Safety
    /// For `'w`, the iterator must have the view's access to the values of all matches.
    #[inline(always)]
    pub(super) unsafe fn new(matcher: Matcher<'w, V::Fetch, F::Fetch>) -> Self {
        let cell = V::Fetch::cell(&matcher.view, 0).1;
        Self {
            matcher,
            position: Position::default(),
            cell,
            next: 0,
            end: 0,
            word: 0,
        }
    }

    fn left_in_block(&self) -> usize {
        self.end - self.next + self.word.count_ones() as usize
    }
}

impl<'w, V: View, F: Filter> Iterator for Iter<'w, V, F> {
    type Item = V::Item<'w>;

    /// A full block is a counted loop, which the compiler can unroll; any other goes bit by bit.
    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        if self.next == self.end {
            if self.word == 0 {
                cold();
                let (block, word, cell) = self.matcher.walker().next_block(&mut self.position)?;
                V::Fetch::mark_written(&self.matcher.view, block);
                self.word = word;
                self.cell = cell;
            }
            if self.word == !0 {
                self.next = 0;
                self.end = BLOCK;
                self.word = 0;
            } else {
                self.next = pop_lowest(&mut self.word);
                self.end = self.next + 1;
            }
        }
        let cell = V::Fetch::skip(self.cell, self.next);
        self.next += 1;
        // SAFETY: the slot matches, and is now behind us.
        Some(V::assemble(unsafe { V::Fetch::item(cell) }))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.left_in_block(), None)
    }

    #[inline]
    fn for_each<G: FnMut(Self::Item)>(mut self, mut visit: G) {
        let left = self.left_in_block();
        self.by_ref().take(left).for_each(&mut visit);
        // SAFETY: the iterator has the access, and ends here.
        unsafe {
            self.matcher
                .walker()
                .for_each(self.position, usize::MAX, move |raw| visit(V::assemble(raw)))
        }
    }

    fn count(self) -> usize {
        self.left_in_block() + self.matcher.walker().count(self.position)
    }
}

impl<V: View, F: Filter> FusedIterator for Iter<'_, V, F> {}

impl<V: View, F: Filter> std::fmt::Debug for Iter<'_, V, F> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Iter").finish_non_exhaustive()
    }
}
