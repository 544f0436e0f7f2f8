//! The parameters that lend one value: a resource, or the system's own memory.

use std::fmt;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use super::{Binder, Lease, MEMORY, Param};
use crate::name::{Name, bare_name};
use crate::storage::ResourceInfo;
use crate::{Error, Resource, State, World};

macro_rules! pointers {
    ($($(#[$doc:meta])* $name:ident($($mut:tt)?);)*) => {$(
        $(#[$doc])*
        pub struct $name<'w, T>(&'w $($mut)? T);

        impl<T> Deref for $name<'_, T> {
            type Target = T;

            #[inline]
            fn deref(&self) -> &T {
                self.0
            }
        }

        $(impl<T> DerefMut for $name<'_, T> {
            #[inline]
            fn deref_mut(&$mut self) -> &$mut T {
                self.0
            }
        })?

        impl<T: fmt::Debug> fmt::Debug for $name<'_, T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }
    )*};
}

pointers! {
    /// A system's access to a resource. If the resource is missing, the system is skipped with an error.
    Res();
    /// A system's access to a resource, for writing.
    ResMut(mut);
    /// A value that one system keeps between runs. It is state, starts as `T::default()`, and is
    /// stored under the system's name, which must be given with [`named`](crate::IntoSystem::named).
    Memory(mut);
}

macro_rules! resource_params {
    ($($name:ident $writes:literal $get:ident;)*) => {$(
        impl<T: Resource> Param for Option<$name<'_, T>> {
            type Kept = ();
            type Item<'w> = Option<$name<'w, T>>;

            fn bind(binder: &mut Binder<'_>) -> Result<(), Error> {
                binder.resource::<T, Self>($writes).map(drop)
            }

            #[inline]
            fn fetch<'w>((): &'w mut (), lease: &mut Lease<'w>) -> Self::Item<'w> {
                lease.$get().map($name)
            }
        }

        impl<T: Resource> Param for $name<'_, T> {
            type Kept = ();
            type Item<'w> = $name<'w, T>;

            fn bind(binder: &mut Binder<'_>) -> Result<(), Error> {
                binder.eventful = true;
                binder.resource::<T, Self>($writes).map(drop)
            }

            fn before((): &mut (), world: &mut World) -> Result<(), Error> {
                world.resource::<T>().map(drop)
            }

            #[inline]
            fn fetch<'w>((): &'w mut (), lease: &mut Lease<'w>) -> Self::Item<'w> {
                $name(lease.$get().expect("the resource was there before the wave"))
            }
        }
    )*};
}

resource_params! {
    Res false single;
    ResMut true single_mut;
}

impl<T: State + Default> Param for Memory<'_, T> {
    type Kept = usize;
    type Item<'w> = Memory<'w, T>;

    fn bind(binder: &mut Binder<'_>) -> Result<usize, Error> {
        let system = binder.system_name::<Self>()?;
        binder.keeps(system, "a `Memory`");
        // A second `Memory` in one system is told from the first by its position.
        let earlier = binder.claim.singles().filter(|&id| {
            binder.world.store.resources.all[id]
                .info
                .name
                .as_str()
                .contains("memory:")
        });
        let suffix = Some(earlier.count())
            .filter(|&count| count != 0)
            .map(|count| format!("#{}", count + 1))
            .unwrap_or_default();
        let info = match binder.presentation {
            true => ResourceInfo::local::<T>(Name::new(&format!("$local-memory:{system}{suffix}"))),
            false => ResourceInfo::state(Name::new(&format!("{MEMORY}{system}{suffix}")), Some(T::default)),
        };
        let id = binder.world.store.resources.register(&Arc::new(info))?;
        binder.eventful = true;
        binder
            .claim
            .single(id, true, format!("the memory of {system}"), bare_name::<Self>())
            .map(|()| id)
    }

    fn start(&mut id: &mut usize, world: &mut World) {
        let single = &mut world.store.resources.all[id];
        if single.value().is_none() {
            *single.value_mut() = Some(Box::new(T::default()));
        }
    }

    fn stop(&mut id: &mut usize, world: &mut World) {
        *world.store.resources.all[id].value_mut() = None;
    }

    fn fetch<'w>(_: &'w mut usize, lease: &mut Lease<'w>) -> Self::Item<'w> {
        Memory(lease.single_mut().expect("the memory was started before the wave"))
    }
}
