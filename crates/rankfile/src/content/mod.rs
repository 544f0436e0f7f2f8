//! Loaded content: schemas, descriptors and script code. It is immutable and shared, and a world
//! changes it only between ticks.
#![forbid(unsafe_code)]

#[cfg(feature = "files")]
mod files;
mod language;
mod part;
mod project;
mod reload;
mod warnings;

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

#[cfg(feature = "watch")]
pub use files::Watcher;
#[cfg(feature = "files")]
pub use files::{Description, Origin};
#[cfg(feature = "files")]
pub(crate) use files::{compile, compile_recorded, describe, populate};
pub use language::Language;
use language::ScriptFile;
pub(crate) use language::{register_language, script_code};
pub(crate) use part::ContentPart;
pub use project::Project;
pub(crate) use reload::{catch_up_on_reloads, content, load_under, set_content};
pub use warnings::KnownNames;
pub(crate) use warnings::warnings;

use crate::Checksum;
use crate::plan::Declarations;

/// A project's files, checked and resolved. Cloning is cheap. See [`World::set_content`](crate::World::set_content).
#[derive(Clone)]
pub struct Content(Arc<Loaded>);

struct Loaded {
    pub hash: Checksum,
    /// What it was made from, for replays to embed.
    pub project: Project,
    pub declared: Arc<Declarations>,
    pub scripts: BTreeMap<&'static str, ScriptFile>,
    /// What the TOML files gave cause to doubt.
    pub warnings: Vec<crate::Diagnostic>,
    /// Each `[[spawn]]` entry, in the order in which they apply.
    #[cfg(feature = "files")]
    pub spawns: Vec<crate::descriptor::tree::SpawnEntry>,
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
