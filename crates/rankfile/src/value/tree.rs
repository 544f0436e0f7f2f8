//! The [`Value`] type, and what can be done with one without knowing the Rust type behind it.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use crate::Entity;

/// Plain data of any shape: what data files, scripts and the inspector see of a component.
///
/// [`Value::of`] and [`Value::to`] convert from and to any serde type, and a `Value` may itself be a field of a
/// component.
///
/// ```
/// use rankfile::Value;
/// use serde::{Deserialize, Serialize};
///
/// #[derive(Serialize, Deserialize)]
/// struct Health { current: u32, max: u32 }
///
/// let mut value = Value::of(&Health { current: 5, max: 30 })?;
/// assert_eq!(value.to_string(), "{ current = 5, max = 30 }");
/// *value.get_mut("current").unwrap() = 30.into();
/// assert_eq!(value.to::<Health>()?.current, 30);
/// # Ok::<(), rankfile::ValueError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// Nothing: `None`, `()` or a unit struct.
    #[default]
    Null,
    /// True or false.
    Bool(bool),
    /// A whole number.
    Int(i64),
    /// A floating-point number.
    Float(f64),
    /// Text, or the name of a unit variant.
    String(String),
    /// A handle to an entity.
    Entity(Entity),
    /// A sequence or a tuple.
    List(Vec<Value>),
    /// A struct, a map with string keys, or a variant's name with its data.
    Map(BTreeMap<String, Value>),
}

impl Value {
    /// The kind of value, as a schema spells it: `null`, `bool`, `int`, `float`, `string`, `entity`, `list` or `map`.
    ///
    /// ```
    /// # use rankfile::Value;
    /// assert_eq!(Value::from(1.5).kind(), "float");
    /// ```
    pub fn kind(&self) -> &'static str {
        match self {
            Value::Null => "null",
            Value::Bool(_) => "bool",
            Value::Int(_) => "int",
            Value::Float(_) => "float",
            Value::String(_) => "string",
            Value::Entity(_) => "entity",
            Value::List(_) => "list",
            Value::Map(_) => "map",
        }
    }

    /// The content of a `Bool`.
    ///
    /// ```
    /// # use rankfile::Value;
    /// assert_eq!(Value::from(true).as_bool(), Some(true));
    /// ```
    #[inline]
    pub fn as_bool(&self) -> Option<bool> {
        match self {
            Value::Bool(flag) => Some(*flag),
            _ => None,
        }
    }

    /// The content of an `Int`.
    ///
    /// ```
    /// # use rankfile::Value;
    /// assert_eq!(Value::from(3).as_int(), Some(3));
    /// ```
    #[inline]
    pub fn as_int(&self) -> Option<i64> {
        match self {
            Value::Int(n) => Some(*n),
            _ => None,
        }
    }

    /// The content of a `Float`, or of an `Int`, which is accepted wherever a float is due.
    ///
    /// ```
    /// # use rankfile::Value;
    /// assert_eq!(Value::from(3).as_float(), Some(3.0));
    /// ```
    #[inline]
    pub fn as_float(&self) -> Option<f64> {
        match self {
            Value::Float(x) => Some(*x),
            Value::Int(n) => Some(*n as f64),
            _ => None,
        }
    }

    /// The content of a `String`.
    ///
    /// ```
    /// # use rankfile::Value;
    /// assert_eq!(Value::from("orc").as_str(), Some("orc"));
    /// ```
    #[inline]
    pub fn as_str(&self) -> Option<&str> {
        match self {
            Value::String(text) => Some(text),
            _ => None,
        }
    }

    /// The content of an `Entity`.
    ///
    /// ```
    /// # use rankfile::Value;
    /// let entity: rankfile::Entity = "12v3".parse().unwrap();
    /// assert_eq!(Value::from(entity).as_entity(), Some(entity));
    /// ```
    #[inline]
    pub fn as_entity(&self) -> Option<Entity> {
        match self {
            Value::Entity(entity) => Some(*entity),
            _ => None,
        }
    }

    /// The items of a `List`.
    ///
    /// ```
    /// # use rankfile::Value;
    /// assert_eq!(Value::List(vec![Value::Null]).as_list(), Some(&[Value::Null][..]));
    /// ```
    #[inline]
    pub fn as_list(&self) -> Option<&[Value]> {
        match self {
            Value::List(items) => Some(items),
            _ => None,
        }
    }

    /// The entries of a `Map`.
    ///
    /// ```
    /// # use rankfile::Value;
    /// assert!(Value::Map(Default::default()).as_map().unwrap().is_empty());
    /// ```
    #[inline]
    pub fn as_map(&self) -> Option<&BTreeMap<String, Value>> {
        match self {
            Value::Map(entries) => Some(entries),
            _ => None,
        }
    }

    /// The part at a dotted path of keys and list indexes, such as `pos.x` or `items.2`. The empty path is the value
    /// itself.
    ///
    /// ```
    /// # use rankfile::Value;
    /// let grid = Value::of(&[[1, 2], [3, 4]]).unwrap();
    /// assert_eq!(grid.get("1.0"), Some(&Value::Int(3)));
    /// assert_eq!(grid.get("2"), None);
    /// ```
    pub fn get(&self, path: &str) -> Option<&Value> {
        steps(path).try_fold(self, |value, step| match value {
            Value::Map(entries) => entries.get(step),
            Value::List(items) => items.get(step.parse::<usize>().ok()?),
            _ => None,
        })
    }

    /// Like [`get`](Value::get), for writing.
    ///
    /// ```
    /// # use rankfile::Value;
    /// let mut pair = Value::of(&(1, 2)).unwrap();
    /// *pair.get_mut("1").unwrap() = "two".into();
    /// assert_eq!(pair.to_string(), r#"[1, "two"]"#);
    /// ```
    pub fn get_mut(&mut self, path: &str) -> Option<&mut Value> {
        steps(path).try_fold(self, |value, step| match value {
            Value::Map(entries) => entries.get_mut(step),
            Value::List(items) => items.get_mut(step.parse::<usize>().ok()?),
            _ => None,
        })
    }

    /// Lays `over` on top: maps merge key by key, anything else replaces.
    pub(crate) fn merge(&mut self, over: Value) {
        match (self, over) {
            (Value::Map(base), Value::Map(over)) => {
                for (key, value) in over {
                    base.entry(key).or_default().merge(value);
                }
            }
            (base, over) => *base = over,
        }
    }

    /// Equality as the checksum sees it: floats by their bits, with one NaN.
    pub(crate) fn same(&self, other: &Value) -> bool {
        self.order(other).is_eq()
    }

    /// A total order, so that what came from a hash table can be sorted.
    pub(super) fn order(&self, other: &Value) -> Ordering {
        fn first_difference(mut orders: impl Iterator<Item = Ordering>) -> Ordering {
            orders.find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
        }
        match (self, other) {
            (Value::Bool(a), Value::Bool(b)) => a.cmp(b),
            (Value::Int(a), Value::Int(b)) => a.cmp(b),
            (Value::Float(a), Value::Float(b)) if a.is_nan() || b.is_nan() => a.is_nan().cmp(&b.is_nan()),
            (Value::Float(a), Value::Float(b)) => a.total_cmp(b),
            (Value::String(a), Value::String(b)) => a.cmp(b),
            (Value::Entity(a), Value::Entity(b)) => a.cmp(b),
            (Value::List(a), Value::List(b)) => {
                first_difference(a.iter().zip(b).map(|(a, b)| a.order(b))).then(a.len().cmp(&b.len()))
            }
            (Value::Map(a), Value::Map(b)) => {
                first_difference(a.iter().zip(b).map(|(a, b)| a.0.cmp(b.0).then_with(|| a.1.order(b.1))))
                    .then(a.len().cmp(&b.len()))
            }
            _ => self.kind().cmp(other.kind()),
        }
    }
}

fn steps(path: &str) -> impl Iterator<Item = &str> {
    path.split('.').filter(move |_| !path.is_empty())
}

macro_rules! from {
    ($($variant:ident: $($source:ty),+;)+) => {$($(
        impl From<$source> for Value {
            fn from(content: $source) -> Self {
                Value::$variant(content.into())
            }
        }
    )+)+};
}

from! {
    Bool: bool;
    Int: i8, i16, i32, i64, u8, u16, u32;
    Float: f32, f64;
    String: &str, String;
    Entity: Entity;
    List: Vec<Value>;
    Map: BTreeMap<String, Value>;
}
