//! Resources by type.

use crate::base::name::bare_name;
use crate::error::or_panic;
use crate::registry::resource_for;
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
        resource_for::<T>(self.store_mut()).map(drop)
    }

    /// Stores a resource, in place of any of its type.
    ///
    /// # Panics
    /// Where [`register_resource`](Self::register_resource) fails.
    #[track_caller]
    pub fn insert_resource<T: Resource>(&mut self, value: T) {
        let resource = or_panic(resource_for::<T>(self.store_mut()));
        self.store_mut().resources_mut()[resource].set(value);
    }

    /// Takes a resource out, if there is one.
    pub fn remove_resource<T: Resource>(&mut self) -> Option<T> {
        let resource = self.store().resources().of_type::<T>()?;
        self.store_mut().resources_mut()[resource].take()
    }

    /// A resource.
    ///
    /// # Errors
    /// If the world has none of this type.
    #[inline]
    pub fn resource<T: Resource>(&self) -> Result<&T, Error> {
        self.store().resources().get().ok_or_else(missing::<T>)
    }

    /// A resource, for writing.
    ///
    /// # Errors
    /// If the world has none of this type.
    #[inline]
    pub fn resource_mut<T: Resource>(&mut self) -> Result<&mut T, Error> {
        self.store_mut().resources_mut().get_mut().ok_or_else(missing::<T>)
    }
}
