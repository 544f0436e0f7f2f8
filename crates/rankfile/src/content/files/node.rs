//! Values as they were written, each with its source. Merging shares what it does not change.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::sync::Arc;

use super::report::Place;
use crate::{DescriptorId, Value};

#[derive(Clone)]
pub struct Node {
    /// Where its key and its value stand, unless code set it.
    pub places: Option<Places>,
    /// The descriptor that set it, unless a `[[spawn]]` did.
    pub owner: Option<DescriptorId>,
    /// How many `children` tables it was written within.
    pub level: u8,
    pub shape: Shape,
}

#[derive(Clone, Copy)]
pub struct Places {
    pub key: Place,
    pub value: Place,
}

#[derive(Clone)]
pub enum Shape {
    Table(Arc<BTreeMap<String, Node>>),
    Leaf(Arc<Value>),
}

impl Node {
    /// A value that a descriptor defined in code has.
    pub fn from_code(value: Value, owner: DescriptorId) -> Self {
        let shape = match value {
            Value::Map(entries) => Shape::Table(Arc::new(
                entries
                    .into_iter()
                    .map(|(key, value)| (key, Self::from_code(value, owner)))
                    .collect(),
            )),
            value => Shape::Leaf(Arc::new(value)),
        };
        Self {
            places: None,
            owner: Some(owner),
            level: 0,
            shape,
        }
    }

    pub fn table(&self) -> Option<&BTreeMap<String, Node>> {
        match &self.shape {
            Shape::Table(entries) => Some(entries),
            Shape::Leaf(_) => None,
        }
    }

    pub fn table_mut(&mut self) -> Option<&mut BTreeMap<String, Node>> {
        match &mut self.shape {
            Shape::Table(entries) => Some(Arc::make_mut(entries)),
            Shape::Leaf(_) => None,
        }
    }

    /// Lays `over` on top: tables merge key by key, anything else replaces.
    pub fn merge(&mut self, over: &Self) {
        match (&mut self.shape, &over.shape) {
            (Shape::Table(base), Shape::Table(entries)) if !Arc::ptr_eq(base, entries) => {
                let base = Arc::make_mut(base);
                for (key, node) in entries.iter() {
                    match base.entry(key.clone()) {
                        Entry::Occupied(known) => known.into_mut().merge(node),
                        Entry::Vacant(free) => _ = free.insert(node.clone()),
                    }
                }
                self.places = over.places;
                self.owner = over.owner;
                self.level = over.level;
            }
            _ => self.clone_from(over),
        }
    }

    /// Takes out the value at a path of keys.
    pub fn remove(&mut self, path: &[String]) -> Option<Self> {
        let (last, parents) = path.split_last()?;
        let mut parent = self;
        for key in parents {
            parent = parent.table_mut()?.get_mut(key)?;
        }
        parent.table_mut()?.remove(last)
    }

    /// Drops the keys, at any depth, that `kept` lacks.
    pub fn keep_only(&mut self, kept: &Value) {
        let (Some(entries), Some(kept)) = (self.table_mut(), kept.as_map()) else {
            return;
        };
        entries.retain(|key, _| kept.contains_key(key));
        for (key, node) in entries {
            node.keep_only(&kept[key]);
        }
    }

    pub fn to_value(&self) -> Value {
        match &self.shape {
            Shape::Table(entries) => Value::Map(
                entries
                    .iter()
                    .map(|(key, node)| (key.clone(), node.to_value()))
                    .collect(),
            ),
            Shape::Leaf(value) => Value::clone(value),
        }
    }
}
