//! [Rhai](https://rhai.rs) scripts for [`rankfile`]: deterministic, limited and reloadable.
//!
//! A script is code only. What it keeps on `this` is plain data and part of the world's state, so
//! snapshots, checksums, saves and replays are exact, and a reload swaps the code under it.
//!
//! ```
//! use rankfile::{Project, World};
//! use rankfile_rhai::Rhai;
//!
//! let fuse = "
//!     fn start() { this.left = 1.0; }
//!     fn update(dt) {
//!         this.left -= dt;
//!         if this.left <= 0.0 { me().despawn(); }
//!     }";
//!
//! let mut world = World::new();
//! world.register_language(Rhai::new())?;
//! let content = world.compile(&Project::from_files([("fuse.rhai", fuse)]))?;
//! world.set_content(content)?;
//!
//! let bomb = world.spawn(());
//! world.attach_named(bomb, "fuse")?;
//! world.run_scripts(0.5);
//! world.run_scripts(0.5);
//! assert!(!world.contains(bomb));
//! # Ok::<(), rankfile::Error>(())
//! ```
//!
//! The manual's page on Rhai lists what a script can call, and the limits.
#![forbid(unsafe_code)]
#![warn(missing_debug_implementations, clippy::missing_errors_doc)]

mod api;
mod call;
mod check;
mod code;
mod data;
mod engine;
mod entity_limit;
mod expression;
mod failure;
mod hook;
mod imports;
mod interpreter;
mod limits;
mod log;
mod meter;
mod rivals;
mod script;
mod signatures;
mod source;
mod strict;
mod vector;
mod walk;
mod warnings;

use std::fmt;
use std::sync::Arc;

use rankfile::{Diagnostic, Entity, KnownNames, Language, Project, ScriptContext, Value};

pub use code::RhaiCode;
pub use entity_limit::EntityLimit;
pub use log::LogLine;
pub use script::RhaiScript;

type Fallible<T> = Result<T, Box<rhai::EvalAltResult>>;

/// The language of `.rhai` files. Hand it to [`World::register_language`](rankfile::World::register_language).
#[derive(Clone)]
pub struct Rhai {
    sink: log::Sink,
    entity_limit: EntityLimit,
}

impl Rhai {
    /// The language, with log lines going to standard error.
    pub fn new() -> Self {
        Self {
            sink: Arc::new(|line| eprintln!("{line}")),
            entity_limit: EntityLimit::new(usize::MAX),
        }
    }

    /// Sends what scripts give to `log`, `print` and `debug` to `sink`.
    ///
    /// Logging is not state: ticks that are run again after a restore log again.
    ///
    /// ```
    /// let rhai = rankfile_rhai::Rhai::new().on_log(|line| println!("{}: {}", line.entity, line.text));
    /// ```
    #[must_use]
    pub fn on_log(mut self, sink: impl Fn(&LogLine) + Send + Sync + 'static) -> Self {
        self.sink = Arc::new(sink);
        self
    }

    /// Fails a script whose spawn or `attach` would take the world past a number of entities. The spawns and
    /// attachments that are still queued count as entities, and a `clone_tree` is refused when it applies if the whole
    /// tree does not fit. By default there is no limit.
    ///
    /// The limit is not state, and a script that it stops changes the simulation: end the run when it is reached.
    ///
    /// ```
    /// use rankfile_rhai::{EntityLimit, Rhai};
    ///
    /// let limit = EntityLimit::new(100_000);
    /// let rhai = Rhai::new().limit_entities(&limit);
    /// assert!(!limit.was_reached());
    /// ```
    #[must_use]
    pub fn limit_entities(mut self, limit: &EntityLimit) -> Self {
        self.entity_limit = limit.clone();
        self
    }
}

impl Default for Rhai {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Rhai {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Rhai").finish_non_exhaustive()
    }
}

impl Language for Rhai {
    const EXTENSION: &'static str = "rhai";
    type Code = RhaiCode;
    type Script = RhaiScript;

    fn compile(&self, path: &str, text: &str) -> Result<RhaiCode, Vec<Diagnostic>> {
        self.compile_in(&Project::default(), path, text)
    }

    fn compile_in(&self, project: &Project, path: &str, text: &str) -> Result<RhaiCode, Vec<Diagnostic>> {
        RhaiCode::compile_in(project, path, text, self)
    }

    fn create(&self, name: &'static str, _: Entity) -> RhaiScript {
        RhaiScript::new(name)
    }

    fn warnings(&self, names: KnownNames<'_>) -> Vec<Diagnostic> {
        warnings::find(names)
    }

    fn compile_expression(&self, text: &str, params: &[&str]) -> Option<Result<RhaiCode, String>> {
        Some(expression::compile(text, params, self.clone()))
    }

    fn evaluate(&self, expression: &RhaiCode, cx: &mut ScriptContext<'_>) -> Result<Value, String> {
        expression::evaluate(expression, cx)
    }
}

/// `split_once` for an ASCII character. On a short name it takes a fraction of the time.
#[inline]
fn split_at_first(separator: u8, name: &str) -> Option<(&str, &str)> {
    let at = name.bytes().position(|byte| byte == separator)?;
    Some((&name[..at], &name[at + 1..]))
}
