//! Scripts: attaching and running them, and the calls that they may make.

use crate::by_name::fields::{self, Writer};
use crate::features::scripts::{self, ScriptTypes};
use crate::{Entity, Error, Event, Query, Resource, Script, ScriptId, ScriptWorld, Value, View, World, Writable};

impl World {
    /// Lets descriptors, files and saves find a script type by its name, with its creation function.
    ///
    /// # Errors
    /// If the name is invalid, or another script type has it.
    pub fn register_script<S: Script>(
        &mut self,
        create: impl Fn(Entity) -> S + Send + Sync + 'static,
    ) -> Result<(), Error> {
        self.extension_mut::<ScriptTypes>().register(create)
    }

    /// Attaches the script that `create` makes. An entity may have several.
    ///
    /// # Errors
    /// If the entity is dead, or another script type has this one's name.
    pub fn attach<S: Script>(&mut self, entity: Entity, create: impl FnOnce(Entity) -> S) -> Result<ScriptId, Error> {
        scripts::attach(self, entity, create)
    }

    /// Attaches a script by name: a registered type, or a script file of the loaded content.
    ///
    /// # Errors
    /// If the entity is dead, or no script has the name.
    pub fn attach_named(&mut self, entity: Entity, name: &str) -> Result<ScriptId, Error> {
        scripts::attach_named(self, entity, name)
    }

    /// Detaches a script, and runs its `stop` if it has started.
    ///
    /// # Errors
    /// If the script is not attached.
    pub fn detach(&mut self, id: ScriptId) -> Result<(), Error> {
        scripts::detach(self, id)
    }

    /// The scripts of an entity, in the order attached.
    pub fn scripts_of(&self, entity: Entity) -> Vec<ScriptId> {
        scripts::attached_to(self, entity)
    }

    /// An attached script, if it is an `S`. During the pass, running scripts are out of reach.
    pub fn script<S: Script>(&self, id: ScriptId) -> Option<&S> {
        scripts::get(self, id)
    }

    /// An attached script, for writing.
    pub fn script_mut<S: Script>(&mut self, id: ScriptId) -> Option<&mut S> {
        scripts::get_mut(self, id)
    }

    /// The stable name of an attached script's type, and its fields.
    ///
    /// # Errors
    /// If the script is not attached, or cannot be serialised.
    pub fn script_value(&self, id: ScriptId) -> Result<(&'static str, Value), Error> {
        scripts::value_of(self, id)
    }

    /// Updates every enabled entity's scripts, then applies what they queued.
    /// In a schedule, add [`script_pass`](crate::script_pass).
    pub fn run_scripts(&mut self, dt: f32) {
        scripts::run_pass(self, dt);
    }
}

impl ScriptWorld<'_> {
    /// See [`World::get_mut`].
    #[inline]
    pub fn get_mut<T: Writable>(&mut self, entity: Entity) -> Option<&mut T> {
        self.unrestricted().get_mut(entity)
    }

    /// See [`World::query`].
    #[inline]
    #[track_caller]
    pub fn query<V: View>(&mut self) -> Query<'_, V> {
        self.unrestricted().query()
    }

    /// See [`World::query_one`].
    #[inline]
    #[track_caller]
    pub fn query_one<V: View>(&mut self, entity: Entity) -> Option<V::Item<'_>> {
        self.unrestricted().query_one::<V>(entity)
    }

    /// See [`World::query_pair`].
    ///
    /// # Errors
    /// If the views conflict.
    pub fn query_pair<A: View, B: View>(&mut self) -> Result<(Query<'_, A>, Query<'_, B>), Error> {
        self.unrestricted().query_pair()
    }

    /// See [`World::resource_mut`].
    ///
    /// # Errors
    /// If the resource is missing.
    #[inline]
    pub fn resource_mut<T: Resource>(&mut self) -> Result<&mut T, Error> {
        self.for_writing()?.resource_mut()
    }

    /// See [`World::send`].
    pub fn send<T: Event>(&mut self, event: T) {
        self.unrestricted().send(event);
    }

    /// See [`World::send_named`].
    ///
    /// # Errors
    /// If no event has the name, or the value does not fit it.
    pub fn send_named(&mut self, event: &str, value: Value) -> Result<(), Error> {
        self.for_writing()?.send_named(event, value)
    }

    /// See [`World::set_field`]. Replacing an indexed component, or a Rust type that is a link, is a structural
    /// change: queue it.
    ///
    /// # Errors
    /// As there, and for such a component.
    pub fn set_field(&mut self, entity: Entity, component: &str, path: &str, value: Value) -> Result<(), Error> {
        fields::write(self.for_writing()?, entity, component, path, value, Writer::Script)
    }

    /// See [`World::set_resource_field`].
    ///
    /// # Errors
    /// As there.
    pub fn set_resource_field(&mut self, resource: &str, path: &str, value: Value) -> Result<(), Error> {
        self.for_writing()?.set_resource_field(resource, path, value)
    }
}
