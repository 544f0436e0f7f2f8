//! The derived types of the whole program, listed by the linker. A look-up by name comes here last, and only for a
//! name that the world does not have, so the list never causes a clash. No answer depends on the order of the list.
#![allow(missing_debug_implementations, reason = "only derived code names these types")]

use std::any::type_name;
use std::sync::Arc;

use super::{info_of, resource_info_of};
use crate::storage::{ComponentInfo, ResourceInfo, Store};
use crate::{Component, Error, Resource};

/// One type in the list of its kind. The derives submit these.
pub struct Listed<K> {
    name: &'static str,
    rust_name: fn() -> &'static str,
    kind: K,
}

pub struct ComponentType {
    info: fn() -> Result<Arc<ComponentInfo>, Error>,
    is_state: bool,
}

pub struct ResourceType {
    info: fn() -> Result<Arc<ResourceInfo>, Error>,
}

inventory::collect!(Listed<ComponentType>);
inventory::collect!(Listed<ResourceType>);

/// The entry of a derived component.
pub const fn component<T: Component>(name: &'static str, is_state: bool) -> Listed<ComponentType> {
    let info = info_of::<T>;
    Listed::new::<T>(name, ComponentType { info, is_state })
}

/// The entry of a derived resource. Only those that are state are looked up by name.
pub const fn resource<T: Resource>(name: &'static str) -> Listed<ResourceType> {
    let info = resource_info_of::<T>;
    Listed::new::<T>(name, ResourceType { info })
}

impl<K> Listed<K>
where
    Self: inventory::Collect,
{
    pub(crate) const fn new<T>(name: &'static str, kind: K) -> Self {
        Self {
            name,
            rust_name: type_name::<T>,
            kind,
        }
    }

    fn all() -> impl Iterator<Item = &'static Self> {
        inventory::iter::<Self>.into_iter()
    }

    /// The one type of this name that `fits`.
    pub(crate) fn find(kind: &'static str, name: &str, fits: impl Fn(&K) -> bool) -> Result<Option<&'static K>, Error> {
        let namesakes = Self::all().filter(|listed| listed.name == name && fits(&listed.kind));
        let found = only(kind, name, namesakes, |listed| (listed.rust_name)())?;
        Ok(found.map(|listed| &listed.kind))
    }

    /// The names of the kind, in no order, for suggestions.
    pub(crate) fn names<'a>() -> impl Iterator<Item = &'a str> {
        Self::all().map(|listed| listed.name)
    }
}

/// The one of `namesakes`, if there is any, or an error that lists them.
pub(crate) fn only<T: Copy>(
    kind: &'static str,
    name: &str,
    mut namesakes: impl Iterator<Item = T>,
    rust_name: impl Fn(T) -> &'static str,
) -> Result<Option<T>, Error> {
    let first = namesakes.next();
    let Some(second) = namesakes.next() else {
        return Ok(first);
    };
    let mut types: Vec<_> = namesakes.chain(first).chain([second]).map(rust_name).collect();
    types.sort_unstable();
    Err(Error::Ambiguous {
        kind,
        name: name.into(),
        types,
    })
}

fn find_component(
    store: &Store,
    name: &str,
    fits: fn(&ComponentType) -> bool,
) -> Result<Option<Arc<ComponentInfo>>, Error> {
    if store.column_called(name).is_some() {
        return Ok(None);
    }
    Listed::find("component", name, fits)?
        .map(|listed| (listed.info)())
        .transpose()
}

/// The derived component of this name, unless the store has given the name to a column.
pub(crate) fn unregistered_component(store: &Store, name: &str) -> Result<Option<Arc<ComponentInfo>>, Error> {
    find_component(store, name, |_| true)
}

/// The same for a name in a save, which cannot mean a local type.
pub(crate) fn unregistered_state_component(store: &Store, name: &str) -> Result<Option<Arc<ComponentInfo>>, Error> {
    find_component(store, name, |listed| listed.is_state)
}

/// The resource of this name: a registered one, or else a derived one.
pub(crate) fn resource_named(store: &Store, name: &str) -> Result<Option<Arc<ResourceInfo>>, Error> {
    if let Some(resource) = store.resources().named(name) {
        return Ok(Some(store.resources()[resource].info().clone()));
    }
    Listed::<ResourceType>::find("resource", name, |_| true)?
        .map(|listed| (listed.info)())
        .transpose()
}
