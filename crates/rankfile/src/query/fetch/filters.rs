//! The fetches that only match. They read presence words, and never a value.

use std::any::TypeId;
use std::marker::PhantomData;

use super::{Blind, Cursor, Fetch, ReadOnly, Source, subject};
use crate::base::name::bare_name;
use crate::query::{Subject, Term};
use crate::registry::{Ancestor, ancestor_name, register_base};
use crate::{Base, Component};

/// Implements a filter that follows one column, whose values it never reads.
macro_rules! presence {
    ($name:ident<$param:ident: $bound:path>, $element:ty, $changes:literal, $term:expr, |$source:ident| $column:expr) => {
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
                Cursor::new($source.store, $column)
            }

            #[inline(always)]
            fn cell(state: &Self::State<'_>, block: usize) -> (u64, ()) {
                (state.cell(block).0, ())
            }
        }
    };
}

presence!(Has<T: Component>, T, false, Term::Has(subject::<T>()), |source| source.store.column_of::<T>());
presence!(
    Extends<B: Base>,
    (),
    false,
    Term::Has(Subject { id: TypeId::of::<Ancestor<B>>(), name: bare_name::<B>, register: register_base::<B> }),
    |source| source.store.column_of::<Ancestor<B>>().or_else(|| source.store.column_named(ancestor_name::<B>()))
);
// An entity stays among the unseen changes when it loses its `T`, so `Changed` pairs this with `Has<T>`.
presence!(Unseen<T: Component>, (), true, Term::Changed(subject::<T>()), |source| {
    source.unseen.iter().find(|changes| changes.component == TypeId::of::<T>()).map(|changes| changes.unseen)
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
