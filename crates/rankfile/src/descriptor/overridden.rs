//! Overrides given by name, for callers that have no Rust types at hand.

use std::fmt;
use std::sync::Arc;

use super::variants::without_replaced_variants;
use crate::by_name::components;
use crate::plan::DynamicValue;
use crate::{Descriptor, DescriptorId, Error, Outline, Value, World, Writer};

/// A dynamic descriptor with some values replaced. See [`World::overridden`].
#[derive(Clone)]
pub struct Overridden {
    pub(crate) base: DescriptorId,
    pub(crate) values: Arc<[DynamicValue]>,
}

impl Overridden {
    /// Merges each value over the one that `base` has, or else over its component's defaults.
    pub(crate) fn new<'a>(
        world: &World,
        base: DescriptorId,
        overrides: impl IntoIterator<Item = (&'a str, Value)>,
    ) -> Result<Self, Error> {
        let descriptor = world.descriptor_table().named(base.name())?;
        let mut values = Vec::new();
        for (name, value) in overrides {
            let mut merged = Value::default();
            let mut references = None;
            if let Some(inherited) = descriptor.values.iter().find(|known| known.info.name.as_str() == name)
                && let Some(old) = inherited.read()
            {
                merged = without_replaced_variants(&inherited.info, &old, &value).unwrap_or(old);
                references.clone_from(&inherited.references);
            }
            merged.merge(value);
            let made = components::make(world, components::state_info(world.store(), name)?, merged)?;
            values.push(DynamicValue { references, ..made });
        }
        Ok(Self {
            base,
            values: values.into(),
        })
    }
}

impl Descriptor for Overridden {
    fn describe(&self, outline: &mut impl Outline) {
        self.base.describe(outline);
        for value in &*self.values {
            outline.add_value(value);
        }
    }

    fn write_values(self, writer: &mut impl Writer) {
        self.base.write_values(writer);
        for value in &*self.values {
            writer.put_value(value);
        }
    }
}

impl fmt::Debug for Overridden {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<_> = self.values.iter().map(|value| value.info.name).collect();
        f.debug_tuple("Overridden").field(&self.base).field(&names).finish()
    }
}
