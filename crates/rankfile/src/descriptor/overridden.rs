//! Overrides given by name, for callers that have no Rust types at hand.

use std::fmt;
use std::sync::Arc;

use super::Part;
use crate::{Descriptor, DescriptorId, Error, Outline, Value, World, Writer};

/// A dynamic descriptor with some values replaced. See [`World::overridden`].
#[derive(Clone)]
pub struct Overridden {
    pub(crate) base: DescriptorId,
    pub(crate) parts: Arc<[Part]>,
}

impl Descriptor for Overridden {
    fn describe(&self, outline: &mut impl Outline) {
        self.base.describe(outline);
        self.parts.iter().for_each(|part| outline.add_part(part));
    }

    fn write_values(self, writer: &mut impl Writer) {
        self.base.write_values(writer);
        self.parts.iter().for_each(|part| writer.put_part(part));
    }
}

impl fmt::Debug for Overridden {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<_> = self.parts.iter().map(|part| part.info.name).collect();
        f.debug_tuple("Overridden").field(&self.base).field(&names).finish()
    }
}

impl World {
    /// What `(base, overrides..)` is for typed values: a descriptor in which each named component
    /// is merged, field by field, over the one that `base` has, or else over its defaults.
    /// An enum's variant replaces any other variant whole.
    ///
    /// # Errors
    /// If a name is unknown, or a value does not fit its component.
    pub fn overridden<'a>(
        &self,
        base: DescriptorId,
        components: impl IntoIterator<Item = (&'a str, Value)>,
    ) -> Result<Overridden, Error> {
        let prepared = self.prepared(base)?;
        let part = |(name, value): (&str, Value)| {
            let inherited = prepared.parts.iter().find(|part| part.info.name.as_str() == name);
            let inherited = inherited.and_then(|part| {
                let base = part.info.codec.as_ref()?.read_prototype(&*part.value).ok()?;
                Some(super::variants::without_replaced_variants(&part.info, &base, &value).unwrap_or(base))
            });
            let mut merged = inherited.unwrap_or_default();
            merged.merge(value);
            self.part(self.state_info(name)?, merged)
        };
        Ok(Overridden {
            base,
            parts: components.into_iter().map(part).collect::<Result<_, _>>()?,
        })
    }
}
