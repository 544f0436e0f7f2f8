//! Per-entity scripts: the trait, and the world's calls that attach, detach and run them.
#![forbid(unsafe_code)]

mod array;
mod context;
#[cfg(test)]
mod tests;

use std::any::{Any, TypeId, type_name};
use std::collections::BTreeMap;
use std::sync::Arc;

pub(crate) use array::{Attached, ScriptImage, Scripts, Stored, VACANT};
pub use context::{ScriptContext, ScriptWorld};

use crate::name::{Name, bare_name};
use crate::storage::{DISABLED, decode_filling};
use crate::value::{Decoder, Encoder, HashEncoder, ReadBack};
use crate::{Commands, Entity, Error, ScriptId, State, Target, Value, ValueError, World};

/// An entity's brain. Its fields are state, like a component's.
///
/// Scripts run by ascending entity, then in the order attached. They read and write any value at
/// once; structural changes, attaching and detaching among them, apply after the pass.
///
/// ```
/// # use rankfile::prelude::*;
/// #[derive(Clone, serde::Serialize, serde::Deserialize)]
/// struct Fuse { seconds: f32 }
///
/// impl Script for Fuse {
///     fn update(&mut self, cx: &mut ScriptContext, dt: f32) {
///         self.seconds -= dt;
///         if self.seconds <= 0.0 {
///             cx.commands.despawn(cx.entity);
///         }
///     }
/// }
///
/// let mut world = World::new();
/// let bomb = world.spawn(());
/// world.attach(bomb, |_| Fuse { seconds: 1.0 })?;
/// world.run_scripts(0.5);
/// world.run_scripts(0.5);
/// assert!(!world.contains(bomb));
/// # Ok::<(), rankfile::Error>(())
/// ```
#[allow(unused_variables)]
pub trait Script: State {
    /// The stable name, under which descriptors, files and saves know the type: by default, its
    /// bare identifier.
    fn name() -> String {
        bare_name::<Self>()
    }

    /// Runs just before the first update.
    fn start(&mut self, cx: &mut ScriptContext<'_>) {}

    /// Runs once in each pass, unless the entity is disabled.
    fn update(&mut self, cx: &mut ScriptContext<'_>, dt: f32);

    /// Runs, if the script has started, when it is detached or before its entity's `removed` observers.
    fn stop(&mut self, cx: &mut ScriptContext<'_>) {}
}

pub(crate) trait AnyScript: Any + Send + Sync {
    fn start(&mut self, cx: &mut ScriptContext<'_>);
    fn update(&mut self, cx: &mut ScriptContext<'_>, dt: f32);
    fn stop(&mut self, cx: &mut ScriptContext<'_>);
    /// A clone, made in `spare` if that is of the same type.
    fn copy(&self, spare: Option<Box<dyn AnyScript>>) -> Box<dyn AnyScript>;
    fn hash(&self, hasher: &mut HashEncoder);
    fn encode(&self, encoder: &mut Encoder) -> Result<(), ValueError>;
    /// Checks that what `encode` wrote loads as the same value.
    fn read_back(&self, decoder: &mut Decoder<'_>, read_back: &mut ReadBack) -> Result<(), ValueError>;
    fn value(&self) -> Result<Value, ValueError>;
}

impl<S: Script> AnyScript for S {
    fn start(&mut self, cx: &mut ScriptContext<'_>) {
        Script::start(self, cx);
    }

    fn update(&mut self, cx: &mut ScriptContext<'_>, dt: f32) {
        Script::update(self, cx, dt);
    }

    fn stop(&mut self, cx: &mut ScriptContext<'_>) {
        Script::stop(self, cx);
    }

    fn copy(&self, spare: Option<Box<dyn AnyScript>>) -> Box<dyn AnyScript> {
        match spare.and_then(|spare| (spare as Box<dyn Any>).downcast::<S>().ok()) {
            Some(mut spare) => {
                S::clone_from(&mut spare, self);
                spare
            }
            None => Box::new(self.clone()),
        }
    }

    fn hash(&self, hasher: &mut HashEncoder) {
        hasher.value(self);
    }

    fn encode(&self, encoder: &mut Encoder) -> Result<(), ValueError> {
        encoder.value(self)
    }

    fn read_back(&self, decoder: &mut Decoder<'_>, read_back: &mut ReadBack) -> Result<(), ValueError> {
        read_back.check(self, decoder, |decoder| decode_filling(decoder, None))
    }

    fn value(&self) -> Result<Value, ValueError> {
        Value::of(self)
    }
}

/// Makes a script for an entity.
pub(crate) type Factory = Arc<dyn Fn(Entity) -> Attached + Send + Sync>;

/// A script type that a world has met.
pub(crate) struct ScriptType {
    id: TypeId,
    rust_name: &'static str,
    pub name: Name,
    pub decode: fn(&mut Decoder<'_>) -> Result<Box<dyn AnyScript>, ValueError>,
    pub factory: Option<Factory>,
}

pub(crate) type ScriptTypes = BTreeMap<&'static str, ScriptType>;

impl World {
    /// Registers a script type, and returns its stable name.
    #[inline]
    pub(crate) fn script_kind<S: Script>(&mut self) -> Result<Name, Error> {
        match self.scripts.kind_of::<S>() {
            Some(name) => Ok(name),
            None => self.add_script_type::<S>(),
        }
    }

    #[cold]
    fn add_script_type<S: Script>(&mut self) -> Result<Name, Error> {
        let name = Name::checked(&S::name())?;
        let known = self.scripts.types.entry(name.as_str()).or_insert(ScriptType {
            id: TypeId::of::<S>(),
            rust_name: type_name::<S>(),
            name,
            decode: |decoder| Ok(Box::new(decode_filling::<S>(decoder, None)?)),
            factory: None,
        });
        if known.id != TypeId::of::<S>() {
            return Err(Error::NameClash {
                name: name.as_str(),
                first: known.rust_name,
                second: type_name::<S>(),
            });
        }
        self.scripts.remember_kind::<S>(name);
        Ok(name)
    }

    /// Lets descriptors, files and saves find a script type by its name, with its creation function.
    ///
    /// # Errors
    /// If the name is invalid, or another script type has it.
    pub fn register_script<S: Script>(
        &mut self,
        create: impl Fn(Entity) -> S + Send + Sync + 'static,
    ) -> Result<(), Error> {
        let kind = self.script_kind::<S>()?;
        let known = self
            .scripts
            .types
            .get_mut(kind.as_str())
            .expect("the type was just registered");
        known.factory = Some(Arc::new(move |entity| Attached {
            kind,
            script: Box::new(create(entity)),
        }));
        Ok(())
    }

    /// The creation function for a name: a registered type's, or a script file's.
    pub(crate) fn script_factory(&self, name: &str) -> Result<&Factory, Error> {
        let files = self.content.as_ref().map(|content| &content.0.scripts);
        let registered = self.scripts.types.get(name).and_then(|known| known.factory.as_ref());
        registered
            .or_else(|| files?.get(name).map(|file| &file.factory))
            .ok_or_else(|| {
                let registered = self
                    .scripts
                    .types
                    .iter()
                    .filter(|known| known.1.factory.is_some())
                    .map(|known| *known.0);
                Error::unknown(
                    "script",
                    name,
                    registered.chain(files.into_iter().flat_map(|files| files.keys().copied())),
                )
            })
    }

    /// Attaches the script that `create` makes. An entity may have several.
    ///
    /// # Errors
    /// If the entity is dead, or another script type has this one's name.
    pub fn attach<S: Script>(&mut self, entity: Entity, create: impl FnOnce(Entity) -> S) -> Result<ScriptId, Error> {
        self.slot_of(entity, "attach a script to")?;
        let kind = self.script_kind::<S>()?;
        Ok(self.attach_boxed(
            entity,
            Attached {
                kind,
                script: Box::new(create(entity)),
            },
        ))
    }

    /// Attaches a script by name: a registered type, or a script file of the loaded content.
    ///
    /// # Errors
    /// If the entity is dead, or no script has the name.
    pub fn attach_named(&mut self, entity: Entity, name: &str) -> Result<ScriptId, Error> {
        self.slot_of(entity, "attach a script to")?;
        let script = self.script_factory(name)?(entity);
        Ok(self.attach_boxed(entity, script))
    }

    pub(crate) fn attach_boxed(&mut self, entity: Entity, script: Attached) -> ScriptId {
        self.scripts
            .insert(entity, script, self.store.has(DISABLED, entity.index()))
    }

    /// Detaches a script, and runs its `stop` if it has started.
    ///
    /// # Errors
    /// If the script is not attached.
    pub fn detach(&mut self, id: ScriptId) -> Result<(), Error> {
        let mut entry = self.scripts.remove(id).ok_or(Error::DeadScript { id })?;
        if entry.started() {
            self.operation(|world| {
                world.with_commands(|world, commands| {
                    entry
                        .script
                        .stop(&mut ScriptContext::new(world, commands, entry.entity, id));
                });
            });
        }
        Ok(())
    }

    pub(crate) fn detach_all(&mut self, entity: Entity) {
        while let Some(id) = self.scripts.first_on(entity.index()) {
            crate::error::or_panic(self.detach(id));
        }
    }

    /// The scripts of an entity, in the order attached.
    pub fn scripts_of(&self, entity: Entity) -> Vec<ScriptId> {
        if self.contains(entity) {
            self.scripts.all_on(entity.index()).collect()
        } else {
            Vec::new()
        }
    }

    /// An attached script, if it is an `S`. During the pass, running scripts are out of reach.
    pub fn script<S: Script>(&self, id: ScriptId) -> Option<&S> {
        (self.scripts.get(id)? as &dyn Any).downcast_ref()
    }

    /// An attached script, for writing.
    pub fn script_mut<S: Script>(&mut self, id: ScriptId) -> Option<&mut S> {
        (self.scripts.get_mut(id)? as &mut dyn Any).downcast_mut()
    }

    /// The stable name of an attached script's type, and its fields.
    ///
    /// # Errors
    /// If the script is not attached, or cannot be serialised.
    pub fn script_value(&self, id: ScriptId) -> Result<(&'static str, Value), Error> {
        let script = self.scripts.get(id).ok_or(Error::DeadScript { id })?;
        let kind = self.scripts.kind(id.slot).as_str();
        Ok((
            kind,
            script.value().map_err(|cause| Error::Value {
                what: format!("script `{kind}`"),
                cause,
            })?,
        ))
    }

    /// Updates every enabled entity's scripts, then applies what they queued.
    /// In a schedule, add [`script_pass`](crate::script_pass).
    pub fn run_scripts(&mut self, dt: f32) {
        let entries = self.scripts.lend();
        if entries.is_empty() {
            return self.scripts.give_back(entries);
        }
        self.operation(|world| {
            world.with_commands(|world, commands| {
                let mut lent = scopeguard::guard((world, entries), |(world, entries)| world.scripts.give_back(entries));
                let (world, entries) = &mut *lent;
                let mut cx =
                    ScriptContext::new(world, commands, entries[0].entity, ScriptId { slot: 0, generation: 0 });
                for entry in entries {
                    if !entry.started() {
                        entry.start(&mut cx);
                    }
                    cx.turn_to(entry.entity, entry.slot);
                    entry.script.update(&mut cx, dt);
                }
            });
        });
    }
}

impl Commands {
    /// Queues attaching a script.
    pub fn attach<S: Script>(
        &mut self,
        target: impl Into<Target>,
        create: impl FnOnce(Entity) -> S + Send + Sync + 'static,
    ) {
        self.run_for(target, move |entity, world| world.attach(entity, create).map(drop));
    }

    /// Queues detaching a script. It is skipped if the script is gone by then.
    pub fn detach(&mut self, id: ScriptId) {
        self.infallible(move |world| _ = world.detach(id));
    }
}
