//! How each part of a view finds its entities and makes its references. Users cannot name these
//! traits, so every implementation is in this file.

use std::any::TypeId;
use std::marker::PhantomData;
use std::num::NonZeroU32;
use std::slice;

use super::{Mut, Subject, Term};
use crate::bits::{BLOCK, Entry, NO_PAGE};
use crate::component::info_of;
use crate::descriptor::{ancestor_name, register_base};
use crate::name::bare_name;
use crate::storage::{Column, Store, Touched};
use crate::{Base, Component, Entity, IsA};

/// What a query is made from.
#[derive(Clone, Copy)]
pub struct Source<'w> {
    pub(crate) store: &'w Store,
    /// In a system: the backlog column for each component under `Changed`.
    pub(crate) backlogs: &'w [(TypeId, usize)],
}

/// # Safety
/// `borrows` and `term` must report all that `item` reaches and all that `cell` demands, and the
/// word from `cell` may have only bits for which `item` is valid.
pub unsafe trait Fetch: 'static {
    type State<'w>: Copy + Send + Sync;
    /// Points at one block, or at a position within it.
    type Cell: Copy;
    type Item<'a>;
    /// Neighbouring values as a function argument: references, which tell the compiler that
    /// nothing else aliases them.
    type Run<'a>;

    /// Whether every bit of a word is a live slot.
    const BOUNDED: bool;
    const READS_CHANGES: bool = false;

    #[inline(always)]
    fn borrows(_visit: &mut impl FnMut(Subject, bool)) {}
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

    /// Notes that a block's values may be written.
    #[inline(always)]
    fn touch(_state: &Self::State<'_>, _block: usize) {}

    fn skip(cell: Self::Cell, slots: usize) -> Self::Cell;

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

/// A column's table and data, held by value so that loops keep them in registers.
pub struct Cursor<'w, T> {
    flat: &'w [Entry<u32>],
    data: *mut T,
    column: &'w Column,
}

impl<T> Clone for Cursor<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Cursor<'_, T> {}

// SAFETY: the pointer leads to values of a type that is `Send` and `Sync`.
unsafe impl<T: Send + Sync> Send for Cursor<'_, T> {}
// SAFETY: as above.
unsafe impl<T: Send + Sync> Sync for Cursor<'_, T> {}

impl<'w, T: 'static> Cursor<'w, T> {
    #[inline(always)]
    fn new(store: &'w Store, id: Option<usize>) -> Self {
        let (column, data) = match id.map(|id| &store.columns[id].column) {
            Some(column) => (column, column.data()),
            None => (Column::empty(), std::ptr::dangling_mut()),
        };
        Self { flat: column.table().flat(), data, column }
    }

    #[inline(always)]
    fn cell(&self, block: usize) -> (u64, *mut T) {
        let entry = self.flat.get(block).copied().unwrap_or_else(|| self.column.table().get_sparse(block));
        (entry.word, self.data.wrapping_add(entry.value as usize))
    }
}

#[inline(always)]
fn subject<T: Component>() -> Subject {
    Subject { id: TypeId::of::<T>(), name: bare_name::<T>, register: |store| store.register(&info_of::<T>()?) }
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
        unsafe fn item<'a>((): ()) -> Self::Item<'a> {}
    };
}

/// Implements the fetch of `&T` or `&mut T`.
macro_rules! reference {
    ($name:ident, $writes:literal, $from_raw_parts:ident, $($mut:tt)?) => {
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
            fn borrows(visit: &mut impl FnMut(Subject, bool)) {
                visit(subject::<T>(), $writes);
            }

            fn term() -> Term {
                Term::Has(subject::<T>())
            }

            #[inline(always)]
            fn state(source: Source<'_>) -> Self::State<'_> {
                Cursor::new(source.store, source.store.id_of::<T>())
            }

            #[inline(always)]
            fn cell(state: &Self::State<'_>, block: usize) -> (u64, *mut T) {
                state.cell(block)
            }

            #[inline(always)]
            fn touch(state: &Self::State<'_>, block: usize) {
                if $writes {
                    state.column.journal.mark(block);
                }
            }

            #[inline(always)]
            fn skip(cell: *mut T, slots: usize) -> *mut T {
                cell.wrapping_add(slots)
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

reference!(Read, false, from_raw_parts,);
reference!(Write, true, from_raw_parts_mut, mut);

// SAFETY: it reports a read.
unsafe impl<T: Component> ReadOnly for Read<T> {}

pub struct Track<T>(PhantomData<T>);

// SAFETY: as for `Write`.
unsafe impl<T: Component> Fetch for Track<T> {
    type State<'w> = (Cursor<'w, T>, &'w Touched);
    type Cell = (*mut T, *const Touched, usize);
    type Item<'a> = Mut<'a, T>;
    follows_column!(.0);
    runs_as_cell!();

    #[inline(always)]
    fn borrows(visit: &mut impl FnMut(Subject, bool)) {
        Write::<T>::borrows(visit);
    }

    fn term() -> Term {
        Write::<T>::term()
    }

    #[inline(always)]
    fn state(source: Source<'_>) -> Self::State<'_> {
        (Write::state(source), source.store.stored::<T>().map_or(Touched::none(), |stored| &stored.touched))
    }

    #[inline(always)]
    fn cell(state: &Self::State<'_>, block: usize) -> (u64, Self::Cell) {
        let (word, cell) = state.0.cell(block);
        (word, (cell, state.1, block * BLOCK))
    }

    #[inline(always)]
    fn touch(state: &Self::State<'_>, block: usize) {
        Write::touch(&state.0, block);
    }

    #[inline(always)]
    fn skip((cell, touched, slot): Self::Cell, slots: usize) -> Self::Cell {
        (cell.wrapping_add(slots), touched, slot + slots)
    }

    #[inline(always)]
    unsafe fn item<'a>((cell, touched, slot): Self::Cell) -> Self::Item<'a> {
        // SAFETY: as for `Write`; `touched` lies in the store, which is borrowed as long as the value.
        unsafe { Mut::new(&mut *cell, &*touched, slot) }
    }
}

pub struct Handle;

// SAFETY: the word is zero unless the block has its 64 generations.
unsafe impl Fetch for Handle {
    type State<'w> = &'w [NonZeroU32];
    type Cell = (*const NonZeroU32, usize);
    type Item<'a> = Entity;
    const BOUNDED: bool = false;
    runs_as_cell!();

    fn term() -> Term {
        Term::All(Vec::new())
    }

    #[inline(always)]
    fn state(source: Source<'_>) -> Self::State<'_> {
        source.store.slots.generations()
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
    runs_as_cell!();

    #[inline(always)]
    fn borrows(visit: &mut impl FnMut(Subject, bool)) {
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
    fn touch(state: &Self::State<'_>, block: usize) {
        if F::cell(state, block).0 != 0 {
            F::touch(state, block);
        }
    }

    #[inline(always)]
    fn skip((word, cell): Self::Cell, slots: usize) -> Self::Cell {
        (word >> slots, F::skip(cell, slots))
    }

    #[inline(always)]
    unsafe fn item<'a>((word, cell): Self::Cell) -> Self::Item<'a> {
        // SAFETY: the lowest bit says that this slot matches `F`.
        (word & 1 != 0).then(|| unsafe { F::item(cell) })
    }
}

// SAFETY: it reports what `F` does.
unsafe impl<F: ReadOnly> ReadOnly for Optional<F> {}

/// Implements a filter that follows one column, whose values it never reads.
macro_rules! presence {
    ($name:ident<$param:ident: $bound:path>, $element:ty, $changes:literal, $term:expr, |$source:ident| $id:expr) => {
        pub struct $name<$param>(PhantomData<$param>);

        impl<$param: $bound> Blind for $name<$param> {}

        // SAFETY: it reports no borrow.
        unsafe impl<$param: $bound> ReadOnly for $name<$param> {}

        // SAFETY: it reaches no value.
        unsafe impl<$param: $bound> Fetch for $name<$param> {
            type State<'w> = Cursor<'w, $element>;
            const READS_CHANGES: bool = $changes;
            follows_column!();
            yields_nothing!();

            fn term() -> Term {
                $term
            }

            #[inline(always)]
            fn state($source: Source<'_>) -> Self::State<'_> {
                Cursor::new($source.store, $id)
            }

            #[inline(always)]
            fn cell(state: &Self::State<'_>, block: usize) -> (u64, ()) {
                (state.cell(block).0, ())
            }
        }
    };
}

presence!(Has<T: Component>, T, false, Term::Has(subject::<T>()), |source| source.store.id_of::<T>());
presence!(
    Extends<B: Base>,
    (),
    false,
    Term::Has(Subject { id: TypeId::of::<IsA<B>>(), name: bare_name::<B>, register: register_base::<B> }),
    |source| source.store.id_of::<IsA<B>>().or_else(|| source.store.id_named(ancestor_name::<B>()))
);
// An entity stays in a backlog when it loses its `T`, so `Changed` pairs this with `Has<T>`.
presence!(Backlog<T: Component>, (), true, Term::Changed(subject::<T>()), |source| {
    source.backlogs.iter().find(|backlog| backlog.0 == TypeId::of::<T>()).map(|backlog| backlog.1)
});

pub struct Not<F>(PhantomData<F>);

impl<F: Blind> Blind for Not<F> {}

// SAFETY: it reports no borrow.
unsafe impl<F: Blind> ReadOnly for Not<F> {}

// SAFETY: it reaches no value, and the complement of an exact word is exact.
unsafe impl<F: Blind> Fetch for Not<F> {
    type State<'w> = F::State<'w>;
    const BOUNDED: bool = false;
    const READS_CHANGES: bool = F::READS_CHANGES;
    yields_nothing!();

    fn term() -> Term {
        Term::Not(Box::new(F::term()))
    }

    #[inline(always)]
    fn state(source: Source<'_>) -> Self::State<'_> {
        F::state(source)
    }

    #[inline(always)]
    fn cell(state: &Self::State<'_>, block: usize) -> (u64, ()) {
        (!F::cell(state, block).0, ())
    }
}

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

            #[inline(always)]
            fn borrows(visit: &mut impl FnMut(Subject, bool)) {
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
            fn touch(state: &Self::State<'_>, block: usize) {
                $($part::touch(&state.$at, block);)*
            }

            #[inline(always)]
            fn skip(cell: Self::Cell, slots: usize) -> Self::Cell {
                ($($part::skip(cell.$at, slots),)*)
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
