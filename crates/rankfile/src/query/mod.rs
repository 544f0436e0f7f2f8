//! Queries. The unsafe code is in `fetch`, which makes references, and in the files that call it.

#[allow(missing_debug_implementations, reason = "users cannot name these types")]
mod access;
#[allow(missing_debug_implementations, reason = "users cannot name these types")]
#[allow(unsafe_code)]
mod fetch;
#[allow(unsafe_code)]
mod handle;
#[allow(unsafe_code)]
mod iter;
mod links;
#[allow(unsafe_code)]
mod parallel;
#[allow(unsafe_code)]
mod parents_first;
#[allow(unsafe_code)]
mod pass;
#[allow(unsafe_code)]
mod runs;
#[allow(unsafe_code)]
mod scan;
mod scope;
mod single;
mod space;
mod view;
mod walk;

pub(crate) use access::{Access, Borrow, Mode, Subject, Term, check};
pub(crate) use fetch::{Fetch, Source, UnseenChanges};
pub use handle::Query;
pub use iter::Iter;
pub use parents_first::ParentsFirst;
pub use space::Space;
pub use view::{Changed, Filter, IsA, Item, Mut, Or, Raw, ReadView, SliceView, View, With, Without};
