//! The library's errors. Each names the thing, the cause and, where there is one, the fix.
#![forbid(unsafe_code)]

mod diagnostic;
mod difference;
mod names;

use std::fmt;
use std::sync::Arc;

pub use diagnostic::Diagnostic;
pub use difference::Difference;
pub(crate) use names::checked_name;

use crate::{Entity, LoadFailure, ScriptId, ValueError};

/// Why a call failed. A call that fails has changed nothing, unless its documentation says otherwise.
///
/// Match on the variants. The messages, and the text in their fields, are for people and may be reworded.
#[derive(Clone, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message explains its fields")]
pub enum Error {
    /// The handle is stale.
    #[error("cannot {action} {entity}: it has been despawned")]
    #[non_exhaustive]
    Dead { action: &'static str, entity: Entity },

    /// The entity was not built from the base that the call named.
    #[error("cannot {action} {entity} as {base}: it was built from {built_from}, which does not extend {base}")]
    #[non_exhaustive]
    WrongBase {
        action: &'static str,
        entity: Entity,
        base: &'static str,
        built_from: String,
    },

    /// The entity lacks a component or does not pass a filter.
    #[error("{entity} does not match `{view}`")]
    #[non_exhaustive]
    NoMatch { entity: Entity, view: String },

    /// One entity was asked for twice at once.
    #[error("{entity} is listed twice, and cannot be borrowed twice")]
    #[non_exhaustive]
    Repeated { entity: Entity },

    /// A descriptor lists one component type twice.
    #[error("`{component}` appears twice in `{descriptor}`: an entity holds one component of a type, so remove one")]
    #[non_exhaustive]
    DuplicateComponent {
        component: &'static str,
        descriptor: String,
    },

    /// One view both writes a component and reaches it again.
    #[error("`{view}` writes `{component}` and borrows it a second time: keep only the mutable borrow")]
    #[non_exhaustive]
    Aliased { component: String, view: String },

    /// Two queries or parameters could reach one value, and one of them writes it.
    #[error(
        "`{first}` and `{second}` conflict over `{data}`: one writes what the other reaches. Make queries disjoint with `With` and `Without`, or split the system in two"
    )]
    #[non_exhaustive]
    Conflict {
        data: String,
        first: String,
        second: String,
    },

    /// Two different things have one stable name.
    #[error(
        "the name `{name}` belongs to {first} and cannot also name {second}: give one of them another name (a derived type takes `name = \"..\"` in its attribute)"
    )]
    #[non_exhaustive]
    NameClash {
        name: &'static str,
        first: &'static str,
        second: &'static str,
    },

    /// Text that cannot serve as the name asked for.
    #[error("{name:?} is not a valid name: {reason}")]
    #[non_exhaustive]
    InvalidName { name: String, reason: &'static str },

    /// Nothing of this kind has the name.
    #[error("unknown {kind} `{}`{}", name.escape_debug(), Hint(nearest))]
    #[non_exhaustive]
    Unknown {
        kind: &'static str,
        name: String,
        nearest: Option<String>,
    },

    /// The world holds no value of a resource.
    #[error("the resource `{name}` is missing: add it with `World::insert_resource`")]
    #[non_exhaustive]
    MissingResource { name: String },

    /// A type name was to be replaced or removed.
    #[error("cannot change the type name `{}` of {entity}: a type name is set once", name.escape_debug())]
    #[non_exhaustive]
    TypeNameSet { entity: Entity, name: String },

    /// The new parent is the entity itself or one of its descendants.
    #[error("cannot make {child} a child of {parent}: that would make it its own ancestor")]
    #[non_exhaustive]
    ParentCycle { child: Entity, parent: Entity },

    /// The new parent is not alive.
    #[error("cannot use {parent} as a parent: it has been despawned")]
    #[non_exhaustive]
    DeadParent { parent: Entity },

    /// The target of a link is not alive. There is no holder yet if it was to be spawned or cloned.
    #[error("cannot link {} to {target} by `{link}`: the target has been despawned", holder.map_or("a new entity".into(), |it| it.to_string()))]
    #[non_exhaustive]
    DeadTarget {
        link: &'static str,
        holder: Option<Entity>,
        target: Entity,
    },

    /// The target of an acyclic link is the holder itself, or leads back to it.
    #[error("cannot link {holder} to {target} by `{link}`: that would close a cycle, and the link is acyclic")]
    #[non_exhaustive]
    LinkCycle {
        link: &'static str,
        holder: Entity,
        target: Entity,
    },

    /// An entity was listed among the holders of a target that it does not link to.
    #[error("cannot reorder the holders of {target}: {holder} does not link to it by `{link}`")]
    #[non_exhaustive]
    NotLinked {
        link: &'static str,
        holder: Entity,
        target: Entity,
    },

    /// A descriptor cannot be defined or spawned.
    #[error("descriptor `{name}`: {reason}")]
    #[non_exhaustive]
    Descriptor { name: &'static str, reason: String },

    /// Queued commands kept causing more.
    #[error(
        "a cascade passed {limit} commands and was stopped; the last came from {source_name}. End the loop, or raise the limit with `World::set_cascade_limit`"
    )]
    #[non_exhaustive]
    Cascade { source_name: String, limit: usize },

    /// A [`Pending`](crate::Pending) was used outside the queue that gave it out.
    #[error(
        "a queued spawn can be targeted only in its own queue, before that is applied: take its handle with `then`"
    )]
    #[non_exhaustive]
    ForeignPending {},

    /// The script id is stale.
    #[error("script {id} is not attached")]
    #[non_exhaustive]
    DeadScript { id: ScriptId },

    /// A script reported a failure.
    #[error("script on {entity}: {message}")]
    #[non_exhaustive]
    Script { entity: Entity, message: String },

    /// A system's parameter is not allowed where it stands.
    #[error("{reason}")]
    #[non_exhaustive]
    Parameter { reason: String },

    /// A system cannot be added, or failed.
    #[error("system `{system}`: {cause}")]
    #[non_exhaustive]
    System {
        system: String,
        cause: Arc<dyn std::error::Error + Send + Sync>,
    },

    /// What went wrong during one run of a schedule. Everything else in it still ran.
    #[error("tick {tick}: {}", Lines(errors))]
    #[non_exhaustive]
    Tick { tick: u64, errors: Vec<Error> },

    /// More errors than a world keeps were left uncollected.
    #[error("{count} further errors were not kept: call `World::take_errors` more often")]
    #[non_exhaustive]
    Overflow { count: u64 },

    /// A value does not fit its type, or cannot be serialised.
    #[error("{what}: {cause}")]
    #[non_exhaustive]
    Value { what: String, cause: ValueError },

    /// A save, a fragment, a replay or a snapshot cannot be used. Match on `kind` to tell why.
    #[error("cannot read the {what}{}: {reason}", path.as_ref().map(|path| format!(" {path:?}")).unwrap_or_default())]
    #[non_exhaustive]
    Unreadable {
        what: &'static str,
        path: Option<Box<std::path::Path>>,
        reason: String,
        kind: LoadFailure,
    },

    /// A project's files have mistakes.
    #[error("{}", Lines(diagnostics))]
    #[non_exhaustive]
    Content { diagnostics: Vec<crate::Diagnostic> },

    /// Two runs that should be equal are not. A replay keeps only checksums, and lists no differences.
    #[error("in tick {tick}, {run} differs from the original{}{}", if differences.is_empty() { "" } else { ":\n" }, Lines(differences))]
    #[non_exhaustive]
    Diverged {
        tick: u64,
        run: String,
        differences: Vec<crate::Difference>,
    },

    /// A simulation system names local data, which no snapshot, save or peer shares.
    #[error(
        "the simulation system `{system}` uses the local data `{data}`: make that state, or move the system to a presentation schedule"
    )]
    #[non_exhaustive]
    LocalData { system: String, data: &'static str },

    /// A recording or a replay does not reach this tick.
    #[error("tick {tick} lies outside the replay, which runs from {} to {}", ticks.start, ticks.end)]
    #[non_exhaustive]
    OutsideReplay { tick: u64, ticks: std::ops::Range<u64> },

    /// The world has no content.
    #[error("no content is loaded: call `World::set_content` first")]
    #[non_exhaustive]
    NoContent {},

    /// An expression in a project's files tried to change the world.
    #[error("an expression can only read, so it cannot write, send, spawn or draw random numbers: do that in a script")]
    #[non_exhaustive]
    ReadOnly {},

    /// The file system refused.
    #[error("cannot {action} {path:?}: {cause}")]
    #[non_exhaustive]
    Io {
        action: &'static str,
        path: Box<std::path::Path>,
        cause: Arc<std::io::Error>,
    },

    /// Several derived types have a name that was looked up, and the world has registered none of them.
    #[error("the {kind} `{}` could be any of `{}`: `register` the one that is meant", name.escape_debug(), types.join("`, `"))]
    #[non_exhaustive]
    Ambiguous {
        kind: &'static str,
        name: String,
        types: Vec<&'static str>,
    },

    /// Two schedules on one world keep state under one system name. Only [`Verify`](crate::Verify) fails on it.
    #[error("two schedules have a system named `{system}`, and so share {data}: give one of them another name")]
    #[non_exhaustive]
    SharedSystemName { system: &'static str, data: String },

    /// A reader's schedule was dropped. Only [`Verify`](crate::Verify) fails on it.
    #[error(
        "no schedule runs the system `{system}`, so {data} pile up for it: call `Schedule::remove` before dropping its schedule"
    )]
    #[non_exhaustive]
    AbandonedReader { system: &'static str, data: String },

    /// A query that must match one entity matches none, or several.
    #[error("`{query}` must match exactly one entity, but matches {count}")]
    #[non_exhaustive]
    NotSingle { query: String, count: usize },

    /// A system or a phase names a phase that the schedule does not have.
    #[error("{wanted_by} needs the phase `{}`, which the schedule lacks{}", phase.escape_debug(), match nearest {
        Some(nearest) => format!("; did you mean `{nearest}`?"),
        None => ": declare it first, with `add_phase`".into(),
    })]
    #[non_exhaustive]
    UnknownPhase {
        phase: String,
        wanted_by: String,
        nearest: Option<String>,
    },

    /// A phase's place contradicts the order of those that were declared before.
    #[error(
        "cannot place the phase `{phase}`: `{first}` would have to run before `{second}`, which closes a cycle. Drop one `before` or `after`, or declare the phases in another order"
    )]
    #[non_exhaustive]
    PhaseCycle {
        phase: &'static str,
        first: &'static str,
        second: &'static str,
    },

    /// A mode is used where it has not been added, or cannot be.
    #[error("`{mode}` {reason}")]
    #[non_exhaustive]
    Mode { mode: String, reason: &'static str },

    /// A plugin was added before one that it depends on.
    #[error("the plugin `{plugin}` depends on the plugin `{dependency}`, which this world lacks: add that first")]
    #[non_exhaustive]
    MissingPlugin {
        plugin: &'static str,
        dependency: &'static str,
    },

    /// A plugin failed while it was being added.
    #[error("plugin `{plugin}`: {cause}")]
    #[non_exhaustive]
    Plugin { plugin: &'static str, cause: Box<Error> },
}

/// The message, since this is what `unwrap` and a `main` that returns the error print.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Error {
    pub(crate) fn unknown<'a>(kind: &'static str, name: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        Self::Unknown {
            kind,
            name: name.into(),
            nearest: crate::text::nearest(name, known).map(String::from),
        }
    }

    /// Says who was to hold a link.
    #[cold]
    pub(crate) fn held_by(mut self, entity: Entity) -> Self {
        if let Self::DeadTarget { holder, .. } = &mut self {
            *holder = Some(entity);
        }
        self
    }

    /// Says which file was unreadable.
    pub(crate) fn in_file(mut self, file: &std::path::Path) -> Self {
        if let Self::Unreadable { path, .. } = &mut self {
            *path = Some(file.into());
        }
        self
    }

    pub(crate) fn io(action: &'static str, path: &std::path::Path) -> impl FnOnce(std::io::Error) -> Self {
        move |cause| Self::Io {
            action,
            path: path.into(),
            cause: Arc::new(cause),
        }
    }
}

/// The value, for calls whose only failures are mistakes in the program.
#[inline(always)]
#[track_caller]
pub(crate) fn or_panic<T>(result: Result<T, Error>) -> T {
    #[cold]
    #[track_caller]
    fn fail(error: Error) -> ! {
        panic!("{error}")
    }
    match result {
        Ok(value) => value,
        Err(error) => fail(error),
    }
}

struct Hint<'a>(&'a Option<String>);

impl fmt::Display for Hint<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Some(nearest) => write!(f, "; did you mean `{}`?", nearest.escape_debug()),
            None => f.write_str("; register or define it first"),
        }
    }
}

struct Lines<'a, T>(&'a [T]);

impl<T: fmt::Display> fmt::Display for Lines<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0
            .iter()
            .enumerate()
            .try_for_each(|(i, line)| write!(f, "{}{line}", if i == 0 { "" } else { "\n" }))
    }
}
