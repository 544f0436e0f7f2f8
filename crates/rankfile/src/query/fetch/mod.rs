//! How each part of a view finds its entities and makes its references. Users cannot name these
//! traits, so every implementation is in this folder.

use std::any::TypeId;

use super::{Borrow, Subject, Term};
use crate::Component;
use crate::base::bits::{BLOCK, bit};
use crate::base::name::bare_name;
use crate::registry::column_for;
use crate::storage::{ColumnId, Store};

/// Where a system's unseen changes to one component are kept.
pub struct UnseenChanges {
    pub(crate) component: TypeId,
    pub(crate) tracked: ColumnId,
    pub(crate) unseen: ColumnId,
}

/// What a query is made from.
#[derive(Clone, Copy)]
pub struct Source<'w> {
    pub(crate) store: &'w Store,
    /// Empty outside a system.
    pub(crate) unseen: &'w [UnseenChanges],
}

/// # Safety
/// `borrows` and `term` must report all that `item` reaches and all that `cell` demands, and the
/// word from `cell` may have only bits for which `item` is valid.
pub unsafe trait Fetch: 'static {
    type State<'w>: Copy + Send + Sync;
    /// Points at one block, or at a position within it.
    type Cell: Copy + 'static;
    type Item<'a>;
    /// Neighbouring values as a function argument: references, which tell the compiler that
    /// nothing else aliases them.
    type Run<'a>;

    /// Whether every bit of a word is a live slot.
    const BOUNDED: bool;
    const READS_CHANGES: bool = false;
    /// Whether a cell points into the slots, which may move while the columns do not.
    const READS_HANDLES: bool = false;

    #[inline(always)]
    fn borrows(_visit: &mut impl FnMut(Borrow)) {}
    fn term() -> Term;
    fn state(source: Source<'_>) -> Self::State<'_>;

    /// A page at or after `page`, with no match between the two.
    #[inline(always)]
    fn next_page(_state: &Self::State<'_>, page: usize) -> usize {
        page
    }

    /// The blocks of a page that may have a match.
    #[inline(always)]
    fn summary(_state: &Self::State<'_>, _page: usize) -> u64 {
        !0
    }

    /// Exactly the slots of a block that match.
    fn cell(state: &Self::State<'_>, block: usize) -> (u64, Self::Cell);

    /// Notes that the values of some `blocks` of a page may be written.
    #[inline(always)]
    fn mark_page_written(_state: &Self::State<'_>, _page: usize, _blocks: u64) {}

    #[inline(always)]
    fn mark_written(state: &Self::State<'_>, block: usize) {
        Self::mark_page_written(state, block / BLOCK, bit(block));
    }

    fn skip(cell: Self::Cell, slots: usize) -> Self::Cell;

    /// Whether a run that has been skipped up to `end` may go on into the block of `next`, which is the next block.
    fn adjoins(end: Self::Cell, next: Self::Cell) -> bool;

    /// # Safety
    /// The slot at `cell` must match, and for `'a` the caller must have the access that `borrows`
    /// reports to its values.
    unsafe fn item<'a>(cell: Self::Cell) -> Self::Item<'a>;

    /// # Safety
    /// As for `item`, for `len` slots from `cell`.
    unsafe fn run<'a>(cell: Self::Cell, len: usize) -> Self::Run<'a>;

    fn rejoin(run: Self::Run<'_>) -> Self::Cell;

    /// Visits `N` slots from `cell`, in code built for AVX2 if `WIDE`.
    ///
    /// # Safety
    /// As for `run`, and `WIDE` needs a processor with AVX2.
    #[inline(always)]
    unsafe fn kernel<'a, const N: usize, const WIDE: bool>(cell: Self::Cell, visit: &mut impl FnMut(Self::Item<'a>))
    where
        Self: Sized,
    {
        // SAFETY: the same contract.
        unsafe { <(Self,)>::kernel::<N, WIDE>((cell,), &mut |(item,)| visit(item)) }
    }

    /// Visits a run so that the compiler knows that its slices do not overlap, and can vectorise a loop over them.
    ///
    /// # Safety
    /// As for `kernel`, for `len` slots.
    #[inline(always)]
    unsafe fn visit_run<'a, const WIDE: bool>(cell: Self::Cell, len: usize, visit: &mut impl FnMut(Self::Run<'a>)) {
        // SAFETY: the same contract.
        visit(unsafe { Self::run(cell, len) });
    }
}

/// # Safety
/// `borrows` must report no write.
#[diagnostic::on_unimplemented(
    message = "this view must be read-only",
    label = "holds a `&mut` or a `Mut`",
    note = "use `&T`; observers write through commands"
)]
pub unsafe trait ReadOnly: Fetch {}

/// A fetch whose `Run` is made of plain slices.
pub trait Sliced: Fetch {}

/// A fetch that reaches no value.
pub trait Blind: ReadOnly {}

#[inline(always)]
fn subject<T: Component>() -> Subject {
    Subject {
        id: TypeId::of::<T>(),
        name: bare_name::<T>,
        register: column_for::<T>,
    }
}

/// The methods of a fetch that follows one column, whose cursor is at `$path` in its state.
macro_rules! follows_column {
    ($($path:tt)*) => {
        const BOUNDED: bool = true;

        #[inline(always)]
        fn next_page(state: &Self::State<'_>, page: usize) -> usize {
            state $($path)*.column.table().next_page(page)
        }

        #[inline(always)]
        fn summary(state: &Self::State<'_>, page: usize) -> u64 {
            state $($path)*.column.table().summary(page)
        }
    };
}

/// The methods of a fetch that passes its cell to a kernel as it is.
macro_rules! runs_as_cell {
    () => {
        type Run<'a> = Self::Cell;

        #[inline(always)]
        unsafe fn run<'a>(cell: Self::Cell, _len: usize) -> Self::Run<'a> {
            cell
        }

        #[inline(always)]
        fn rejoin(run: Self::Run<'_>) -> Self::Cell {
            run
        }
    };
}

/// The methods of a fetch that yields nothing.
macro_rules! yields_nothing {
    () => {
        type Cell = ();
        type Item<'a> = ();
        runs_as_cell!();

        #[inline(always)]
        fn skip((): (), _slots: usize) {}

        #[inline(always)]
        fn adjoins((): (), (): ()) -> bool {
            true
        }

        #[inline(always)]
        unsafe fn item<'a>((): ()) -> Self::Item<'a> {}
    };
}

// These come after the macros, which they use.
mod cursor;
mod filters;
mod tuples;
mod values;

use cursor::Cursor;
pub use filters::{Extends, Has, Not, Unseen};
pub use tuples::Either;
pub use values::{Handle, Optional, Read, Track, Write};
