//! The trait of resources. A spec is typed, so no implementation can misdescribe its type.

use std::marker::PhantomData;
use std::sync::Arc;

use crate::base::bits::type_key;
use crate::base::name::Name;
use crate::error::checked_name;
use crate::storage::{ResourceId, ResourceInfo, Store};
use crate::{Error, State};

/// A value of which a world has at most one. Derive it.
///
/// `#[resource(name = "..")]` and `#[resource(local)]` mean what they do for a [`Component`](crate::Component).
///
/// `#[resource(scratch)]` is for working data that each tick builds before it reads it, such as a grid of neighbours.
/// It is never captured, hashed or saved, and needs only `Default`. [`Verify`](crate::Verify) resets it to that
/// between ticks, and so finds a simulation that carries anything over in it.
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

    /// A resource that is not state, and that a simulation may use within a tick.
    pub fn scratch(name: impl Into<String>) -> Self
    where
        T: Default,
    {
        let mut spec = Self::local(name);
        spec.info.scratch_default = Some(|| Box::new(T::default()));
        spec
    }
}

impl<T> std::fmt::Debug for ResourceSpec<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("ResourceSpec")
            .field("name", &self.name)
            .finish_non_exhaustive()
    }
}

pub(crate) fn resource_info_of<T: Resource>() -> Result<Arc<ResourceInfo>, Error> {
    let spec = T::spec();
    let name = checked_name(Name::of::<ResourceSpec<T>>(|| spec.name).as_str())?;
    Ok(Arc::new(ResourceInfo {
        name,
        type_key: Some(type_key::<T>()),
        ..spec.info
    }))
}

/// The place of `T`, which is added if the store has none.
pub(crate) fn resource_for<T: Resource>(store: &mut Store) -> Result<ResourceId, Error> {
    match store.resources().of_type::<T>() {
        Some(resource) => Ok(resource),
        None => store.resources_mut().register(&resource_info_of::<T>()?),
    }
}
