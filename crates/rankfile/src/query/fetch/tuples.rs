//! Fetches made of several: all of a tuple, with the kernel that runs it, or any of it.

use std::marker::PhantomData;

use super::{Blind, Fetch, ReadOnly, Sliced, Source};
use crate::base::bits::NO_PAGE;
use crate::query::{Borrow, Term};

pub struct Either<F>(PhantomData<F>);

macro_rules! tuple {
    ($($part:ident $run:ident $at:tt),*) => {
        impl<$($part: Sliced),*> Sliced for ($($part,)*) {}
        impl<$($part: Blind),*> Blind for ($($part,)*) {}
        impl<$($part: Blind),*> Blind for Either<($($part,)*)> {}

        // SAFETY: no part reports a write.
        unsafe impl<$($part: ReadOnly),*> ReadOnly for ($($part,)*) {}
        // SAFETY: it reports no borrow.
        unsafe impl<$($part: Blind),*> ReadOnly for Either<($($part,)*)> {}

        #[allow(unused_variables, unused_mut, unused_unsafe)]
        #[allow(clippy::unused_unit, clippy::too_many_arguments, clippy::extra_unused_lifetimes)]
        // SAFETY: it reports what its parts do, and matches only where all of them match.
        unsafe impl<$($part: Fetch),*> Fetch for ($($part,)*) {
            type State<'w> = ($($part::State<'w>,)*);
            type Cell = ($($part::Cell,)*);
            type Item<'a> = ($($part::Item<'a>,)*);
            type Run<'a> = ($($part::Run<'a>,)*);
            const BOUNDED: bool = false $(|| $part::BOUNDED)*;
            const READS_CHANGES: bool = false $(|| $part::READS_CHANGES)*;
            const READS_HANDLES: bool = false $(|| $part::READS_HANDLES)*;

            #[inline(always)]
            fn borrows(visit: &mut impl FnMut(Borrow)) {
                $($part::borrows(visit);)*
            }

            fn term() -> Term {
                Term::All(vec![$($part::term()),*])
            }

            #[inline(always)]
            fn state(source: Source<'_>) -> Self::State<'_> {
                ($($part::state(source),)*)
            }

            #[inline(always)]
            fn next_page(state: &Self::State<'_>, page: usize) -> usize {
                page $(.max($part::next_page(&state.$at, page)))*
            }

            #[inline(always)]
            fn summary(state: &Self::State<'_>, page: usize) -> u64 {
                !0 $(& $part::summary(&state.$at, page))*
            }

            #[inline(always)]
            fn cell(state: &Self::State<'_>, block: usize) -> (u64, Self::Cell) {
                $(let $run = $part::cell(&state.$at, block);)*
                (!0 $(& $run.0)*, ($($run.1,)*))
            }

            #[inline(always)]
            fn mark_page_written(state: &Self::State<'_>, page: usize, blocks: u64) {
                $($part::mark_page_written(&state.$at, page, blocks);)*
            }

            #[inline(always)]
            fn skip(cell: Self::Cell, slots: usize) -> Self::Cell {
                ($($part::skip(cell.$at, slots),)*)
            }

            #[inline(always)]
            fn adjoins(end: Self::Cell, next: Self::Cell) -> bool {
                true $(& $part::adjoins(end.$at, next.$at))*
            }

            #[inline(always)]
            unsafe fn item<'a>(cell: Self::Cell) -> Self::Item<'a> {
                // SAFETY: the same contract.
                unsafe { ($($part::item(cell.$at),)*) }
            }

            #[inline(always)]
            unsafe fn run<'a>(cell: Self::Cell, len: usize) -> Self::Run<'a> {
                // SAFETY: the same contract.
                unsafe { ($($part::run(cell.$at, len),)*) }
            }

            #[inline(always)]
            fn rejoin(run: Self::Run<'_>) -> Self::Cell {
                ($($part::rejoin(run.$at),)*)
            }

            #[inline(always)]
            unsafe fn kernel<'a, const N: usize, const WIDE: bool>(cell: Self::Cell, visit: &mut impl FnMut(Self::Item<'a>)) {
                /// Each run is an argument of its own, because only those are known not to alias.
                #[inline]
                unsafe fn plain<'a, const N: usize, $($part: Fetch),*>(
                    $($run: $part::Run<'a>,)*
                    visit: &mut impl FnMut(($($part::Item<'a>,)*)),
                ) {
                    $(let $run = $part::rejoin($run);)*
                    for index in 0..N {
                        // SAFETY: the runs hold `N` slots, and each is visited once.
                        visit(unsafe { ($($part::item($part::skip($run, index)),)*) });
                    }
                }

                #[cfg(target_arch = "x86_64")]
                #[target_feature(enable = "avx2")]
                #[inline]
                unsafe fn wide<'a, const N: usize, $($part: Fetch),*>(
                    $($run: $part::Run<'a>,)*
                    visit: &mut impl FnMut(($($part::Item<'a>,)*)),
                ) {
                    $(let $run = $part::rejoin($run);)*
                    for index in 0..N {
                        // SAFETY: the runs hold `N` slots, and each is visited once.
                        visit(unsafe { ($($part::item($part::skip($run, index)),)*) });
                    }
                }

                // SAFETY: the same contract.
                unsafe {
                    #[cfg(target_arch = "x86_64")]
                    if WIDE {
                        return wide::<N, $($part),*>($($part::run(cell.$at, N),)* visit);
                    }
                    plain::<N, $($part),*>($($part::run(cell.$at, N),)* visit)
                }
            }

            #[inline(always)]
            unsafe fn visit_run<'a, const WIDE: bool>(cell: Self::Cell, len: usize, visit: &mut impl FnMut(Self::Run<'a>)) {
                #[inline(never)]
                fn plain<$($part),*>($($run: $part,)* visit: &mut impl FnMut(($($part,)*))) {
                    visit(($($run,)*));
                }

                #[cfg(target_arch = "x86_64")]
                #[target_feature(enable = "avx2")]
                #[inline(never)]
                fn wide<$($part),*>($($run: $part,)* visit: &mut impl FnMut(($($part,)*))) {
                    visit(($($run,)*));
                }

                // SAFETY: the same contract.
                unsafe {
                    #[cfg(target_arch = "x86_64")]
                    if WIDE {
                        return wide($($part::run(cell.$at, len),)* visit);
                    }
                    plain($($part::run(cell.$at, len),)* visit)
                }
            }
        }

        #[allow(unused_variables, clippy::unused_unit)]
        // SAFETY: it reaches no value, and the union of exact words is exact.
        unsafe impl<$($part: Blind),*> Fetch for Either<($($part,)*)> {
            type State<'w> = ($($part::State<'w>,)*);
            const BOUNDED: bool = true $(&& $part::BOUNDED)*;
            const READS_CHANGES: bool = false $(|| $part::READS_CHANGES)*;
            yields_nothing!();

            fn term() -> Term {
                Term::Any(vec![$($part::term()),*])
            }

            #[inline(always)]
            fn state(source: Source<'_>) -> Self::State<'_> {
                ($($part::state(source),)*)
            }

            #[inline(always)]
            fn next_page(state: &Self::State<'_>, page: usize) -> usize {
                NO_PAGE $(.min($part::next_page(&state.$at, page)))*
            }

            #[inline(always)]
            fn summary(state: &Self::State<'_>, page: usize) -> u64 {
                0 $(| $part::summary(&state.$at, page))*
            }

            #[inline(always)]
            fn cell(state: &Self::State<'_>, block: usize) -> (u64, ()) {
                (0 $(| $part::cell(&state.$at, block).0)*, ())
            }
        }
    };
}

for_each_tuple!(tuple);
