//! Descriptors and component values whose types are known only at run time. Neither belongs to a world.

use std::sync::Arc;

use crate::base::name::Name;
use crate::registry::Record;
use crate::storage::{ComponentInfo, Prototype};
use crate::{DescriptorId, Group, Value};

/// A component's value, with what is known of its type.
#[derive(Clone)]
#[allow(missing_debug_implementations, reason = "users cannot name it")]
pub struct DynamicValue {
    pub(crate) info: Arc<ComponentInfo>,
    pub(crate) value: Arc<dyn Prototype>,
}

impl DynamicValue {
    /// The value, if its component is declared in a file.
    pub(crate) fn record(&self) -> Option<&Record> {
        self.value.value().downcast_ref()
    }

    /// The value as plain data, unless it is local or cannot be serialised.
    pub(crate) fn read(&self) -> Option<Value> {
        self.info.codec.as_ref()?.read_prototype(&*self.value).ok()
    }

    /// Local values cannot be compared, and count as equal.
    fn same(&self, other: &Self) -> bool {
        self.info.name == other.info.name && self.read().unwrap_or_default().same(&other.read().unwrap_or_default())
    }
}

/// A descriptor that was composed at run time, with its bases resolved. Once shared, it never changes.
#[derive(Clone, Default)]
pub(crate) struct DynamicDescriptor {
    /// One per component, sorted by name.
    pub values: Vec<DynamicValue>,
    /// The descriptor itself and all that it extends, sorted.
    pub ancestors: Vec<DescriptorId>,
    pub group: Option<Group>,
    pub scripts: Vec<Name>,
    pub is_abstract: bool,
}

impl DynamicDescriptor {
    /// Adds a value, in place of any of its component.
    pub fn set(&mut self, value: DynamicValue) {
        match self
            .values
            .binary_search_by_key(&value.info.name, |known| known.info.name)
        {
            Ok(at) => self.values[at] = value,
            Err(at) => self.values.insert(at, value),
        }
    }

    pub fn add_script(&mut self, script: Name) {
        if !self.scripts.contains(&script) {
            self.scripts.push(script);
        }
    }

    pub fn same(&self, other: &Self) -> bool {
        self.ancestors == other.ancestors
            && self.scripts == other.scripts
            && self.is_abstract == other.is_abstract
            && self.group == other.group
            && self.group.map(Group::is_clustered) == other.group.map(Group::is_clustered)
            && self.values.len() == other.values.len()
            && self
                .values
                .iter()
                .zip(&other.values)
                .all(|(ours, theirs)| ours.same(theirs))
    }
}
