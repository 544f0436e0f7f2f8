//! The matches of a repeated pass as a ready-made list, which spares it finding and classifying each block.
//!
//! Invariant: from its `REPEATS`th pass in one layout on, an entry of the cache holds exactly that pass's matches.

use std::any::TypeId;
use std::ops::Deref;
use std::sync::MutexGuard;

use super::Fetch;
use super::scan::Scan;
use super::walk::{Position, Walker};
use crate::base::bits::{BLOCK, bit, mix, type_key};
use crate::storage::{AnyBox, AnyRuns, CacheEntry, PassKey, Store};

/// A list costs about two passes to make, so it waits for this many.
const REPEATS: usize = 8;
/// The longest list, which bounds the cache.
const MAX_LISTED: usize = 1 << 15;
/// Runs of this mean length or more are visited in vectors, and shorter ones a match at a time.
const LONG_RUN: usize = 6;

/// A pass's matches, ascending: either as runs or as singles.
pub(super) struct Runs<C> {
    /// Each run's first cell and length.
    pub runs: Vec<(C, usize)>,
    pub singles: Vec<C>,
    /// Each page's blocks that have a match.
    pages: Vec<(usize, u64)>,
}

impl<C> Runs<C> {
    fn new() -> Self {
        Self {
            runs: Vec::new(),
            singles: Vec::new(),
            pages: Vec::new(),
        }
    }
}

// SAFETY: the cells point into the store that owns the cache, at components, which are `Send` and `Sync`.
unsafe impl<C> Send for Runs<C> {}
// SAFETY: as above.
unsafe impl<C> Sync for Runs<C> {}

/// The runs in a locked entry.
pub(super) struct LentRuns<'s, C> {
    runs: *const Runs<C>,
    _entry: MutexGuard<'s, CacheEntry>,
}

impl<C> Deref for LentRuns<'_, C> {
    type Target = Runs<C>;

    #[inline(always)]
    fn deref(&self) -> &Runs<C> {
        // SAFETY: they lie in a box in the entry, which stays locked and untouched.
        unsafe { &*self.runs }
    }
}

impl<V: Fetch, F: Fetch> Walker<'_, '_, V, F> {
    /// Whether the matches and their cells depend on nothing but the layout of the columns and the scope.
    const FOLLOWS_LAYOUT: bool = <(V, F)>::BOUNDED && !<(V, F)>::READS_CHANGES && !V::READS_HANDLES;

    /// The matches as a list, with their blocks marked as written, if this pass has been repeated and a list pays.
    #[inline(always)]
    pub fn cached_runs<'s>(&self, store: &'s Store) -> Option<LentRuns<'s, V::Cell>> {
        if !Self::FOLLOWS_LAYOUT {
            return None;
        }
        let scope = self.sets.key()?;
        let types = TypeId::of::<(V, F)>();
        let hash = mix(type_key::<(V, F)>(), scope as u64);
        let mut entry = store
            .run_cache()
            .enter(hash, PassKey { types, scope }, store.layout())?;
        if entry.passes < REPEATS {
            return None;
        }
        if entry.passes == REPEATS {
            entry.runs = self.list_runs(entry.runs.take());
        }
        let runs: &Runs<V::Cell> = entry.runs.as_ref()?.downcast()?;
        for &(page, blocks) in &runs.pages {
            V::mark_page_written(&self.view, page, blocks);
        }
        Some(LentRuns { runs, _entry: entry })
    }

    /// Lists the matches, in the memory of a `former` list if that is of this type, unless they are too many.
    #[cold]
    #[inline(never)]
    fn list_runs(self, former: Option<AnyRuns>) -> Option<AnyRuns> {
        let (mut position, mut matches, mut starts) = (Position::default(), 0, 0);
        while let Some((_, word, _)) = self.next_block(&mut position) {
            matches += word.count_ones() as usize;
            starts += (word & !(word << 1)).count_ones() as usize;
        }
        let has_long_runs = matches >= starts * LONG_RUN;
        let entries = if has_long_runs { starts } else { matches };
        if entries > MAX_LISTED {
            return None;
        }

        let former = former.filter(|former| former.downcast::<Runs<V::Cell>>().is_some());
        let mut boxed = former.unwrap_or_else(|| AnyBox::any(Runs::<V::Cell>::new()));
        let Runs { runs, singles, pages } = boxed.downcast_mut()?;
        runs.clear();
        singles.clear();
        pages.clear();
        Scan::new(&self, Position::default(), usize::MAX).whole_runs(|cell, slots| {
            for block in slots.start / BLOCK..slots.end.div_ceil(BLOCK) {
                match pages.last_mut() {
                    Some((page, blocks)) if *page == block / BLOCK => *blocks |= bit(block),
                    _ => pages.push((block / BLOCK, bit(block))),
                }
            }
            if has_long_runs {
                runs.push((cell, slots.len()));
            } else {
                singles.extend((0..slots.len()).map(|at| V::skip(cell, at)));
            }
        });
        Some(boxed)
    }
}
