//! The derived types of the whole program, listed by the linker. A look-up by name comes here last,
//! and only for a name that the world does not have, so the list never causes a clash. No answer
//! depends on the order of the list.
#![forbid(unsafe_code)]

use std::any::type_name;
use std::sync::Arc;

use crate::component::{info_of, resource_info_of};
use crate::storage::{Info, ResourceInfo};
use crate::{Component, Error, Event, Resource, World};

/// One type in the list of its kind. The derives submit these.
#[allow(missing_debug_implementations, reason = "only derived code names it")]
pub struct Listed<K> {
    name: &'static str,
    rust_name: fn() -> &'static str,
    pub(crate) kind: K,
}

#[allow(missing_debug_implementations, reason = "only derived code names it")]
pub struct ComponentType {
    pub(crate) info: fn() -> Result<Arc<Info>, Error>,
    is_state: bool,
}

#[allow(missing_debug_implementations, reason = "only derived code names it")]
pub struct ResourceType {
    info: fn() -> Result<Arc<ResourceInfo>, Error>,
}

#[allow(missing_debug_implementations, reason = "only derived code names it")]
pub struct EventType {
    pub(crate) register: fn(&mut World) -> Result<(), Error>,
}

inventory::collect!(Listed<ComponentType>);
inventory::collect!(Listed<ResourceType>);
inventory::collect!(Listed<EventType>);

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

/// The entry of a derived event.
pub const fn event<T: Event>(name: &'static str) -> Listed<EventType> {
    let register = World::register_event::<T>;
    Listed::new::<T>(name, EventType { register })
}

impl<K> Listed<K>
where
    Self: inventory::Collect,
{
    const fn new<T>(name: &'static str, kind: K) -> Self {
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
    fn find(kind: &'static str, name: &str, fits: impl Fn(&K) -> bool) -> Result<Option<&'static K>, Error> {
        let namesakes = Self::all().filter(|listed| listed.name == name && fits(&listed.kind));
        let found = only(kind, name, namesakes, |listed| (listed.rust_name)())?;
        Ok(found.map(|listed| &listed.kind))
    }

    /// The names of the kind, in no order, for suggestions.
    pub(crate) fn names<'a>() -> impl Iterator<Item = &'a str> {
        Self::all().map(|listed| listed.name)
    }
}

/// The one type that has a name, if any does.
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

impl World {
    /// The derived component of this name, unless the world has given the name to a column.
    pub(crate) fn listed_component(&self, name: &str) -> Result<Option<&'static ComponentType>, Error> {
        match self.store.id_of_text(name) {
            Some(_) => Ok(None),
            None => Listed::<ComponentType>::find("component", name, |_| true),
        }
    }

    /// The same for a name in a save, which cannot mean a local type.
    pub(crate) fn listed_state_component(&self, name: &str) -> Result<Option<Arc<Info>>, Error> {
        if self.store.id_of_text(name).is_some() {
            return Ok(None);
        }
        let found = Listed::<ComponentType>::find("component", name, |listed| listed.is_state)?;
        found.map(|listed| (listed.info)()).transpose()
    }

    /// The resource of this name: a registered one, or else a derived one.
    pub(crate) fn resource_info_named(&self, name: &str) -> Result<Option<Arc<ResourceInfo>>, Error> {
        let resources = &self.store.resources;
        if let Some(id) = resources.id_named(name) {
            return Ok(Some(resources.all[id].info.clone()));
        }
        let found = Listed::<ResourceType>::find("resource", name, |_| true)?;
        found.map(|listed| (listed.info)()).transpose()
    }
}

pub(crate) fn event_named(name: &str) -> Result<Option<&'static EventType>, Error> {
    Listed::<EventType>::find("event", name, |_| true)
}
