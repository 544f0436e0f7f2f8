//! Iteration: pages, then blocks, then slots, each ascending, and each slot at most once.

use std::iter::FusedIterator;

use super::scope::Scope;
use super::{Fetch, Filter, Source, View};
use crate::bits::{BLOCK, pop_lowest, runs};

/// Decides which slots a query matches. It makes no reference to any value.
pub(super) struct Matcher<'w, V: Fetch, F: Fetch> {
    pub source: Source<'w>,
    pub view: V::State<'w>,
    pub filter: F::State<'w>,
    pub scope: Scope<'w>,
}

/// How far a walk has come.
#[derive(Clone, Copy, Default)]
pub(super) struct Position {
    next_page: usize,
    /// The blocks still to try in the page before `next_page`.
    blocks: u64,
}

impl<'w, V: Fetch, F: Fetch> Matcher<'w, V, F> {
    #[inline(always)]
    pub fn new(source: Source<'w>, scope: Scope<'w>) -> Self {
        Self { source, view: V::state(source), filter: F::state(source), scope }
    }

    /// The matching slots of a block, among those that are alive or not.
    #[inline(always)]
    pub fn candidates(&self, block: usize) -> (u64, V::Cell) {
        let (word, cell) = V::cell(&self.view, block);
        (word & F::cell(&self.filter, block).0 & self.scope.word(block), cell)
    }

    #[inline(always)]
    pub fn matches(&self, block: usize) -> (u64, V::Cell) {
        let (word, cell) = self.candidates(block);
        (if V::BOUNDED || F::BOUNDED { word } else { word & self.source.store.slots.alive(block) }, cell)
    }

    /// The first page from `page` on that may have a match.
    #[inline]
    fn advance(&self, mut page: usize) -> Option<Position> {
        let pages = self.source.store.slots.blocks().div_ceil(BLOCK);
        while page < pages {
            page = V::next_page(&self.view, page).max(F::next_page(&self.filter, page)).max(self.scope.next_page(page));
            if page >= pages {
                break;
            }
            let blocks = V::summary(&self.view, page) & F::summary(&self.filter, page) & self.scope.summary(page);
            page += 1;
            if blocks != 0 {
                return Some(Position { next_page: page, blocks });
            }
        }
        None
    }

    /// The next block with a match: its number, its word and its cell.
    #[inline(always)]
    pub fn next_block(&self, position: &mut Position) -> Option<(usize, u64, V::Cell)> {
        loop {
            if position.blocks == 0 {
                *position = self.advance(position.next_page)?;
            }
            let block = (position.next_page - 1) * BLOCK + pop_lowest(&mut position.blocks);
            let (word, cell) = self.matches(block);
            if word != 0 {
                return Some((block, word, cell));
            }
        }
    }

    /// As `next_block`, for a caller that will hand out the values.
    #[inline(always)]
    fn open_block(&self, position: &mut Position) -> Option<(u64, V::Cell)> {
        let (block, word, cell) = self.next_block(position)?;
        V::touch(&self.view, block);
        Some((word, cell))
    }

    pub fn count(&self, mut position: Position) -> usize {
        std::iter::from_fn(|| self.next_block(&mut position)).map(|(_, word, _)| word.count_ones() as usize).sum()
    }

    /// Visits the matches of the blocks from `position` on and below `end`, in the best code that
    /// the processor can run. Wider vectors change no float result: Rust neither reorders nor fuses.
    ///
    /// # Safety
    /// For `'a`, the caller must have the view's access to the values of those matches.
    #[inline(always)]
    pub unsafe fn for_each<'a>(&self, position: Position, end: usize, visit: impl FnMut(V::Item<'a>)) {
        // SAFETY: the same contract, and the features are there.
        unsafe {
            #[cfg(target_arch = "x86_64")]
            if is_wide() {
                return self.for_each_wide(position, end, visit);
            }
            self.walk::<false>(position, end, visit);
        }
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
    unsafe fn for_each_wide<'a>(&self, position: Position, end: usize, visit: impl FnMut(V::Item<'a>)) {
        // SAFETY: the contract of `for_each`, in a function that has AVX2.
        unsafe { self.walk::<true>(position, end, visit) }
    }

    #[inline(always)]
    unsafe fn walk<'a, const WIDE: bool>(
        &self,
        mut position: Position,
        end: usize,
        mut visit: impl FnMut(V::Item<'a>),
    ) {
        while let Some((block, mut word, cell)) = self.next_block(&mut position) {
            if block >= end {
                break;
            }
            V::touch(&self.view, block);
            // SAFETY: every slot passed on is a set bit of `word`, and is passed once.
            unsafe {
                if word == !0 {
                    V::kernel::<BLOCK, WIDE>(cell, &mut visit);
                    continue;
                }
                // Runs pay off only where they are long: short ones cost more in branches.
                if WIDE && (word & !(word << 1)).count_ones() * 6 <= word.count_ones() {
                    for run in runs(word) {
                        let mut at = run.start;
                        while at + 8 <= run.end {
                            V::kernel::<8, WIDE>(V::skip(cell, at), &mut visit);
                            at += 8;
                        }
                        if at + 4 <= run.end {
                            V::kernel::<4, WIDE>(V::skip(cell, at), &mut visit);
                            at += 4;
                        }
                        // At most three are left; the bound keeps the compiler from vectorising.
                        for at in (at..run.end).take(3) {
                            visit(V::item(V::skip(cell, at)));
                        }
                    }
                    continue;
                }
                while word != 0 {
                    visit(V::item(V::skip(cell, pop_lowest(&mut word))));
                }
            }
        }
    }

    /// Visits the matches as runs of neighbours.
    ///
    /// # Safety
    /// As for `for_each`.
    #[inline(always)]
    pub unsafe fn for_each_run<'a>(&self, visit: impl FnMut(V::Run<'a>)) {
        #[inline(always)]
        unsafe fn walk<'a, V: Fetch, F: Fetch>(matcher: &Matcher<'_, V, F>, mut visit: impl FnMut(V::Run<'a>)) {
            let mut position = Position::default();
            while let Some((word, cell)) = matcher.open_block(&mut position) {
                // SAFETY: each run is made of set bits of `word`, and runs do not overlap.
                unsafe {
                    if word == !0 {
                        visit(V::run(cell, BLOCK));
                    } else {
                        for run in runs(word) {
                            visit(V::run(V::skip(cell, run.start), run.len()));
                        }
                    }
                }
            }
        }

        #[cfg(target_arch = "x86_64")]
        #[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
        unsafe fn wide<'a, V: Fetch, F: Fetch>(matcher: &Matcher<'_, V, F>, visit: impl FnMut(V::Run<'a>)) {
            // SAFETY: the same contract.
            unsafe { walk(matcher, visit) }
        }

        // SAFETY: the same contract, and the features are there.
        unsafe {
            #[cfg(target_arch = "x86_64")]
            if is_wide() {
                return wide(self, visit);
            }
            walk(self, visit);
        }
    }
}

impl Position {
    /// Starts a walk at `block`.
    pub fn at(block: usize) -> Self {
        Self { next_page: block / BLOCK + 1, blocks: !0 << (block % BLOCK) }
    }
}

#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn is_wide() -> bool {
    is_x86_feature_detected!("avx2")
        && is_x86_feature_detected!("bmi1")
        && is_x86_feature_detected!("bmi2")
        && is_x86_feature_detected!("popcnt")
}

/// The items of a [`Query`](super::Query), in ascending entity order.
#[must_use = "an iterator does nothing until it is used"]
pub struct Iter<'w, V: View, F: Filter = ()> {
    /// Carries the view's access, for `'w`, to every match that has not been yielded.
    matcher: Matcher<'w, V::Fetch, F::Fetch>,
    position: Position,
    /// The matches still to yield in the current block.
    word: u64,
    cell: <V::Fetch as Fetch>::Cell,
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
        Self { matcher, position: Position::default(), word: 0, cell }
    }
}

impl<'w, V: View, F: Filter> Iterator for Iter<'w, V, F> {
    type Item = V::Item<'w>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        if self.word == 0 {
            (self.word, self.cell) = self.matcher.open_block(&mut self.position)?;
        }
        let cell = V::Fetch::skip(self.cell, pop_lowest(&mut self.word));
        // SAFETY: the slot matches, and its bit is now clear, so it is yielded once.
        Some(V::assemble(unsafe { V::Fetch::item(cell) }))
    }

    #[inline]
    fn for_each<G: FnMut(Self::Item)>(mut self, mut visit: G) {
        while self.word != 0 {
            visit(self.next().expect("the current block has a match"));
        }
        // SAFETY: the iterator has the access, and ends here.
        unsafe { self.matcher.for_each(self.position, usize::MAX, move |raw| visit(V::assemble(raw))) }
    }

    fn count(self) -> usize {
        self.word.count_ones() as usize + self.matcher.count(self.position)
    }
}

impl<V: View, F: Filter> FusedIterator for Iter<'_, V, F> {}
