//! The types in which users say what a query yields and which entities it matches.
#![forbid(unsafe_code)]

use std::fmt;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use super::fetch::{self, Blind, Fetch, ReadOnly, Sliced};
use crate::storage::PendingWrites;
use crate::{Base, Component, Entity, Tracked, Writable};

/// What a query yields for each entity. Derive it; it cannot be implemented by hand.
///
/// | View | Yields |
/// |---|---|
/// | `&T`, `&mut T` | a reference, for entities that have a `T` |
/// | [`Mut<T>`] | a tracked component, for writing |
/// | [`Entity`] | the handle |
/// | `Option<V>` | `V` where it matches, `None` elsewhere |
/// | a tuple of up to 12 views | all of them |
/// | a `#[derive(View)]` struct | the same, by name |
/// | [`With`], [`Without`], [`Or`], [`IsA`] | nothing; they filter, as observers need |
///
/// ```
/// # use rankfile::prelude::*;
/// # #[derive(Component, Clone, serde::Serialize, serde::Deserialize)] struct Pos(f32);
/// # #[derive(Component, Clone, serde::Serialize, serde::Deserialize)] struct Vel(f32);
/// #[derive(View)]
/// struct Moving<'a> {
///     pos: &'a mut Pos,
///     vel: &'a Vel,
/// }
///
/// # let mut world = World::new();
/// world.query::<Moving>().for_each(|it| it.pos.0 += it.vel.0);
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a view",
    note = "a view is `&T`, `&mut T`, `Mut<T>`, `Entity`, an `Option` or tuple of views, or a `#[derive(View)]` struct"
)]
pub trait View {
    /// What one entity yields, borrowed for `'a`.
    type Item<'a>;
    #[doc(hidden)]
    type Fetch: Fetch;
    #[doc(hidden)]
    fn assemble<'a>(raw: Raw<'a, Self>) -> Self::Item<'a>;
}

/// What the view `V` yields for one entity.
pub type Item<'a, V> = <V as View>::Item<'a>;

#[doc(hidden)]
pub type Raw<'a, V> = <<V as View>::Fetch as Fetch>::Item<'a>;

/// A view that writes nothing.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a read-only view",
    note = "to write, use `World::query` and a query's `_mut` methods; observers write through commands"
)]
pub trait ReadView: View<Fetch: ReadOnly> {}

#[diagnostic::do_not_recommend]
impl<V: View<Fetch: ReadOnly>> ReadView for V {}

/// A view of nothing but `&T` and `&mut T`, which can be had as slices.
#[diagnostic::on_unimplemented(message = "`{Self}` cannot be had as slices: it holds more than `&T` and `&mut T`")]
pub trait SliceView: View<Fetch: Sliced> {}

#[diagnostic::do_not_recommend]
impl<V: View<Fetch: Sliced>> SliceView for V {}

/// A condition on entities: a component (which they must have), [`With`], [`Without`], [`Or`],
/// [`IsA`], [`Changed`], or a tuple of filters, all of which must hold.
///
/// It cannot be implemented by hand: name a filter with a type alias.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a filter",
    note = "a filter is a component, `With`, `Without`, `Or`, `IsA`, `Changed` or a tuple of filters"
)]
pub trait Filter: 'static {
    #[doc(hidden)]
    type Fetch: Blind;
}

macro_rules! plain_view {
    ($([$($param:tt)*] $view:ty => $item:ty, $fetch:ty;)*) => {$(
        impl<$($param)*> View for $view {
            type Item<'a> = $item;
            type Fetch = $fetch;

            #[inline(always)]
            fn assemble<'a>(raw: Raw<'a, Self>) -> Self::Item<'a> {
                raw
            }
        }
    )*};
}

plain_view! {
    [T: Component] &T => &'a T, fetch::Read<T>;
    [T: Writable] &mut T => &'a mut T, fetch::Write<T>;
    [T: Tracked] Mut<'_, T> => Mut<'a, T>, fetch::Track<T>;
    [] Entity => Entity, fetch::Handle;
}

impl<V: View> View for Option<V> {
    type Item<'a> = Option<V::Item<'a>>;
    type Fetch = fetch::Optional<V::Fetch>;

    #[inline(always)]
    fn assemble<'a>(raw: Raw<'a, Self>) -> Self::Item<'a> {
        raw.map(V::assemble)
    }
}

impl<T: Component> Filter for T {
    type Fetch = fetch::Has<T>;
}

macro_rules! filters {
    ($($(#[$doc:meta])* $name:ident<$param:ident: $bound:path> => $fetch:ty;)*) => {$(
        $(#[$doc])*
        pub struct $name<$param>(PhantomData<fn() -> $param>);

        impl<$param: $bound> Filter for $name<$param> {
            type Fetch = $fetch;
        }

        impl<$param: $bound> View for $name<$param> {
            type Item<'a> = Self;
            type Fetch = $fetch;

            #[inline(always)]
            fn assemble<'a>(_: Raw<'a, Self>) -> Self::Item<'a> {
                Self(PhantomData)
            }
        }

        impl<$param> fmt::Debug for $name<$param> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(&crate::base::name::bare_name::<Self>())
            }
        }
    )*};
}

filters! {
    /// Matches the entities that `F` matches: usually, those with the component `F`.
    With<F: Filter> => F::Fetch;
    /// Matches the entities that `F` does not: usually, those without the component `F`.
    Without<F: Filter> => fetch::Not<F::Fetch>;
    /// Matches the entities that any filter of the tuple `F` matches.
    Or<F: Alternatives> => F::Fetch;
    /// Matches the entities built from the descriptor `B`, or from one that extends it.
    IsA<B: Base> => fetch::Extends<B>;
    /// In a system, matches the entities whose `T` was inserted or written since its last run.
    ///
    /// The system must have a name. It sees each such entity once, however seldom it runs; its
    /// own writes count, at its next run.
    Changed<T: Tracked> => (fetch::Has<T>, fetch::Unseen<T>);
}

#[diagnostic::on_unimplemented(message = "`Or` takes a tuple of filters, and `{Self}` is not one")]
pub trait Alternatives: 'static {
    type Fetch: Blind;
}

macro_rules! tuple {
    ($($part:ident $value:ident $at:tt),*) => {
        impl<$($part: View),*> View for ($($part,)*) {
            type Item<'a> = ($($part::Item<'a>,)*);
            type Fetch = ($($part::Fetch,)*);

            #[inline(always)]
            #[allow(clippy::unused_unit)]
            fn assemble<'a>(($($value,)*): Raw<'a, Self>) -> Self::Item<'a> {
                ($($part::assemble($value),)*)
            }
        }

        impl<$($part: Filter),*> Filter for ($($part,)*) {
            type Fetch = ($($part::Fetch,)*);
        }

        impl<$($part: Filter),*> Alternatives for ($($part,)*) {
            type Fetch = fetch::Either<($($part::Fetch,)*)>;
        }
    };
}

for_each_tuple!(tuple);

/// Access to a `#[component(track)]` value. Reading is free; writing marks it as [`Changed`].
pub struct Mut<'a, T> {
    value: &'a mut T,
    pending: &'a PendingWrites,
    slot: usize,
}

impl<'a, T> Mut<'a, T> {
    #[inline(always)]
    pub(super) fn new(value: &'a mut T, pending: &'a PendingWrites, slot: usize) -> Self {
        Self { value, pending, slot }
    }
}

impl<T> Deref for Mut<'_, T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        self.value
    }
}

impl<T> DerefMut for Mut<'_, T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut T {
        self.pending.record(self.slot);
        self.value
    }
}

impl<T: fmt::Debug> fmt::Debug for Mut<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.value.fmt(f)
    }
}
