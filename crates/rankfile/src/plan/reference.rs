//! References: what a file writes as `@turret/barrel`. A value holds a placeholder for each, numbered by its position
//! in the value's list of references.

use std::fmt;

use crate::base::name::Name;
use crate::base::placeholder::{self, MARK};
use crate::{Entity, Value};

/// Separates the names in a path.
pub(crate) const SEPARATOR: char = '/';

/// An entity, as seen from the one that holds the value.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Reference {
    pub start: Start,
    /// The names of children, each within the last.
    pub path: Box<[Name]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(not(feature = "files"), allow(dead_code, reason = "only files hold references"))]
pub(crate) enum Start {
    /// The ancestor this many levels above the holder: the root of the descriptor in which it was written.
    Above(u8),
    /// The `[[spawn]]` of this name.
    Spawn(Name),
}

/// As it was written.
impl fmt::Display for Reference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let spawn = match self.start {
            Start::Above(_) => None,
            Start::Spawn(name) => Some(name),
        };
        write!(f, "{MARK}")?;
        for (position, name) in spawn.iter().chain(&self.path).enumerate() {
            if position > 0 {
                write!(f, "{SEPARATOR}")?;
            }
            write!(f, "{name}")?;
        }
        Ok(())
    }
}

/// Replaces each placeholder within a value by what `with` makes of its number, unless that is `None`.
pub(crate) fn replace_placeholders(value: &mut Value, with: &mut impl FnMut(usize) -> Option<Value>) {
    match value {
        Value::Entity(entity) => {
            if let Some(new) = placeholder::number_of(*entity).and_then(with) {
                *value = new;
            }
        }
        Value::List(items) => items.iter_mut().for_each(|item| replace_placeholders(item, with)),
        Value::Map(entries) => entries.values_mut().for_each(|item| replace_placeholders(item, with)),
        _ => {}
    }
}

/// The reference that a handle stands for, if it is a placeholder.
pub(crate) fn reference_of(entity: Entity, references: &[Reference]) -> Option<&Reference> {
    references.get(placeholder::number_of(entity)?)
}
