//! Components and resources by name, for callers that have no Rust types at hand.

use crate::base::name::Name;
use crate::by_name::fields::{self, Writer};
use crate::by_name::{components, declared, declared_resources, resources};
use crate::change::Timing;
use crate::storage::Role;
use crate::{ComponentStats, Declared, Entity, Error, FieldReader, Query, Value, World};

impl World {
    /// Every component that the world knows, by name.
    pub fn component_stats(&self) -> Vec<ComponentStats> {
        components::stats(self.store())
    }

    /// The names of an entity's components, sorted. Empty if the entity is dead.
    pub fn components_of(&self, entity: Entity) -> Vec<&'static str> {
        self.store()
            .names_at(entity, Role::Component)
            .into_iter()
            .map(Name::as_str)
            .collect()
    }

    /// Whether the entity is alive and has the component of this name.
    ///
    /// # Errors
    /// If no component has the name.
    pub fn has_named(&self, entity: Entity, component: &str) -> Result<bool, Error> {
        components::has(self.store(), entity, component)
    }

    /// [`insert`](Self::insert) by name. Fields left out of `value` take their defaults.
    ///
    /// # Errors
    /// If the name is unknown, the value does not fit, and where `insert` fails.
    pub fn insert_named(&mut self, entity: Entity, component: &str, value: Value) -> Result<(), Error> {
        components::insert(self, entity, component, value, Timing::Immediate)
    }

    /// [`remove`](Self::remove) by name.
    ///
    /// # Errors
    /// If the name is unknown, and where `remove` fails.
    pub fn remove_named(&mut self, entity: Entity, component: &str) -> Result<(), Error> {
        components::remove(self, entity, component)
    }

    /// [`find`](Self::find) by name.
    ///
    /// ```
    /// # use rankfile::prelude::*;
    /// let mut world = World::new();
    /// let ship = world.spawn(());
    /// let turret = world.spawn(Parent(ship));
    /// assert!(world.find_named("Parent", ship.into())?.into_iter().eq([turret]));
    /// # Ok::<(), rankfile::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the name is unknown, the component is not indexed, or the value does not fit it.
    pub fn find_named(&self, component: &str, value: Value) -> Result<Query<'_, Entity>, Error> {
        components::find(self, component, value)
    }

    /// A field of an entity's component. The path is dotted, like `pos.x` or `items.2`; the empty
    /// path is the whole component. In a [`Paged`](crate::Paged), a step is an index, or `$len` for its length.
    ///
    /// ```
    /// # use rankfile::{prelude::*, Value};
    /// # #[derive(Component, Clone, serde::Serialize, serde::Deserialize)] struct Health { current: u32 }
    /// let mut world = World::new();
    /// let hero = world.spawn(Health { current: 10 });
    /// world.set_field(hero, "Health", "current", Value::Int(7))?;
    /// assert_eq!(world.field(hero, "Health", "current")?, Value::Int(7));
    /// # Ok::<(), rankfile::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the entity is dead or lacks the component, or a name is unknown.
    pub fn field(&self, entity: Entity, component: &str, path: &str) -> Result<Value, Error> {
        fields::read(self.store(), entity, component, path)
    }

    /// Reads a [`field`](Self::field) of many entities, and looks its names up only once.
    ///
    /// ```
    /// # use rankfile::{prelude::*, Value};
    /// # #[derive(Component, Clone, serde::Serialize, serde::Deserialize)] struct Health { current: u32 }
    /// let mut world = World::new();
    /// let (hero, rock) = (world.spawn(Health { current: 10 }), world.spawn(()));
    /// let health = world.field_reader("Health", "current")?;
    /// assert_eq!(health.get(hero)?.as_deref(), Some(&Value::Int(10)));
    /// assert_eq!(health.get(rock)?, None);
    /// # Ok::<(), rankfile::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the component is unknown or local, or is declared in a file without that field.
    pub fn field_reader(&self, component: &str, path: &str) -> Result<FieldReader<'_>, Error> {
        FieldReader::new(self, component, path)
    }

    /// Whether a field is declared in a file as a `vec2`, a `vec3` or a list of either. Its [`Value`] does not tell, since
    /// a vector is a list of floats there.
    #[doc(hidden)]
    pub fn holds_vectors(&self, owner: Declared<'_>, field: &str) -> bool {
        declared::holds_vectors(self, owner, field)
    }

    /// Borrows a field of a component that is declared in a file, where [`field`](Self::field) would copy it.
    ///
    /// `None` if the entity has no such component or field. A Rust component holds no `Value` to borrow.
    #[doc(hidden)]
    pub fn declared_field(&self, entity: Entity, component: &str, field: &str) -> Option<&Value> {
        fields::borrow(self, entity, component, field)
    }

    /// Replaces a field of an entity's component, at a path as for [`field`](Self::field).
    ///
    /// A Rust component is rebuilt from its serialised form, so a `#[serde(skip)]` field is reset.
    ///
    /// # Errors
    /// As for `field`, if the value does not fit, and where [`insert`](Self::insert) fails.
    pub fn set_field(&mut self, entity: Entity, component: &str, path: &str, value: Value) -> Result<(), Error> {
        fields::write(self, entity, component, path, value, Writer::Owner)
    }

    /// The names of the resources that are state and have a value, sorted.
    pub fn resource_names(&self) -> Vec<&'static str> {
        resources::names(self.store())
    }

    /// A field of a resource, at a path as for [`field`](Self::field).
    ///
    /// # Errors
    /// If a name is unknown.
    pub fn resource_field(&self, resource: &str, path: &str) -> Result<Value, Error> {
        resources::read(self.store(), resource, path)
    }

    /// Replaces a field of a resource.
    ///
    /// # Errors
    /// If a name is unknown, or the value does not fit.
    pub fn set_resource_field(&mut self, resource: &str, path: &str, value: Value) -> Result<(), Error> {
        declared_resources::write(self, resource, path, value)
    }
}
