//! Descriptors composed at run time. Once built, one never changes.

use std::sync::Arc;

use super::plan::Survey;
use super::sealed;
use crate::ancestry::register_base;
use crate::component::info_of;
use crate::name::{Name, bare_name};
use crate::storage::{Info, Prototype};
use crate::{Base, Component, Descriptor, DescriptorId, Error, Group, Parent, World};

/// One component of a dynamic descriptor.
#[derive(Clone)]
#[allow(missing_debug_implementations, reason = "users cannot name it")]
pub struct Part {
    pub(crate) info: Arc<Info>,
    pub(crate) value: Arc<dyn Prototype>,
}

impl Part {
    pub(crate) fn parent(&self) -> Option<crate::Entity> {
        self.value.value().downcast_ref::<Parent>().map(|parent| parent.0)
    }

    /// Local values cannot be compared, and count as equal.
    fn same(&self, other: &Self) -> bool {
        let read = |part: &Self| {
            part.info
                .codec
                .as_ref()
                .and_then(|codec| codec.read_prototype(&*part.value).ok())
                .unwrap_or_default()
        };
        self.info.name == other.info.name && read(self).same(&read(other))
    }
}

/// A dynamic descriptor, resolved. It belongs to no world.
#[derive(Default)]
pub(crate) struct Prepared {
    /// One per component, sorted by name.
    pub parts: Vec<Part>,
    /// The descriptor itself and all that it extends, sorted.
    pub ancestors: Vec<DescriptorId>,
    pub group: Option<Group>,
    pub scripts: Vec<Name>,
    pub is_abstract: bool,
}

impl Prepared {
    fn set(&mut self, part: Part) {
        match self.parts.binary_search_by_key(&part.info.name, |part| part.info.name) {
            Ok(at) => self.parts[at] = part,
            Err(at) => self.parts.insert(at, part),
        }
    }

    fn add_script(&mut self, script: Name) {
        if !self.scripts.contains(&script) {
            self.scripts.push(script);
        }
    }

    fn same(&self, other: &Self) -> bool {
        let facts = |it: &Self| {
            (
                it.parts.len(),
                it.group,
                it.group.map(Group::is_clustered),
                it.is_abstract,
            )
        };
        facts(self) == facts(other)
            && (&self.ancestors, &self.scripts) == (&other.ancestors, &other.scripts)
            && self
                .parts
                .iter()
                .zip(&other.parts)
                .all(|(ours, theirs)| ours.same(theirs))
    }
}

/// Composes a dynamic descriptor. See [`World::define`].
#[must_use = "the descriptor is defined only by `build`"]
pub struct DescriptorBuilder<'w> {
    world: &'w mut World,
    id: DescriptorId,
    prepared: Prepared,
    error: Option<Error>,
}

impl DescriptorBuilder<'_> {
    fn attempt(&mut self, step: impl FnOnce(&mut Self) -> Result<(), Error>) {
        if self.error.is_none() {
            self.error = step(self).err();
        }
    }

    fn refuse(&self, reason: String) -> Error {
        Error::Descriptor {
            name: self.id.name(),
            reason,
        }
    }

    /// Adds a component, a tuple, or a typed or dynamic base. Later values replace earlier ones.
    pub fn with(mut self, part: impl Descriptor) -> Self {
        self.attempt(|builder| {
            let plan = Survey::of(builder.world, &part, false)?;
            let columns = &builder.world.store.columns;
            let ancestors = plan
                .ancestors
                .iter()
                .map(|&id| DescriptorId::of_column(columns[id].info.name));
            builder.prepared.ancestors.extend(ancestors);
            builder.prepared.group = plan.group.or(builder.prepared.group);
            plan.scripts
                .iter()
                .for_each(|&script| builder.prepared.add_script(script));
            Ok(())
        });
        part.write_values(&mut Collector(&mut self));
        self
    }

    /// Drops a component that a base supplied.
    pub fn without<T: Component>(mut self) -> Self {
        self.prepared.parts.retain(|part| !part.value.value().is::<T>());
        self
    }

    /// Sets the group that [`World::spawn`] puts the entities in.
    pub fn group(mut self, group: Group) -> Self {
        self.prepared.group = Some(group);
        self
    }

    /// Attaches the script registered under this name to each entity.
    pub fn script(mut self, name: &str) -> Self {
        self.attempt(|builder| builder.world.script_factory(name).map(drop));
        self.prepared.add_script(Name::new(name));
        self
    }

    /// Defines the descriptor. Defining the very same one again is harmless, as a rollback may do.
    ///
    /// # Errors
    /// If a part or the name is invalid, or the name belongs to something else.
    pub fn build(self) -> Result<DescriptorId, Error> {
        self.finish(|store, id| id.claim(store, 0, "a dynamic descriptor"))
    }

    fn finish(
        mut self,
        claim: impl FnOnce(&mut crate::storage::Store, DescriptorId) -> Result<usize, Error>,
    ) -> Result<DescriptorId, Error> {
        self.error.take().map_or(Ok(()), Err)?;
        if self.prepared.parts.iter().any(|part| part.parent().is_some()) {
            return Err(self.refuse(
                "it would outlive its `Parent`: give that at each spawn, as `(descriptor, Parent(..))`".into(),
            ));
        }
        self.prepared.ancestors.push(self.id);
        self.prepared.ancestors.sort_unstable();
        self.prepared.ancestors.dedup();
        match self.world.prepared(self.id) {
            Ok(known) if known.same(&self.prepared) => {}
            Ok(_) => {
                return Err(self.refuse(
                    "it is already defined otherwise, and a descriptor never changes: pick another name".into(),
                ));
            }
            Err(_) => {
                claim(&mut self.world.store, self.id)?;
                self.world.descriptors.insert(self.id.name(), Arc::new(self.prepared));
            }
        }
        Ok(self.id)
    }
}

struct Collector<'a, 'w>(&'a mut DescriptorBuilder<'w>);

impl sealed::Writer for Collector<'_, '_> {
    fn put<T: Component>(&mut self, value: T) {
        self.0.attempt(|builder| {
            let hold = T::spec().hold.ok_or_else(|| {
                builder.refuse(format!(
                    "each spawn needs a copy of `{}`: derive `Clone` for it",
                    bare_name::<T>()
                ))
            })?;
            builder.prepared.set(Part {
                info: info_of::<T>()?,
                value: hold(value),
            });
            Ok(())
        });
    }

    fn put_part(&mut self, part: &Part) {
        self.0.prepared.set(part.clone());
    }

    fn put_dynamic(&mut self, id: DescriptorId) {
        self.0.attempt(|builder| {
            builder
                .world
                .prepared(id)?
                .parts
                .iter()
                .for_each(|part| builder.prepared.set(part.clone()));
            Ok(())
        });
    }
}

impl World {
    /// Starts a descriptor that is composed at run time. It spawns without allocating.
    ///
    /// Like types and observers, descriptors defined in code are part of the program and not of
    /// the state: define them in every world that is to load or restore this one.
    ///
    /// ```
    /// # use rankfile::prelude::*;
    /// # #[derive(Component, Clone, serde::Serialize, serde::Deserialize)] struct Health(u32);
    /// # #[derive(Component, Clone, serde::Serialize, serde::Deserialize)] struct Flying;
    /// # #[derive(Descriptor)] struct Unit { health: Health }
    /// let mut world = World::new();
    /// let bat = world.define("Bat").with(Unit { health: Health(3) }).with(Flying).build()?;
    ///
    /// let giant = world.spawn((bat, Health(30)));
    /// assert!(world.is_a::<Unit>(giant) && world.is_built_from(giant, bat));
    /// # Ok::<(), rankfile::Error>(())
    /// ```
    pub fn define(&mut self, name: &str) -> DescriptorBuilder<'_> {
        let error = Name::checked(name).err();
        DescriptorBuilder {
            world: self,
            id: DescriptorId::named(name),
            prepared: Prepared::default(),
            error,
        }
    }

    /// Lets files and scripts extend and spawn a typed descriptor by name, with these values.
    /// For a save to load, [`register`](Self::register) is enough, and needs no values.
    ///
    /// # Errors
    /// As for [`DescriptorBuilder::build`].
    pub fn register_descriptor<D: Descriptor + Base>(&mut self, values: D) -> Result<DescriptorId, Error> {
        self.define(DescriptorId::of::<D>().name())
            .with(values)
            .finish(|store, _| register_base::<D>(store))
    }

    /// The descriptor that is defined under a name, in code or in the loaded files.
    ///
    /// # Errors
    /// If there is none; the error suggests the nearest name.
    pub fn descriptor(&self, name: &str) -> Result<DescriptorId, Error> {
        self.prepared_named(name).map(|_| DescriptorId::named(name))
    }

    /// Every descriptor that is defined, or that an entity was built from, by name.
    pub fn descriptors(&self) -> Vec<DescriptorId> {
        let in_use =
            self.store.columns.iter().filter(|stored| {
                stored.info.role == crate::storage::Role::Ancestor && !stored.column.table().is_empty()
            });
        let in_use = in_use.map(|stored| DescriptorId::of_column(stored.info.name));
        let mut all: Vec<_> = self.descriptor_names().map(DescriptorId::named).chain(in_use).collect();
        all.sort_unstable();
        all.dedup();
        all
    }

    fn descriptor_names(&self) -> impl Iterator<Item = &'static str> {
        let loaded = self.content.iter().flat_map(|content| content.0.descriptors.keys());
        self.descriptors.keys().chain(loaded).copied()
    }

    pub(crate) fn prepared(&self, id: DescriptorId) -> Result<&Arc<Prepared>, Error> {
        self.prepared_named(id.name())
    }

    fn prepared_named(&self, name: &str) -> Result<&Arc<Prepared>, Error> {
        let loaded = || self.content.as_ref()?.0.descriptors.get(name);
        self.descriptors
            .get(name)
            .or_else(loaded)
            .ok_or_else(|| Error::unknown("descriptor", name, self.descriptor_names()))
    }
}

impl std::fmt::Debug for DescriptorBuilder<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("DescriptorBuilder")
            .field("name", &self.id.name())
            .finish_non_exhaustive()
    }
}
