//! Hands the parts of a list, map, struct or variant to a visitor. A part that the visitor leaves unread is an error,
//! and an error from a part gains that part's name.

use std::any::type_name;
use std::marker::PhantomData;
use std::ops::Range;

use serde::de::value::BorrowedStrDeserializer;
use serde::de::{
    Deserialize, DeserializeSeed, Deserializer, EnumAccess, Error, IgnoredAny, MapAccess, SeqAccess, VariantAccess,
    Visitor,
};

use super::{Decoder, Result};
use crate::value::ValueError;
use crate::value::format::tag;

/// The fields and aliases of the struct that is being read, if it is one.
pub(super) type Known = Option<&'static [&'static str]>;

/// An item may be far larger in memory than in the input, so a claimed count must not size an allocation.
const MAX_SIZE_HINT: usize = 256;

#[inline]
fn all_read(read: usize, stored: usize) -> Result<()> {
    if read == stored {
        Ok(())
    } else {
        Err(too_many(read, stored))
    }
}

#[cold]
fn too_many(read: usize, stored: usize) -> ValueError {
    ValueError::new(format_args!("expected a length of {read}, found a length of {stored}"))
}

fn check_known(name: &str, known: Known) -> Result<()> {
    match known {
        Some(known) if !known.contains(&name) => Err(Error::unknown_field(name, known)),
        _ => Ok(()),
    }
}

#[inline]
pub(super) fn items<'de, const SET: bool, V: Visitor<'de>>(decoder: &mut Decoder<'de>, visitor: V) -> Result<V::Value> {
    let len = decoder.count()?;
    decoder.nested(|decoder| {
        let mut items = Items::<SET> { decoder, read: 0, len };
        let value = visitor.visit_seq(&mut items)?;
        all_read(items.read, len).map(|()| value)
    })
}

pub(in crate::value) struct Items<'a, 'de, const SET: bool> {
    decoder: &'a mut Decoder<'de>,
    read: usize,
    len: usize,
}

/// Items whose order means nothing.
pub(in crate::value) type SetItems<'a, 'de> = Items<'a, 'de, true>;

impl<'de, const SET: bool> SeqAccess<'de> for Items<'_, 'de, SET> {
    type Error = ValueError;

    #[inline]
    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        let index = self.read;
        if index == self.len {
            return Ok(None);
        }
        self.read += 1;
        seed.deserialize(&mut *self.decoder)
            .map(Some)
            .map_err(|error| error.within(index))
    }

    #[inline]
    fn size_hint(&self) -> Option<usize> {
        Some((self.len - self.read).min(MAX_SIZE_HINT))
    }
}

/// Reads a struct whose shape is exactly `fields`, without comparing names.
#[inline]
pub(super) fn fields_in_order<'de, V: Visitor<'de>>(
    decoder: &mut Decoder<'de>,
    fields: &'static [&'static str],
    visitor: V,
) -> Result<V::Value> {
    decoder.nested(|decoder| {
        let mut access = FieldsInOrder {
            decoder,
            fields,
            read: 0,
        };
        let value = visitor.visit_seq(&mut access)?;
        all_read(access.read, fields.len()).map(|()| value)
    })
}

struct FieldsInOrder<'a, 'de> {
    decoder: &'a mut Decoder<'de>,
    fields: &'static [&'static str],
    read: usize,
}

impl<'de> SeqAccess<'de> for FieldsInOrder<'_, 'de> {
    type Error = ValueError;

    #[inline]
    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        let Some(name) = self.fields.get(self.read) else {
            return Ok(None);
        };
        self.read += 1;
        seed.deserialize(&mut *self.decoder)
            .map(Some)
            .map_err(|error| error.within(name))
    }
}

pub(super) fn fields_by_name<'de, V: Visitor<'de>>(
    decoder: &mut Decoder<'de>,
    shape: usize,
    known: Known,
    visitor: V,
) -> Result<V::Value> {
    let names = decoder.shapes[shape].start..decoder.shapes[shape].end;
    let len = names.len();
    visit_entries(decoder, Keys::Shape(names), len, known, visitor)
}

/// Reads a map, or with `paired` a list of `[key, value]` lists.
pub(super) fn entries<'de, V: Visitor<'de>>(
    decoder: &mut Decoder<'de>,
    known: Known,
    paired: bool,
    visitor: V,
) -> Result<V::Value> {
    let len = decoder.count()?;
    visit_entries(decoder, Keys::Inline { paired }, len, known, visitor)
}

fn visit_entries<'de, V: Visitor<'de>>(
    decoder: &mut Decoder<'de>,
    keys: Keys,
    len: usize,
    known: Known,
    visitor: V,
) -> Result<V::Value> {
    decoder.nested(|decoder| {
        let mut entries = Entries {
            decoder,
            keys,
            known,
            read: 0,
            len,
            name: None,
            key_ignored: false,
        };
        let value = visitor.visit_map(&mut entries)?;
        all_read(entries.read, len).map(|()| value)
    })
}

enum Keys {
    /// Indexes into the decoder's names.
    Shape(Range<usize>),
    Inline {
        paired: bool,
    },
}

struct Entries<'a, 'de> {
    decoder: &'a mut Decoder<'de>,
    keys: Keys,
    known: Known,
    read: usize,
    len: usize,
    /// The last key, if it was a string.
    name: Option<&'de str>,
    key_ignored: bool,
}

fn ignores<Seed>() -> bool {
    type_name::<Seed>() == type_name::<PhantomData<IgnoredAny>>()
}

impl<'de> MapAccess<'de> for Entries<'_, 'de> {
    type Error = ValueError;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        if self.read == self.len {
            return Ok(None);
        }
        self.read += 1;
        self.key_ignored = ignores::<S>();
        let decoder = &mut *self.decoder;
        match &self.keys {
            Keys::Shape(names) => {
                let name = decoder.names[names.start + self.read - 1];
                self.name = Some(name);
                check_known(name, self.known)?;
                seed.deserialize(BorrowedStrDeserializer::new(name)).map(Some)
            }
            Keys::Inline { paired } => {
                if *paired && !(decoder.eat(tag::LIST) && decoder.eat(2)) {
                    return Err(ValueError::new(
                        "expected a map or a list of [key, value] pairs, found another list",
                    ));
                }
                self.name = None;
                if self.known.is_some() || matches!(decoder.rest.first(), Some(&(tag::TEXT | tag::NAME))) {
                    let key = decoder.rest;
                    let name = decoder.string()?;
                    decoder.rest = key;
                    self.name = Some(name);
                    check_known(name, self.known)?;
                }
                seed.deserialize(decoder).map(Some)
            }
        }
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value> {
        // A derived visitor that was not given its list of fields still shows, by this, that it lacks one.
        if let Some(name) = self.name
            && self.known.is_none()
            && ignores::<S>()
            && !self.key_ignored
        {
            return Err(Error::unknown_field(name, &[]));
        }
        seed.deserialize(&mut *self.decoder).map_err(|error| match self.name {
            Some(name) => error.within(name),
            None => error.within(self.read.saturating_sub(1)),
        })
    }

    fn size_hint(&self) -> Option<usize> {
        Some((self.len - self.read).min(MAX_SIZE_HINT))
    }
}

pub(super) struct Variant<'a, 'de> {
    pub decoder: &'a mut Decoder<'de>,
    pub name: &'de str,
    pub has_data: bool,
}

impl<'de> Variant<'_, 'de> {
    #[inline]
    fn data<T>(self, read: impl FnOnce(&mut Decoder<'de>) -> Result<T>) -> Result<T> {
        let name = self.name;
        if !self.has_data {
            return Err(ValueError::new(format_args!(
                "variant `{name}` needs data, as in {{ {name} = .. }}"
            )));
        }
        self.decoder.nested(read).map_err(|error| error.within(name))
    }
}

impl<'de> EnumAccess<'de> for Variant<'_, 'de> {
    type Error = ValueError;
    type Variant = Self;

    #[inline]
    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self)> {
        seed.deserialize(BorrowedStrDeserializer::new(self.name))
            .map(|variant| (variant, self))
    }
}

impl<'de> VariantAccess<'de> for Variant<'_, 'de> {
    type Error = ValueError;

    #[inline]
    fn unit_variant(self) -> Result<()> {
        if self.has_data {
            self.data(|data| <()>::deserialize(data))
        } else {
            Ok(())
        }
    }

    #[inline]
    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value> {
        self.data(|data| seed.deserialize(data))
    }

    #[inline]
    fn tuple_variant<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value> {
        self.data(|data| data.deserialize_seq(visitor))
    }

    #[inline]
    fn struct_variant<V: Visitor<'de>>(self, fields: &'static [&'static str], visitor: V) -> Result<V::Value> {
        self.data(|data| data.deserialize_struct("", fields, visitor))
    }
}
