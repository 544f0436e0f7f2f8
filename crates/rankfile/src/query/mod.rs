//! Queries. The unsafe code is in `fetch`, `walk`, `handle`, `parallel` and `lease`.

mod access;
#[allow(unsafe_code)]
mod fetch;
#[allow(unsafe_code)]
mod handle;
#[allow(unsafe_code)]
mod lease;
#[allow(unsafe_code)]
mod parallel;
mod scope;
mod view;
#[allow(unsafe_code)]
mod walk;

pub(crate) use access::{Access, Subject, Term};
pub(crate) use fetch::{Fetch, Source};
pub use handle::Query;
pub(crate) use lease::{Claim, Lease, Team};
pub use view::{Changed, Filter, IsA, Item, Mut, Or, Raw, ReadView, SliceView, View, With, Without};
pub use walk::Iter;
