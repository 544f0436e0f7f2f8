//! What a component that is declared in a file may hold. Every record in its column conforms.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::record::{self, FieldNames, Record};
use crate::base::Targets;
use crate::base::name::Name;
use crate::derived::links::{LinkOptions, LinkType, OnDead};
use crate::storage::{ComponentInfo, Role};
use crate::text::suggestion;
use crate::value::MAX_DEPTH;
use crate::{Value, ValueError};

/// Half as deep as a save can nest, which leaves room for what wraps a field in a save.
pub(crate) const MAX_NESTING: usize = MAX_DEPTH / 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(not(feature = "files"), allow(dead_code, reason = "only the loader declares fields"))]
pub(crate) enum FieldType {
    Bool,
    Int,
    Float,
    String,
    Entity,
    List,
    Map,
    Any,
}

impl FieldType {
    #[cfg(feature = "files")]
    pub const ALL: [Self; 8] = [
        Self::Bool,
        Self::Int,
        Self::Float,
        Self::String,
        Self::Entity,
        Self::List,
        Self::Map,
        Self::Any,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Bool => "bool",
            Self::Int => "int",
            Self::Float => "float",
            Self::String => "string",
            Self::Entity => "entity",
            Self::List => "list",
            Self::Map => "map",
            Self::Any => "any",
        }
    }

    /// The value of a field that declares no default.
    pub fn zero(self) -> Value {
        match self {
            Self::Bool => Value::Bool(false),
            Self::Int => Value::Int(0),
            Self::Float => Value::Float(0.0),
            Self::String => Value::String(String::new()),
            Self::List => Value::List(Vec::new()),
            Self::Map => Value::Map(BTreeMap::new()),
            Self::Entity | Self::Any => Value::Null,
        }
    }
}

pub(crate) struct Field {
    pub name: &'static str,
    pub kind: FieldType,
    pub default: Value,
    /// The policy for a dead target, if the field is its component's link.
    pub link: Option<OnDead>,
}

pub(crate) fn nests_within(value: &Value, levels: usize) -> bool {
    match value {
        Value::List(items) => levels > 0 && items.iter().all(|item| nests_within(item, levels - 1)),
        Value::Map(entries) => levels > 0 && entries.values().all(|item| nests_within(item, levels - 1)),
        _ => true,
    }
}

impl Field {
    /// The value as the field stores it, if it fits.
    pub fn accept(&self, value: Value) -> Result<Value, ValueError> {
        let name = self.name;
        let reference = value.as_str().filter(|_| self.kind == FieldType::Entity);
        if let Some(entity) = reference.and_then(crate::base::placeholder::for_text) {
            return Ok(entity.into());
        }
        match (self.kind, value) {
            (_, value) if !nests_within(&value, MAX_NESTING) => Err(ValueError::new(format_args!(
                "field `{name}`: it nests more than {MAX_NESTING} deep"
            ))),
            (FieldType::Float, Value::Int(int)) => Ok(Value::Float(int as f64)),
            (FieldType::Any, value) | (FieldType::Entity, value @ Value::Entity(_)) => Ok(value),
            (kind, value) if std::mem::discriminant(&kind.zero()) == std::mem::discriminant(&value) => Ok(value),
            (kind, value) => Err(ValueError::new(format_args!(
                "field `{name}`: it is declared as `{}`, but this is {}",
                kind.name(),
                value.kind()
            ))),
        }
    }
}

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
