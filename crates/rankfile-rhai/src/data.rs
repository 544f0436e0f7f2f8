//! Between Rhai's values and plain data, and how large a value may be.

use rankfile::{Entity, Pending, Value};
use rhai::{Dynamic, ImmutableString};

use crate::limits::{self, NESTING};
use crate::vector::Vector;

/// Among a script's stored fields, a vector is a map with this one key.
const VECTOR: &str = "$vector";

/// Why a value is refused.
pub(crate) enum Unfit {
    Items,
    Text,
    Nesting,
    Kind(&'static str),
}

impl Unfit {
    pub fn message(&self, what: &str) -> String {
        match self {
            Self::Items => format!(
                "{what} holds more than {} items{}",
                limits::items(),
                limits::advice("max_items")
            ),
            Self::Text => format!(
                "{what} holds more than {} bytes of text{}",
                limits::text_bytes(),
                limits::advice("max_text")
            ),
            Self::Nesting => format!("{what} nests more than {NESTING} deep"),
            Self::Kind(kind) => format!(
                "{what} holds {kind}, but only plain data can be kept: numbers, booleans, strings, entities, arrays and maps"
            ),
        }
    }
}

/// The size of what has been measured so far.
#[derive(Clone, Copy, Default)]
pub(crate) struct Size {
    items: usize,
    text: usize,
}

impl Size {
    /// What handling this much data costs, in operations.
    pub fn cost(self) -> u64 {
        (self.items / 16 + self.text / 256) as u64
    }

    #[inline]
    fn grow(&mut self, items: usize, text: usize) -> Result<(), Unfit> {
        self.items += items;
        self.text += text;
        if self.items > limits::items() {
            Err(Unfit::Items)
        } else if self.text > limits::text_bytes() {
            Err(Unfit::Text)
        } else {
            Ok(())
        }
    }

    /// Adds a value of any kind.
    pub fn add(&mut self, value: &Dynamic) -> Result<(), Unfit> {
        self.visit(value, NESTING, &mut |_| Ok(()))
    }

    /// Adds a value that must be plain data. Returns whether storing it would change it: a character comes back as a
    /// string, and a map that poses as a stored vector as a vector.
    #[inline]
    pub fn add_plain(&mut self, value: &Dynamic) -> Result<bool, Unfit> {
        let mut would_change = false;
        self.visit(value, NESTING, &mut |other| {
            if other.is_char() || other.is_map() {
                would_change = true;
                Ok(())
            } else if other.is::<Entity>() || other.is::<Vector>() {
                Ok(())
            } else if other.is_fnptr() {
                Err(Unfit::Kind("a closure or a function pointer"))
            } else if other.is::<Pending>() {
                Err(Unfit::Kind("a queued spawn, which has no handle yet"))
            } else {
                Err(Unfit::Kind("a range or an iterator"))
            }
        })?;
        Ok(would_change)
    }

    /// `check_other` sees each part that is not a map, an array, a string or a scalar, and each map with the key [`VECTOR`].
    fn visit(
        &mut self,
        value: &Dynamic,
        levels_left: usize,
        check_other: &mut impl FnMut(&Dynamic) -> Result<(), Unfit>,
    ) -> Result<(), Unfit> {
        // A cast that fails looks up the name of the type, so these two go first.
        if let Some(text) = value.read_lock::<ImmutableString>() {
            self.grow(0, text.len())?;
        } else if value.is_variant() {
            check_other(value)?;
        } else if let Ok(map) = value.as_map_ref() {
            let levels_left = levels_left.checked_sub(1).ok_or(Unfit::Nesting)?;
            for (key, item) in map.iter() {
                self.grow(1, key.len())?;
                if key == VECTOR {
                    check_other(value)?;
                }
                if !is_scalar(item) {
                    self.visit(item, levels_left, check_other)?;
                }
            }
        } else if let Ok(array) = value.as_array_ref() {
            let levels_left = levels_left.checked_sub(1).ok_or(Unfit::Nesting)?;
            self.grow(array.len(), 0)?;
            for item in array.iter() {
                if !is_scalar(item) {
                    self.visit(item, levels_left, check_other)?;
                }
            }
        } else if !is_scalar(value) {
            self.grow(0, value.as_char().map_or(0, char::len_utf8))?;
            check_other(value)?;
        }
        Ok(())
    }

    /// The size that `whole` has with `new` in place of its part `old`, found without copying anything.
    pub fn after_replacing(whole: &Value, old: Option<&Value>, new: &Value) -> Result<Self, Unfit> {
        let mut size = Self::default();
        size.visit_value(whole, NESTING, old, new)?;
        Ok(size)
    }

    /// Counts as [`visit`](Self::visit) would count the same value in a script.
    fn visit_value(
        &mut self,
        value: &Value,
        levels_left: usize,
        old: Option<&Value>,
        new: &Value,
    ) -> Result<(), Unfit> {
        let is_replaced = old.is_some_and(|old| std::ptr::eq(old, value));
        match if is_replaced { new } else { value } {
            Value::Map(map) => {
                let levels_left = levels_left.checked_sub(1).ok_or(Unfit::Nesting)?;
                for (key, item) in map {
                    self.grow(1, key.len())?;
                    self.visit_value(item, levels_left, old, new)?;
                }
            }
            Value::List(items) => {
                let levels_left = levels_left.checked_sub(1).ok_or(Unfit::Nesting)?;
                self.grow(items.len(), 0)?;
                for item in items {
                    self.visit_value(item, levels_left, old, new)?;
                }
            }
            Value::String(text) => self.grow(0, text.len())?,
            _ => {}
        }
        Ok(())
    }
}

#[inline]
pub(crate) fn is_scalar(value: &Dynamic) -> bool {
    value.is_float() || value.is_int() || value.is_bool() || value.is_unit()
}

/// Copies a value that has passed [`Size::add_plain`]. A vector becomes a list.
pub(crate) fn to_value(value: &Dynamic) -> Value {
    copy(value, Vector::to_value)
}

/// As [`to_value`], in a form from which [`from_stored`] brings vectors back.
pub(crate) fn to_stored(value: &Dynamic) -> Value {
    copy(value, |vector| Value::Map([(VECTOR.into(), vector.to_value())].into()))
}

pub(crate) fn from_stored(value: Value) -> Dynamic {
    match value {
        Value::List(items) => Dynamic::from_array(items.into_iter().map(from_stored).collect()),
        Value::Map(map) => match map.get(VECTOR).and_then(Vector::from_value) {
            Some(vector) if map.len() == 1 => Dynamic::from(vector),
            _ => Dynamic::from_map(map.into_iter().map(|(key, it)| (key.into(), from_stored(it))).collect()),
        },
        other => to_dynamic(other),
    }
}

fn copy(value: &Dynamic, of_vector: fn(Vector) -> Value) -> Value {
    if let Some(text) = value.read_lock::<ImmutableString>() {
        text.as_str().into()
    } else if let Ok(x) = value.as_float() {
        Value::Float(x)
    } else if let Ok(n) = value.as_int() {
        Value::Int(n)
    } else if let Ok(flag) = value.as_bool() {
        Value::Bool(flag)
    } else if let Ok(c) = value.as_char() {
        c.to_string().into()
    } else if let Ok(map) = value.as_map_ref() {
        Value::Map(
            map.iter()
                .map(|(key, value)| (key.to_string(), copy(value, of_vector)))
                .collect(),
        )
    } else if let Ok(array) = value.as_array_ref() {
        Value::List(array.iter().map(|item| copy(item, of_vector)).collect())
    } else if let Some(vector) = value.read_lock::<Vector>() {
        of_vector(*vector)
    } else {
        value
            .read_lock::<Entity>()
            .map_or(Value::Null, |entity| Value::Entity(*entity))
    }
}

pub(crate) fn to_dynamic(value: Value) -> Dynamic {
    match value {
        Value::Bool(flag) => flag.into(),
        Value::Int(n) => n.into(),
        Value::Float(x) => x.into(),
        Value::String(text) => text.into(),
        Value::Entity(entity) => Dynamic::from(entity),
        Value::List(items) => Dynamic::from_array(items.into_iter().map(to_dynamic).collect()),
        Value::Map(map) => Dynamic::from_map(
            map.into_iter()
                .map(|(key, value)| (key.into(), to_dynamic(value)))
                .collect(),
        ),
        _ => Dynamic::UNIT,
    }
}
