//! The keys of a filter that test a field's value, such as `"Animal.energy <": 0`.

use std::cmp::Ordering;

use rankfile::{Entity, FieldReader, Value, World};
use rhai::Dynamic;

use super::{export, refusal};
use crate::{Fallible, split_at_first};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Comparison {
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

/// Parts a key into its field and its comparison.
fn split_comparison(key: &str) -> (&str, Comparison) {
    let (symbol, comparison) = match key.as_bytes() {
        [.., b'=', b'='] => ("==", Comparison::Equal),
        [.., b'!', b'='] => ("!=", Comparison::Unequal),
        [.., b'<', b'='] => ("<=", Comparison::AtMost),
        [.., b'>', b'='] => (">=", Comparison::AtLeast),
        [.., b'<'] => ("<", Comparison::Less),
        [.., b'>'] => (">", Comparison::Greater),
        _ => return (key, Comparison::Equal),
    };
    (key[..key.len() - symbol.len()].trim_end(), comparison)
}

/// The field that a filter's key tests, if it tests one.
pub(crate) fn tested_field(key: &str) -> Option<&str> {
    let (field, _) = split_comparison(key);
    (field.len() < key.len() || split_at_first(b'.', field).is_some()).then_some(field)
}

/// Reads `Component.path`, or a whole component.
pub(crate) fn reader<'a>(world: &'a World, field: &str) -> Result<FieldReader<'a>, rankfile::Error> {
    let (component, path) = split_at_first(b'.', field).unwrap_or((field, ""));
    world.field_reader(component, path)
}

/// A condition apart from any world, which can be kept while the world changes.
#[derive(Clone)]
pub(super) struct Test {
    comparison: Comparison,
    wanted: Value,
}

pub(super) struct Condition<'a> {
    reader: FieldReader<'a>,
    test: Test,
}

impl<'a> Condition<'a> {
    pub fn new(world: &'a World, key: &str, wanted: &Dynamic) -> Fallible<Self> {
        let (field, comparison) = split_comparison(key);
        let (reader, wanted) = (reader(world, field).map_err(refusal)?, export(wanted)?);
        if wanted.as_float().is_none() {
            if !matches!(comparison, Comparison::Equal | Comparison::Unequal) {
                return Err(refusal(format_args!("`{key}` takes a number")));
            }
            // A misspelt variant would match nothing, in silence.
            reader.check(&wanted).map_err(refusal)?;
        }
        let test = Test { comparison, wanted };
        Ok(Self { reader, test })
    }

    /// The field, as [`reader`] takes it, and the test.
    pub fn detach(&self) -> (String, Test) {
        (self.reader.to_string(), self.test.clone())
    }

    pub fn component(&self) -> &'a str {
        self.reader.component()
    }

    #[inline]
    pub fn holds(&self, entity: Entity) -> Fallible<bool> {
        self.test.holds(&self.reader, entity)
    }
}

impl Test {
    /// It is false for an entity that lacks the component.
    #[inline]
    pub fn holds(&self, reader: &FieldReader<'_>, entity: Entity) -> Fallible<bool> {
        let Some(found) = reader.get(entity).map_err(refusal)? else {
            return Ok(false);
        };
        let order = match (&*found, &self.wanted) {
            (Value::Int(found), Value::Int(wanted)) => Some(found.cmp(wanted)),
            (Value::Int(_) | Value::Float(_), Value::Int(_) | Value::Float(_)) => {
                found.as_float().partial_cmp(&self.wanted.as_float())
            }
            (Value::String(found), Value::String(wanted)) => (found == wanted).then_some(Ordering::Equal),
            (Value::Bool(found), Value::Bool(wanted)) => (found == wanted).then_some(Ordering::Equal),
            (found, wanted) if are_comparable(found, wanted) => are_equal(found, wanted).then_some(Ordering::Equal),
            _ => return Err(self.mismatch(reader, entity, &found)),
        };
        Ok(match self.comparison {
            Comparison::Equal => order.is_some_and(Ordering::is_eq),
            Comparison::Unequal => !order.is_some_and(Ordering::is_eq),
            Comparison::Less => order.is_some_and(Ordering::is_lt),
            Comparison::AtMost => order.is_some_and(Ordering::is_le),
            Comparison::Greater => order.is_some_and(Ordering::is_gt),
            Comparison::AtLeast => order.is_some_and(Ordering::is_ge),
        })
    }

    #[cold]
    fn mismatch(&self, field: &FieldReader<'_>, entity: Entity, found: &Value) -> Box<rhai::EvalAltResult> {
        let (found, wanted) = (found.kind(), self.wanted.kind());
        refusal(format_args!(
            "`{field}` of {entity} is of type {found}, and the filter compares it with one of type {wanted}"
        ))
    }
}

fn are_comparable(a: &Value, b: &Value) -> bool {
    std::mem::discriminant(a) == std::mem::discriminant(b) || matches!(a, Value::Null) || matches!(b, Value::Null)
}

/// Like `==`, but an integer equals the float of its value, also within a list or a map.
fn are_equal(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Int(_), Value::Float(_)) | (Value::Float(_), Value::Int(_)) => a.as_float() == b.as_float(),
        (Value::List(a), Value::List(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| are_equal(a, b)),
        (Value::Map(a), Value::Map(b)) => {
            a.keys().eq(b.keys()) && a.values().zip(b.values()).all(|(a, b)| are_equal(a, b))
        }
        _ => a == b,
    }
}

/// Finds the mistake in a test that is written out. `wanted` is its value, if that is a string.
pub(crate) fn check_condition(world: &World, key: &str, wanted: Option<&str>) -> Result<(), rankfile::Error> {
    let (field, _) = split_comparison(key);
    let reader = reader(world, field)?;
    wanted.map_or(Ok(()), |text| reader.check(&text.into()))
}
