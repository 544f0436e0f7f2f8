//! How an index, or anything else that follows from a column, is kept in step with it.

use std::any::Any;

use super::{Column, Interest};

/// Data that is a function of one column's values. It is never captured: spawns, changes, despawns, restores and
/// loads all make the same two calls.
///
/// A type lists its derived data in its [`ComponentInfo`](super::ComponentInfo), and readers get it back from
/// [`Store::derived`](super::Store::derived). Writes through `&mut T` make no call, so a world refuses them.
/// For a type that is `Writable`, there is [`LazyDerived`].
pub(crate) trait Derived: Any + Send + Sync {
    /// The column has gained the values of `slots` in `block`. No value is entered twice.
    fn enter(&mut self, column: &Column, block: usize, slots: u64, interest: &mut Interest);

    /// The column is about to lose or replace these values.
    fn leave(&mut self, column: &Column, block: usize, slots: u64);

    /// Forgets everything, ahead of a rebuild.
    fn clear(&mut self);

    /// Panics unless it holds just what the column implies.
    fn check(&self, column: &Column);

    /// Whether the calls above run a user's code, such as `Ord`, which may panic. After a panic such data gets no
    /// calls, and [`Store::derived`](super::Store::derived) does not give it out. It is rebuilt by the next query
    /// that may write, wave of systems, restore, or insert into a column with such data.
    fn runs_user_code(&self) -> bool {
        false
    }

    fn shrink_to_fit(&mut self) {}
}

/// Data that is a function of one column's values, and that hears of no change. When it is read, it asks the column's
/// journal which blocks to [catch up](crate::base::bits::Journal::catch_up) with. So the type may be written in place,
/// and a write costs nothing more.
///
/// Readers get it from [`Store::lazy_derived`](super::Store::lazy_derived), and need access to all of the column's values.
pub(crate) trait LazyDerived: Any + Send + Sync {
    /// Panics unless it holds just what the column implies, in the blocks that it has caught up with.
    fn check(&self, column: &Column);

    fn shrink_to_fit(&mut self);
}
