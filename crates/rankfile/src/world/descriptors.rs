//! Defining descriptors, and asking what an entity was built from.

use crate::storage::Role;
use crate::{Base, Descriptor, DescriptorBuilder, DescriptorId, Entity, Error, IsA, Overridden, Value, World};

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
        DescriptorBuilder::new(self, name)
    }

    /// Lets files and scripts extend and spawn a typed descriptor by name, with these values.
    /// For a save to load, [`register`](Self::register) is enough, and needs no values.
    ///
    /// # Errors
    /// As for [`DescriptorBuilder::build`].
    pub fn register_descriptor<D: Descriptor + Base>(&mut self, values: D) -> Result<DescriptorId, Error> {
        self.define(DescriptorId::of::<D>().name()).with(values).build_as::<D>()
    }

    /// The descriptor that is defined under a name, in code or in the loaded files.
    ///
    /// # Errors
    /// If there is none; the error suggests the nearest name.
    pub fn descriptor(&self, name: &str) -> Result<DescriptorId, Error> {
        self.descriptor_table().named(name).map(|_| DescriptorId::named(name))
    }

    /// Every descriptor that is defined, or that an entity was built from, by name.
    pub fn descriptors(&self) -> Vec<DescriptorId> {
        let store = self.store();
        let mut all: Vec<_> = self.descriptor_table().names().map(DescriptorId::named).collect();
        for column in store.column_ids() {
            if store.info(column).role == Role::Ancestor && !store.column(column).table().is_empty() {
                all.push(DescriptorId::of_column(store.info(column).name));
            }
        }
        all.sort_unstable();
        all.dedup();
        all
    }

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
        Overridden::new(self, base, components)
    }

    /// Whether the entity is alive and was built from `B`, or from a descriptor that extends it.
    #[inline]
    pub fn is_a<B: Base>(&self, entity: Entity) -> bool {
        self.read::<IsA<B>>().include_disabled().contains(entity)
    }

    /// [`is_a`](Self::is_a), for a base that has no type.
    pub fn is_built_from(&self, entity: Entity, base: DescriptorId) -> bool {
        base.built(self.store(), entity)
    }

    /// The entity's descriptor and all that it extends, sorted by name: the state does not say which
    /// was spawned and which are its bases. Empty if the entity is dead.
    pub fn ancestry(&self, entity: Entity) -> Vec<DescriptorId> {
        DescriptorId::all_of(self.store(), entity)
    }

    /// Refuses `action` unless the entity is a `B`.
    pub(super) fn expect_a<B: Base>(&self, entity: Entity, action: &'static str) -> Result<(), Error> {
        if self.is_a::<B>(entity) {
            Ok(())
        } else {
            DescriptorId::of::<B>().expect_built(self.store(), entity, action)
        }
    }
}
