//! Migrations: what has happened to a program's names and types since a save was written.

use std::fmt;

use smallvec::SmallVec;

use crate::base::stored_name::StoredCondition;
use crate::value::{Decoder, recode};
use crate::{LoadFailure, Value, ValueError};

/// The kinds of thing that a save knows by name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Kind {
    /// A component, in Rust or from a file.
    Component,
    /// A resource.
    Resource,
    /// An event type, with its unread events.
    Event,
    /// A script type.
    Script,
    /// A descriptor, as an ancestor of entities. It has no value to convert.
    Descriptor,
    /// A named system: its readers, and as its value its `Memory`. Its run conditions follow a rename or a discard.
    System,
    /// A plugin, under whose name a save counts its migrations. It has no value to convert.
    Plugin,
}

type Convert = Box<dyn Fn(&mut Value) -> Result<(), String> + Send + Sync>;

struct Step {
    kind: Kind,
    name: String,
    action: Action,
}

enum Action {
    Rename(String),
    Convert(Convert),
    Discard,
}

/// The changes that older saves must go through, oldest first. See [`World::set_migrations`](crate::World::set_migrations).
///
/// Only ever append to the list: a save records how long it was, and goes through the later steps.
/// Reordered fields need no step, and neither does an added field that has a default.
///
/// ```
/// # use rankfile::{prelude::*, Kind, Migrations};
/// # use serde::{Deserialize, Serialize};
/// #[derive(Component, Clone, Serialize, Deserialize)]
/// struct Hp { points: u32 }
/// let mut old = World::new();
/// let hero = old.spawn(Hp { points: 7 });
/// let save = old.save()?;
///
/// #[derive(Component, Clone, Serialize, Deserialize)]
/// struct Health { current: u32 }
/// let mut new = World::new();
/// new.register::<Health>()?;
/// new.set_migrations(
///     Migrations::new()
///         .rename(Kind::Component, "Hp", "Health")
///         .rename_field(Kind::Component, "Health", "points", "current"),
/// );
/// new.load(&save)?;
/// assert_eq!(new.get::<Health>(hero).unwrap().current, 7);
/// # Ok::<(), rankfile::Error>(())
/// ```
#[derive(Default)]
#[must_use]
pub struct Migrations {
    steps: Vec<Step>,
}

/// What has become of one stored thing.
pub(crate) struct MigratedName<'m> {
    pub name: &'m str,
    conversions: Vec<&'m Convert>,
}

impl<'m> MigratedName<'m> {
    pub fn unchanged(name: &'m str) -> Self {
        Self {
            name,
            conversions: Vec::new(),
        }
    }

    /// Reads a value with `decode`, by way of the conversions if there are any.
    pub fn read<T>(
        &self,
        decoder: &mut Decoder<'_>,
        decode: impl FnOnce(&mut Decoder<'_>) -> Result<T, ValueError>,
    ) -> Result<T, ValueError> {
        if !self.converts() {
            return decode(decoder);
        }
        let mut value = decoder.value()?;
        self.convert(&mut value)?;
        recode(&value, decode).map_err(|cause| self.blame(cause))
    }

    pub fn converts(&self) -> bool {
        !self.conversions.is_empty()
    }

    pub fn convert(&self, value: &mut Value) -> Result<(), ValueError> {
        let converted = self.conversions.iter().try_for_each(|convert| convert(value));
        converted.map_err(|reason| self.blame(ValueError::new(format_args!("a migration failed: {reason}"))))
    }

    /// Puts a value's failure down to its conversions, if it had any.
    pub fn blame(&self, cause: ValueError) -> ValueError {
        if self.converts() {
            cause.because(LoadFailure::FailedMigration)
        } else {
            cause
        }
    }
}

impl Migrations {
    /// No steps.
    pub fn new() -> Self {
        Self::default()
    }

    /// A list as long as this one, for a world that only saves. A save records nothing else of it.
    pub(crate) fn of_same_length(&self) -> Self {
        (self.steps.iter()).fold(Self::new(), |list, step| list.step(step.kind, "", Action::Discard))
    }

    fn step(mut self, kind: Kind, name: &str, action: Action) -> Self {
        self.steps.push(Step {
            kind,
            name: name.into(),
            action,
        });
        self
    }

    /// Something got a new name. Later steps use that.
    pub fn rename(self, kind: Kind, old: &str, new: &str) -> Self {
        self.step(kind, old, Action::Rename(new.into()))
    }

    /// A field of something got a new name.
    pub fn rename_field(self, kind: Kind, name: &str, old: &str, new: &str) -> Self {
        let (old, new) = (old.to_owned(), new.to_owned());
        self.convert(kind, name, move |value| match value {
            Value::Map(fields) if fields.contains_key(&new) && fields.contains_key(&old) => {
                Err(format!("it has both `{old}` and `{new}`"))
            }
            Value::Map(fields) => {
                let moved = fields.remove(&old).map(|value| (new.clone(), value));
                fields.extend(moved);
                Ok(())
            }
            other => Err(format!("it is {}, which has no field `{old}`", other.kind())),
        })
    }

    /// Something changed its form. `convert` rewrites each stored value; an error fails the load.
    pub fn convert(
        self,
        kind: Kind,
        name: &str,
        convert: impl Fn(&mut Value) -> Result<(), String> + Send + Sync + 'static,
    ) -> Self {
        self.step(kind, name, Action::Convert(Box::new(convert)))
    }

    /// Something is gone, and what saves hold of it may be dropped.
    pub fn discard(self, kind: Kind, name: &str) -> Self {
        self.step(kind, name, Action::Discard)
    }

    pub(super) fn version(&self) -> u64 {
        self.steps.len() as u64
    }

    /// The steps from `version` on, or `None` if the list is shorter.
    pub(super) fn since(&self, version: u64) -> Option<Steps<'_>> {
        self.steps.get(usize::try_from(version).ok()?..).map(Steps)
    }
}

/// The end of one list of migrations.
#[derive(Clone, Copy)]
pub(super) struct Steps<'m>(&'m [Step]);

impl<'m> Steps<'m> {
    /// Passes the next step that concerns a name, and returns it.
    fn next_for(&mut self, kind: Kind, name: &str) -> Option<&'m Step> {
        let owner = condition(kind, name).map(|condition| condition.system);
        let concerns = |step: &Step| {
            let is_of_owner = Some(&*step.name) == owner && !matches!(step.action, Action::Convert(_));
            step.kind == kind && (step.name == name || is_of_owner)
        };
        let (step, rest) = self.0[self.0.iter().position(concerns)?..].split_first()?;
        self.0 = rest;
        Some(step)
    }
}

fn condition(kind: Kind, name: &str) -> Option<StoredCondition<'_>> {
    StoredCondition::parse(name).filter(|_| kind == Kind::System)
}

/// Follows a name through several lists, each in its own order. The next step is always that of the first list which
/// has one, so a name may pass from any list to any other. `None` if it is discarded.
pub(super) fn follow<'m>(lists: &[Steps<'m>], kind: Kind, name: &'m str) -> Option<MigratedName<'m>> {
    let mut lists = SmallVec::<[_; 4]>::from_slice(lists);
    let mut migrated = MigratedName::unchanged(name);
    while let Some(step) = lists.iter_mut().find_map(|list| list.next_for(kind, migrated.name)) {
        match &step.action {
            Action::Rename(new) => {
                migrated.name = match condition(kind, migrated.name).filter(|old| old.system == step.name) {
                    Some(old) => StoredCondition { system: new, ..old }.intern().as_str(),
                    None => new,
                }
            }
            Action::Convert(convert) => migrated.conversions.push(convert),
            Action::Discard => return None,
        }
    }
    Some(migrated)
}

impl fmt::Debug for Migrations {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Migrations").field("steps", &self.steps.len()).finish()
    }
}
