//! The serializer that writes [canonical bytes](super). What it writes does not depend on the kind of buffer.

use std::fmt::{self, Display, Write};

use serde::ser::{self, Serialize, Serializer};
use xxhash_rust::xxh3::xxh3_128;

use super::SKIPPED;
use super::buffer::{Buffer, Stop};
use crate::value::format::is_hash_set;

type Result<T = usize> = std::result::Result<T, Stop>;

/// Passed by value, so that the position stays in a register. Writing a value returns the position after it.
pub(super) struct Cursor<'a, B: ?Sized> {
    pub buffer: &'a mut B,
    pub at: usize,
}

impl<'a, B: Buffer + ?Sized> Cursor<'a, B> {
    #[inline(always)]
    fn put(&mut self, bytes: &[u8]) -> Result {
        self.buffer.write(self.at, bytes)?;
        self.at += bytes.len();
        Ok(self.at)
    }

    #[inline(always)]
    fn add<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
        self.at = value.serialize(Cursor {
            buffer: &mut *self.buffer,
            at: self.at,
        })?;
        Ok(())
    }

    #[inline(always)]
    fn variant(mut self, index: u32) -> Result<Self> {
        self.put(&index.to_le_bytes())?;
        Ok(self)
    }

    #[inline]
    fn counted(mut self) -> Result<Counted<'a, B>> {
        let start = self.at;
        self.put(&[0; 8])?;
        Ok(Counted {
            cursor: self,
            start,
            count: 0,
        })
    }

    #[inline]
    fn unordered(self) -> Unordered<'a, B> {
        Unordered {
            start: self.at,
            cursor: self,
            count: 0,
            sum: 0,
        }
    }
}

macro_rules! integers {
    ($($method:ident($integer:ty))+) => {$(
        #[inline(always)]
        fn $method(mut self, n: $integer) -> Result {
            self.put(&n.to_le_bytes())
        }
    )+};
}

impl<'a, B: Buffer + ?Sized> Serializer for Cursor<'a, B> {
    type Ok = usize;
    type Error = Stop;
    type SerializeSeq = Counted<'a, B>;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeTupleVariant = Self;
    type SerializeMap = Unordered<'a, B>;
    type SerializeStruct = Self;
    type SerializeStructVariant = Self;

    integers! {
        serialize_i8(i8) serialize_i16(i16) serialize_i32(i32) serialize_i64(i64) serialize_i128(i128)
        serialize_u8(u8) serialize_u16(u16) serialize_u32(u32) serialize_u64(u64) serialize_u128(u128)
    }

    #[inline(always)]
    fn is_human_readable(&self) -> bool {
        false
    }

    #[inline(always)]
    fn serialize_bool(self, flag: bool) -> Result {
        self.serialize_u8(flag.into())
    }

    #[inline(always)]
    fn serialize_f32(self, x: f32) -> Result {
        self.serialize_u32(if x.is_nan() { 0x7fc0_0000 } else { x.to_bits() })
    }

    #[inline(always)]
    fn serialize_f64(self, x: f64) -> Result {
        self.serialize_u64(if x.is_nan() { 0x7ff8_0000_0000_0000 } else { x.to_bits() })
    }

    #[inline(always)]
    fn serialize_char(self, c: char) -> Result {
        self.serialize_u32(c.into())
    }

    #[inline]
    fn serialize_str(self, text: &str) -> Result {
        self.serialize_bytes(text.as_bytes())
    }

    fn collect_str<T: Display + ?Sized>(self, text: &T) -> Result {
        let mut writer = TextWriter {
            text: self.counted()?,
            full: false,
        };
        let written = write!(writer, "{text}");
        if writer.full {
            return Err(Stop::FULL);
        }
        written.map_err(|_| <Stop as ser::Error>::custom("formatting failed"))?;
        ser::SerializeSeq::end(writer.text)
    }

    #[inline]
    fn serialize_bytes(mut self, bytes: &[u8]) -> Result {
        self.put(&(bytes.len() as u64).to_le_bytes())?;
        self.put(bytes)
    }

    #[inline(always)]
    fn serialize_none(self) -> Result {
        self.serialize_u8(0)
    }

    #[inline(always)]
    fn serialize_some<T: Serialize + ?Sized>(mut self, content: &T) -> Result {
        self.put(&[1])?;
        content.serialize(self)
    }

    #[inline(always)]
    fn serialize_unit(self) -> Result {
        Ok(self.at)
    }

    #[inline(always)]
    fn serialize_unit_struct(self, _: &'static str) -> Result {
        Ok(self.at)
    }

    #[inline(always)]
    fn serialize_unit_variant(self, _: &'static str, index: u32, _: &'static str) -> Result {
        self.serialize_u32(index)
    }

    #[inline(always)]
    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &'static str, content: &T) -> Result {
        content.serialize(self)
    }

    #[inline(always)]
    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        index: u32,
        _: &'static str,
        content: &T,
    ) -> Result {
        content.serialize(self.variant(index)?)
    }

    #[inline]
    fn serialize_seq(self, _: Option<usize>) -> Result<Counted<'a, B>> {
        self.counted()
    }

    #[inline]
    fn collect_seq<I: IntoIterator<Item: Serialize>>(self, items: I) -> Result {
        use ser::{SerializeMap, SerializeSeq};
        if is_hash_set::<I>() {
            let mut set = self.unordered();
            items.into_iter().try_for_each(|item| set.serialize_value(&item))?;
            set.end()
        } else {
            let mut list = self.counted()?;
            items.into_iter().try_for_each(|item| list.serialize_element(&item))?;
            list.end()
        }
    }

    #[inline(always)]
    fn serialize_tuple(self, _: usize) -> Result<Self> {
        Ok(self)
    }

    #[inline(always)]
    fn serialize_tuple_struct(self, _: &'static str, _: usize) -> Result<Self> {
        Ok(self)
    }

    #[inline(always)]
    fn serialize_tuple_variant(self, _: &'static str, index: u32, _: &'static str, _: usize) -> Result<Self> {
        self.variant(index)
    }

    #[inline]
    fn serialize_map(self, _: Option<usize>) -> Result<Unordered<'a, B>> {
        Ok(self.unordered())
    }

    #[inline(always)]
    fn serialize_struct(self, _: &'static str, _: usize) -> Result<Self> {
        Ok(self)
    }

    #[inline(always)]
    fn serialize_struct_variant(self, _: &'static str, index: u32, _: &'static str, _: usize) -> Result<Self> {
        self.variant(index)
    }
}

macro_rules! end_to_end {
    ($($kind:ident::$method:ident($($name:ty)?);)+) => {$(
        impl<B: Buffer + ?Sized> ser::$kind for Cursor<'_, B> {
            type Ok = usize;
            type Error = Stop;

            #[inline(always)]
            fn $method<T: Serialize + ?Sized>(&mut self, $(_: $name,)? value: &T) -> Result<()> {
                self.add(value)
            }

            $(
                #[inline]
                fn skip_field(&mut self, _: $name) -> Result<()> {
                    self.put(&SKIPPED).map(drop)
                }
            )?

            #[inline(always)]
            fn end(self) -> Result {
                Ok(self.at)
            }
        }
    )+};
}

end_to_end! {
    SerializeTuple::serialize_element();
    SerializeTupleStruct::serialize_field();
    SerializeTupleVariant::serialize_field();
    SerializeStruct::serialize_field(&'static str);
    SerializeStructVariant::serialize_field(&'static str);
}

/// A sequence, whose length goes to `start` at its end.
pub(super) struct Counted<'a, B: ?Sized> {
    cursor: Cursor<'a, B>,
    start: usize,
    count: u64,
}

impl<B: Buffer + ?Sized> ser::SerializeSeq for Counted<'_, B> {
    type Ok = usize;
    type Error = Stop;

    #[inline]
    fn serialize_element<T: Serialize + ?Sized>(&mut self, item: &T) -> Result<()> {
        self.count += 1;
        self.cursor.add(item)?;
        // Gives up on a long sequence as soon as it has overrun a window.
        self.cursor.buffer.written(0..self.cursor.at).map(drop)
    }

    #[inline]
    fn end(self) -> Result {
        Cursor {
            buffer: &mut *self.cursor.buffer,
            at: self.start,
        }
        .serialize_u64(self.count)?;
        Ok(self.cursor.at)
    }
}

/// Formats text straight into the buffer, where serde's default would allocate a string.
struct TextWriter<'a, B: ?Sized> {
    text: Counted<'a, B>,
    full: bool,
}

impl<B: Buffer + ?Sized> Write for TextWriter<'_, B> {
    fn write_str(&mut self, piece: &str) -> fmt::Result {
        self.text.count += piece.len() as u64;
        // `Display` impls may panic on an error, so running out of room is reported afterwards.
        self.full |= self.text.cursor.put(piece.as_bytes()).is_err();
        Ok(())
    }
}

/// A map or a set. Each entry is written at `start`, hashed, and overwritten by the next.
pub(super) struct Unordered<'a, B: ?Sized> {
    cursor: Cursor<'a, B>,
    start: usize,
    count: u64,
    sum: u128,
}

impl<B: Buffer + ?Sized> ser::SerializeMap for Unordered<'_, B> {
    type Ok = usize;
    type Error = Stop;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<()> {
        self.cursor.add(key)
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
        self.cursor.add(value)?;
        self.sum = self
            .sum
            .wrapping_add(xxh3_128(self.cursor.buffer.written(self.start..self.cursor.at)?));
        self.count += 1;
        self.cursor.at = self.start;
        Ok(())
    }

    fn end(mut self) -> Result {
        self.cursor.put(&self.count.to_le_bytes())?;
        self.cursor.put(&self.sum.to_le_bytes())
    }
}
