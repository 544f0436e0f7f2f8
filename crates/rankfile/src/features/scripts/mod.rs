//! Per-entity scripts: the trait, their types by name, the array in which they run, and their place in the state.

mod array;
mod context;
mod fragment;
mod hooks;
mod part;
mod run;
#[cfg(test)]
mod tests;
mod types;

use std::any::Any;

pub(crate) use array::Attached;
use array::Scripts;
pub use context::{ScriptContext, ScriptWorld};
pub(crate) use hooks::ScriptHooks;
pub(crate) use part::ScriptsPart;
pub(crate) use run::{
    attach, attach_named, attached_to, detach, get, get_mut, read_only, run_pass, start_alone, value_of,
};
pub use types::script;
pub(crate) use types::{Factory, ScriptTypes};

use crate::base::name::bare_name;
use crate::storage::decode_filling;
use crate::value::{Decoder, Encoder, HashEncoder, ReadBack};
use crate::{State, Value, ValueError};

/// An entity's brain. Its fields are state, like a component's.
///
/// Scripts run by ascending entity, unless a project asks for a shuffled order, and then in the order attached.
/// They read and write any value at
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
