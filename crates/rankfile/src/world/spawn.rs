//! Making entities.

use crate::change::{self, Timing};
use crate::error::or_panic;
use crate::{Descriptor, Entity, Error, Group, World, descriptor, features};

impl World {
    /// Builds an entity, in its descriptor's group or else the default one.
    ///
    /// Entities that are spawned with the same components lie together, so spawn them whole.
    ///
    /// # Panics
    /// Where [`try_spawn`](Self::try_spawn) fails.
    #[inline]
    #[track_caller]
    pub fn spawn(&mut self, descriptor: impl Descriptor) -> Entity {
        or_panic(self.try_spawn(descriptor))
    }

    /// Builds an entity in a group.
    ///
    /// # Panics
    /// Where [`try_spawn`](Self::try_spawn) fails.
    #[inline]
    #[track_caller]
    pub fn spawn_in(&mut self, group: Group, descriptor: impl Descriptor) -> Entity {
        or_panic(self.try_spawn_in(group, descriptor))
    }

    /// As [`spawn`](Self::spawn), for a descriptor that may be wrong.
    ///
    /// # Errors
    /// If the descriptor lists a component twice, is abstract or unknown, has a dead parent, or
    /// uses a type whose name another type has.
    ///
    /// # Panics
    /// If the world has used all of its 2^30 slots, as a `Vec` does at the end of its capacity.
    #[inline(always)]
    pub fn try_spawn(&mut self, descriptor: impl Descriptor) -> Result<Entity, Error> {
        descriptor::spawn(self, None, descriptor, Timing::Immediate)
    }

    /// As [`spawn_in`](Self::spawn_in), for a descriptor that may be wrong.
    ///
    /// # Errors
    /// As for [`try_spawn`](Self::try_spawn).
    #[inline(always)]
    pub fn try_spawn_in(&mut self, group: Group, descriptor: impl Descriptor) -> Result<Entity, Error> {
        descriptor::spawn(self, Some(group), descriptor, Timing::Immediate)
    }

    /// Spawns an entity with a [`TypeName`](crate::TypeName). To spawn a descriptor by its name, look it up with
    /// [`descriptor`](Self::descriptor).
    ///
    /// # Errors
    /// If the name is invalid, the descriptor supplies one already, or it cannot be spawned.
    pub fn spawn_named(&mut self, name: &str, descriptor: impl Descriptor) -> Result<Entity, Error> {
        features::spawn_named(self, name, descriptor)
    }

    /// Spawns each descriptor in turn, and applies what observers queued after the last.
    ///
    /// # Panics
    /// Where [`try_spawn`](Self::try_spawn) fails.
    #[track_caller]
    pub fn spawn_batch<D: Descriptor>(&mut self, descriptors: impl IntoIterator<Item = D>) -> Vec<Entity> {
        or_panic(descriptor::spawn_batch(self, descriptors.into_iter()))
    }

    /// Makes room for `additional` entities like `sample`.
    ///
    /// # Errors
    /// If `sample` could not be spawned.
    pub fn reserve(&mut self, sample: &impl Descriptor, additional: usize) -> Result<(), Error> {
        descriptor::reserve(self, sample, additional)
    }

    /// Builds a copy of an entity: its components (local ones if they are `Clone`), ancestry,
    /// group, disabled flag and scripts, which start afresh. Children are not copied.
    ///
    /// # Errors
    /// If the entity is dead, or its parent is and its own despawn is still queued.
    pub fn clone_entity(&mut self, original: Entity) -> Result<Entity, Error> {
        change::clone_entity(self, original)
    }
}
