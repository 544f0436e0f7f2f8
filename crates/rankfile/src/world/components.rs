//! One entity's components, by type.

#[cfg(doc)]
use crate::Parent;
use crate::change::{self, Timing};
use crate::{Component, Descriptor, Entity, Error, TypeName, World, Writable};

impl World {
    /// Makes components known by name, as files and saves need for one that is generic, is not
    /// derived or shares its name. It takes one, a tuple of them, or a typed descriptor. Spawning
    /// or inserting one does it too, and so does a system or an observer that names it.
    ///
    /// # Errors
    /// If a name is invalid, or another type has it.
    pub fn register<D: Descriptor>(&mut self) -> Result<(), Error> {
        D::register_types(self)
    }

    /// An entity's component, if the entity is alive and has one. For many look-ups, make a
    /// query once and use [`Query::get`](crate::Query::get).
    #[inline]
    pub fn get<T: Component>(&self, entity: Entity) -> Option<&T> {
        self.store().get(entity)
    }

    /// An entity's component, for writing. For a tracked one, use [`query_one`](Self::query_one).
    #[inline]
    pub fn get_mut<T: Writable>(&mut self, entity: Entity) -> Option<&mut T> {
        let column = self.store().column_to_write::<T>()?;
        if self.contains(entity) {
            self.store_mut().get_mut(column, entity.index())
        } else {
            None
        }
    }

    /// Whether the entity is alive and has the component.
    #[inline]
    pub fn has<T: Component>(&self, entity: Entity) -> bool {
        self.get::<T>(entity).is_some()
    }

    /// Gives an entity a component, in place of any that it has of that type.
    ///
    /// # Errors
    /// If the entity is dead, for a second [`TypeName`](crate::TypeName), and for a [`Link`](crate::Link),
    /// such as [`Parent`], whose target is dead or that would close a cycle where it may not.
    #[inline(always)]
    pub fn insert<T: Component>(&mut self, entity: Entity, value: T) -> Result<(), Error> {
        change::insert(self, entity, value, Timing::Immediate)
    }

    /// Takes a component off an entity, and returns it if there was one.
    ///
    /// # Errors
    /// If the entity is dead, or the component is its [`TypeName`](crate::TypeName).
    #[inline(always)]
    pub fn remove<T: Component>(&mut self, entity: Entity) -> Result<Option<T>, Error> {
        change::remove(self, entity)
    }

    /// Gives a type name to an entity that has none.
    ///
    /// # Errors
    /// If the name is invalid, or the entity is dead or has one.
    pub fn bind_name(&mut self, entity: Entity, name: &str) -> Result<(), Error> {
        self.insert(entity, TypeName::new(name)?)
    }
}
