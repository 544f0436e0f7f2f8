//! The traits of stored types. A spec is typed, so no implementation can misdescribe its type.
#![forbid(unsafe_code)]

use std::marker::PhantomData;
use std::sync::Arc;

use serde::{Serialize, de::DeserializeOwned};

use crate::Error;
use crate::bits::type_key;
use crate::name::Name;
use crate::storage::{Held, Index, Info, Prototype, ResourceInfo, Role};

/// Data that snapshots, checksums and saves can capture. Implemented for every type that qualifies.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is part of the world's state, so it must be `Clone`, `Serialize`, `Deserialize`, `Send` and `Sync`",
    label = "cannot be captured in snapshots and saves",
    note = "add `#[derive(Clone, serde::Serialize, serde::Deserialize)]`",
    note = "if it never affects the simulation, mark it `#[component(local)]` or `#[resource(local)]`"
)]
pub trait State: Clone + Serialize + DeserializeOwned + Send + Sync + 'static {}

#[diagnostic::do_not_recommend]
impl<T: Clone + Serialize + DeserializeOwned + Send + Sync + 'static> State for T {}

/// A value that an entity can hold, one per type. Derive it.
///
/// | `#[component(..)]` | Meaning |
/// |---|---|
/// | nothing | [`State`], written through `&mut T` |
/// | `name = ".."` | the name in files, saves and checksums, instead of the bare identifier |
/// | `local` | not state: a texture, a sound. Needs only `Send + Sync + 'static` |
/// | `track` | written through [`Mut`](crate::Mut), so systems can filter by [`Changed`](crate::Changed) |
/// | `index` | needs `Ord`; replaced, never mutated; found by [`World::find`](crate::World::find) |
///
/// If the type implements `Default`, that fills in the fields which a file or an older save lacks.
///
/// ```
/// # use rankfile::prelude::*;
/// # use serde::{Deserialize, Serialize};
/// #[derive(Component, Clone, Serialize, Deserialize)]
/// struct Health(u32);
///
/// #[derive(Component)]
/// #[component(local)]
/// struct Texture(Vec<u8>);
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a component",
    note = "add `#[derive(Component)]`; in a descriptor struct, mark a base with `#[extends]`"
)]
pub trait Component: Sized + Send + Sync + 'static {
    /// Says how the type is named and stored.
    fn spec() -> ComponentSpec<Self>;
}

/// A component that is written through `&mut T`: one that is neither tracked nor indexed.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be written through `&mut`",
    note = "write a `#[component(track)]` type through `Mut<{Self}>`",
    note = "replace a `#[component(index)]` value with `insert`"
)]
pub trait Writable: Component {}

/// A component with `#[component(track)]`.
#[diagnostic::on_unimplemented(message = "changes to `{Self}` are not tracked", note = "add `#[component(track)]`")]
pub trait Tracked: Component {}

/// A component with `#[component(index)]`.
#[diagnostic::on_unimplemented(message = "`{Self}` is not indexed", note = "add `#[component(index)]`")]
pub trait Indexed: Component + Ord + Clone {}

/// What [`Component::spec`] returns. Needed only to implement the trait by hand.
pub struct ComponentSpec<T> {
    name: String,
    info: Info,
    /// Keeps a value for cloning, if the type can be cloned.
    pub(crate) hold: Option<Box<dyn FnOnce(T) -> Arc<dyn Prototype>>>,
}

impl<T: Send + Sync + 'static> ComponentSpec<T> {
    /// A component that is state. `default` fills in fields that a file or an older save lacks.
    pub fn state(name: impl Into<String>, default: Option<fn() -> T>) -> Self
    where
        T: State,
    {
        Self {
            name: name.into(),
            info: Info::state(Name::new(""), Role::Component, default),
            hold: Some(Box::new(|value| Arc::new(Held(value, T::clone)))),
        }
    }

    /// A component that is not state.
    pub fn local(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            info: Info::local::<T>(Name::new(""), Role::Component),
            hold: None,
        }
    }

    /// Lets dynamic descriptors and `clone_entity` copy a local component.
    #[must_use]
    pub fn cloned_by(self, clone: Option<fn(&T) -> T>) -> Self {
        let Some(clone) = clone else { return self };
        Self {
            name: self.name,
            info: self.info.cloned_by(clone),
            hold: Some(Box::new(move |value| Arc::new(Held(value, clone)))),
        }
    }

    /// Keeps an index of the values. Only state can be indexed: a world panics at the first use of a local type that asks for one.
    #[must_use]
    pub fn indexed(mut self) -> Self
    where
        T: Indexed,
    {
        self.info.index = Some(<dyn Index>::of::<T>);
        self
    }

    pub(crate) fn into_info(self) -> Result<Arc<Info>, Error> {
        let name = Name::checked(Name::of::<Self>(|| self.name).as_str())?;
        Ok(Arc::new(Info {
            name,
            type_key: Some(type_key::<T>()),
            ..self.info
        }))
    }
}

pub(crate) fn info_of<T: Component>() -> Result<Arc<Info>, Error> {
    T::spec().into_info()
}

/// A value of which a world has at most one. Derive it.
///
/// `#[resource(name = "..")]` and `#[resource(local)]` mean what they do for a [`Component`].
///
/// ```
/// # use rankfile::prelude::*;
/// # use serde::{Deserialize, Serialize};
/// #[derive(Resource, Clone, Serialize, Deserialize)]
/// struct Score(u32);
///
/// let mut world = World::new();
/// world.insert_resource(Score(0));
/// world.resource_mut::<Score>()?.0 += 1;
/// # Ok::<(), rankfile::Error>(())
/// ```
#[diagnostic::on_unimplemented(message = "`{Self}` is not a resource", note = "add `#[derive(Resource)]`")]
pub trait Resource: Sized + Send + Sync + 'static {
    /// Says how the type is named and stored.
    fn spec() -> ResourceSpec<Self>;
}

/// What [`Resource::spec`] returns. Needed only to implement the trait by hand.
pub struct ResourceSpec<T> {
    name: String,
    info: ResourceInfo,
    of: PhantomData<fn(T) -> T>,
}

impl<T: Send + Sync + 'static> ResourceSpec<T> {
    /// A resource that is state. `default` fills in fields that an older save lacks.
    pub fn state(name: impl Into<String>, default: Option<fn() -> T>) -> Self
    where
        T: State,
    {
        Self {
            name: name.into(),
            info: ResourceInfo::state(Name::new(""), default),
            of: PhantomData,
        }
    }

    /// A resource that is not state.
    pub fn local(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            info: ResourceInfo::local::<T>(Name::new("")),
            of: PhantomData,
        }
    }
}

pub(crate) fn resource_info_of<T: Resource>() -> Result<Arc<ResourceInfo>, Error> {
    let spec = T::spec();
    let name = Name::checked(Name::of::<ResourceSpec<T>>(|| spec.name).as_str())?;
    Ok(Arc::new(ResourceInfo {
        name,
        type_key: Some(type_key::<T>()),
        ..spec.info
    }))
}

impl<T> std::fmt::Debug for ComponentSpec<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("ComponentSpec")
            .field("name", &self.name)
            .finish_non_exhaustive()
    }
}

impl<T> std::fmt::Debug for ResourceSpec<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("ResourceSpec")
            .field("name", &self.name)
            .finish_non_exhaustive()
    }
}
