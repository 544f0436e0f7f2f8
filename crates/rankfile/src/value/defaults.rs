//! A type's default value, for filling in the fields that a file or an old save leaves out. Only structs are filled:
//! a key that is absent from a real map or a variant is absent on purpose.

use serde::Serialize;

use super::convert::section_of;
use super::{Decoder, Value, ValueError};

/// A default value that remembers which of its maps are structs.
#[derive(Clone, Debug)]
pub(crate) enum Defaults {
    Struct(Vec<(String, Defaults)>),
    Other(Value),
}

impl Defaults {
    pub(crate) fn of<T: Serialize>(default: &T) -> Result<Defaults, ValueError> {
        Self::read(&mut Decoder::section(&mut &*section_of(default)?)?)
    }

    // The encoder has bounded the depth.
    fn read(decoder: &mut Decoder<'_>) -> Result<Defaults, ValueError> {
        let Some(names) = decoder.struct_fields()? else {
            return decoder.value().map(Defaults::Other);
        };
        let fields = names
            .into_iter()
            .map(|name| Ok((name.to_owned(), Self::read(decoder)?)));
        fields.collect::<Result<_, _>>().map(Defaults::Struct)
    }

    /// Inserts the struct fields that `value` lacks, at any depth. If the type is not a struct, an empty map stands
    /// for the whole default; in a field it does not, because there it may be meant.
    pub(crate) fn fill(&self, value: &mut Value) {
        match self {
            Defaults::Other(default) if value.as_map().is_some_and(|map| map.is_empty()) => value.clone_from(default),
            _ => self.fill_fields(value),
        }
    }

    fn fill_fields(&self, value: &mut Value) {
        let (Defaults::Struct(fields), Value::Map(given)) = (self, value) else {
            return;
        };
        for (name, default) in fields {
            match given.get_mut(name) {
                Some(value) => default.fill_fields(value),
                None => {
                    given.insert(name.clone(), default.value());
                }
            }
        }
    }

    /// The whole default.
    pub(crate) fn value(&self) -> Value {
        match self {
            Defaults::Struct(fields) => Value::Map(
                fields
                    .iter()
                    .map(|(name, field)| (name.clone(), field.value()))
                    .collect(),
            ),
            Defaults::Other(value) => value.clone(),
        }
    }
}
