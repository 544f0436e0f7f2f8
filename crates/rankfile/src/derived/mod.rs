//! Structures that follow from a column, and answer questions that would otherwise need a search of it.
//! Each implements [`Derived`](crate::storage::Derived) or [`LazyDerived`](crate::storage::LazyDerived), and so is never saved.
#![forbid(unsafe_code)]

pub(crate) mod groups;
pub(crate) mod links;
pub(crate) mod space;
pub(crate) mod value_index;
