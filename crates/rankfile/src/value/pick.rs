//! One part of a typed value, found without converting the rest. It follows structs, tuples and lists, and leaves
//! every other shape and every mistake to whoever converts the whole.

use std::fmt::Error as GiveUp;

use serde::ser::{self, Impossible, Serialize, Serializer};

use super::Value;
use super::format::is_hash_set;

type Result<T = Value> = std::result::Result<T, GiveUp>;

/// If it gives a value, that is the one at `path` in `Value::of(whole)`.
pub(crate) fn pick<T: Serialize + ?Sized>(whole: &T, path: &str) -> Option<Value> {
    if path.is_empty() {
        return None;
    }
    whole.serialize(Picker::new(path)).ok()
}

struct Picker<'p> {
    step: &'p str,
    rest: Option<&'p str>,
    /// How many items have passed.
    count: usize,
    found: Option<Value>,
}

impl<'p> Picker<'p> {
    fn new(path: &'p str) -> Self {
        let (step, rest) = path
            .split_once('.')
            .map_or((path, None), |(step, rest)| (step, Some(rest)));
        Self {
            step,
            rest,
            count: 0,
            found: None,
        }
    }

    fn enter<T: Serialize + ?Sized>(&self, part: &T) -> Result {
        match self.rest {
            Some(rest) => part.serialize(Picker::new(rest)),
            None => Value::of(part).or(Err(GiveUp)),
        }
    }
}

macro_rules! give_up {
    ($($method:ident($($argument:ty),*) -> $output:ty;)+) => {$(
        fn $method(self, $(_: $argument),*) -> Result<$output> {
            Err(GiveUp)
        }
    )+};
    ($($method:ident($argument:ty))+) => {
        give_up! { $($method($argument) -> Value;)+ }
    };
}

type Name = &'static str;
type Never = Impossible<Value, GiveUp>;

impl Serializer for Picker<'_> {
    type Ok = Value;
    type Error = GiveUp;
    type SerializeSeq = Self;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeStruct = Self;
    type SerializeMap = Never;
    type SerializeTupleVariant = Never;
    type SerializeStructVariant = Never;

    give_up! {
        serialize_i8(i8) serialize_i16(i16) serialize_i32(i32) serialize_i64(i64) serialize_f32(f32) serialize_f64(f64)
        serialize_u8(u8) serialize_u16(u16) serialize_u32(u32) serialize_u64(u64) serialize_bool(bool)
        serialize_char(char) serialize_str(&str) serialize_bytes(&[u8]) serialize_unit_struct(Name)
    }

    give_up! {
        serialize_none() -> Value;
        serialize_unit() -> Value;
        serialize_unit_variant(Name, u32, Name) -> Value;
        serialize_map(Option<usize>) -> Never;
        serialize_tuple_variant(Name, u32, Name, usize) -> Never;
        serialize_struct_variant(Name, u32, Name, usize) -> Never;
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(self, _: Name, _: u32, _: Name, _: &T) -> Result {
        Err(GiveUp)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, content: &T) -> Result {
        content.serialize(self)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: Name, content: &T) -> Result {
        content.serialize(self)
    }

    fn collect_seq<I: IntoIterator<Item: Serialize>>(self, items: I) -> Result {
        // A set's value is sorted.
        let index = self.step.parse().ok().filter(|_| !is_hash_set::<I>()).ok_or(GiveUp)?;
        self.enter(&items.into_iter().nth(index).ok_or(GiveUp)?)
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Self> {
        Ok(self)
    }

    fn serialize_tuple(self, _: usize) -> Result<Self> {
        Ok(self)
    }

    fn serialize_tuple_struct(self, _: Name, _: usize) -> Result<Self> {
        Ok(self)
    }

    fn serialize_struct(self, _: Name, _: usize) -> Result<Self> {
        Ok(self)
    }
}

macro_rules! by_position {
    ($($kind:ident::$method:ident)+) => {$(
        impl ser::$kind for Picker<'_> {
            type Ok = Value;
            type Error = GiveUp;

            fn $method<T: Serialize + ?Sized>(&mut self, item: &T) -> Result<()> {
                if self.step.parse() == Ok(self.count) {
                    self.found = Some(self.enter(item)?);
                }
                self.count += 1;
                Ok(())
            }

            fn end(self) -> Result {
                self.found.ok_or(GiveUp)
            }
        }
    )+};
}

by_position!(SerializeSeq::serialize_element SerializeTuple::serialize_element SerializeTupleStruct::serialize_field);

impl ser::SerializeStruct for Picker<'_> {
    type Ok = Value;
    type Error = GiveUp;

    fn serialize_field<T: Serialize + ?Sized>(&mut self, name: Name, field: &T) -> Result<()> {
        if name == self.step {
            self.found = Some(self.enter(field)?);
        }
        Ok(())
    }

    fn end(self) -> Result {
        self.found.ok_or(GiveUp)
    }
}
