//! Ending entities: scripts stop, observers hear of it, children are queued, and then values drop.

use super::observers::Signal;
use crate::storage::{Role, hook};
use crate::{Base, DescriptorId, Entity, Error, Group, IsA, Parent, World};

impl World {
    /// Ends an entity and drops its components. Its children follow before the call returns.
    ///
    /// # Errors
    /// If the entity is dead.
    #[inline(always)]
    pub fn despawn(&mut self, entity: Entity) -> Result<(), Error> {
        let slot = self.slot_of(entity, "despawn")?;
        let hooks = self.store.hooks_near(slot);
        if self.may_hear_of_despawn(slot, hooks) {
            self.despawn_eventfully(entity);
        } else {
            self.store.erase(slot, hooks);
        }
        Ok(())
    }

    #[inline(always)]
    fn may_hear_of_despawn(&self, slot: usize, hooks: u8) -> bool {
        hooks & hook::OBSERVED != 0
            || self.observers.watch_anything()
            || self.scripts.any_on(slot)
            || self.has_parents()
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
        if let Some(&entity) = entities.iter().find(|&&entity| !self.contains(entity)) {
            return Err(Error::Dead {
                action: "despawn",
                entity,
            });
        }
        let order_shows = entities.iter().any(|entity| {
            let hooks = self.store.hooks_near(entity.index());
            hooks & !hook::GROUPED != 0 || self.may_hear_of_despawn(entity.index(), hooks)
        });
        if order_shows {
            let mut ascending = entities.to_vec();
            ascending.sort_unstable();
            self.despawn_all(ascending);
            return Ok(());
        }
        for &entity in entities {
            if self.contains(entity) {
                self.store.erase(entity.index(), self.store.hooks_near(entity.index()));
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn despawn_eventfully(&mut self, entity: Entity) {
        self.operation(|world| {
            if world.scripts.any_on(entity.index()) {
                world.detach_all(entity);
            }
            world.notify_entity(entity, Signal::Removed);
            if world.has_parents() {
                let children = world.store.find::<Parent>(&(Parent(entity)..=Parent(entity)));
                world.with_commands(|world, commands| {
                    children
                        .slots()
                        .for_each(|child| commands.despawn(world.store.slots.entity(child)));
                });
            }
            world
                .store
                .erase(entity.index(), world.store.hooks_near(entity.index()));
        });
    }

    /// Despawns the whole entity, provided that it is a `B`.
    ///
    /// # Errors
    /// If the entity is dead, or its descriptor does not extend `B`.
    pub fn despawn_as<B: Base>(&mut self, entity: Entity) -> Result<(), Error> {
        self.expect_typed_base::<B>(entity, "despawn")?;
        self.despawn(entity)
    }

    /// [`despawn_as`](Self::despawn_as), for a base that has no type.
    ///
    /// # Errors
    /// If the entity is dead, or its descriptor does not extend `base`.
    pub fn despawn_built_from(&mut self, entity: Entity, base: DescriptorId) -> Result<(), Error> {
        self.expect_base(entity, base, "despawn")?;
        self.despawn(entity)
    }

    /// Despawns every entity of a group, ascending, disabled ones too.
    pub fn despawn_group(&mut self, group: Group) {
        self.despawn_all(self.members(group));
    }

    /// Despawns every entity, ascending. Observers run, resources stay, and no handle is reused.
    pub fn clear(&mut self) {
        self.despawn_all(self.read::<Entity>().include_disabled().into_iter().collect());
    }

    fn despawn_all(&mut self, entities: Vec<Entity>) {
        // Nothing else despawns until the queue is drained, so only a repeated one can be dead.
        self.operation(|world| entities.into_iter().for_each(|entity| _ = world.despawn(entity)));
    }

    /// Whether the entity is alive and was built from `B`, or from a descriptor that extends it.
    #[inline]
    pub fn is_a<B: Base>(&self, entity: Entity) -> bool {
        self.read::<IsA<B>>().include_disabled().contains(entity)
    }

    /// [`is_a`](Self::is_a), for a base that has no type.
    pub fn is_built_from(&self, entity: Entity, base: DescriptorId) -> bool {
        self.contains(entity)
            && self
                .store
                .id_named(base.column())
                .is_some_and(|id| self.store.has(id, entity.index()))
    }

    /// The entity's descriptor and all that it extends, sorted by name: the state does not say which
    /// was spawned and which are its bases. Empty if the entity is dead.
    pub fn ancestry(&self, entity: Entity) -> Vec<DescriptorId> {
        self.held_names(entity, Role::Ancestor)
            .into_iter()
            .map(DescriptorId::of_column)
            .collect()
    }

    pub(super) fn expect_typed_base<B: Base>(&self, entity: Entity, action: &'static str) -> Result<(), Error> {
        if self.is_a::<B>(entity) {
            Ok(())
        } else {
            self.expect_base(entity, DescriptorId::of::<B>(), action)
        }
    }

    pub(super) fn expect_base(&self, entity: Entity, base: DescriptorId, action: &'static str) -> Result<(), Error> {
        self.slot_of(entity, action)?;
        if self.is_built_from(entity, base) {
            return Ok(());
        }
        let names: Vec<_> = self.ancestry(entity).into_iter().map(DescriptorId::name).collect();
        let built_from = if names.is_empty() {
            "a tuple of components".into()
        } else {
            names.join(" + ")
        };
        Err(Error::WrongBase {
            action,
            entity,
            base: base.name(),
            built_from,
        })
    }
}
