//! The fast form of iteration: a whole pass in one call, in the best code that the processor can
//! run. Wider vectors change no float result, since Rust neither reorders nor fuses operations.

use super::Fetch;
use super::walk::{Position, Walker};
use crate::base::bits::{BLOCK, has_long_runs, pop_lowest, runs};

#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn is_wide() -> bool {
    is_x86_feature_detected!("avx2") & is_x86_feature_detected!("bmi1") & is_x86_feature_detected!("popcnt")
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
    unsafe fn pass<'a, const WIDE: bool>(self, mut position: Position, end: usize, mut visit: impl FnMut(V::Item<'a>)) {
        while let Some((block, mut word, cell)) = self.next_block(&mut position) {
            if block >= end {
                break;
            }
            V::mark_written(&self.view, block);
            // SAFETY: every slot passed on is a set bit of `word`, and is passed once.
            unsafe {
                if word == !0 {
                    // Sixteen small steps unroll, and so vectorise without taking structs apart.
                    for at in (0..BLOCK).step_by(16) {
                        V::kernel::<16, WIDE>(V::skip(cell, at), &mut visit);
                    }
                    continue;
                }
                if WIDE && has_long_runs(word) {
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
    pub unsafe fn for_each_run<'a>(self, visit: impl FnMut(V::Run<'a>)) {
        // SAFETY: the same contract, and the features are there.
        unsafe {
            #[cfg(target_arch = "x86_64")]
            if is_wide() {
                return self.for_each_run_wide(visit);
            }
            self.pass_of_runs(visit);
        }
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2,bmi1,popcnt")]
    unsafe fn for_each_run_wide<'a>(self, visit: impl FnMut(V::Run<'a>)) {
        // SAFETY: the same contract.
        unsafe { self.pass_of_runs(visit) }
    }

    #[inline(always)]
    unsafe fn pass_of_runs<'a>(self, mut visit: impl FnMut(V::Run<'a>)) {
        let mut position = Position::default();
        while let Some((block, word, cell)) = self.next_block(&mut position) {
            V::mark_written(&self.view, block);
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
