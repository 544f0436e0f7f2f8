//! One field of many entities, with its names looked up once.

use std::borrow::Cow;
use std::fmt;

use super::{components, descend, fields, misfit};
use crate::registry::{Field, Record};
use crate::storage::{Column, Store};
use crate::value::Loan;
use crate::{Entity, Error, Value, ValueError, World};

/// Reads the same field of entity after entity. Get one from [`World::field_reader`].
///
/// A field of a component that is declared in a file is borrowed. A Rust component is converted for each entity.
pub struct FieldReader<'a> {
    store: &'a Store,
    component: &'static str,
    /// `None` if the world has yet to use the component.
    column: Option<&'a Column>,
    /// The field with which the path starts, and its position, if that is declared in a file.
    declared: Option<(usize, &'a Field)>,
    /// The path, less the name of a declared field.
    within: String,
}

impl<'a> FieldReader<'a> {
    pub(crate) fn new(world: &'a World, component: &str, path: &str) -> Result<Self, Error> {
        let store = world.store();
        let column = components::column(store, component)?.map(|column| store.column(column));
        let (name, declared, within) = match world.descriptor_table().declared().schemas.get(component) {
            Some(schema) if !path.is_empty() => {
                let (field, within) = path.split_once('.').unwrap_or((path, ""));
                let unknown = || Error::unknown("field", field, schema.fields.iter().map(|field| field.name));
                (schema.info.name, Some(schema.field(field).ok_or_else(unknown)?), within)
            }
            _ => (components::state_info(store, component)?.name, None, path),
        };
        Ok(Self {
            store,
            component: name.as_str(),
            column,
            declared,
            within: within.into(),
        })
    }

    /// The name of the component.
    pub fn component(&self) -> &'static str {
        self.component
    }

    /// The field of an entity, or `None` if that is dead or lacks the component.
    ///
    /// # Errors
    /// If the entity's value has nothing at the path.
    #[inline]
    pub fn get(&self, entity: Entity) -> Result<Option<Cow<'a, Value>>, Error> {
        let Some(column) = self.column.filter(|_| self.store.contains(entity)) else {
            return Ok(None);
        };
        if let Some((position, _)) = self.declared
            && let Some(record) = column.get::<Record>(entity.index())
            && let Some(value) = record.values.get(position)
            && let Some(value) = self.part_of(value)
        {
            return Ok(Some(Cow::Borrowed(value)));
        }
        if !column.table().contains(entity.index()) {
            return Ok(None);
        }
        fields::read(self.store, entity, self.component, &self.path()).map(|value| Some(Cow::Owned(value)))
    }

    /// The field's default, if it is declared in a file.
    pub fn default_value(&self) -> Option<&'a Value> {
        let (_, field) = self.declared?;
        self.part_of(&field.default)
    }

    /// Whether the field could hold a value. Of a Rust component it checks only a word, such as an enum's variant, and
    /// only if its first holder has a word there.
    ///
    /// # Errors
    /// If the declaration or the type does not allow the value.
    pub fn check(&self, value: &Value) -> Result<(), Error> {
        let checked = match self.declared {
            Some((_, field)) if self.within.is_empty() => field.accept(value.clone()).map(drop),
            None if value.as_str().is_some() => self.check_word(value),
            _ => Ok(()),
        };
        checked.map_err(misfit("component", self.component))
    }

    /// A Rust type tells only whether it takes a whole value, so this tries the word in the first holder's.
    fn check_word(&self, word: &Value) -> Result<(), ValueError> {
        let Some(id) = self.store.column_called(self.component) else {
            return Ok(());
        };
        let (column, info) = (self.store.column(id), self.store.info(id));
        let Some(slot) = column.table().slots().next().filter(|_| !Record::fills(info)) else {
            return Ok(());
        };
        let (loan, codec) = (Loan::open(), info.state_codec());
        let mut whole = codec.read(column, slot)?;
        match descend(&loan, &mut whole, self.component, &self.within) {
            Ok(place @ Value::String(_)) => *place = word.clone(),
            _ => return Ok(()),
        }
        codec.prototype(&whole).map(drop)
    }

    #[inline]
    fn part_of(&self, field: &'a Value) -> Option<&'a Value> {
        if self.within.is_empty() {
            return Some(field);
        }
        field.get(&self.within)
    }

    fn path(&self) -> Cow<'_, str> {
        match self.declared {
            Some((_, field)) if self.within.is_empty() => field.name.into(),
            Some((_, field)) => format!("{}.{}", field.name, self.within).into(),
            None => self.within.as_str().into(),
        }
    }
}

/// The component and the path, as in `Health.current`.
impl fmt::Display for FieldReader<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &*self.path() {
            "" => f.write_str(self.component),
            path => write!(f, "{}.{path}", self.component),
        }
    }
}

impl fmt::Debug for FieldReader<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "FieldReader({self})")
    }
}
