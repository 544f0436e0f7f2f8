//! The documented ways to pass over a query. Each contends in every row that iterates.

use hecs::{Component, PreparedQuery, Query, With, World};

#[derive(Clone, Copy, PartialEq)]
pub enum Walk {
    /// `for_each`, which runs one loop for each archetype.
    ForEach,
    /// A `for` loop over the entities.
    For,
    /// `for_each` on a `PreparedQuery`.
    PreparedForEach,
    /// A `for` loop over a `PreparedQuery`.
    PreparedFor,
    /// Each archetype's columns as slices.
    Columns,
}

pub const WALKS: &[(&str, Walk)] = &[
    ("for_each", Walk::ForEach),
    ("for", Walk::For),
    ("prepared, for_each", Walk::PreparedForEach),
    ("prepared, for", Walk::PreparedFor),
    ("columns", Walk::Columns),
];

/// A `PreparedQuery` cannot be sent to another thread.
pub const UNPREPARED_WALKS: &[(&str, Walk)] = &[
    ("for_each", Walk::ForEach),
    ("for", Walk::For),
    ("columns", Walk::Columns),
];

/// A pass that writes `W` from `R`, over the entities that match `F`.
pub struct Pass<W: Component, R: Component, F: Query = ()> {
    walk: Walk,
    prepared: PreparedQuery<With<(&'static mut W, &'static R), F>>,
}

impl<W: Component, R: Component, F: Query> Pass<W, R, F> {
    pub fn new(walk: Walk) -> Self {
        Self {
            walk,
            prepared: PreparedQuery::new(),
        }
    }

    #[inline]
    pub fn run(&mut self, world: &mut World, apply: impl Fn(&mut W, &R)) {
        match self.walk {
            Walk::ForEach => {
                let pairs = world.query_mut::<With<(&mut W, &R), F>>().into_iter();
                pairs.for_each(|(written, read)| apply(written, read));
            }
            Walk::For => {
                for (written, read) in world.query_mut::<With<(&mut W, &R), F>>() {
                    apply(written, read);
                }
            }
            Walk::PreparedForEach => self
                .prepared
                .query_mut(world)
                .for_each(|(written, read)| apply(written, read)),
            Walk::PreparedFor => {
                for (written, read) in self.prepared.query_mut(world) {
                    apply(written, read);
                }
            }
            Walk::Columns => {
                for archetype in world.archetypes().filter(|archetype| archetype.satisfies::<F>()) {
                    if let (Some(mut written), Some(read)) = (archetype.get::<&mut W>(), archetype.get::<&R>()) {
                        let pairs = written.iter_mut().zip(read.iter());
                        pairs.for_each(|(written, read)| apply(written, read));
                    }
                }
            }
        }
    }
}

/// Writes one component.
#[inline]
pub fn pass_one<W: Component>(
    walk: Walk,
    prepared: &mut PreparedQuery<&'static mut W>,
    world: &mut World,
    apply: impl Fn(&mut W),
) {
    match walk {
        Walk::ForEach => world.query_mut::<&mut W>().into_iter().for_each(apply),
        Walk::For => {
            for value in world.query_mut::<&mut W>() {
                apply(value);
            }
        }
        Walk::PreparedForEach => prepared.query_mut(world).for_each(apply),
        Walk::PreparedFor => {
            for value in prepared.query_mut(world) {
                apply(value);
            }
        }
        Walk::Columns => {
            for mut column in world.archetypes().filter_map(|archetype| archetype.get::<&mut W>()) {
                column.iter_mut().for_each(&apply);
            }
        }
    }
}

/// Writes two components, in a world that other threads may use.
#[inline]
pub fn pass_both<X: Component, Y: Component>(
    walk: Walk,
    prepared: &mut PreparedQuery<(&'static mut X, &'static mut Y)>,
    world: &World,
    apply: impl Fn(&mut X, &mut Y),
) {
    match walk {
        Walk::ForEach => world.query::<(&mut X, &mut Y)>().iter().for_each(|(x, y)| apply(x, y)),
        Walk::For => {
            for (x, y) in &mut world.query::<(&mut X, &mut Y)>() {
                apply(x, y);
            }
        }
        Walk::PreparedForEach => prepared.query(world).iter().for_each(|(x, y)| apply(x, y)),
        Walk::PreparedFor => {
            for (x, y) in prepared.query(world).iter() {
                apply(x, y);
            }
        }
        Walk::Columns => {
            for archetype in world.archetypes() {
                if let (Some(mut xs), Some(mut ys)) = (archetype.get::<&mut X>(), archetype.get::<&mut Y>()) {
                    xs.iter_mut().zip(ys.iter_mut()).for_each(|(x, y)| apply(x, y));
                }
            }
        }
    }
}
