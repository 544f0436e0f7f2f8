//! The changes that can be queued. Each calls its namesake on the world when it applies.

use super::{Commands, Pending, Target};
use crate::bits::type_key;
use crate::{Base, Component, Descriptor, DescriptorId, Entity, Error, Event, Group, Resource, World};

impl Commands {
    /// Queues any work on the world. An error is reported like that of any other command.
    #[inline]
    pub fn run(&mut self, work: impl FnOnce(&mut World) -> Result<(), Error> + Send + Sync + 'static) {
        self.push(move |world, _| work(world));
    }

    /// Queues any work on one entity. It is skipped if the entity is dead by then.
    #[inline]
    pub fn run_for(
        &mut self,
        target: impl Into<Target>,
        work: impl FnOnce(Entity, &mut World) -> Result<(), Error> + Send + Sync + 'static,
    ) {
        let target = target.into();
        self.push(move |world, spawned| {
            spawned
                .resolve(target, world)?
                .map_or(Ok(()), |entity| work(entity, world))
        });
    }

    /// Queues a spawn.
    #[inline]
    pub fn spawn(&mut self, descriptor: impl Descriptor) -> QueuedSpawn<'_> {
        self.push_spawn(move |world| world.try_spawn(descriptor))
    }

    /// Queues a spawn in a group.
    #[inline]
    pub fn spawn_in(&mut self, group: Group, descriptor: impl Descriptor) -> QueuedSpawn<'_> {
        self.push_spawn(move |world| world.try_spawn_in(group, descriptor))
    }

    #[inline]
    fn push_spawn(
        &mut self,
        spawn: impl FnOnce(&mut World) -> Result<Entity, Error> + Send + Sync + 'static,
    ) -> QueuedSpawn<'_> {
        self.push(move |world, spawned| {
            let result = spawn(world);
            spawned.fulfil(result.as_ref().ok().copied());
            result.map(drop)
        });
        let pending = self.spawned.promise();
        QueuedSpawn {
            commands: self,
            pending,
        }
    }

    /// Queues a despawn. Queueing it again takes no more memory.
    pub fn despawn(&mut self, target: impl Into<Target>) {
        self.push_despawn(target.into(), 0, |entity, world| world.despawn(entity));
    }

    /// Queues a despawn that fails unless the entity is a `B`.
    pub fn despawn_as<B: Base>(&mut self, target: impl Into<Target>) {
        self.push_despawn(target.into(), type_key::<B>(), |entity, world| {
            world.despawn_as::<B>(entity)
        });
    }

    /// Queues a despawn that fails unless the entity was built from `base`.
    pub fn despawn_built_from(&mut self, target: impl Into<Target>, base: DescriptorId) {
        self.push_despawn(target.into(), base.column().id(), move |entity, world| {
            world.despawn_built_from(entity, base)
        });
    }

    fn push_despawn(
        &mut self,
        target: Target,
        base: u64,
        despawn: impl FnOnce(Entity, &mut World) -> Result<(), Error> + Send + Sync + 'static,
    ) {
        // A full set grows on `insert` even if it has the key.
        if !self.despawns.contains(&(target, base)) {
            self.despawns.insert((target, base));
            self.run_for(target, despawn);
            self.weight -= 1;
        }
    }

    /// Queues the despawn of whatever is in a group by then.
    pub fn despawn_group(&mut self, group: Group) {
        self.infallible(move |world| world.despawn_group(group));
    }

    /// Queues an insertion.
    #[inline]
    pub fn insert<T: Component>(&mut self, target: impl Into<Target>, value: T) {
        self.run_for(target, move |entity, world| world.insert(entity, value));
    }

    /// Queues a removal.
    #[inline]
    pub fn remove<T: Component>(&mut self, target: impl Into<Target>) {
        self.run_for(target, |entity, world| world.remove::<T>(entity).map(drop));
    }

    /// Queues a move.
    pub fn move_to(&mut self, target: impl Into<Target>, group: Group) {
        self.run_for(target, move |entity, world| world.move_to(entity, group));
    }

    /// Queues a move that fails unless the entity is a `B`.
    pub fn move_as<B: Base>(&mut self, target: impl Into<Target>, group: Group) {
        self.run_for(target, move |entity, world| world.move_as::<B>(entity, group));
    }

    /// Queues a move that fails unless the entity was built from `base`.
    pub fn move_built_from(&mut self, target: impl Into<Target>, base: DescriptorId, group: Group) {
        self.run_for(target, move |entity, world| world.move_built_from(entity, base, group));
    }

    /// Queues the move of whatever is in a group by then.
    pub fn move_group(&mut self, from: Group, to: Group) {
        self.infallible(move |world| world.move_group(from, to));
    }

    /// Queues disabling or enabling an entity.
    pub fn set_enabled(&mut self, target: impl Into<Target>, enabled: bool) {
        self.run_for(target, move |entity, world| world.set_enabled(entity, enabled));
    }

    /// Queues making `child` a child of `parent`, either of which may be a queued spawn.
    /// It is skipped if the child is dead by then.
    pub fn set_parent(&mut self, child: impl Into<Target>, parent: impl Into<Target>) {
        let (child, parent) = (child.into(), parent.into());
        self.push(move |world, spawned| {
            let Some(child) = spawned.resolve(child, world)? else {
                return Ok(());
            };
            spawned
                .handle(parent)?
                .map_or(Ok(()), |parent| world.insert(child, crate::Parent(parent)))
        });
    }

    /// Queues storing a resource.
    pub fn insert_resource<T: Resource>(&mut self, value: T) {
        self.run(move |world| world.register_resource::<T>().map(|()| world.insert_resource(value)));
    }

    /// Queues sending an event.
    pub fn send<T: Event>(&mut self, event: T) {
        self.infallible(move |world| world.send(event));
    }

    pub(crate) fn infallible(&mut self, work: impl FnOnce(&mut World) + Send + Sync + 'static) {
        self.run(move |world| {
            work(world);
            Ok(())
        });
    }
}

/// A spawn that has just been queued.
#[derive(Debug)]
pub struct QueuedSpawn<'a> {
    commands: &'a mut Commands,
    pending: Pending,
}

impl QueuedSpawn<'_> {
    /// What later commands of the same queue can target.
    pub fn id(&self) -> Pending {
        self.pending
    }

    /// Calls `next` with the handle, right after the spawn applies.
    pub fn then(self, next: impl FnOnce(Entity, &mut World) + Send + Sync + 'static) -> Self {
        self.commands.run_for(self.pending, move |entity, world| {
            next(entity, world);
            Ok(())
        });
        self
    }
}
