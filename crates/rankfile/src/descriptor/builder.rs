//! Composing a descriptor at run time. Once built, one never changes.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::planning::{Use, check_contents, contents_of};
use super::{Descriptor, sealed};
use crate::base::name::{Name, bare_name};
use crate::error::checked_name;
use crate::plan::{Child, Contents, DynamicDescriptor, DynamicValue, Extent, checked_step};
use crate::registry::{info_of, prototype_of, register_base};
use crate::storage::{ColumnId, Store};
use crate::{Base, Component, DescriptorId, Error, Group, World};

/// Composes a dynamic descriptor. See [`World::define`].
#[must_use = "the descriptor is defined only by `build`"]
pub struct DescriptorBuilder<'w> {
    world: &'w mut World,
    id: DescriptorId,
    descriptor: DynamicDescriptor,
    /// The first mistake, which waits for `build`.
    error: Option<Error>,
}

impl<'w> DescriptorBuilder<'w> {
    pub(crate) fn new(world: &'w mut World, name: &str) -> Self {
        let error = checked_name(name).err();
        Self {
            world,
            id: DescriptorId::named(name),
            descriptor: DynamicDescriptor::default(),
            error,
        }
    }

    fn attempt(&mut self, step: impl FnOnce(&mut Self) -> Result<(), Error>) {
        if self.error.is_none() {
            self.error = step(self).err();
        }
    }

    fn refuse(&self, reason: impl Into<String>) -> Error {
        Error::Descriptor {
            name: self.id.name(),
            reason: reason.into(),
        }
    }

    /// Adds a component, a tuple, or a typed or dynamic base. Later values and children replace earlier ones.
    pub fn with(self, part: impl Descriptor) -> Self {
        self.add(part, Use::Extended)
    }

    fn add(mut self, part: impl Descriptor, usage: Use) -> Self {
        let mut removed = BTreeSet::new();
        self.attempt(|builder| {
            let contents = contents_of(builder.world, &part, usage)?;
            for (name, child) in &contents.children {
                match child {
                    Child::Removed => removed.insert(*name),
                    _ => removed.remove(name),
                };
            }
            let descriptor = &mut builder.descriptor;
            for ancestor in contents.ancestors {
                descriptor
                    .ancestors
                    .push(DescriptorId::of_column(builder.world.store().info(ancestor).name));
            }
            for script in contents.scripts {
                descriptor.add_script(script);
            }
            descriptor.group = contents.group.or(descriptor.group);
            Ok(())
        });
        part.write_values(&mut Collector(&mut self));
        self.descriptor.children.retain(|name, _| !removed.contains(name));
        self
    }

    /// Adds a child, which is any descriptor, in place of one of that name that a base supplied.
    pub fn child(mut self, name: &str, child: impl Descriptor) -> Self {
        if !child.is_absent_child() {
            self.set_child(name, child);
        }
        self
    }

    fn set_child(&mut self, name: &str, child: impl Descriptor) {
        self.attempt(|builder| {
            let name = checked_step(name)?;
            let empty = DescriptorBuilder {
                world: builder.world,
                id: builder.id,
                descriptor: DynamicDescriptor::default(),
                error: None,
            };
            let mut nested = empty.add(child, Use::Spawned);
            nested.complete()?;
            builder.descriptor.children.insert(name, Arc::new(nested.descriptor));
            Ok(())
        });
    }

    /// Drops a child that a base supplied.
    pub fn without_child(mut self, name: &str) -> Self {
        self.descriptor.children.retain(|child, _| child.as_str() != name);
        self
    }

    /// Drops a script that a base supplied.
    pub fn without_script(mut self, name: &str) -> Self {
        self.descriptor.scripts.retain(|script| script.as_str() != name);
        self
    }

    /// Drops a component that a base supplied.
    pub fn without<T: Component>(mut self) -> Self {
        self.descriptor.values.retain(|value| !value.value.value().is::<T>());
        self
    }

    /// Sets the group that [`World::spawn`] puts the entities in.
    pub fn group(mut self, group: Group) -> Self {
        self.descriptor.group = Some(group);
        self
    }

    /// Attaches the script registered under this name to each entity.
    pub fn script(mut self, name: &str) -> Self {
        let name = Name::new(name);
        self.attempt(|builder| {
            check_contents(
                builder.world,
                &Contents {
                    scripts: vec![name],
                    ..Contents::default()
                },
            )
        });
        self.descriptor.add_script(name);
        self
    }

    /// Defines the descriptor. Defining the very same one again is harmless, as a rollback may do.
    ///
    /// # Errors
    /// If a part or the name is invalid, the name belongs to something else, or the tree of children is too large.
    pub fn build(self) -> Result<DescriptorId, Error> {
        self.finish(DescriptorId::claim_for_dynamic)
    }

    /// As `build`, under the name of the typed descriptor `B`.
    pub(crate) fn build_as<B: Base>(self) -> Result<DescriptorId, Error> {
        self.finish(|_, store| register_base::<B>(store))
    }

    /// Checks what has been gathered, and puts it in order.
    fn complete(&mut self) -> Result<(), Error> {
        if let Some(error) = self.error.take() {
            return Err(error);
        }
        // A link from a file leads to an entity of the same spawn.
        for DynamicValue { info, value, .. } in self.descriptor.values.iter().filter(|value| value.references.is_none())
        {
            if let Some(reason) = info
                .rules
                .as_ref()
                .and_then(|rules| rules.refusal_in_descriptors(value.value()))
            {
                let name = info.name;
                return Err(self.refuse(format!(
                    "{reason}: give that at each spawn, as `(descriptor, {name}(..))`"
                )));
            }
        }
        self.descriptor.ancestors.sort_unstable();
        self.descriptor.ancestors.dedup();
        self.descriptor.extent = Extent::above(self.descriptor.children.values().map(|child| child.extent));
        self.descriptor
            .extent
            .refusal()
            .map_or(Ok(()), |reason| Err(self.refuse(reason)))
    }

    fn finish(mut self, claim: fn(DescriptorId, &mut Store) -> Result<ColumnId, Error>) -> Result<DescriptorId, Error> {
        self.descriptor.ancestors.push(self.id);
        self.complete()?;
        if let Ok(known) = self.world.descriptor_table().named(self.id.name()) {
            if !known.same(&self.descriptor) {
                let reason = "it is already defined otherwise, and a descriptor never changes: pick another name";
                return Err(self.refuse(reason));
            }
            return Ok(self.id);
        }
        let (store, descriptors) = self.world.store_and_descriptors();
        claim(self.id, store)?;
        descriptors.define(self.id, self.descriptor);
        Ok(self.id)
    }
}

/// Takes the values of what is added.
struct Collector<'a, 'w>(&'a mut DescriptorBuilder<'w>);

impl sealed::Writer for Collector<'_, '_> {
    fn put<T: Component>(&mut self, value: T) {
        self.0.attempt(|builder| {
            let Some(value) = prototype_of(value) else {
                let name = bare_name::<T>();
                return Err(builder.refuse(format!("each spawn needs a copy of `{name}`: derive `Clone` for it")));
            };
            builder.descriptor.set(DynamicValue {
                info: info_of::<T>()?,
                value,
                references: None,
            });
            Ok(())
        });
    }

    fn put_value(&mut self, value: &DynamicValue) {
        let mut value = value.clone();
        // An override has put an entity in place of a reference, so the link is judged as one from code is.
        if value.links_without_reference() {
            value.references = None;
        }
        self.0.descriptor.set(value);
    }

    fn put_dynamic(&mut self, id: DescriptorId) {
        self.0.attempt(|builder| {
            let base = builder.world.descriptor_table().named(id.name())?;
            for value in &base.values {
                builder.descriptor.set(value.clone());
            }
            builder.descriptor.children.extend(base.children.clone());
            Ok(())
        });
    }

    fn put_child(&mut self, name: &'static str, child: impl Descriptor) {
        self.0.set_child(name, child);
    }
}

impl std::fmt::Debug for DescriptorBuilder<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("DescriptorBuilder")
            .field("name", &self.id.name())
            .finish_non_exhaustive()
    }
}
