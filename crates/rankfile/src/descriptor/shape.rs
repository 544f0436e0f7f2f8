//! A descriptor without its values, reduced to the key of its plan. For a typed one that folds to a constant.

use super::{Descriptor, sealed};
use crate::base::bits::{mix, type_key};
use crate::plan::DynamicValue;
use crate::registry::Ancestor;
use crate::{Base, Component, DescriptorId, Group};

/// What is mixed into a key besides types and names.
const START: u64 = 1;
const ANY_PLAIN_GROUP: u64 = 2;
const OPEN_SCOPE: u64 = 3;
const CLOSE_SCOPE: u64 = 4;
const REFERENCES: u64 = 5;
const CHILD: u64 = 6;
const NO_CHILD: u64 = 7;

pub(super) struct Shape {
    pub key: u64,
    /// Whether a value may link to an entity, which must then be alive.
    pub has_targets: bool,
    /// Whether some of its columns are known only at run time.
    pub is_dynamic: bool,
    /// Whether it names or removes a child itself. Those of a dynamic descriptor show only in its plan.
    pub has_children: bool,
}

impl Shape {
    #[inline(always)]
    pub fn of(descriptor: &impl Descriptor, group: Option<Group>) -> Self {
        let mut shape = Self {
            key: START,
            has_targets: false,
            is_dynamic: false,
            has_children: false,
        };
        descriptor.describe(&mut shape);
        if let Some(group) = group {
            shape.mix(if group.is_clustered() {
                group.id()
            } else {
                ANY_PLAIN_GROUP
            });
        }
        shape
    }

    #[inline(always)]
    fn mix(&mut self, next: u64) {
        self.key = mix(self.key, next);
    }

    /// Text that lives for good is known by its place. Equal text in two places merely has two plans.
    #[inline(always)]
    fn mix_name(&mut self, name: &'static str) {
        self.mix(name.as_ptr().addr() as u64);
        self.mix(name.len() as u64);
    }
}

impl sealed::Outline for Shape {
    #[inline(always)]
    fn add<T: Component>(&mut self, _value: &T) {
        self.mix(type_key::<T>());
        self.has_targets |= T::HAS_TARGETS;
    }

    fn add_value(&mut self, value: &DynamicValue) {
        self.mix(value.info.name.id());
        self.is_dynamic = true;
        if let Some(record) = value.record() {
            self.mix(record.layout());
        }
        self.has_targets |= value.info.rules.is_some();
        if value.references.is_some() {
            self.mix(REFERENCES);
            self.has_targets = true;
        }
    }

    #[inline(always)]
    fn add_base<B: Base>(&mut self) {
        self.mix(type_key::<Ancestor<B>>());
    }

    #[inline(always)]
    fn add_dynamic(&mut self, id: DescriptorId) {
        self.mix(id.column_name().id());
        self.is_dynamic = true;
    }

    #[inline(always)]
    fn scope(&mut self, body: impl FnOnce(&mut Self)) {
        self.mix(OPEN_SCOPE);
        body(self);
        self.mix(CLOSE_SCOPE);
    }

    #[inline(always)]
    fn add_child(&mut self, name: &'static str, child: &impl Descriptor) {
        // Each child has a key of its own, so that the processor can work on several at once.
        let mut inner = Self::of(child, None);
        inner.mix(CHILD);
        inner.mix_name(name);
        self.mix(inner.key);
        self.has_targets |= inner.has_targets;
        self.has_children = true;
    }

    #[inline(always)]
    fn drop_child(&mut self, name: &'static str) {
        self.has_children = true;
        self.mix(NO_CHILD);
        self.mix_name(name);
    }
}
