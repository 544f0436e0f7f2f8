//! The fast form of iteration: a whole pass in one call, in the best code that the processor can
//! run. Wider vectors change no float result, since Rust neither reorders nor fuses operations.

use std::ops::Range;

use super::Fetch;
use super::runs::Runs;
use super::scan::{BlockMatches, Listing, Scan};
use super::walk::{Matcher, Position, Walker};
use crate::base::bits::{BLOCK, has_long_runs, pop_lowest, runs};

#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn is_wide() -> bool {
    is_x86_feature_detected!("avx2") & is_x86_feature_detected!("bmi1") & is_x86_feature_detected!("popcnt")
}

impl<V: Fetch, F: Fetch> Matcher<'_, V, F> {
    /// Visits all the matches, by their cached runs if they have some.
    ///
    /// # Safety
    /// For `'a`, the caller must have the view's access to their values.
    #[inline(always)]
    pub unsafe fn for_each<'a>(&self, visit: impl FnMut(V::Item<'a>)) {
        let walker = self.walker();
        // SAFETY: the same contract. The runs are exactly the matches, and the features are there.
        unsafe {
            let Some(runs) = walker.cached_runs(self.source.store) else {
                return walker.for_each(Position::default(), usize::MAX, visit);
            };
            #[cfg(target_arch = "x86_64")]
            if is_wide() {
                return visit_cached_wide::<V>(&runs, visit);
            }
            visit_cached::<V, false>(&runs, visit);
        }
    }
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2,bmi1,popcnt")]
unsafe fn visit_cached_wide<'a, V: Fetch>(runs: &Runs<V::Cell>, visit: impl FnMut(V::Item<'a>)) {
    // SAFETY: the same contract, in a function that has AVX2.
    unsafe { visit_cached::<V, true>(runs, visit) }
}

#[inline(always)]
unsafe fn visit_cached<'a, V: Fetch, const WIDE: bool>(runs: &Runs<V::Cell>, mut visit: impl FnMut(V::Item<'a>)) {
    // SAFETY: each match is a single or lies in one run, and the pieces of a run do not overlap.
    unsafe {
        for &cell in &runs.singles {
            visit(V::item(cell));
        }
        for &(mut cell, mut len) in &runs.runs {
            // Short runs keep out of the loop, which the compiler unrolls at a cost for each entry.
            while len >= 32 {
                V::kernel::<16, WIDE>(cell, &mut visit);
                cell = V::skip(cell, 16);
                len -= 16;
            }
            if len >= 16 {
                V::kernel::<16, WIDE>(cell, &mut visit);
                cell = V::skip(cell, 16);
            }
            if len & 8 != 0 {
                V::kernel::<8, WIDE>(cell, &mut visit);
                cell = V::skip(cell, 8);
            }
            if len & 4 != 0 {
                V::kernel::<4, WIDE>(cell, &mut visit);
                cell = V::skip(cell, 4);
            }
            for at in 0..len % 4 {
                visit(V::item(V::skip(cell, at)));
            }
        }
    }
}

impl<V: Fetch, F: Fetch> Walker<'_, '_, V, F> {
    /// Visits the matches of the blocks from `position` on and below `end`.
    ///
    /// # Safety
    /// For `'a`, the caller must have the view's access to the values of those matches.
    #[inline(always)]
    pub unsafe fn for_each<'a>(self, position: Position, end: usize, visit: impl FnMut(V::Item<'a>)) {
        // SAFETY: the same contract, and the features are there.
        unsafe {
            #[cfg(target_arch = "x86_64")]
            if is_wide() {
                return self.for_each_wide(position, end, visit);
            }
            self.pass::<false>(position, end, visit);
        }
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2,bmi1,popcnt")]
    unsafe fn for_each_wide<'a>(self, position: Position, end: usize, visit: impl FnMut(V::Item<'a>)) {
        // SAFETY: the contract of `for_each`, in a function that has AVX2.
        unsafe { self.pass::<true>(position, end, visit) }
    }

    #[inline(always)]
    unsafe fn pass<'a, const WIDE: bool>(self, position: Position, end: usize, mut visit: impl FnMut(V::Item<'a>)) {
        let (mut scan, mut listing) = (Scan::new(&self, position, end), Listing::new());
        while let listed @ [_, ..] = scan.next(&mut listing) {
            for &BlockMatches { mut word, cell, .. } in listed {
                // SAFETY: every slot passed on is a set bit of `word`, and is passed once.
                unsafe {
                    if word == !0 {
                        // Sixteen small steps unroll, and so vectorise without taking structs apart.
                        for at in (0..BLOCK).step_by(16) {
                            V::kernel::<16, WIDE>(V::skip(cell, at), &mut visit);
                        }
                    } else if WIDE && has_long_runs(word) {
                        for run in runs(word) {
                            visit_run::<V, WIDE>(cell, run, &mut visit);
                        }
                    } else {
                        while word != 0 {
                            visit(V::item(V::skip(cell, pop_lowest(&mut word))));
                        }
                    }
                }
            }
        }
    }

    /// Visits the matches as runs of neighbours, which end with their block unless `WHOLE`.
    ///
    /// # Safety
    /// As for `for_each`.
    #[inline(always)]
    pub unsafe fn for_each_run<'a, const WHOLE: bool>(self, visit: impl FnMut(V::Run<'a>)) {
        // SAFETY: the same contract, and the features are there.
        unsafe {
            #[cfg(target_arch = "x86_64")]
            if is_wide() {
                return self.for_each_run_wide::<WHOLE>(visit);
            }
            self.pass_of_runs::<WHOLE, false>(visit);
        }
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2,bmi1,popcnt")]
    unsafe fn for_each_run_wide<'a, const WHOLE: bool>(self, visit: impl FnMut(V::Run<'a>)) {
        // SAFETY: the same contract.
        unsafe { self.pass_of_runs::<WHOLE, true>(visit) }
    }

    #[inline(always)]
    unsafe fn pass_of_runs<'a, const WHOLE: bool, const WIDE: bool>(self, mut visit: impl FnMut(V::Run<'a>)) {
        let scan = Scan::new(&self, Position::default(), usize::MAX);
        // SAFETY: the same contract.
        unsafe {
            if WHOLE {
                scan.whole_runs(|cell, slots| V::visit_run::<WIDE>(cell, slots.len(), &mut visit));
            } else {
                visit_runs_by_block(scan, visit);
            }
        }
    }
}

/// Visits a run of a block's matches, in pieces whose length is known to the compiler.
#[inline(always)]
unsafe fn visit_run<'a, V: Fetch, const WIDE: bool>(
    cell: V::Cell,
    run: Range<usize>,
    visit: &mut impl FnMut(V::Item<'a>),
) {
    let mut at = run.start;
    // SAFETY: the pieces lie within the run, and do not overlap.
    unsafe {
        while at + 8 <= run.end {
            V::kernel::<8, WIDE>(V::skip(cell, at), visit);
            at += 8;
        }
        if at + 4 <= run.end {
            V::kernel::<4, WIDE>(V::skip(cell, at), visit);
            at += 4;
        }
        // At most three are left; the bound keeps the compiler from vectorising.
        for at in (at..run.end).take(3) {
            visit(V::item(V::skip(cell, at)));
        }
    }
}

#[inline(always)]
unsafe fn visit_runs_by_block<'a, V: Fetch, F: Fetch>(mut scan: Scan<'_, '_, V, F>, mut visit: impl FnMut(V::Run<'a>)) {
    let mut listing = Listing::new();
    while let listed @ [_, ..] = scan.next(&mut listing) {
        for &BlockMatches { word, cell, .. } in listed {
            // SAFETY: each run is made of set bits of `word`, and runs do not overlap.
            unsafe {
                if word == !0 {
                    visit(V::run(cell, BLOCK));
                    continue;
                }
                for run in runs(word) {
                    visit(V::run(V::skip(cell, run.start), run.len()));
                }
            }
        }
    }
}
