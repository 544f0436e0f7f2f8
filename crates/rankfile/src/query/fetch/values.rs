//! The fetches that yield something: references, tracked values, handles and options.

use std::marker::PhantomData;
use std::num::NonZeroU32;
use std::slice;

use super::{Cursor, Fetch, ReadOnly, Sliced, Source, subject};
use crate::base::bits::{BLOCK, ones};
use crate::query::{Borrow, Mode, Mut, Term};
use crate::storage::PendingWrites;
use crate::{Component, Entity};

/// Implements the fetch of `&T` or `&mut T`.
macro_rules! reference {
    ($name:ident, $mode:expr, $from_raw_parts:ident, $($mut:tt)?) => {
        pub struct $name<T>(PhantomData<T>);

        impl<T: Component> Sliced for $name<T> {}

        // SAFETY: a set bit of the column's word is an initialised value at that index of the cell.
        unsafe impl<T: Component> Fetch for $name<T> {
            type State<'w> = Cursor<'w, T>;
            type Cell = *mut T;
            type Item<'a> = &'a $($mut)? T;
            type Run<'a> = &'a $($mut)? [T];
            follows_column!();

            #[inline(always)]
            fn borrows(visit: &mut impl FnMut(Borrow)) {
                visit(Borrow { subject: subject::<T>(), mode: $mode });
            }

            fn term() -> Term {
                Term::Has(subject::<T>())
            }

            #[inline(always)]
            fn state(source: Source<'_>) -> Self::State<'_> {
                let store = source.store;
                let column = if $mode == Mode::Write { store.column_to_write::<T>() } else { store.column_of::<T>() };
                Cursor::new(store, column)
            }

            #[inline(always)]
            fn cell(state: &Self::State<'_>, block: usize) -> (u64, *mut T) {
                state.cell(block)
            }

            #[inline(always)]
            fn mark_page_written(state: &Self::State<'_>, page: usize, blocks: u64) {
                if $mode == Mode::Write {
                    state.column.journal().mark_page(page, blocks);
                }
            }

            #[inline(always)]
            fn skip(cell: *mut T, slots: usize) -> *mut T {
                cell.wrapping_add(slots)
            }

            #[inline(always)]
            fn adjoins(end: *mut T, next: *mut T) -> bool {
                end == next
            }

            #[inline(always)]
            unsafe fn item<'a>(cell: *mut T) -> Self::Item<'a> {
                // SAFETY: the slot has a value, and the caller has this access to it.
                unsafe {
                    std::hint::assert_unchecked(!cell.is_null());
                    &$($mut)? *cell
                }
            }

            #[inline(always)]
            unsafe fn run<'a>(cell: *mut T, len: usize) -> Self::Run<'a> {
                // SAFETY: as in `item`, and the values of neighbouring slots are neighbours.
                unsafe { slice::$from_raw_parts(cell, len) }
            }

            #[inline(always)]
            fn rejoin(run: Self::Run<'_>) -> *mut T {
                std::ptr::NonNull::from(run).as_ptr().cast()
            }
        }
    };
}

reference!(Read, Mode::Read, from_raw_parts,);
reference!(Write, Mode::Write, from_raw_parts_mut, mut);

// SAFETY: it reports a read.
unsafe impl<T: Component> ReadOnly for Read<T> {}

pub struct Track<T>(PhantomData<T>);

// SAFETY: as for `Write`.
unsafe impl<T: Component> Fetch for Track<T> {
    type State<'w> = (Cursor<'w, T>, &'w PendingWrites);
    type Cell = (*mut T, *const PendingWrites, usize);
    type Item<'a> = Mut<'a, T>;
    follows_column!(.0);
    runs_as_cell!();

    #[inline(always)]
    fn borrows(visit: &mut impl FnMut(Borrow)) {
        Write::<T>::borrows(visit);
    }

    fn term() -> Term {
        Write::<T>::term()
    }

    #[inline(always)]
    fn state(source: Source<'_>) -> Self::State<'_> {
        (
            Write::state(source),
            source
                .store
                .column_of::<T>()
                .map_or(PendingWrites::none(), |column| source.store.pending_writes(column)),
        )
    }

    #[inline(always)]
    fn cell(state: &Self::State<'_>, block: usize) -> (u64, Self::Cell) {
        let (word, cell) = state.0.cell(block);
        (word, (cell, state.1, block * BLOCK))
    }

    #[inline(always)]
    fn mark_page_written(state: &Self::State<'_>, page: usize, blocks: u64) {
        Write::mark_page_written(&state.0, page, blocks);
    }

    #[inline(always)]
    fn skip((cell, pending, slot): Self::Cell, slots: usize) -> Self::Cell {
        (cell.wrapping_add(slots), pending, slot + slots)
    }

    #[inline(always)]
    fn adjoins(end: Self::Cell, next: Self::Cell) -> bool {
        end.0 == next.0
    }

    #[inline(always)]
    unsafe fn item<'a>((cell, pending, slot): Self::Cell) -> Self::Item<'a> {
        // SAFETY: as for `Write`; `pending` lies in the store, which is borrowed as long as the value.
        unsafe { Mut::new(&mut *cell, &*pending, slot) }
    }
}

pub struct Handle;

// SAFETY: the word is zero unless the block has its 64 generations.
unsafe impl Fetch for Handle {
    type State<'w> = &'w [NonZeroU32];
    type Cell = (*const NonZeroU32, usize);
    type Item<'a> = Entity;
    const BOUNDED: bool = false;
    const READS_HANDLES: bool = true;
    runs_as_cell!();

    fn term() -> Term {
        Term::All(Vec::new())
    }

    #[inline(always)]
    fn state(source: Source<'_>) -> Self::State<'_> {
        source.store.slots().generations()
    }

    #[inline(always)]
    fn cell(state: &Self::State<'_>, block: usize) -> (u64, Self::Cell) {
        let word = if block < state.len() / BLOCK { !0 } else { 0 };
        (word, Self::skip((state.as_ptr(), 0), block * BLOCK))
    }

    #[inline(always)]
    fn skip((generation, slot): Self::Cell, slots: usize) -> Self::Cell {
        (generation.wrapping_add(slots), slot + slots)
    }

    #[inline(always)]
    fn adjoins(_end: Self::Cell, _next: Self::Cell) -> bool {
        true
    }

    #[inline(always)]
    unsafe fn item<'a>((generation, slot): Self::Cell) -> Self::Item<'a> {
        // SAFETY: the slot matches, so it lies within the generations.
        Entity::new(slot, unsafe { *generation })
    }
}

// SAFETY: it reports no borrow.
unsafe impl ReadOnly for Handle {}

pub struct Optional<F>(PhantomData<F>);

// SAFETY: the inner fetch is used only where its own word, kept in the cell, allows.
unsafe impl<F: Fetch> Fetch for Optional<F> {
    type State<'w> = F::State<'w>;
    type Cell = (u64, F::Cell);
    type Item<'a> = Option<F::Item<'a>>;
    const BOUNDED: bool = false;
    const READS_CHANGES: bool = F::READS_CHANGES;
    const READS_HANDLES: bool = F::READS_HANDLES;
    runs_as_cell!();

    #[inline(always)]
    fn borrows(visit: &mut impl FnMut(Borrow)) {
        F::borrows(visit);
    }

    fn term() -> Term {
        Term::Maybe(Box::new(F::term()))
    }

    #[inline(always)]
    fn state(source: Source<'_>) -> Self::State<'_> {
        F::state(source)
    }

    #[inline(always)]
    fn cell(state: &Self::State<'_>, block: usize) -> (u64, Self::Cell) {
        (!0, F::cell(state, block))
    }

    #[inline(always)]
    fn mark_page_written(state: &Self::State<'_>, page: usize, blocks: u64) {
        for block in ones(page, blocks) {
            if F::cell(state, block).0 != 0 {
                F::mark_written(state, block);
            }
        }
    }

    #[inline(always)]
    fn skip((word, cell): Self::Cell, slots: usize) -> Self::Cell {
        // The end of a block is skipped to, but never read.
        (word.wrapping_shr(slots as u32), F::skip(cell, slots))
    }

    /// The word in a cell serves one block only.
    #[inline(always)]
    fn adjoins(_end: Self::Cell, _next: Self::Cell) -> bool {
        false
    }

    #[inline(always)]
    unsafe fn item<'a>((word, cell): Self::Cell) -> Self::Item<'a> {
        // SAFETY: the lowest bit says that this slot matches `F`.
        (word & 1 != 0).then(|| unsafe { F::item(cell) })
    }
}

// SAFETY: it reports what `F` does.
unsafe impl<F: ReadOnly> ReadOnly for Optional<F> {}
