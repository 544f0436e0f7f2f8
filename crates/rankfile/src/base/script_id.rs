//! Handles to scripts.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A handle to one attached script. Like an entity's, it never comes back to life.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ScriptId {
    pub(crate) slot: u32,
    pub(crate) generation: u32,
}

impl fmt::Display for ScriptId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}v{}", self.slot, self.generation)
    }
}
