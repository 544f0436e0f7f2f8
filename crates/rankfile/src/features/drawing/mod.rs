//! What a program needs to draw a world that is rolled back. All of it is local: it compares the present with what
//! it last saw, and never hears of single changes, so it cannot miss a restore or a load.

mod census;
pub(crate) mod interpolation;
pub(crate) mod locals;
mod views;

pub(crate) use census::Census;
pub use interpolation::{Interpolated, Teleported};
pub use views::{ViewId, Views};

use crate::base::Version;
use crate::storage::Store;

/// Has the journals of slots and columns name all changes so far, and returns the version that they then have.
fn commit_journals(store: &mut Store) -> Version {
    let version = Version::next();
    store.slots_mut().commit(version);
    store.commit_columns(version);
    version
}
