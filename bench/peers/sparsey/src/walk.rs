//! The documented ways to pass over a query. Each contends in every row that iterates.

use sparsey::World;
use sparsey::component::Component;
use sparsey::query::Query;

#[derive(Clone, Copy, PartialEq)]
pub enum Walk {
    /// Slices where the storages form a group, and `for_each` elsewhere.
    Slices,
    /// `for_each`.
    ForEach,
    /// A `for` loop over the entities.
    For,
}

pub const WALKS: &[(&str, Walk)] = &[
    ("slices", Walk::Slices),
    ("for_each", Walk::ForEach),
    ("for", Walk::For),
];

/// Without a group, no query of two components has slices.
pub const UNGROUPED_WALKS: &[(&str, Walk)] = &[("for_each", Walk::ForEach), ("for", Walk::For)];

/// Writes one component from another, for the entities that also have `I`.
#[inline]
pub fn pass_including<W: Component, R: Component, I: Query>(walk: Walk, world: &World, apply: impl Fn(&mut W, &R)) {
    let mut query = world.query_all::<(&mut W, &R)>().include::<I>();
    if walk == Walk::Slices
        && let Some((written, read)) = query.slice()
    {
        written
            .iter_mut()
            .zip(read)
            .for_each(|(written, read)| apply(written, read));
    } else if walk == Walk::For {
        for (written, read) in query.iter() {
            apply(written, read);
        }
    } else {
        query.for_each(|(written, read)| apply(written, read));
    }
}

/// Writes one component from another.
#[inline]
pub fn pass<W: Component, R: Component>(walk: Walk, world: &World, apply: impl Fn(&mut W, &R)) {
    pass_including::<W, R, ()>(walk, world, apply);
}

/// Writes one component.
#[inline]
pub fn pass_one<W: Component>(walk: Walk, world: &World, apply: impl Fn(&mut W)) {
    match walk {
        Walk::Slices => world.borrow_mut::<W>().as_mut_slice().iter_mut().for_each(apply),
        Walk::ForEach => world.for_each::<&mut W>(apply),
        Walk::For => {
            for value in world.query_all::<&mut W>().iter() {
                apply(value);
            }
        }
    }
}

/// Writes two components.
#[inline]
pub fn pass_both<X: Component, Y: Component>(walk: Walk, world: &World, apply: impl Fn(&mut X, &mut Y)) {
    let mut query = world.query_all::<(&mut X, &mut Y)>();
    if walk == Walk::Slices
        && let Some((xs, ys)) = query.slice()
    {
        xs.iter_mut().zip(ys).for_each(|(x, y)| apply(x, y));
    } else if walk == Walk::For {
        for (x, y) in query.iter() {
            apply(x, y);
        }
    } else {
        query.for_each(|(x, y)| apply(x, y));
    }
}
