//! Finding the children that a descriptor has named.

use crate::features::child_names::name_of;
use crate::plan::SEPARATOR;
use crate::{DescriptorId, Entity, EntityMut, Error, World};

impl World {
    /// The child that a descriptor has named, or a descendant by a path such as `turret/barrel`.
    ///
    /// Disabled children are found too. Where several have one name, as after
    /// [`clone_entity`](Self::clone_entity), it is the lowest handle. Each step looks through one entity's children.
    ///
    /// ```
    /// # use rankfile::prelude::*;
    /// #[derive(Descriptor)]
    /// struct Turret { #[child] barrel: () }
    /// #[derive(Descriptor)]
    /// struct Tank { #[child] turret: Turret }
    ///
    /// let mut world = World::new();
    /// let tank = world.spawn(Tank { turret: Turret { barrel: () } });
    /// let barrel = world.child(tank, "turret/barrel").unwrap();
    /// assert_eq!(world.child_name(barrel), Some("barrel"));
    /// assert_eq!(world.child(tank, "barrel"), None);
    /// ```
    pub fn child(&self, parent: Entity, path: &str) -> Option<Entity> {
        path.split(SEPARATOR).try_fold(parent, |parent, name| {
            let mut children = self.children(parent).include_disabled().into_iter();
            children.find(|&child| name_of(self, child) == Some(name))
        })
    }

    /// The name under which an entity was spawned as a child. It keeps that if its [`Parent`](crate::Parent) changes.
    pub fn child_name(&self, entity: Entity) -> Option<&'static str> {
        name_of(self, entity)
    }

    /// How many entities one spawn of a dynamic descriptor makes: 1 if it has no children.
    ///
    /// # Errors
    /// If the descriptor is not defined.
    pub fn tree_size(&self, descriptor: DescriptorId) -> Result<usize, Error> {
        Ok(self.descriptor_table().named(descriptor.name())?.extent.entities())
    }
}

impl EntityMut<'_> {
    /// See [`World::child`].
    pub fn child(&self, path: &str) -> Option<Entity> {
        self.world.child(self.entity, path)
    }
}
