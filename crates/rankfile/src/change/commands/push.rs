//! The few kinds of command from which all others are made.

use super::{Commands, Pending, Target};
use crate::change::World;
use crate::{Entity, Error};

/// Work that can wait in a queue.
pub(crate) trait Sendable: Send + Sync + 'static {}

impl<T: Send + Sync + 'static> Sendable for T {}

impl Commands {
    /// Queues any work on the world. An error is reported like that of any other command.
    #[inline]
    pub fn run(&mut self, work: impl FnOnce(&mut World) -> Result<(), Error> + Send + Sync + 'static) {
        self.despawns.may_revive();
        self.push(move |world, _| work(world));
    }

    /// Queues any work on one entity. It is skipped if the entity is dead by then.
    #[inline]
    pub fn run_for(
        &mut self,
        target: impl Into<Target>,
        work: impl FnOnce(Entity, &mut World) -> Result<(), Error> + Send + Sync + 'static,
    ) {
        self.despawns.may_revive();
        self.push_for(target.into(), work);
    }

    /// Queues work of the library's that cannot fail, and brings no entity to life.
    pub(crate) fn push_infallible(&mut self, work: impl FnOnce(&mut World) + Sendable) {
        self.push(move |world, _| {
            work(world);
            Ok(())
        });
    }

    /// As `run_for`, for work that brings no entity to life.
    #[inline]
    pub(crate) fn push_for(
        &mut self,
        target: Target,
        work: impl FnOnce(Entity, &mut World) -> Result<(), Error> + Sendable,
    ) {
        self.push(move |world, spawned| match spawned.alive(target, world)? {
            Some(entity) => work(entity, world),
            None => Ok(()),
        });
    }

    /// As `push_for`, with a second entity, which may be dead. It is skipped if that is a spawn that failed.
    pub(crate) fn push_for_pair(
        &mut self,
        target: Target,
        other: Target,
        work: impl FnOnce(Entity, Entity, &mut World) -> Result<(), Error> + Sendable,
    ) {
        self.push(move |world, spawned| {
            let Some(entity) = spawned.alive(target, world)? else {
                return Ok(());
            };
            let Some(other) = spawned.handle(other)? else {
                return Ok(());
            };
            work(entity, other, world)
        });
    }

    #[inline]
    pub(crate) fn push_spawn(
        &mut self,
        spawn: impl FnOnce(&mut World) -> Result<Entity, Error> + Sendable,
    ) -> QueuedSpawn<'_> {
        self.despawns.may_revive();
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

    /// As `push_spawn`, for a spawn that is made from another entity. It is skipped if that is dead by then.
    pub(crate) fn push_spawn_from(
        &mut self,
        original: Target,
        spawn: impl FnOnce(&mut World, Entity) -> Result<Entity, Error> + Sendable,
    ) -> QueuedSpawn<'_> {
        self.despawns.may_revive();
        self.push(move |world, spawned| {
            let original = spawned.alive(original, world);
            let result = original.and_then(|original| original.map(|original| spawn(world, original)).transpose());
            spawned.fulfil(result.as_ref().ok().copied().flatten());
            result.map(drop)
        });
        let pending = self.spawned.promise();
        QueuedSpawn {
            commands: self,
            pending,
        }
    }

    /// Queues a despawn, unless it repeats one that waits. `base` tells apart despawns with different conditions.
    #[inline]
    pub(crate) fn push_despawn(
        &mut self,
        target: Target,
        base: u64,
        despawn: impl FnOnce(Entity, &mut World) -> Result<(), Error> + Sendable,
    ) {
        if self.despawns.is_new(target, base) {
            self.push_uncounted(target, despawn);
        }
    }

    /// As `push_for`, for work that runs out by itself, and so does not count towards the limit on cascades.
    #[inline]
    pub(crate) fn push_uncounted(
        &mut self,
        target: Target,
        work: impl FnOnce(Entity, &mut World) -> Result<(), Error> + Sendable,
    ) {
        self.push_for(target, work);
        self.counted -= 1;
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
