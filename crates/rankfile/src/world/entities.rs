//! Which entities live, and ending them.

use crate::error::or_panic;
use crate::registry::builtin::DISABLED;
use crate::{Base, DescriptorId, Entity, Error, World, change};

impl World {
    /// How many entities are alive, disabled ones included.
    pub fn len(&self) -> usize {
        self.store().slots().len()
    }

    /// Whether no entity is alive.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether the entity is alive.
    #[inline]
    pub fn contains(&self, entity: Entity) -> bool {
        self.store().contains(entity)
    }

    /// Whether the entity is alive and not disabled.
    pub fn is_enabled(&self, entity: Entity) -> bool {
        self.contains(entity) && !self.store().has(DISABLED, entity.index())
    }

    /// Disables an entity or enables it again. A disabled entity keeps its data, but queries and
    /// scripts pass over it. No observer fires.
    ///
    /// # Errors
    /// If the entity is dead.
    pub fn set_enabled(&mut self, entity: Entity, enabled: bool) -> Result<(), Error> {
        change::set_enabled(self, entity, enabled)
    }

    /// Ends an entity and drops its components. Its children follow before the call returns.
    ///
    /// # Errors
    /// If the entity is dead.
    #[inline(always)]
    pub fn despawn(&mut self, entity: Entity) -> Result<(), Error> {
        change::despawn(self, entity)
    }

    /// Despawns several entities, in ascending order, and applies what observers queued after the last.
    /// One that is listed twice goes once.
    ///
    /// For entities scattered over a large world this is faster than single calls, whose cache
    /// misses come one after another.
    ///
    /// ```
    /// # use rankfile::prelude::*;
    /// let mut world = World::new();
    /// let entities = world.spawn_batch([(), (), ()]);
    /// world.despawn_batch(&entities[1..])?;
    /// assert!(world.despawn_batch(&entities).is_err());
    /// assert_eq!(world.len(), 1);
    /// # Ok::<(), rankfile::Error>(())
    /// ```
    ///
    /// # Errors
    /// If one of them is dead. Then none is despawned.
    pub fn despawn_batch(&mut self, entities: &[Entity]) -> Result<(), Error> {
        change::despawn_batch(self, entities)
    }

    /// Despawns the whole entity, provided that it is a `B`.
    ///
    /// # Errors
    /// If the entity is dead, or its descriptor does not extend `B`.
    pub fn despawn_as<B: Base>(&mut self, entity: Entity) -> Result<(), Error> {
        self.expect_a::<B>(entity, "despawn")?;
        self.despawn(entity)
    }

    /// [`despawn_as`](Self::despawn_as), for a base that has no type.
    ///
    /// # Errors
    /// If the entity is dead, or its descriptor does not extend `base`.
    pub fn despawn_built_from(&mut self, entity: Entity, base: DescriptorId) -> Result<(), Error> {
        base.expect_built(self.store(), entity, "despawn")?;
        self.despawn(entity)
    }

    /// Despawns every entity, ascending. Observers run, resources stay, and no handle is reused.
    pub fn clear(&mut self) {
        let all: Vec<_> = self.read::<Entity>().include_disabled().into_iter().collect();
        or_panic(self.despawn_batch(&all));
    }
}
