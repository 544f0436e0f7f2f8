//! One finding of a comparison of two states.

use std::fmt;

use crate::{Entity, Value};

/// One place at which two states differ.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Difference {
    /// The entity, unless the place is a resource or the world's own bookkeeping.
    pub entity: Option<Entity>,
    /// The component or resource; empty if the whole entity is on one side only. Names that start
    /// with `$` are the library's: `$group`, `$scripts`, `$is:..`, `$events:..`, `$memory:..`.
    pub name: String,
    /// The dotted path of the field; empty for the whole value.
    pub field: String,
    /// What the first state has there, if anything.
    pub left: Option<Value>,
    /// What the second state has there, if anything.
    pub right: Option<Value>,
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let path = [&*self.name, &self.field]
            .into_iter()
            .filter(|part| !part.is_empty())
            .collect::<Vec<_>>()
            .join(".");
        let place = self
            .entity
            .map(|entity| entity.to_string())
            .into_iter()
            .chain([path.escape_debug().to_string()]);
        let side = |value: &Option<Value>| match value {
            None => "absent".into(),
            Some(Value::Null) if self.field.is_empty() => "present".into(),
            Some(value) => value.to_string(),
        };
        write!(
            f,
            "{}: {} != {}",
            place.collect::<Vec<_>>().join(" ").trim_end(),
            side(&self.left),
            side(&self.right)
        )
    }
}
