//! Reads the [format](super::format). The input is not trusted: every length is checked against the bytes that remain,
//! and every level of recursion is counted.

mod access;
mod deserializer;

use std::ptr;

use serde::de::DeserializeOwned;

use super::read_back::Reading;
use super::{MAX_DEPTH, MAX_NAME_LEN, ValueError};
use crate::Entity;

pub(super) use access::SetItems;

type Result<T> = std::result::Result<T, ValueError>;

/// What each handle is read as. `None` refuses it.
pub(crate) type HandleMap<'a> = &'a dyn Fn(Entity) -> Option<Entity>;

/// Reads one section.
#[derive(Clone)]
pub(crate) struct Decoder<'a> {
    body: &'a [u8],
    /// The unread end of `body`.
    rest: &'a [u8],
    /// The names of all shapes, end to end.
    names: Vec<&'a str>,
    shapes: Vec<Shape>,
    depth: usize,
    pub(super) reading: Reading,
    handles: Option<HandleMap<'a>>,
}

#[derive(Clone)]
struct Shape {
    start: usize,
    end: usize,
    /// The last list of fields that was found equal to the shape.
    equal: Option<&'static [&'static str]>,
}

impl<'a> Decoder<'a> {
    /// Splits one section off the front of `input`.
    pub(crate) fn section(input: &mut &'a [u8]) -> Result<Decoder<'a>> {
        let mut decoder = Decoder {
            body: &[],
            rest: input,
            names: Vec::new(),
            shapes: Vec::new(),
            depth: 0,
            reading: Reading::Fixed,
            handles: None,
        };
        let section = decoder.bytes()?;
        let after = std::mem::replace(&mut decoder.rest, section);
        for _ in 0..decoder.count()? {
            let start = decoder.names.len();
            for _ in 0..decoder.count()? {
                let name = decoder.text()?;
                if name.len() > MAX_NAME_LEN {
                    return Err(ValueError::name_too_long(name));
                }
                decoder.names.push(name);
            }
            decoder.shapes.push(Shape {
                start,
                end: decoder.names.len(),
                equal: None,
            });
        }
        decoder.body = decoder.rest;
        *input = after;
        Ok(decoder)
    }

    /// From now on, passes every handle that is read through `map`.
    pub(crate) fn map_handles(&mut self, map: HandleMap<'a>) {
        self.handles = Some(map);
    }

    /// Reads the bits of a handle.
    #[inline]
    fn handle(&mut self) -> Result<u64> {
        let bits = self.varint()?;
        let Some(map) = self.handles else { return Ok(bits) };
        let mapped = Entity::from_bits(bits).and_then(map).map(Entity::to_bits);
        mapped.ok_or_else(|| ValueError::damaged("it holds a handle that its header does not list"))
    }

    /// Reads a value. After an error the position is somewhere inside it.
    #[inline]
    pub(crate) fn value<T: DeserializeOwned>(&mut self) -> Result<T> {
        T::deserialize(self)
    }

    #[inline]
    pub(crate) fn varint(&mut self) -> Result<u64> {
        match self.byte()? {
            small @ ..0x80 => Ok(small.into()),
            first => self.long_varint(first),
        }
    }

    fn long_varint(&mut self, first: u8) -> Result<u64> {
        let mut n = u64::from(first & 0x7f);
        for shift in (7..64).step_by(7) {
            let byte = self.byte()?;
            if byte == 0 || (shift == 63 && byte > 1) {
                break;
            }
            n |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Ok(n);
            }
        }
        Err(ValueError::damaged("a number is malformed"))
    }

    #[inline]
    pub(crate) fn word(&mut self) -> Result<u64> {
        self.array().map(u64::from_le_bytes)
    }

    #[inline]
    pub(crate) fn text(&mut self) -> Result<&'a str> {
        str::from_utf8(self.bytes()?).map_err(|_| ValueError::damaged("text is not UTF-8"))
    }

    #[inline]
    pub(crate) fn bytes(&mut self) -> Result<&'a [u8]> {
        let len = self.count()?;
        let (bytes, rest) = self.rest.split_at(len);
        self.rest = rest;
        Ok(bytes)
    }

    /// How many bytes of the section are unread.
    pub(crate) fn remaining(&self) -> usize {
        self.rest.len()
    }

    #[inline]
    pub(crate) fn position(&self) -> usize {
        self.body.len() - self.rest.len()
    }

    /// Returns to an earlier [`position`](Self::position).
    pub(crate) fn rewind(&mut self, position: usize) {
        self.rest = self.body.get(position..).unwrap_or_default();
    }

    /// If a struct comes next, reads up to its first value and returns its field names.
    pub(super) fn struct_fields(&mut self) -> Result<Option<Vec<&'a str>>> {
        if !self.eat(super::format::tag::STRUCT) {
            return Ok(None);
        }
        let shape = self.shape()?;
        Ok(Some(self.names_of(shape).to_vec()))
    }

    #[inline]
    fn note(&mut self, reading: Reading) {
        self.reading = self.reading.max(reading);
    }

    #[inline]
    fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        let (bytes, rest) = self.rest.split_first_chunk().ok_or_else(ends_early)?;
        self.rest = rest;
        Ok(*bytes)
    }

    #[inline]
    fn byte(&mut self) -> Result<u8> {
        self.array().map(|[byte]| byte)
    }

    /// Reads `tag` if it comes next.
    #[inline]
    fn eat(&mut self, tag: u8) -> bool {
        let found = self.rest.first() == Some(&tag);
        if found {
            self.rest = &self.rest[1..];
        }
        found
    }

    /// Reads a number of things that each take a byte at least.
    #[inline]
    fn count(&mut self) -> Result<usize> {
        let count = self.varint()?;
        if count > self.rest.len() as u64 {
            return Err(ends_early());
        }
        Ok(count as usize)
    }

    #[inline]
    fn shape(&mut self) -> Result<usize> {
        let id = self.varint()?;
        if id >= self.shapes.len() as u64 {
            return Err(ValueError::damaged("a shape is not in the table"));
        }
        Ok(id as usize)
    }

    #[inline]
    fn names_of(&self, shape: usize) -> &[&'a str] {
        let Shape { start, end, .. } = self.shapes[shape];
        &self.names[start..end]
    }

    /// Reads the name of a unit variant.
    #[inline]
    fn name(&mut self) -> Result<&'a str> {
        let shape = self.shape()?;
        match self.names_of(shape) {
            [name] => Ok(name),
            _ => Err(ValueError::damaged("a variant does not have one name")),
        }
    }

    #[inline]
    fn shape_equals(&mut self, shape: usize, fields: &'static [&'static str]) -> bool {
        self.shapes[shape].equal.is_some_and(|equal| ptr::eq(equal, fields)) || self.compare_shape(shape, fields)
    }

    fn compare_shape(&mut self, shape: usize, fields: &'static [&'static str]) -> bool {
        let equal = self.names_of(shape) == fields;
        if equal {
            self.shapes[shape].equal = Some(fields);
        }
        equal
    }

    #[inline]
    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let depth = self.depth;
        if depth == MAX_DEPTH {
            return Err(ValueError::too_deep());
        }
        self.depth = depth + 1;
        let result = read(self);
        self.depth = depth;
        result
    }
}

#[cold]
fn ends_early() -> ValueError {
    ValueError::damaged("it ends too early")
}
