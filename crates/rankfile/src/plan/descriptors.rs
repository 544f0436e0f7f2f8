//! A world's dynamic descriptors, from code and from files, and the plans made so far. The files can be replaced
//! only through `declare`, which drops the plans.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{ChildColumns, DynamicDescriptor, DynamicValue, Plans};
use crate::registry::Schema;
use crate::storage::Store;
use crate::{DescriptorId, Entity, Error};

/// The order in which a pass visits the entities' scripts.
#[derive(Clone, Copy, PartialEq, Eq)]
#[cfg_attr(not(feature = "files"), allow(dead_code, reason = "only files choose an order"))]
pub(crate) enum RunOrder {
    Ascending,
    Shuffled,
}

/// What a project's files declare.
#[derive(Default)]
pub(crate) struct Declarations {
    pub schemas: BTreeMap<&'static str, Schema>,
    pub descriptors: BTreeMap<&'static str, Arc<DynamicDescriptor>>,
    pub resources: BTreeMap<&'static str, Schema>,
    pub events: BTreeMap<&'static str, Schema>,
    pub params: Option<Schema>,
    /// `None` without a `[run]` table.
    pub run: Option<RunOrder>,
}

#[derive(Default)]
pub(crate) struct Descriptors {
    plans: Plans,
    in_code: BTreeMap<&'static str, Arc<DynamicDescriptor>>,
    declared: Arc<Declarations>,
    child_columns: Option<ChildColumns>,
    /// Lent to each spawn of a tree, which so allocates nothing.
    handle_list: Vec<Entity>,
}

impl Descriptors {
    #[inline(always)]
    pub fn plans(&self) -> &Plans {
        &self.plans
    }

    #[inline(always)]
    pub fn plans_mut(&mut self) -> &mut Plans {
        &mut self.plans
    }

    #[inline]
    pub fn child_columns(&self) -> &ChildColumns {
        let columns = self.child_columns.as_ref();
        columns.expect("a world is given these when it is made")
    }

    pub fn set_child_columns(&mut self, columns: ChildColumns) {
        self.child_columns = Some(columns);
    }

    #[inline]
    pub fn take_handle_list(&mut self) -> Vec<Entity> {
        std::mem::take(&mut self.handle_list)
    }

    #[inline]
    pub fn keep_handle_list(&mut self, mut list: Vec<Entity>) {
        list.clear();
        self.handle_list = list;
    }

    pub fn declared(&self) -> &Arc<Declarations> {
        &self.declared
    }

    /// Takes on the declarations of other files.
    pub fn declare(&mut self, declared: Arc<Declarations>) {
        self.declared = declared;
        self.plans = Plans::default();
    }

    #[cfg(feature = "files")]
    pub fn in_code(&self) -> impl Iterator<Item = (&'static str, &Arc<DynamicDescriptor>)> {
        self.in_code.iter().map(|(&name, descriptor)| (name, descriptor))
    }

    /// Adds a descriptor whose name is free.
    pub fn define(&mut self, id: DescriptorId, descriptor: DynamicDescriptor) {
        self.in_code.insert(id.name(), Arc::new(descriptor));
    }

    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        self.in_code.keys().chain(self.declared.descriptors.keys()).copied()
    }

    pub fn named(&self, name: &str) -> Result<&Arc<DynamicDescriptor>, Error> {
        let found = self.in_code.get(name).or_else(|| self.declared.descriptors.get(name));
        found.ok_or_else(|| Error::unknown("descriptor", name, self.names()))
    }

    pub fn schema(&self, name: &str) -> Result<&Schema, Error> {
        let schemas = &self.declared.schemas;
        schemas
            .get(name)
            .ok_or_else(|| Error::unknown("component", name, schemas.keys().copied()))
    }

    /// A value that was made under earlier files, as the present ones have it; `None` if it is current.
    pub fn renewed_value(&self, value: &DynamicValue) -> Result<Option<DynamicValue>, Error> {
        let Some(record) = value.record() else { return Ok(None) };
        let schema = self.schema(value.info.name.as_str())?;
        if schema.fits(record) {
            return Ok(None);
        }
        let what = format!("component `{}` has changed since this value was made", value.info.name);
        let record = schema
            .conform(record.to_value())
            .map_err(|cause| Error::Value { what, cause })?;
        Ok(Some(DynamicValue {
            info: value.info.clone(),
            value: record.into_prototype().into(),
            references: value.references.clone(),
        }))
    }

    /// A descriptor with each of its values as the present files have it. One defined in code outlives a reload.
    pub fn renewed(&self, original: &Arc<DynamicDescriptor>) -> Result<Arc<DynamicDescriptor>, Error> {
        let mut descriptor = original.clone();
        for (position, value) in original.values.iter().enumerate() {
            if let Some(renewed) = self.renewed_value(value)? {
                Arc::make_mut(&mut descriptor).values[position] = renewed;
            }
        }
        Ok(descriptor)
    }

    pub fn shrink_to_fit(&mut self) {
        self.handle_list = Vec::new();
        self.plans = Plans::default();
    }

    pub fn assert_invariants(&self, store: &Store) {
        let is_current = |value: &DynamicValue| matches!(self.renewed_value(value), Ok(None));
        self.plans
            .check(store, |descriptor| descriptor.values.iter().all(is_current));
    }
}
