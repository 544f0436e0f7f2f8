//! The documented ways to pass over a query. Each contends in every row that iterates.

use bevy_ecs::component::Mutable;
use bevy_ecs::prelude::*;
use bevy_ecs::query::ArchetypeFilter;

#[derive(Clone, Copy, PartialEq)]
pub enum Walk {
    /// Each table as slices, through `contiguous_iter_mut`.
    Slices,
    /// `for_each`, which runs one loop for each table.
    ForEach,
    /// A `for` loop over the entities.
    For,
}

pub const WALKS: &[(&str, Walk)] = &[
    ("slices", Walk::Slices),
    ("for_each", Walk::ForEach),
    ("for", Walk::For),
];

/// Writes one component from another.
#[inline]
pub fn pass<W: Component<Mutability = Mutable>, R: Component, F: ArchetypeFilter>(
    walk: Walk,
    mut query: Query<(&mut W, &R), F>,
    apply: impl Fn(&mut W, &R),
) {
    match walk {
        Walk::Slices => {
            for (mut written, read) in query.contiguous_iter_mut().expect("both components lie in tables") {
                let pairs = written.bypass_change_detection().iter_mut().zip(read);
                pairs.for_each(|(written, read)| apply(written, read));
            }
        }
        Walk::ForEach => query
            .iter_mut()
            .for_each(|(mut written, read)| apply(written.bypass_change_detection(), read)),
        Walk::For => {
            for (mut written, read) in &mut query {
                apply(written.bypass_change_detection(), read);
            }
        }
    }
}

/// Writes one component.
#[inline]
pub fn pass_one<W: Component<Mutability = Mutable>>(walk: Walk, mut query: Query<&mut W>, apply: impl Fn(&mut W)) {
    match walk {
        Walk::Slices => {
            for mut column in query.contiguous_iter_mut().expect("the component lies in tables") {
                column.bypass_change_detection().iter_mut().for_each(&apply);
            }
        }
        Walk::ForEach => query
            .iter_mut()
            .for_each(|mut value| apply(value.bypass_change_detection())),
        Walk::For => {
            for mut value in &mut query {
                apply(value.bypass_change_detection());
            }
        }
    }
}

/// Writes two components.
#[inline]
pub fn pass_both<X: Component<Mutability = Mutable>, Y: Component<Mutability = Mutable>>(
    walk: Walk,
    mut query: Query<(&mut X, &mut Y)>,
    apply: impl Fn(&mut X, &mut Y),
) {
    match walk {
        Walk::Slices => {
            for (mut xs, mut ys) in query.contiguous_iter_mut().expect("both components lie in tables") {
                let pairs = xs
                    .bypass_change_detection()
                    .iter_mut()
                    .zip(ys.bypass_change_detection());
                pairs.for_each(|(x, y)| apply(x, y));
            }
        }
        Walk::ForEach => query
            .iter_mut()
            .for_each(|(mut x, mut y)| apply(x.bypass_change_detection(), y.bypass_change_detection())),
        Walk::For => {
            for (mut x, mut y) in &mut query {
                apply(x.bypass_change_detection(), y.bypass_change_detection());
            }
        }
    }
}
