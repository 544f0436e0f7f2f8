//! Writes the [format](super::format). It enforces the reader's limits, so what it writes can be read.

use std::any::type_name;

use serde::ser::{self, Serialize, Serializer};

use super::format::{SOME_PREFIX, is_hash_set, is_null_like, put_bytes, put_varint, tag};
use super::shapes::Shapes;
use super::{MAX_DEPTH, ValueError};

type Result<T = ()> = std::result::Result<T, ValueError>;

/// Builds one section.
pub(crate) struct Encoder {
    body: Vec<u8>,
    shapes: Shapes,
    depth: usize,
    skipped_fields: bool,
}

impl Encoder {
    pub(crate) fn new() -> Self {
        Self {
            body: Vec::new(),
            shapes: Shapes::new(),
            depth: 0,
            skipped_fields: false,
        }
    }

    pub(crate) fn reserve(&mut self, bytes: usize) {
        self.body.reserve(bytes);
    }

    /// Appends a value. After an error the body is as it was before.
    #[inline]
    pub(crate) fn value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result {
        let start = self.body.len();
        self.depth = 0;
        value.serialize(&mut *self).inspect_err(|_| self.body.truncate(start))
    }

    #[inline]
    pub(crate) fn varint(&mut self, n: u64) {
        put_varint(&mut self.body, n);
    }

    #[inline]
    pub(crate) fn word(&mut self, word: u64) {
        self.body.extend_from_slice(&word.to_le_bytes());
    }

    #[inline]
    pub(crate) fn text(&mut self, text: &str) {
        self.bytes(text.as_bytes());
    }

    #[inline]
    pub(crate) fn bytes(&mut self, bytes: &[u8]) {
        put_bytes(&mut self.body, bytes);
    }

    /// Whether two values are written as the same bytes. It appends nothing.
    pub(super) fn writes_alike<T: Serialize>(&mut self, first: &T, second: &T) -> Result<bool> {
        let start = self.body.len();
        self.value(first)?;
        let middle = self.body.len();
        let alike = self
            .value(second)
            .map(|()| self.body[start..middle] == self.body[middle..]);
        self.body.truncate(start);
        alike
    }

    /// Writes a value in place of the one that is all of the body, and returns whether the bytes are the same.
    #[inline]
    pub(super) fn repeats<T: Serialize>(&mut self, value: &T) -> Result<bool> {
        let middle = self.body.len();
        self.value(value)?;
        let (old, new) = self.body.split_at(middle);
        // Most values are a few bytes, for which a loop beats a call.
        let repeats = old.iter().eq(new);
        if repeats {
            self.body.truncate(middle);
        } else {
            self.body.drain(..middle);
        }
        Ok(repeats)
    }

    /// Whether `skip_serializing_if` has left a field out of any value.
    pub(crate) fn skipped_fields(&self) -> bool {
        self.skipped_fields
    }

    /// Appends the section to `out`.
    pub(crate) fn finish(self, out: &mut Vec<u8>) {
        let mut table = Vec::new();
        self.shapes.write(&mut table);
        put_varint(out, (table.len() + self.body.len()) as u64);
        out.extend_from_slice(&table);
        out.extend_from_slice(&self.body);
    }

    #[inline]
    fn tagged(&mut self, tag: u8, n: u64) -> Result {
        self.body.push(tag);
        self.varint(n);
        Ok(())
    }

    #[inline]
    fn fixed<const N: usize>(&mut self, tag: u8, bytes: [u8; N]) -> Result {
        // One append costs one check of the capacity.
        let mut joined = [tag; 17];
        joined[1..=N].copy_from_slice(&bytes);
        self.body.extend_from_slice(&joined[..=N]);
        Ok(())
    }

    #[inline]
    fn descend(&mut self) -> Result {
        if self.depth == MAX_DEPTH {
            return Err(ValueError::too_deep());
        }
        self.depth += 1;
        Ok(())
    }

    #[inline]
    fn nested<T: Serialize + ?Sized>(&mut self, value: &T) -> Result {
        self.descend()?;
        value.serialize(&mut *self)?;
        self.depth -= 1;
        Ok(())
    }

    #[inline]
    fn variant(&mut self, tag: u8, name: &'static str) -> Result {
        let node = self.shapes.step(Shapes::ROOT, name)?;
        let id = self.shapes.id(node);
        self.tagged(tag, id as u64)
    }

    /// Starts a value whose count or shape id is known only at its end, leaving one byte for that.
    #[inline]
    fn open(&mut self, tag: u8) -> Result<Compound<'_>> {
        let depth = self.depth;
        self.descend()?;
        let start = self.body.len();
        self.body.extend_from_slice(&[tag, 0]);
        Ok(Compound {
            encoder: self,
            start,
            depth,
            count: 0,
            node: Shapes::ROOT,
        })
    }

    #[inline]
    fn open_variant(&mut self, name: &'static str, tag: u8) -> Result<Compound<'_>> {
        let depth = self.depth;
        self.variant(tag::VARIANT, name)?;
        self.descend()?;
        Ok(Compound {
            depth,
            ..self.open(tag)?
        })
    }

    /// Replaces the byte at `at` with a longer varint.
    #[cold]
    fn widen(&mut self, at: usize, n: usize) {
        let end = self.body.len();
        self.varint(n as u64);
        let width = self.body.len() - end;
        let mut varint = [0; 10];
        varint[..width].copy_from_slice(&self.body[end..]);
        self.body.pop();
        self.body.copy_within(at + 1..end, at + width);
        self.body[at..at + width].copy_from_slice(&varint[..width]);
    }
}

macro_rules! widening {
    ($($method:ident($source:ty) => $wide:ident;)+) => {$(
        #[inline]
        fn $method(self, n: $source) -> Result {
            self.$wide(n.into())
        }
    )+};
}

impl<'a> Serializer for &'a mut Encoder {
    type Ok = ();
    type Error = ValueError;
    type SerializeSeq = Compound<'a>;
    type SerializeTuple = Compound<'a>;
    type SerializeTupleStruct = Compound<'a>;
    type SerializeTupleVariant = Compound<'a>;
    type SerializeMap = Compound<'a>;
    type SerializeStruct = Compound<'a>;
    type SerializeStructVariant = Compound<'a>;

    widening! {
        serialize_i8(i8) => serialize_i64;
        serialize_i16(i16) => serialize_i64;
        serialize_i32(i32) => serialize_i64;
        serialize_u8(u8) => serialize_u64;
        serialize_u16(u16) => serialize_u64;
        serialize_u32(u32) => serialize_u64;
    }

    #[inline]
    fn serialize_bool(self, flag: bool) -> Result {
        self.fixed(if flag { tag::TRUE } else { tag::FALSE }, [])
    }

    #[inline]
    fn serialize_u64(self, n: u64) -> Result {
        self.tagged(tag::UINT, n)
    }

    #[inline]
    fn serialize_i64(self, n: i64) -> Result {
        if n < 0 {
            self.tagged(tag::NEGATIVE, !n as u64)
        } else {
            self.tagged(tag::UINT, n as u64)
        }
    }

    fn serialize_u128(self, n: u128) -> Result {
        match u64::try_from(n) {
            Ok(n) => self.serialize_u64(n),
            Err(_) => self.fixed(tag::U128, n.to_le_bytes()),
        }
    }

    fn serialize_i128(self, n: i128) -> Result {
        match i64::try_from(n) {
            Ok(n) => self.serialize_i64(n),
            Err(_) if n > 0 => self.serialize_u128(n as u128),
            Err(_) => self.fixed(tag::I128, n.to_le_bytes()),
        }
    }

    #[inline]
    fn serialize_f32(self, x: f32) -> Result {
        self.fixed(tag::F32, x.to_le_bytes())
    }

    #[inline]
    fn serialize_f64(self, x: f64) -> Result {
        self.fixed(tag::F64, x.to_le_bytes())
    }

    fn serialize_char(self, c: char) -> Result {
        self.serialize_str(c.encode_utf8(&mut [0; 4]))
    }

    #[inline]
    fn serialize_str(self, text: &str) -> Result {
        self.body.push(tag::TEXT);
        self.text(text);
        Ok(())
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Result {
        self.body.push(tag::BYTES);
        self.bytes(bytes);
        Ok(())
    }

    #[inline]
    fn serialize_none(self) -> Result {
        self.serialize_unit()
    }

    #[inline]
    fn serialize_some<T: Serialize + ?Sized>(self, content: &T) -> Result {
        let start = self.body.len();
        self.nested(content)?;
        if is_null_like(&self.body[start..]) {
            self.body.extend_from_slice(SOME_PREFIX);
            self.body[start..].rotate_right(SOME_PREFIX.len());
        }
        Ok(())
    }

    #[inline]
    fn serialize_unit(self) -> Result {
        self.fixed(tag::NULL, [])
    }

    #[inline]
    fn serialize_unit_struct(self, _: &'static str) -> Result {
        self.serialize_unit()
    }

    #[inline]
    fn serialize_unit_variant(self, _: &'static str, _: u32, name: &'static str) -> Result {
        self.variant(tag::NAME, name)
    }

    #[inline]
    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, name: &'static str, content: &T) -> Result {
        if name != crate::base::entity::SERDE_NAME {
            return self.nested(content);
        }
        let start = self.body.len();
        content.serialize(&mut *self)?;
        match self.body.get_mut(start) {
            Some(first @ &mut tag::UINT) => *first = tag::ENTITY,
            _ => {
                return Err(ValueError::new(format_args!(
                    "the name `{name}` is reserved for entities"
                )));
            }
        }
        Ok(())
    }

    #[inline]
    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        _: u32,
        name: &'static str,
        content: &T,
    ) -> Result {
        self.variant(tag::VARIANT, name)?;
        self.nested(content).map_err(|error| error.within(name))
    }

    #[inline]
    fn serialize_seq(self, _: Option<usize>) -> Result<Compound<'a>> {
        self.open(tag::LIST)
    }

    #[inline]
    fn collect_seq<I: IntoIterator<Item: Serialize>>(self, items: I) -> Result {
        let mut list = self.open(if is_hash_set::<I>() { tag::SET } else { tag::LIST })?;
        items.into_iter().try_for_each(|item| list.item(&item))?;
        list.close_counted()
    }

    #[inline]
    fn serialize_tuple(self, _: usize) -> Result<Compound<'a>> {
        self.open(tag::LIST)
    }

    #[inline]
    fn serialize_tuple_struct(self, _: &'static str, _: usize) -> Result<Compound<'a>> {
        self.open(tag::LIST)
    }

    #[inline]
    fn serialize_tuple_variant(self, _: &'static str, _: u32, name: &'static str, _: usize) -> Result<Compound<'a>> {
        self.open_variant(name, tag::LIST)
    }

    #[inline]
    fn serialize_map(self, _: Option<usize>) -> Result<Compound<'a>> {
        self.open(tag::MAP)
    }

    #[inline]
    fn serialize_struct(self, _: &'static str, _: usize) -> Result<Compound<'a>> {
        self.open(tag::STRUCT)
    }

    #[inline]
    fn serialize_struct_variant(self, _: &'static str, _: u32, name: &'static str, _: usize) -> Result<Compound<'a>> {
        self.open_variant(name, tag::STRUCT)
    }
}

/// A list, map or struct that is being written.
pub(crate) struct Compound<'a> {
    encoder: &'a mut Encoder,
    /// Where its tag is.
    start: usize,
    /// The depth to return to at its end.
    depth: usize,
    count: usize,
    /// The field names so far.
    node: usize,
}

/// Whether a field of this type is the tag of an internally or adjacently tagged enum, which serde presents as a
/// struct. No derived struct has a field of either type.
#[inline(always)]
fn is_variant_tag<T: ?Sized>() -> bool {
    type_name::<T>() == type_name::<str>() || type_name::<T>().ends_with("::AdjacentlyTaggedEnumVariant")
}

impl Compound<'_> {
    #[inline]
    fn item<T: Serialize + ?Sized>(&mut self, item: &T) -> Result {
        let index = self.count;
        self.count += 1;
        item.serialize(&mut *self.encoder).map_err(|error| error.within(index))
    }

    #[inline]
    fn field<T: Serialize + ?Sized>(&mut self, name: &'static str, value: &T) -> Result {
        if is_variant_tag::<T>() && self.node == Shapes::ROOT {
            self.encoder.body[self.start] = tag::VARIANT;
        }
        self.node = self.encoder.shapes.step(self.node, name)?;
        value.serialize(&mut *self.encoder).map_err(|error| error.within(name))
    }

    #[inline]
    fn close(self, n: usize) -> Result {
        self.encoder.depth = self.depth;
        if n < 0x80 {
            self.encoder.body[self.start + 1] = n as u8;
        } else {
            self.encoder.widen(self.start + 1, n);
        }
        Ok(())
    }

    #[inline]
    fn close_counted(self) -> Result {
        let count = self.count;
        self.close(count)
    }

    #[inline]
    fn close_shaped(self) -> Result {
        let id = self.encoder.shapes.id(self.node);
        self.close(id)
    }
}

macro_rules! compound {
    ($($kind:ident::$method:ident($($name:ident)?) => $add:ident, $close:ident;)+) => {$(
        impl ser::$kind for Compound<'_> {
            type Ok = ();
            type Error = ValueError;

            #[inline]
            fn $method<T: Serialize + ?Sized>(&mut self, $($name: &'static str,)? value: &T) -> Result {
                self.$add($($name,)? value)
            }

            $(
                #[inline]
                fn skip_field(&mut self, $name: &'static str) -> Result {
                    _ = $name;
                    self.encoder.skipped_fields = true;
                    Ok(())
                }
            )?

            #[inline]
            fn end(self) -> Result {
                self.$close()
            }
        }
    )+};
}

compound! {
    SerializeSeq::serialize_element() => item, close_counted;
    SerializeTuple::serialize_element() => item, close_counted;
    SerializeTupleStruct::serialize_field() => item, close_counted;
    SerializeTupleVariant::serialize_field() => item, close_counted;
    SerializeStruct::serialize_field(name) => field, close_shaped;
    SerializeStructVariant::serialize_field(name) => field, close_shaped;
}

impl ser::SerializeMap for Compound<'_> {
    type Ok = ();
    type Error = ValueError;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result {
        self.count += 1;
        key.serialize(&mut *self.encoder)
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result {
        value.serialize(&mut *self.encoder)
    }

    fn end(self) -> Result {
        self.close_counted()
    }
}
