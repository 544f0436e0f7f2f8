//! Between [`Value`] and serde. Conversions go through the binary format, so they accept exactly what a save does.

use std::any::type_name;
use std::collections::BTreeMap;
use std::fmt;

use serde::de::{self, DeserializeOwned, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::decode::SetItems;
use super::format::SOME_KEY;
use super::{Decoder, Encoder, Value, ValueError};
use crate::Entity;

impl Value {
    /// Converts any serde type to a value.
    ///
    /// | Rust | Value |
    /// |---|---|
    /// | a struct, a map with string keys | `Map` |
    /// | another map | a sorted `List` of `[key, value]` pairs |
    /// | a sequence, a tuple | `List`, sorted for a `HashSet` |
    /// | a newtype struct | its content |
    /// | `()`, a unit struct, `None` | `Null` |
    /// | `Some(x)` | `x`, or `{ "$some" = x }` where `x` could be taken for `None` |
    /// | a unit variant | its name as a `String` |
    /// | another variant | a `Map` from its name to its data |
    /// | an integer beyond `i64` | a decimal `String` |
    ///
    /// ```
    /// # use rankfile::Value;
    /// let value = Value::of(&(Some(1.5), Ok::<u8, ()>(7))).unwrap();
    /// assert_eq!(value.to_string(), "[1.5, { Ok = 7 }]");
    /// ```
    ///
    /// # Errors
    ///
    /// If the type's `Serialize` fails, it nests more than 128 levels deep, or a field or variant name is longer than
    /// 128 bytes.
    pub fn of<T: Serialize + ?Sized>(source: &T) -> Result<Value, ValueError> {
        Decoder::section(&mut &*section_of(source)?)?.value()
    }

    /// Converts to any serde type: the reverse of [`Value::of`].
    ///
    /// An `Int` is accepted for a float, and an empty `Map` for a unit struct.
    ///
    /// Serde reads flattened, untagged and internally tagged types through a buffer of its own. Inside those, unknown
    /// fields go unnoticed, and lists of pairs and decimal strings are not turned back into maps and integers.
    ///
    /// ```
    /// # use rankfile::Value;
    /// assert_eq!(Value::Int(2).to::<f32>(), Ok(2.0));
    /// assert!(Value::Float(2.0).to::<u32>().is_err());
    /// ```
    ///
    /// # Errors
    ///
    /// If the value does not fit the type, which includes having a field that the type lacks.
    pub fn to<T: DeserializeOwned>(&self) -> Result<T, ValueError> {
        Decoder::section(&mut &*section_of(self)?)?.value()
    }

    fn is_null_like(&self) -> bool {
        match self {
            Value::Map(entries) => entries.len() == 1 && entries.get(SOME_KEY).is_some_and(Value::is_null_like),
            other => matches!(other, Value::Null),
        }
    }
}

/// A section that holds `source` alone.
pub(super) fn section_of<T: Serialize + ?Sized>(source: &T) -> Result<Vec<u8>, ValueError> {
    let mut encoder = Encoder::new();
    encoder.value(source)?;
    let mut section = Vec::new();
    encoder.finish(&mut section);
    Ok(section)
}

/// The form for formats that do not describe themselves. Checksums hash these variants' indexes, so their order is fixed.
#[derive(Serialize, Deserialize)]
#[serde(remote = "Value", rename = "Value")]
enum Tagged {
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    String(String),
    Entity(Entity),
    List(Vec<Value>),
    Map(BTreeMap<String, Value>),
}

/// Human-readable formats get the bare data, and others an enum.
impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if !serializer.is_human_readable() {
            return Tagged::serialize(self, serializer);
        }
        match self {
            Value::Null => serializer.serialize_unit(),
            Value::Bool(flag) => flag.serialize(serializer),
            Value::Int(n) => n.serialize(serializer),
            Value::Float(x) => x.serialize(serializer),
            Value::String(text) => text.serialize(serializer),
            Value::Entity(entity) => entity.serialize(serializer),
            Value::List(items) => items.serialize(serializer),
            Value::Map(entries) => entries.serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            deserializer.deserialize_any(AnyValue)
        } else {
            Tagged::deserialize(deserializer)
        }
    }
}

struct AnyValue;

fn integer(n: impl TryInto<i64> + ToString + Copy) -> Value {
    n.try_into().map_or_else(|_| Value::String(n.to_string()), Value::Int)
}

macro_rules! visit {
    ($($method:ident($source:ty) => $convert:path;)+) => {$(
        fn $method<E>(self, content: $source) -> Result<Value, E> {
            Ok($convert(content))
        }
    )+};
}

impl<'de> Visitor<'de> for AnyValue {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any value")
    }

    visit! {
        visit_bool(bool) => Value::from;
        visit_i64(i64) => Value::from;
        visit_u64(u64) => integer;
        visit_i128(i128) => integer;
        visit_u128(u128) => integer;
        visit_f64(f64) => Value::from;
        visit_str(&str) => Value::from;
        visit_string(String) => Value::from;
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Value, E> {
        Ok(Value::List(bytes.iter().map(|&byte| byte.into()).collect()))
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_none<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_some<D: Deserializer<'de>>(self, content: D) -> Result<Value, D::Error> {
        let content = Value::deserialize(content)?;
        Ok(if content.is_null_like() {
            Value::Map([(SOME_KEY.to_owned(), content)].into())
        } else {
            content
        })
    }

    // Every other newtype is transparent in a self-describing format.
    fn visit_newtype_struct<D: Deserializer<'de>>(self, bits: D) -> Result<Value, D::Error> {
        let entity = Entity::from_bits(u64::deserialize(bits)?);
        entity
            .map(Value::Entity)
            .ok_or_else(|| de::Error::custom("not a valid entity"))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<Value, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = access.next_element()? {
            items.push(item);
        }
        // Serde has no word for a set, so the access's type says it.
        if type_name::<A>() == type_name::<&mut SetItems<'_, '_>>() {
            items.sort_by(Value::order);
        }
        Ok(Value::List(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Value, A::Error> {
        let pair = |key, value| Value::List(vec![key, value]);
        let mut entries = BTreeMap::new();
        let mut pairs = Vec::new();
        while let Some((key, value)) = access.next_entry()? {
            match key {
                Value::String(key) if !entries.contains_key(&key) => {
                    entries.insert(key, value);
                }
                key => pairs.push(pair(key, value)),
            }
        }
        if pairs.is_empty() {
            return Ok(Value::Map(entries));
        }
        pairs.extend(entries.into_iter().map(|(key, value)| pair(Value::String(key), value)));
        pairs.sort_by(Value::order);
        Ok(Value::List(pairs))
    }
}
