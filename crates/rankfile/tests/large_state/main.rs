//! Snapshots and checksums cost what has changed, however large the state is.

mod by_name;
mod paged;
mod resources;
mod scripts;

use std::cell::Cell;

use rankfile::prelude::*;
use serde::{Deserialize, Serialize, Serializer};

thread_local! {
    static CLONES: Cell<usize> = const { Cell::new(0) };
    static SERIALISATIONS: Cell<usize> = const { Cell::new(0) };
}

#[derive(Component, Resource, Debug, Default, PartialEq, Deserialize)]
#[serde(transparent)]
struct Counted(u32);

impl Clone for Counted {
    fn clone(&self) -> Self {
        CLONES.set(CLONES.get() + 1);
        Self(self.0)
    }
}

impl Serialize for Counted {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        SERIALISATIONS.set(SERIALISATIONS.get() + 1);
        serializer.serialize_u32(self.0)
    }
}

/// How many `Counted` a call clones, and how many it serialises.
fn work<R>(call: impl FnOnce() -> R) -> (usize, usize) {
    CLONES.set(0);
    SERIALISATIONS.set(0);
    call();
    (CLONES.get(), SERIALISATIONS.get())
}
