//! Handles for one entity: one that acts at once, and one that queues. Features add their methods in their own files.

use crate::{Commands, Component, Entity, Error, Group, Target, World, Writable};

impl World {
    /// A handle for several operations on one entity.
    ///
    /// ```
    /// # use rankfile::prelude::*;
    /// # #[derive(Component, Clone, serde::Serialize, serde::Deserialize)] struct Health(u32);
    /// let mut world = World::new();
    /// let (ship, turret) = (world.spawn(()), world.spawn(()));
    /// world.entity(turret)?.insert(Health(5))?.insert(Parent(ship))?;
    ///
    /// world.entity(ship)?.despawn()?;
    /// assert!(world.entity(turret).is_err());
    /// # Ok::<(), rankfile::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the entity is dead.
    #[inline]
    pub fn entity(&mut self, entity: Entity) -> Result<EntityMut<'_>, Error> {
        self.store().slot_of(entity, "use")?;
        Ok(EntityMut { world: self, entity })
    }
}

/// One entity of a world, from [`World::entity`]. Each call applies at once, with all that observers queue in answer,
/// so the entity may be dead by the next.
#[derive(Debug)]
pub struct EntityMut<'w> {
    pub(super) world: &'w mut World,
    pub(super) entity: Entity,
}

impl EntityMut<'_> {
    /// The entity.
    #[inline]
    pub fn id(&self) -> Entity {
        self.entity
    }

    /// See [`World::get`].
    #[inline]
    pub fn get<T: Component>(&self) -> Option<&T> {
        self.world.get(self.entity)
    }

    /// See [`World::get_mut`].
    #[inline]
    pub fn get_mut<T: Writable>(&mut self) -> Option<&mut T> {
        self.world.get_mut(self.entity)
    }

    /// See [`World::has`].
    #[inline]
    pub fn has<T: Component>(&self) -> bool {
        self.world.has::<T>(self.entity)
    }

    /// Gives the entity a component, in place of any that it has of that type.
    ///
    /// # Errors
    /// As [`World::insert`].
    #[inline]
    pub fn insert<T: Component>(&mut self, value: T) -> Result<&mut Self, Error> {
        self.world.insert(self.entity, value)?;
        Ok(self)
    }

    /// Drops a component, if the entity has it. To keep the value, use [`World::remove`].
    ///
    /// # Errors
    /// As [`World::remove`].
    #[inline]
    pub fn remove<T: Component>(&mut self) -> Result<&mut Self, Error> {
        self.world.remove::<T>(self.entity)?;
        Ok(self)
    }

    /// Moves the entity to a group.
    ///
    /// # Errors
    /// If the entity is dead.
    pub fn move_to(&mut self, group: Group) -> Result<&mut Self, Error> {
        self.world.move_to(self.entity, group)?;
        Ok(self)
    }

    /// Disables the entity or enables it again.
    ///
    /// # Errors
    /// If the entity is dead.
    pub fn set_enabled(&mut self, enabled: bool) -> Result<&mut Self, Error> {
        self.world.set_enabled(self.entity, enabled)?;
        Ok(self)
    }

    /// Ends the entity.
    ///
    /// # Errors
    /// If the entity is dead.
    #[inline]
    pub fn despawn(&mut self) -> Result<(), Error> {
        self.world.despawn(self.entity)
    }
}

impl Commands {
    /// A handle that queues several commands for one entity, which may be a queued spawn.
    ///
    /// ```
    /// # use rankfile::prelude::*;
    /// # #[derive(Component, Clone, serde::Serialize, serde::Deserialize)] struct Health(u32);
    /// let (mut world, mut commands) = (World::new(), Commands::new());
    /// let ship = world.spawn(());
    /// let turret = commands.spawn(()).id();
    /// commands.entity(turret).insert(Health(5)).insert(Parent(ship));
    ///
    /// world.apply(&mut commands);
    /// assert_eq!(world.children(ship).with::<Health>().count(), 1);
    /// ```
    #[inline]
    pub fn entity(&mut self, target: impl Into<Target>) -> EntityCommands<'_> {
        EntityCommands {
            commands: self,
            target: target.into(),
        }
    }
}

/// Queues commands for one entity, from [`Commands::entity`]. Each is skipped if the entity is dead by then.
#[derive(Debug)]
pub struct EntityCommands<'c> {
    pub(super) commands: &'c mut Commands,
    pub(super) target: Target,
}

impl EntityCommands<'_> {
    /// What the commands act on.
    #[inline]
    pub fn id(&self) -> Target {
        self.target
    }

    /// Queues an insertion.
    #[inline]
    pub fn insert<T: Component>(&mut self, value: T) -> &mut Self {
        self.commands.insert(self.target, value);
        self
    }

    /// Queues a removal.
    #[inline]
    pub fn remove<T: Component>(&mut self) -> &mut Self {
        self.commands.remove::<T>(self.target);
        self
    }

    /// Queues a move to a group.
    pub fn move_to(&mut self, group: Group) -> &mut Self {
        self.commands.move_to(self.target, group);
        self
    }

    /// Queues disabling or enabling the entity.
    pub fn set_enabled(&mut self, enabled: bool) -> &mut Self {
        self.commands.set_enabled(self.target, enabled);
        self
    }

    /// Queues the entity's despawn.
    #[inline]
    pub fn despawn(&mut self) {
        self.commands.despawn(self.target);
    }
}
