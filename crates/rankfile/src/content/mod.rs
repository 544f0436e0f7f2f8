//! Loaded content: schemas, descriptors and script code. It is immutable and shared, and a world
//! changes it only between ticks.
#![forbid(unsafe_code)]

mod field_path;
#[cfg(feature = "files")]
mod files;
mod language;
mod project;
mod reload;
mod schema;
mod warnings;

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

#[cfg(feature = "watch")]
pub use files::Watcher;
#[cfg(feature = "files")]
pub use files::{Description, Origin};
pub use language::Language;
pub(crate) use language::{Compiler, ScriptFile};
pub use project::Project;
pub(crate) use reload::Reload;
pub(crate) use schema::Schema;
pub use warnings::KnownNames;

use crate::Checksum;
use crate::descriptor::Prepared;

/// A project's files, checked and resolved. Cloning is cheap. See [`World::set_content`](crate::World::set_content).
#[derive(Clone)]
pub struct Content(pub(crate) Arc<Loaded>);

pub(crate) struct Loaded {
    pub hash: Checksum,
    /// What it was made from, for replays to embed.
    pub project: Project,
    pub schemas: BTreeMap<&'static str, Schema>,
    pub descriptors: BTreeMap<&'static str, Arc<Prepared>>,
    pub scripts: BTreeMap<&'static str, ScriptFile>,
    /// What the TOML files gave cause to doubt.
    pub warnings: Vec<crate::Diagnostic>,
    /// Each `[[spawn]]` entry with its count, in the order in which they apply.
    #[cfg(feature = "files")]
    pub spawns: Vec<(crate::Overridden, u64)>,
}

impl Content {
    /// The hash of the schemas, descriptors and script source. Line endings, a byte-order mark,
    /// the order of keys and the split into files do not change it.
    pub fn hash(&self) -> Checksum {
        self.0.hash
    }

    /// The files that it was made from, without the TOML files of other tools.
    pub fn project(&self) -> &Project {
        &self.0.project
    }
}

impl fmt::Debug for Content {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Content").field(&self.hash()).finish()
    }
}
