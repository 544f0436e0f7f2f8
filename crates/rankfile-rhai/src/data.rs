//! Between Rhai's values and plain data, and how large a value may be.

use rankfile::{Entity, Pending, Value};
use rhai::Dynamic;

use crate::limits::{ITEMS, NESTING, TEXT_BYTES};

/// Why a value is refused.
pub(crate) enum Unfit {
    Items,
    Text,
    Nesting,
    Kind(&'static str),
}

impl Unfit {
    pub fn of(&self, what: &str) -> String {
        match self {
            Self::Items => format!("{what} holds more than {ITEMS} items"),
            Self::Text => format!("{what} holds more than {TEXT_BYTES} bytes of text"),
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
    fn add(&mut self, items: usize, text: usize) -> Result<(), Unfit> {
        self.items += items;
        self.text += text;
        match () {
            () if self.items > ITEMS => Err(Unfit::Items),
            () if self.text > TEXT_BYTES => Err(Unfit::Text),
            () => Ok(()),
        }
    }

    /// Adds a value of any kind.
    pub fn measure(&mut self, value: &Dynamic) -> Result<(), Unfit> {
        self.visit(value, NESTING, &mut |_| Ok(()))
    }

    /// Adds a value that must be plain data. Returns whether it holds a character, which plain data
    /// has only as a string.
    #[inline]
    pub fn measure_plain(&mut self, value: &Dynamic) -> Result<bool, Unfit> {
        let mut has_char = false;
        self.visit(value, NESTING, &mut |other| {
            has_char |= other.is_char();
            match () {
                () if other.is_char() || other.is::<Entity>() => Ok(()),
                () if other.is_fnptr() => Err(Unfit::Kind("a closure or a function pointer")),
                () if other.is::<Pending>() => Err(Unfit::Kind("a queued spawn, which has no handle yet")),
                () => Err(Unfit::Kind("a range or an iterator")),
            }
        })?;
        Ok(has_char)
    }

    fn visit(
        &mut self,
        value: &Dynamic,
        levels: usize,
        other: &mut impl FnMut(&Dynamic) -> Result<(), Unfit>,
    ) -> Result<(), Unfit> {
        let mut child = |size: &mut Self, child: &Dynamic| {
            if is_scalar(child) {
                Ok(())
            } else {
                size.visit(child, levels - 1, other)
            }
        };
        if let Ok(map) = value.as_map_ref() {
            levels.checked_sub(1).ok_or(Unfit::Nesting)?;
            map.iter()
                .try_for_each(|(key, value)| self.add(1, key.len()).and_then(|()| child(self, value)))
        } else if let Ok(array) = value.as_array_ref() {
            levels.checked_sub(1).ok_or(Unfit::Nesting)?;
            self.add(array.len(), 0)?;
            array.iter().try_for_each(|value| child(self, value))
        } else if let Ok(text) = value.as_immutable_string_ref() {
            self.add(0, text.len())
        } else if is_scalar(value) {
            Ok(())
        } else {
            self.add(0, value.as_char().map_or(0, char::len_utf8))?;
            other(value)
        }
    }
}

#[inline]
pub(crate) fn is_scalar(value: &Dynamic) -> bool {
    value.is_float() || value.is_int() || value.is_bool() || value.is_unit()
}

/// Copies a value that has passed [`Size::measure_plain`].
pub(crate) fn to_value(value: &Dynamic) -> Value {
    if let Ok(x) = value.as_float() {
        Value::Float(x)
    } else if let Ok(n) = value.as_int() {
        Value::Int(n)
    } else if let Ok(flag) = value.as_bool() {
        Value::Bool(flag)
    } else if let Ok(text) = value.as_immutable_string_ref() {
        text.as_str().into()
    } else if let Ok(c) = value.as_char() {
        c.to_string().into()
    } else if let Ok(map) = value.as_map_ref() {
        Value::Map(
            map.iter()
                .map(|(key, value)| (key.to_string(), to_value(value)))
                .collect(),
        )
    } else if let Ok(array) = value.as_array_ref() {
        Value::List(array.iter().map(to_value).collect())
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
