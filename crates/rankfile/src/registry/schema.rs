//! What a component, a resource or an event that is declared in a file may hold. Every record in the world conforms.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Field;
use super::record::{self, FieldNames, Record};
use crate::base::Targets;
use crate::base::name::Name;
use crate::derived::links::{LinkOptions, LinkType, OnDead};
#[cfg(feature = "files")]
use crate::derived::space::{PointReader, SpatialIndex};
use crate::storage::{ComponentInfo, Role};
use crate::text::suggestion;
use crate::{Value, ValueError};

fn link_among(fields: &[Field]) -> Option<(&'static str, OnDead)> {
    fields.iter().find_map(|field| Some((field.name, field.link?)))
}

fn link_type(field: &'static str, on_dead: OnDead) -> LinkType {
    fn target_in<'r>(record: Option<&'r Record>, field: &str) -> Targets<'r> {
        Targets::One(record.and_then(|record| record.entity_in(field)))
    }
    LinkType {
        options: LinkOptions {
            on_dead,
            acyclic: false,
            ordered: false,
        },
        field,
        read: |value, field| target_in(value.downcast_ref(), field),
        read_at: |column, slot, field| target_in(column.get(slot), field),
        rust: None,
    }
}

/// The positions, among a record's values, of those that give its point.
#[cfg(feature = "files")]
#[derive(Clone, Copy)]
enum Coordinates {
    Fields([Option<usize>; 3]),
    Vector(usize),
}

#[cfg(feature = "files")]
impl Coordinates {
    #[inline]
    fn point(self, record: &Record) -> [f64; 3] {
        std::array::from_fn(|axis| {
            let coordinate = match self {
                Self::Fields(fields) => fields[axis].and_then(|field| record.values.get(field)),
                Self::Vector(field) => match record.values.get(field) {
                    Some(Value::List(items)) => items.get(axis),
                    _ => None,
                },
            };
            coordinate.and_then(Value::as_float).unwrap_or(0.0)
        })
    }
}

pub(crate) struct Schema {
    pub info: Arc<ComponentInfo>,
    /// Sorted by name.
    pub fields: Vec<Field>,
    names: FieldNames,
}

impl Schema {
    #[cfg_attr(
        not(feature = "files"),
        allow(dead_code, reason = "only the loader declares components")
    )]
    pub fn new(name: Name, mut fields: Vec<Field>) -> Self {
        fields.sort_unstable_by_key(|field| field.name);
        let mut info = ComponentInfo {
            rust_name: "a component declared in a file",
            ..ComponentInfo::state::<Record>(name, Role::Component, None)
        };
        if let Some((field, on_dead)) = link_among(&fields) {
            link_type(field, on_dead).install(&mut info);
        }
        Self {
            info: Arc::new(info),
            names: record::intern(fields.iter().map(|field| field.name)),
            fields,
        }
    }

    /// Indexes the component by place, if its fields give one. Nothing may have its `info` yet.
    #[cfg(feature = "files")]
    pub fn index_by_place(&mut self) {
        let Some((coordinates, dimensions)) = self.coordinates() else {
            return;
        };
        let info = Arc::get_mut(&mut self.info).expect("the schema is not in use yet");
        info.lazy_derived = Some(Box::new(move |name| {
            let reader = PointReader {
                dimensions,
                read: Box::new(move |column, block, slots, points| {
                    for (slot, record) in column.values_among::<Record>(block, slots) {
                        points[slot % crate::base::bits::BLOCK] = coordinates.point(record);
                    }
                }),
            };
            SpatialIndex::new(name, reader).boxed()
        }));
    }

    /// Where a record has its coordinates, and how many.
    #[cfg(feature = "files")]
    fn coordinates(&self) -> Option<(Coordinates, usize)> {
        let number = |name| self.field(name).filter(|(_, field)| field.kind.is_number());
        if let fields @ [Some(_), Some(_), z] = ["x", "y", "z"].map(|name| Some(number(name)?.0)) {
            return Some((Coordinates::Fields(fields), if z.is_some() { 3 } else { 2 }));
        }
        let fields = self.fields.iter().enumerate();
        let mut vectors = fields.filter_map(|(index, field)| Some((Coordinates::Vector(index), field.kind.axes()?)));
        vectors.next().filter(|_| vectors.next().is_none())
    }

    /// A record with the value that `value` gives for each field, which must fit it.
    pub fn record(&self, value: impl FnMut(&Field) -> Value) -> Record {
        Record {
            names: self.names,
            values: self.fields.iter().map(value).collect(),
        }
    }

    /// The field that is a link, if one is, with its policy.
    pub fn link(&self) -> Option<(&'static str, OnDead)> {
        link_among(&self.fields)
    }

    pub fn field(&self, name: &str) -> Option<(usize, &Field)> {
        let index = self.names.binary_search(&name).ok()?;
        Some((index, &self.fields[index]))
    }

    /// Whether a record, which may date from other content, conforms as it is.
    pub fn fits(&self, record: &Record) -> bool {
        let stays = |(field, value): (&Field, &Value)| field.accept(value.clone()).is_ok_and(|now| now.same(value));
        std::ptr::eq(self.names, record.names) && self.fields.iter().zip(&record.values).all(stays)
    }

    /// Makes a record of a map, with defaults for the fields left out.
    pub fn conform(&self, value: Value) -> Result<Record, ValueError> {
        let mut given = match value {
            Value::Map(given) => given,
            Value::Null => BTreeMap::new(),
            other => {
                return Err(ValueError::new(format_args!(
                    "expected a map of fields, found {}",
                    other.kind()
                )));
            }
        };
        if let Some(unknown) = given.keys().find(|name| self.field(name).is_none()) {
            let hint = suggestion(unknown, self.names.iter().copied());
            return Err(ValueError::new(format_args!(
                "unknown field `{}`{}",
                unknown.escape_debug(),
                hint
            )));
        }
        let value = |field: &Field| {
            given
                .remove(field.name)
                .map_or_else(|| Ok(field.default.clone()), |value| field.accept(value))
        };
        Ok(Record {
            names: self.names,
            values: self.fields.iter().map(value).collect::<Result<_, _>>()?,
        })
    }
}
