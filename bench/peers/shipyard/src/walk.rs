//! The documented ways to pass over a query. Each contends in every row that iterates.
//!
//! A storage has no mutable slice.

#[derive(Clone, Copy, PartialEq)]
pub enum Walk {
    /// `for_each`.
    ForEach,
    /// A `for` loop over the entities.
    For,
}

pub const WALKS: &[(&str, Walk)] = &[("for_each", Walk::ForEach), ("for", Walk::For)];

impl Walk {
    #[inline]
    pub fn over<I: Iterator>(self, items: I, mut visit: impl FnMut(I::Item)) {
        match self {
            Self::ForEach => items.for_each(visit),
            Self::For => {
                for item in items {
                    visit(item);
                }
            }
        }
    }
}
