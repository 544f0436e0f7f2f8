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
    pub(super) has_failed: bool,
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
            world: ScriptWorld {
                world,
                is_read_only: false,
            },
            commands,
            id_slot,
            generation: None,
            has_failed: false,
        }
    }

    /// A context for code that is attached to nothing. Its entity and its id are dead.
    pub(super) fn alone(world: &'w mut World, commands: &'w mut Commands, is_read_only: bool) -> Self {
        let id = ScriptId { slot: 0, generation: 0 };
        let mut cx = Self::new(world, commands, Entity::nowhere(0), id);
        cx.world.is_read_only = is_read_only;
        cx
    }

    /// False in a project's setup and in its expressions, where [`entity`](Self::entity) is a dead handle.
    #[inline]
    pub fn has_entity(&self) -> bool {
        !self.entity.is_nowhere()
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

    /// Reports a failure, with this entity, among the tick's errors. Other scripts still run, unless the world
    /// [is strict](World::is_strict).
    pub fn fail(&mut self, message: impl std::fmt::Display) {
        self.has_failed = true;
        self.world.world.queue_mut().report(Error::Script {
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
pub struct ScriptWorld<'w> {
    world: &'w mut World,
    is_read_only: bool,
}

impl ScriptWorld<'_> {
    /// For the front, which passes on only the calls that change no structure.
    #[inline]
    pub(crate) fn unrestricted(&mut self) -> &mut World {
        self.world
    }

    /// As `unrestricted`, for a write that an expression may not make.
    #[inline]
    pub(crate) fn for_writing(&mut self) -> Result<&mut World, Error> {
        if self.is_read_only {
            return Err(Error::ReadOnly {});
        }
        Ok(self.world)
    }
}

impl Deref for ScriptWorld<'_> {
    type Target = World;

    #[inline]
    fn deref(&self) -> &World {
        self.world
    }
}
