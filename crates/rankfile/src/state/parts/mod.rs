//! The three parts that hold the store.

mod block_sum;
mod columns;
mod resources;
mod slots;

pub(crate) use columns::ColumnsPart;
pub(super) use columns::{ColumnImage, check_loaded, decode_column};
pub(crate) use resources::{ResourcesImage, ResourcesPart};
pub(crate) use slots::SlotsPart;

use std::collections::BTreeSet;

use super::format::{Parse, ensure};
use crate::LoadFailure;
use crate::base::name::Name;

/// Notes a name that a section has come to mean, and refuses it the second time.
pub(super) fn take_once(taken: &mut BTreeSet<Name>, name: Name) -> Parse<()> {
    ensure(
        taken.insert(name),
        "migrations give it the name of something else in the save",
    )
    .map_err(|cause| cause.because(LoadFailure::FailedMigration))
}
