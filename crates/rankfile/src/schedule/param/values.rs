//! The parameters that lend one value: a resource, or the system's own memory.

use std::fmt;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use super::{Param, ParamBuilder, WorldAccess};
use crate::base::stored_name::StoredName;
use crate::query::Mode;
use crate::storage::{Lent, ResourceId, ResourceInfo};
use crate::{Error, Resource, State, World};

macro_rules! pointers {
    ($($(#[$doc:meta])* $name:ident($pointer:ty $(, $mut:tt)?);)*) => {$(
        $(#[$doc])*
        pub struct $name<'w, T>($pointer);

        impl<T> Deref for $name<'_, T> {
            type Target = T;

            #[inline]
            fn deref(&self) -> &T {
                &self.0
            }
        }

        $(impl<T> DerefMut for $name<'_, T> {
            #[inline]
            fn deref_mut(&$mut self) -> &$mut T {
                &$mut self.0
            }
        })?

        impl<T: fmt::Debug> fmt::Debug for $name<'_, T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                T::fmt(self, f)
            }
        }
    )*};
}

pointers! {
    /// A system's access to a resource. If the resource is missing, the system is skipped with an error.
    Res(&'w T);
    /// A system's access to a resource, for writing. Only a run that writes through it has the resource copied by
    /// the next snapshot, and hashed by the next checksum.
    ResMut(Lent<'w, T>, mut);
    /// A value that one system keeps between runs. It is state, starts as `T::default()`, and is
    /// stored under the system's name, which must be given with [`named`](crate::IntoSystem::named).
    Memory(Lent<'w, T>, mut);
}

macro_rules! resource_params {
    ($($name:ident $mode:ident $get:ident;)*) => {$(
        impl<T: Resource> Param for Option<$name<'_, T>> {
            type Kept = ();
            type Item<'w> = Option<$name<'w, T>>;

            fn bind(builder: &mut ParamBuilder<'_>) -> Result<(), Error> {
                builder.resource::<T, Self>(Mode::$mode)
            }

            #[inline]
            fn fetch<'w>((): &'w mut (), share: &mut WorldAccess<'w>) -> Self::Item<'w> {
                share.$get().map($name)
            }
        }

        impl<T: Resource> Param for $name<'_, T> {
            type Kept = ();
            type Item<'w> = $name<'w, T>;

            fn bind(builder: &mut ParamBuilder<'_>) -> Result<(), Error> {
                builder.has_steps = true;
                builder.resource::<T, Self>(Mode::$mode)
            }

            fn before((): &mut (), world: &mut World) -> Result<(), Error> {
                world.resource::<T>().map(drop)
            }

            #[inline]
            fn fetch<'w>((): &'w mut (), share: &mut WorldAccess<'w>) -> Self::Item<'w> {
                $name(share.$get().expect("the resource was there before the wave"))
            }
        }
    )*};
}

resource_params! {
    Res Read resource;
    ResMut Write resource_mut;
}

impl<T: State + Default> Param for Memory<'_, T> {
    type Kept = ResourceId;
    type Item<'w> = Memory<'w, T>;

    fn bind(builder: &mut ParamBuilder<'_>) -> Result<ResourceId, Error> {
        let system = builder.system_name::<Self>()?;
        builder.keeps(system, "a `Memory`");
        builder.has_steps = true;
        builder.memories += 1;
        // A second `Memory` in one system is told from the first by its position.
        let number = (builder.memories > 1).then_some(builder.memories);
        let name = StoredName::Memory {
            system: system.as_str(),
            number,
        };
        let info = if builder.is_presentation() {
            ResourceInfo::local::<T>(name.intern_local())
        } else {
            ResourceInfo::state(name.intern(), Some(T::default))
        };
        let memory = builder.world.store_mut().resources_mut().register(&Arc::new(info))?;
        builder
            .access
            .add_resource::<Self>(memory, Mode::Write, format!("the memory of {system}"))?;
        Ok(memory)
    }

    fn start(&mut memory: &mut ResourceId, world: &mut World) {
        if world.store().resources()[memory].value().is_none() {
            world.store_mut().resources_mut()[memory].set(T::default());
        }
    }

    fn stop(&mut memory: &mut ResourceId, world: &mut World) {
        *world.store_mut().resources_mut()[memory].value_mut() = None;
    }

    fn fetch<'w>(_: &'w mut ResourceId, share: &mut WorldAccess<'w>) -> Self::Item<'w> {
        Memory(share.resource_mut().expect("the memory was started before the wave"))
    }
}
