//! Loaded content: schemas, descriptors and script code. It is immutable and shared, and a world
//! changes it only between ticks.
#![forbid(unsafe_code)]

mod declarations;
#[cfg(feature = "files")]
mod files;
mod language;
mod params;
mod part;
mod project;
mod reload;
mod run;
mod space;
mod warnings;

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

pub use declarations::{Declaration, DeclaredField};
#[cfg(feature = "watch")]
pub use files::Watcher;
#[cfg(feature = "files")]
pub use files::{Description, Origin};
#[cfg(feature = "files")]
pub(crate) use files::{compile, compile_recorded, describe, populate};
pub use language::Language;
use language::ScriptFile;
pub(crate) use language::{register_language, script_code};
pub(crate) use params::set_param;
pub(crate) use part::ContentPart;
pub use project::Project;
pub(crate) use reload::{catch_up_on_reloads, content, follow_inputs, load_under, set_content};
pub use run::ScriptLimits;
pub(crate) use run::{report, should_stop};
pub use space::DeclaredSpace;
pub(crate) use space::declared_space;
pub use warnings::KnownNames;
pub(crate) use warnings::warnings;

use crate::plan::Declarations;
use crate::{Checksum, Value};

/// A project's files, checked and resolved. Cloning is cheap. See [`World::set_content`](crate::World::set_content).
#[derive(Clone)]
pub struct Content(Arc<Loaded>);

struct Loaded {
    pub hash: Checksum,
    pub experiment_hash: Checksum,
    pub params: Vec<DeclaredField>,
    pub run: run::Run,
    pub space: Option<space::SpaceTable>,
    /// With the path of its file.
    pub view: Option<(String, Value)>,
    /// What it was made from, for replays to embed.
    pub project: Project,
    pub declared: Arc<Declarations>,
    pub scripts: BTreeMap<&'static str, ScriptFile>,
    /// What the TOML files gave cause to doubt.
    pub warnings: Vec<crate::Diagnostic>,
    /// Each `[[spawn]]` entry, in the order in which they apply.
    #[cfg(feature = "files")]
    pub spawns: Vec<files::Spawn>,
}

impl Content {
    /// The hash of the declarations, descriptors, script source and rules of the run. Line endings, a byte-order mark,
    /// the order of keys and the split into files do not change it.
    pub fn hash(&self) -> Checksum {
        self.0.hash
    }

    /// The files that it was made from, without the TOML files of other tools.
    pub fn project(&self) -> &Project {
        &self.0.project
    }

    /// A hash of all that decides an experiment's results, but for the seed and the parameters that are set: the
    /// [`hash`](Self::hash), the spawns, the reports and `stop_when`.
    pub fn experiment_hash(&self) -> Checksum {
        self.0.experiment_hash
    }

    /// The entries of `[params]`, sorted by name.
    pub fn params(&self) -> &[DeclaredField] {
        &self.0.params
    }

    /// Reads a value for a parameter as a command line gives it: text as it stands, and anything else as in TOML.
    ///
    /// # Errors
    /// If there is no such parameter, or [`World::set_param`](crate::World::set_param) would refuse the value.
    #[cfg(feature = "files")]
    pub fn parse_param(&self, name: &str, text: &str) -> Result<Value, crate::Error> {
        let (_, param) = crate::features::settings::declared(self.0.declared.params.as_ref(), name)?;
        let value = files::parse_value(param.kind, text).and_then(|value| param.fit(value));
        value.map_err(params::refusal(param))
    }

    /// The names of the `[report]` columns, by sorted path and then from top to bottom.
    pub fn report_names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.0.run.reports.iter().map(|&(name, _)| name)
    }

    /// The limits for scripts, if the project has a `[run]` table.
    pub fn script_limits(&self) -> Option<ScriptLimits> {
        self.0.run.limits
    }

    /// The path of the file that has the `[view]` table, and that table. It is for viewers, and no hash covers it.
    pub fn view(&self) -> Option<(&str, &Value)> {
        self.0.view.as_ref().map(|(path, view)| (&**path, view))
    }
}

impl fmt::Debug for Content {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Content").field(&self.hash()).finish()
    }
}
