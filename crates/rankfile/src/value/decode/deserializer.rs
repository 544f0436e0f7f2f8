//! Which stored values each Rust type accepts. A type reads its own encoding and that of its [`Value`](crate::Value).

use serde::de::value::{SeqDeserializer, U64Deserializer};
use serde::de::{Deserializer, Error, Visitor};

use super::access::{self, Variant};
use super::{Decoder, Result};
use crate::value::ValueError;
use crate::value::format::{SOME_PREFIX, is_null_like, tag};
use crate::value::read_back::Reading;

#[cold]
fn mismatch(expected: &str, found: u8) -> ValueError {
    let found = match found {
        tag::NULL => "null",
        tag::FALSE | tag::TRUE => "a bool",
        tag::UINT | tag::NEGATIVE | tag::U128 | tag::I128 => "an integer",
        tag::F32 | tag::F64 => "a float",
        tag::TEXT | tag::NAME => "a string",
        tag::ENTITY => "an entity",
        tag::BYTES | tag::LIST | tag::SET => "a list",
        tag::MAP | tag::STRUCT | tag::VARIANT => "a map",
        _ => return ValueError::damaged("a value has an unknown tag"),
    };
    ValueError::new(format_args!("expected {expected}, found {found}"))
}

impl<'de> Decoder<'de> {
    #[inline]
    fn negative(&mut self) -> Result<i64> {
        let n = i64::try_from(self.varint()?).map_err(|_| ValueError::damaged("a number is malformed"))?;
        Ok(!n)
    }

    #[inline]
    fn integer<V: Visitor<'de>>(&mut self, tag: u8, visitor: V) -> Result<V::Value> {
        match tag {
            tag::UINT => visitor.visit_u64(self.varint()?),
            tag::NEGATIVE => visitor.visit_i64(self.negative()?),
            _ => self.wide_integer(tag, visitor),
        }
    }

    #[cold]
    fn wide_integer<V: Visitor<'de>>(&mut self, tag: u8, visitor: V) -> Result<V::Value> {
        match tag {
            tag::U128 => visitor.visit_u128(u128::from_le_bytes(self.array()?)),
            tag::I128 => visitor.visit_i128(i128::from_le_bytes(self.array()?)),
            tag::TEXT => {
                let text = self.text()?;
                match (text.parse::<u128>(), text.parse::<i128>()) {
                    (Ok(n), _) if n > u64::MAX.into() => visitor.visit_u128(n),
                    (Ok(n), _) if n > i64::MAX as u128 => visitor.visit_u64(n as u64),
                    (_, Ok(n)) if n < i64::MIN.into() => visitor.visit_i128(n),
                    _ => Err(mismatch("an integer", tag)),
                }
            }
            _ => Err(mismatch("an integer", tag)),
        }
    }

    /// Reads any number as a float.
    fn float(&mut self) -> Result<f64> {
        match self.byte()? {
            tag::F32 => Ok(f32::from_le_bytes(self.array()?).into()),
            tag::F64 => Ok(f64::from_le_bytes(self.array()?)),
            tag::UINT => Ok(self.varint()? as f64),
            tag::NEGATIVE => Ok(self.negative()? as f64),
            tag::U128 => Ok(u128::from_le_bytes(self.array()?) as f64),
            tag::I128 => Ok(i128::from_le_bytes(self.array()?) as f64),
            other => Err(mismatch("a float", other)),
        }
    }

    fn narrowed_float(&mut self) -> Result<f32> {
        let wide = self.float()?;
        if wide.is_finite() && (wide as f32).is_infinite() {
            return Err(ValueError::new(format_args!(
                "{wide:?} is too large for a 32-bit float"
            )));
        }
        Ok(wide as f32)
    }

    #[inline]
    pub(super) fn string(&mut self) -> Result<&'de str> {
        match self.byte()? {
            tag::TEXT => self.text(),
            tag::NAME => self.name(),
            other => Err(mismatch("a string", other)),
        }
    }

    /// Reads the wrapper around a null-like `Some`, if one comes next.
    #[inline]
    fn eat_some(&mut self) -> bool {
        let found = self.rest.starts_with(SOME_PREFIX) && is_null_like(self.rest);
        if found {
            self.rest = &self.rest[SOME_PREFIX.len()..];
        }
        found
    }

    #[inline]
    fn list<V: Visitor<'de>>(&mut self, visitor: V) -> Result<V::Value> {
        match self.byte()? {
            tag::LIST | tag::SET => access::items::<false, V>(self, visitor),
            tag::BYTES => SeqDeserializer::new(self.bytes()?.iter().copied()).deserialize_any(visitor),
            other => Err(mismatch("a list", other)),
        }
    }

    /// Reads a map or a struct by its keys, refusing those that are not among `known`, if that is given.
    fn keyed<V: Visitor<'de>>(&mut self, tag: u8, known: access::Known, visitor: V) -> Result<V::Value> {
        match tag {
            tag::MAP => access::entries(self, known, false, visitor),
            tag::STRUCT | tag::VARIANT => {
                let shape = self.shape()?;
                access::fields_by_name(self, shape, known, visitor)
            }
            other => Err(mismatch("a map", other)),
        }
    }
}

macro_rules! integers {
    ($($method:ident)+) => {$(
        #[inline]
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
            let tag = self.byte()?;
            self.integer(tag, visitor)
        }
    )+};
}

macro_rules! forward {
    ($($method:ident($($unused:ty),*) => $target:ident;)+) => {$(
        #[inline]
        fn $method<V: Visitor<'de>>(self, $(_: $unused,)* visitor: V) -> Result<V::Value> {
            self.$target(visitor)
        }
    )+};
}

impl<'de> Deserializer<'de> for &mut Decoder<'de> {
    type Error = ValueError;

    integers! {
        deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 deserialize_i128
        deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 deserialize_u128
    }

    forward! {
        deserialize_char() => deserialize_str;
        deserialize_string() => deserialize_str;
        deserialize_byte_buf() => deserialize_bytes;
        deserialize_tuple(usize) => list;
        deserialize_tuple_struct(&'static str, usize) => list;
        deserialize_identifier() => deserialize_any;
        deserialize_ignored_any() => deserialize_any;
    }

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.note(Reading::Guessing);
        if self.eat_some() {
            return self.nested(|content| visitor.visit_some(content));
        }
        match self.byte()? {
            tag::NULL => visitor.visit_unit(),
            tag::FALSE => visitor.visit_bool(false),
            tag::TRUE => visitor.visit_bool(true),
            tag @ (tag::UINT | tag::NEGATIVE | tag::U128 | tag::I128) => self.integer(tag, visitor),
            tag::F32 => visitor.visit_f32(f32::from_le_bytes(self.array()?)),
            tag::F64 => visitor.visit_f64(f64::from_le_bytes(self.array()?)),
            tag::TEXT => visitor.visit_borrowed_str(self.text()?),
            tag::NAME => visitor.visit_borrowed_str(self.name()?),
            tag::BYTES => visitor.visit_borrowed_bytes(self.bytes()?),
            // Serde's buffer keeps a newtype apart from a number, so an entity survives it.
            tag::ENTITY => visitor.visit_newtype_struct(U64Deserializer::new(self.handle()?)),
            tag::LIST => access::items::<false, V>(self, visitor),
            tag::SET => access::items::<true, V>(self, visitor),
            other => self.keyed(other, None, visitor),
        }
    }

    #[inline]
    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.byte()? {
            tag @ (tag::FALSE | tag::TRUE) => visitor.visit_bool(tag == tag::TRUE),
            other => Err(mismatch("a bool", other)),
        }
    }

    #[inline]
    fn deserialize_f32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_f32(match *self.rest {
            [tag::F32, a, b, c, d, ref rest @ ..] => {
                self.rest = rest;
                f32::from_le_bytes([a, b, c, d])
            }
            _ => self.narrowed_float()?,
        })
    }

    #[inline]
    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_f64(if self.eat(tag::F64) {
            f64::from_le_bytes(self.array()?)
        } else {
            self.float()?
        })
    }

    #[inline]
    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_borrowed_str(self.string()?)
    }

    fn deserialize_bytes<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.rest.first() {
            Some(&tag::LIST) => visitor.visit_byte_buf(self.value()?),
            _ => self.deserialize_any(visitor),
        }
    }

    #[inline]
    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.note(Reading::Branching);
        if self.eat(tag::NULL) {
            return visitor.visit_none();
        }
        self.eat_some();
        self.nested(|content| visitor.visit_some(content))
    }

    #[inline]
    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.byte()? {
            tag::NULL => visitor.visit_unit(),
            other => Err(mismatch("null", other)),
        }
    }

    #[inline]
    fn deserialize_unit_struct<V: Visitor<'de>>(self, _: &'static str, visitor: V) -> Result<V::Value> {
        let first_field = match self.byte()? {
            tag::NULL => None,
            tag::MAP => (self.count()? > 0).then(|| self.string()).transpose()?,
            tag::STRUCT => self.shape().map(|shape| self.names_of(shape).first().copied())?,
            other => return Err(mismatch("an empty map", other)),
        };
        match first_field {
            Some(name) => Err(Error::unknown_field(name, &[])),
            None => visitor.visit_unit(),
        }
    }

    #[inline]
    fn deserialize_newtype_struct<V: Visitor<'de>>(self, name: &'static str, visitor: V) -> Result<V::Value> {
        if name != crate::base::entity::SERDE_NAME {
            return self.nested(|content| visitor.visit_newtype_struct(content));
        }
        match self.byte()? {
            tag::ENTITY => visitor.visit_u64(self.handle()?),
            tag::TEXT if crate::base::placeholder::is_reading() => visitor.visit_str(self.text()?),
            other => Err(mismatch(crate::base::placeholder::expected(), other)),
        }
    }

    #[inline]
    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.note(Reading::Branching);
        self.list(visitor)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.note(Reading::Branching);
        match self.byte()? {
            tag::LIST => access::entries(self, None, true, visitor),
            other => self.keyed(other, None, visitor),
        }
    }

    #[inline]
    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        let tag = self.byte()?;
        if tag != tag::STRUCT {
            return self.keyed(tag, Some(fields), visitor);
        }
        let shape = self.shape()?;
        if self.shape_equals(shape, fields) {
            access::fields_in_order(self, fields, visitor)
        } else {
            access::fields_by_name(self, shape, Some(fields), visitor)
        }
    }

    #[inline]
    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        self.note(Reading::Branching);
        let not_one = || ValueError::new("expected a map with one key, the name of a variant");
        let (name, has_data) = match self.byte()? {
            tag::NAME => (self.name()?, false),
            tag::TEXT => (self.text()?, false),
            tag::VARIANT | tag::STRUCT => {
                let shape = self.shape()?;
                let &[name] = self.names_of(shape) else {
                    return Err(not_one());
                };
                (name, true)
            }
            tag::MAP if self.count()? == 1 => (self.string()?, true),
            tag::MAP => return Err(not_one()),
            other => return Err(mismatch("the name of a variant", other)),
        };
        visitor.visit_enum(Variant {
            decoder: self,
            name,
            has_data,
        })
    }
}
