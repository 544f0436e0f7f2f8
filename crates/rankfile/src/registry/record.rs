//! The value of a component that is declared in a file. It lies in a column like any other.

use std::any::TypeId;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, PoisonError};

use serde::ser::SerializeStruct;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::base::name::Name;
use crate::storage::{Cloned, ComponentInfo, Prototype, ResourceInfo};
use crate::{Entity, Value};

/// Field names, sorted. Equal lists are one allocation, kept like names for the life of the process.
pub(crate) type FieldNames = &'static [&'static str];

pub(crate) fn intern<'a>(names: impl Iterator<Item = &'a str>) -> FieldNames {
    static LISTS: Mutex<BTreeSet<FieldNames>> = Mutex::new(BTreeSet::new());
    let names: Vec<&'static str> = names.map(|name| Name::new(name).as_str()).collect();
    let mut lists = LISTS.lock().unwrap_or_else(PoisonError::into_inner);
    lists.get(&*names).copied().unwrap_or_else(|| {
        let list: FieldNames = Box::leak(names.into_boxed_slice());
        lists.insert(list);
        list
    })
}

/// It carries its own field names, so a snapshot from before a reload still reads right.
pub(crate) struct Record {
    pub names: FieldNames,
    pub values: Box<[Value]>,
}

impl Record {
    /// Whether a column holds records.
    pub fn fills(info: &ComponentInfo) -> bool {
        info.element.id() == TypeId::of::<Self>()
    }

    /// Whether a resource is a record.
    pub fn fills_resource(info: &ResourceInfo) -> bool {
        info.type_id == TypeId::of::<Self>()
    }

    pub fn resource_info(name: Name) -> Arc<ResourceInfo> {
        Arc::new(ResourceInfo {
            rust_name: "a resource declared in a file",
            ..ResourceInfo::state::<Self>(name, None)
        })
    }

    /// The value at a dotted path, if there is one.
    pub fn get(&self, path: &str) -> Option<Value> {
        if path.is_empty() {
            return Some(self.to_value());
        }
        let (field, rest) = path.split_once('.').unwrap_or((path, ""));
        self.values[self.names.iter().position(|name| *name == field)?]
            .get(rest)
            .cloned()
    }

    /// The entity that a field holds, if there is such a field and it is not null.
    pub fn entity_in(&self, field: &str) -> Option<Entity> {
        self.values[self.names.binary_search(&field).ok()?].as_entity()
    }

    /// Tells lists of fields apart within this process. It only keys a cache.
    pub fn layout(&self) -> u64 {
        self.names.as_ptr().addr() as u64
    }

    pub fn into_prototype(self) -> Box<dyn Prototype> {
        Box::new(Cloned {
            value: self,
            clone: Self::clone,
        })
    }

    pub fn to_value(&self) -> Value {
        Value::Map(
            self.names
                .iter()
                .map(|&name| name.into())
                .zip(self.values.iter().cloned())
                .collect(),
        )
    }
}

impl Clone for Record {
    fn clone(&self) -> Self {
        Self {
            names: self.names,
            values: self.values.clone(),
        }
    }

    fn clone_from(&mut self, source: &Self) {
        self.values.clone_from(&source.values);
        self.names = source.names;
    }
}

impl Serialize for Record {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("Record", self.names.len())?;
        self.names
            .iter()
            .zip(&self.values)
            .try_for_each(|(name, value)| fields.serialize_field(name, value))?;
        fields.end()
    }
}

impl<'de> Deserialize<'de> for Record {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let fields = BTreeMap::<String, Value>::deserialize(deserializer)?;
        Ok(Self {
            names: intern(fields.keys().map(String::as_str)),
            values: fields.into_values().collect(),
        })
    }
}
