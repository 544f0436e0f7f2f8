//! Descriptors and component values whose types are known only at run time. Neither belongs to a world.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Child, Extent, Reference, reference_of, replace_placeholders};
use crate::base::name::Name;
use crate::registry::Record;
use crate::storage::{ComponentInfo, Prototype};
use crate::{DescriptorId, Entity, Error, Group, Value, ValueError};

/// A component's value, with what is known of its type.
#[derive(Clone)]
#[allow(missing_debug_implementations, reason = "users cannot name it")]
pub struct DynamicValue {
    pub(crate) info: Arc<ComponentInfo>,
    pub(crate) value: Arc<dyn Prototype>,
    /// What the placeholders in the value stand for. An override may have replaced some of them.
    pub(crate) references: Option<Arc<[Reference]>>,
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

    pub(crate) fn references(&self) -> &[Reference] {
        self.references.as_deref().unwrap_or_default()
    }

    /// Whether it is a link with a target that no reference gave it, as a type's `Default` or an override may.
    pub(crate) fn links_without_reference(&self) -> bool {
        let mut found = false;
        if let Some(rules) = &self.info.rules {
            rules.for_each_target(self.value.value(), &mut |target| {
                found |= reference_of(target, self.references()).is_none();
            });
        }
        found
    }

    /// The first reference that the value still holds, among those that `is_wanted`.
    pub(crate) fn find_reference(&self, is_wanted: impl Fn(&Reference) -> bool) -> Option<&Reference> {
        if !self.references().iter().any(&is_wanted) {
            return None;
        }
        let mut found = None;
        replace_placeholders(&mut self.read()?, &mut |number| {
            found = found.or(self.references().get(number).filter(|reference| is_wanted(reference)));
            None
        });
        found
    }

    /// The value with an entity in place of each reference.
    pub(crate) fn with_entities(
        &self,
        find: impl Fn(&Reference) -> Option<Entity>,
    ) -> Result<Box<dyn Prototype>, Error> {
        let mut lost = None;
        let mut replace = |number: usize| {
            let reference = self.references().get(number)?;
            let entity = find(reference);
            if entity.is_none() {
                lost = Some(reference);
            }
            entity.map(Value::Entity)
        };
        let made = if let Some(record) = self.record() {
            let mut record = record.clone();
            for field in &mut record.values {
                replace_placeholders(field, &mut replace);
            }
            Ok(record.into_prototype())
        } else {
            let codec = self.info.state_codec();
            codec.read_prototype(&*self.value).and_then(|mut value| {
                replace_placeholders(&mut value, &mut replace);
                codec.prototype(&value)
            })
        };
        match lost {
            Some(reference) => Err(self.unresolved(reference)),
            None => made.map_err(|cause| self.misfit(cause)),
        }
    }

    pub(crate) fn unresolved(&self, reference: &Reference) -> Error {
        self.misfit(ValueError::new(format_args!(
            "`{reference}` refers to a child that the tree lacks: keep the child, or replace the value"
        )))
    }

    fn misfit(&self, cause: ValueError) -> Error {
        let what = format!("component `{}`", self.info.name);
        Error::Value { what, cause }
    }

    /// Local values cannot be compared, and count as equal.
    fn same(&self, other: &Self) -> bool {
        self.info.name == other.info.name
            && self.references == other.references
            && self.read().unwrap_or_default().same(&other.read().unwrap_or_default())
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
    pub children: BTreeMap<Name, Arc<DynamicDescriptor>>,
    pub extent: Extent,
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

    pub fn listed_children(&self) -> impl Iterator<Item = (Name, Child)> {
        let children = self.children.iter();
        children.map(|(&name, child)| (name, Child::Dynamic(child.clone())))
    }

    pub fn same(&self, other: &Self) -> bool {
        let mut children = self.children.values().zip(other.children.values());
        self.ancestors == other.ancestors
            && self.children.keys().eq(other.children.keys())
            && children.all(|(ours, theirs)| Arc::ptr_eq(ours, theirs) || ours.same(theirs))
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
