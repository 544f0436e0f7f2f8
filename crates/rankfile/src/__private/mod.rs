//! What derived code needs. Not part of the API.
#![forbid(unsafe_code)]
#![allow(missing_docs, missing_debug_implementations)]

use std::any::Any;
use std::marker::PhantomData;

pub use inventory::submit;

use crate::ComponentSpec;
pub use crate::base::name::generic_name;
pub use crate::derived::links::{LinkOptions, OnDead};
pub use crate::features::events::event;
pub use crate::features::scripts::script;
pub use crate::query::Raw;
pub use crate::registry::link_spec;
pub use crate::registry::listed::{component, resource};
pub use crate::schedule::{Param, ParamBuilder, WorldAccess};

/// What the fields of a derived parameter keep. It hides their types, which may be more private than the struct.
pub struct KeptByFields(Box<dyn Any + Send + Sync>);

impl KeptByFields {
    pub fn new<T: Any + Send + Sync>(kept: T) -> Self {
        Self(Box::new(kept))
    }

    #[inline]
    pub fn get<T: Any>(&mut self) -> &mut T {
        self.0.downcast_mut().expect("a parameter is given what it kept")
    }
}

/// Finds out whether `T` has a trait: method resolution tries `Probe<T>` before `&Probe<T>`.
pub struct Probe<T>(pub PhantomData<T>);

pub trait HasDefault<T> {
    fn default_fn(&self) -> Option<fn() -> T>;
}

impl<T: Default> HasDefault<T> for Probe<T> {
    fn default_fn(&self) -> Option<fn() -> T> {
        Some(T::default)
    }
}

pub trait HasClone<T> {
    fn clone_fn(&self) -> Option<fn(&T) -> T>;
}

impl<T: Clone> HasClone<T> for Probe<T> {
    fn clone_fn(&self) -> Option<fn(&T) -> T> {
        Some(T::clone)
    }
}

pub trait HasCopy<T> {
    fn note_copy(&self, spec: ComponentSpec<T>) -> ComponentSpec<T>;
}

impl<T: Copy + Send + Sync + 'static> HasCopy<T> for Probe<T> {
    fn note_copy(&self, spec: ComponentSpec<T>) -> ComponentSpec<T> {
        spec.copied_in_one_piece()
    }
}

pub trait Lacks<T> {
    fn note_copy(&self, spec: ComponentSpec<T>) -> ComponentSpec<T> {
        spec
    }

    fn default_fn(&self) -> Option<fn() -> T> {
        None
    }

    fn clone_fn(&self) -> Option<fn(&T) -> T> {
        None
    }
}

impl<T> Lacks<T> for &Probe<T> {}
