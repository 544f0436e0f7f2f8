//! What a running script can reach: every value, but no structure.

use std::ops::Deref;

use super::Scripts;
use crate::descriptor::reserve;
use crate::{Commands, Descriptor, Entity, Error, Group, ScriptId, World};

/// What a script may use.
pub struct ScriptContext<'w> {
    /// The entity that the script is attached to.
    pub entity: Entity,
    /// The world: all values can be read and written at once.
    pub world: ScriptWorld<'w>,
    /// Structural changes, applied after the pass.
    pub commands: &'w mut Commands,
    id_slot: u32,
    /// That of the id. `None` while the script is attached: it is then looked up on demand.
    generation: Option<u32>,
}

impl<'w> ScriptContext<'w> {
    pub(super) fn new(world: &'w mut World, commands: &'w mut Commands, entity: Entity, id: ScriptId) -> Self {
        Self {
            generation: Some(id.generation),
            ..Self::of_attached(world, commands, entity, id.slot)
        }
    }

    /// A context that can `turn_to` one attached script after another.
    pub(super) fn of_attached(world: &'w mut World, commands: &'w mut Commands, entity: Entity, id_slot: u32) -> Self {
        Self {
            entity,
            world: ScriptWorld(world),
            commands,
            id_slot,
            generation: None,
        }
    }

    #[inline(always)]
    pub(super) fn turn_to(&mut self, entity: Entity, id_slot: u32) {
        self.entity = entity;
        self.id_slot = id_slot;
    }

    /// The running script's own id, with which it can detach itself.
    pub fn id(&self) -> ScriptId {
        let slot = self.id_slot;
        match self.generation {
            Some(generation) => ScriptId { slot, generation },
            None => self.world.extension::<Scripts>().id_at(slot),
        }
    }

    /// Queues a spawn, and returns the handle that the entity will have, as a system's [`Spawner`](crate::Spawner) does.
    ///
    /// The entity is not alive until the pass ends, or `stop` returns. Then these spawns apply in the order made, and
    /// all exist before any observer or command runs.
    pub fn spawn_now(&mut self, descriptor: impl Descriptor) -> Entity {
        reserve::lock(&self.world).reserve(&self.world, None, descriptor)
    }

    /// As [`spawn_now`](Self::spawn_now), in a group.
    pub fn spawn_now_in(&mut self, group: Group, descriptor: impl Descriptor) -> Entity {
        reserve::lock(&self.world).reserve(&self.world, Some(group), descriptor)
    }

    /// Withdraws a [`spawn_now`](Self::spawn_now) that has yet to apply. No observer hears of the entity, and its
    /// handle is dead for good. Any other handle is ignored. A script language does this for a call that fails.
    pub fn cancel_spawn(&mut self, entity: Entity) {
        reserve::lock(&self.world).cancel(entity);
    }

    /// Reports a failure, with this entity, among the tick's errors. Other scripts still run.
    pub fn fail(&mut self, message: impl std::fmt::Display) {
        self.world.0.queue_mut().report(Error::Script {
            entity: self.entity,
            message: message.to_string(),
        });
    }
}

impl std::fmt::Debug for ScriptContext<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("ScriptContext")
            .field("entity", &self.entity)
            .field("id", &self.id())
            .finish_non_exhaustive()
    }
}

/// A [`World`] in which values can be written, but entities cannot come or go.
///
/// It dereferences to the world for reading. Each method does what its namesake there does.
#[derive(Debug)]
pub struct ScriptWorld<'w>(&'w mut World);

impl ScriptWorld<'_> {
    /// For the front, which passes on only the calls that change no structure.
    #[inline]
    pub(crate) fn unrestricted(&mut self) -> &mut World {
        self.0
    }
}

impl Deref for ScriptWorld<'_> {
    type Target = World;

    #[inline]
    fn deref(&self) -> &World {
        self.0
    }
}
