//! A value from which any number of components can be made, by code that does not know its type.

use std::any::Any;

use super::{ColumnId, Row, Store};

pub(crate) trait Prototype: Send + Sync {
    /// Stores a clone, replacing any value in the slot.
    fn put(&self, store: &mut Store, column: ColumnId, slot: usize);
    /// Writes a clone as the next value of a row.
    fn push(&self, row: &mut Row<'_>);
    fn value(&self) -> &dyn Any;
}

/// A value, with the function that clones it.
pub(crate) struct Cloned<T, C> {
    pub value: T,
    pub clone: C,
}

impl<T: Send + Sync + 'static, C: Fn(&T) -> T + Send + Sync> Prototype for Cloned<T, C> {
    fn put(&self, store: &mut Store, column: ColumnId, slot: usize) {
        store.put(column, slot, (self.clone)(&self.value));
    }

    fn push(&self, row: &mut Row<'_>) {
        row.push((self.clone)(&self.value));
    }

    fn value(&self) -> &dyn Any {
        &self.value
    }
}
