//! The documented ways to pass over a query. Each contends in every row that iterates.
//!
//! A query is no Rust iterator, so there is no flat `for` loop.

use crate::components::Data;
use flecs_ecs::prelude::*;

#[derive(Clone, Copy, PartialEq)]
pub enum Walk {
    /// Each table's fields as slices, through `run`.
    Slices,
    /// A `for` loop over each table's rows, through `run`.
    NestedFor,
    /// `each`.
    Each,
}

pub const WALKS: &[(&str, Walk)] = &[
    ("slices", Walk::Slices),
    ("nested for", Walk::NestedFor),
    ("each", Walk::Each),
];

pub type Pass<W, R> = Query<(&'static mut W, &'static R)>;

pub fn cached<W: Data, R: Data>(world: &World) -> Pass<W, R> {
    world.query::<(&mut W, &R)>().set_cached().build()
}

/// Writes one component from another.
#[inline]
pub fn pass<W: Data, R: Data>(walk: Walk, query: &Pass<W, R>, apply: impl Fn(&mut W, &R)) {
    match walk {
        Walk::Slices => query.run(|mut tables| {
            while tables.next() {
                let (mut written, read) = (tables.field_mut::<W>(0), tables.field::<R>(1));
                let pairs = written.as_mut_slice().iter_mut().zip(read.as_slice());
                pairs.for_each(|(written, read)| apply(written, read));
            }
        }),
        Walk::NestedFor => query.run(|mut tables| {
            while tables.next() {
                let (mut written, read) = (tables.field_mut::<W>(0), tables.field::<R>(1));
                for row in tables.iter() {
                    apply(&mut written[row], &read[row]);
                }
            }
        }),
        Walk::Each => query.each(|(written, read)| apply(written, read)),
    }
}

/// Writes one component.
#[inline]
pub fn pass_one<W: Data>(walk: Walk, query: &Query<&'static mut W>, apply: impl Fn(&mut W)) {
    match walk {
        Walk::Slices => query.run(|mut tables| {
            while tables.next() {
                tables.field_mut::<W>(0).as_mut_slice().iter_mut().for_each(&apply);
            }
        }),
        Walk::NestedFor => query.run(|mut tables| {
            while tables.next() {
                let mut column = tables.field_mut::<W>(0);
                for row in tables.iter() {
                    apply(&mut column[row]);
                }
            }
        }),
        Walk::Each => query.each(|value| apply(value)),
    }
}
