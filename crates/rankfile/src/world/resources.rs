//! Resources by type.

use crate::component::resource_info_of;
use crate::error::or_panic;
use crate::name::bare_name;
use crate::{Error, Resource, World};

fn missing<T>() -> Error {
    Error::MissingResource { name: bare_name::<T>() }
}

impl World {
    /// Makes a resource known by name, as a generic one or one that shares its name needs before a
    /// load. Inserting one does it too.
    ///
    /// # Errors
    /// If the name is invalid, or another type has it.
    pub fn register_resource<T: Resource>(&mut self) -> Result<(), Error> {
        self.resource_id::<T>().map(drop)
    }

    pub(crate) fn resource_id<T: Resource>(&mut self) -> Result<usize, Error> {
        let resources = &mut self.store.resources;
        resources
            .id_of::<T>()
            .map_or_else(|| resources.register(&resource_info_of::<T>()?), Ok)
    }

    /// Stores a resource, in place of any of its type.
    ///
    /// # Panics
    /// Where [`register_resource`](Self::register_resource) fails.
    #[track_caller]
    pub fn insert_resource<T: Resource>(&mut self, value: T) {
        let id = or_panic(self.resource_id::<T>());
        let single = &mut self.store.resources.all[id];
        match single.get_mut() {
            Some(old) => *old = value,
            None => *single.value_mut() = Some(Box::new(value)),
        }
    }

    /// Takes a resource out, if there is one.
    pub fn remove_resource<T: Resource>(&mut self) -> Option<T> {
        let id = self.store.resources.id_of::<T>()?;
        self.store.resources.all[id]
            .value_mut()
            .take()?
            .downcast()
            .ok()
            .map(|boxed| *boxed)
    }

    /// A resource.
    ///
    /// # Errors
    /// If the world has none of this type.
    #[inline]
    pub fn resource<T: Resource>(&self) -> Result<&T, Error> {
        self.store.resources.get().ok_or_else(missing::<T>)
    }

    /// A resource, for writing.
    ///
    /// # Errors
    /// If the world has none of this type.
    #[inline]
    pub fn resource_mut<T: Resource>(&mut self) -> Result<&mut T, Error> {
        self.store.resources.get_mut().ok_or_else(missing::<T>)
    }
}
