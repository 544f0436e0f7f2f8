//! What a running script can reach: every value, but no structure.

use std::ops::Deref;

use crate::{Commands, Entity, Error, Event, Query, Resource, ScriptId, Value, View, World, Writable};

/// What a script may use.
pub struct ScriptContext<'w> {
    /// The entity that the script is attached to.
    pub entity: Entity,
    /// The world: all values can be read and written at once.
    pub world: ScriptWorld<'w>,
    /// Structural changes, applied after the pass.
    pub commands: &'w mut Commands,
    /// The generation is zero while the script is attached: it is then looked up on demand.
    id: ScriptId,
}

impl<'w> ScriptContext<'w> {
    pub(super) fn new(world: &'w mut World, commands: &'w mut Commands, entity: Entity, id: ScriptId) -> Self {
        Self {
            entity,
            world: ScriptWorld(world),
            commands,
            id,
        }
    }

    #[inline(always)]
    pub(super) fn turn_to(&mut self, entity: Entity, slot: u32) {
        (self.entity, self.id.slot) = (entity, slot);
    }

    /// The running script's own id, with which it can detach itself.
    pub fn id(&self) -> ScriptId {
        if self.id.generation == 0 {
            self.world.scripts.id_at(self.id.slot)
        } else {
            self.id
        }
    }

    /// Reports a failure, with this entity, among the tick's errors. Other scripts still run.
    pub fn fail(&mut self, message: impl std::fmt::Display) {
        self.world.0.queue.report(Error::Script {
            entity: self.entity,
            message: message.to_string(),
        });
    }
}

/// A [`World`] in which values can be written, but entities cannot come or go.
///
/// It dereferences to the world for reading. Each method does what its namesake there does.
#[derive(Debug)]
pub struct ScriptWorld<'w>(&'w mut World);

impl Deref for ScriptWorld<'_> {
    type Target = World;

    #[inline]
    fn deref(&self) -> &World {
        self.0
    }
}

impl ScriptWorld<'_> {
    /// See [`World::get_mut`].
    #[inline]
    pub fn get_mut<T: Writable>(&mut self, entity: Entity) -> Option<&mut T> {
        self.0.get_mut(entity)
    }

    /// See [`World::query`].
    #[inline]
    #[track_caller]
    pub fn query<V: View>(&mut self) -> Query<'_, V> {
        self.0.query()
    }

    /// See [`World::query_one`].
    #[inline]
    #[track_caller]
    pub fn query_one<V: View>(&mut self, entity: Entity) -> Option<V::Item<'_>> {
        self.0.query_one::<V>(entity)
    }

    /// See [`World::query_pair`].
    ///
    /// # Errors
    /// If the views conflict.
    pub fn query_pair<A: View, B: View>(&mut self) -> Result<(Query<'_, A>, Query<'_, B>), Error> {
        self.0.query_pair()
    }

    /// See [`World::resource_mut`].
    ///
    /// # Errors
    /// If the resource is missing.
    #[inline]
    pub fn resource_mut<T: Resource>(&mut self) -> Result<&mut T, Error> {
        self.0.resource_mut()
    }

    /// See [`World::send`].
    pub fn send<T: Event>(&mut self, event: T) {
        self.0.send(event);
    }

    /// See [`World::send_named`].
    ///
    /// # Errors
    /// If no event has the name, or the value does not fit it.
    pub fn send_named(&mut self, event: &str, value: Value) -> Result<(), Error> {
        self.0.send_named(event, value)
    }

    /// See [`World::set_field`]. Replacing an indexed component is a structural change: queue it.
    ///
    /// # Errors
    /// As there, and if the component is indexed.
    pub fn set_field(&mut self, entity: Entity, component: &str, path: &str, value: Value) -> Result<(), Error> {
        self.0.write_field(entity, component, path, value, false)
    }

    /// See [`World::set_resource_field`].
    ///
    /// # Errors
    /// As there.
    pub fn set_resource_field(&mut self, resource: &str, path: &str, value: Value) -> Result<(), Error> {
        self.0.set_resource_field(resource, path, value)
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
