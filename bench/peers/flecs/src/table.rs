//! Creates entities in the table in which they will stay.

use crate::components::{Data, id_of};
use flecs_ecs::prelude::*;
use flecs_ecs::sys;

/// A table, and a share in its world, which keeps it alive.
pub struct Home {
    world: World,
    table: *mut sys::ecs_table_t,
}

impl Home {
    /// The table of these components. The world must not be shrunk while it is in use.
    pub fn new(world: &World, ids: impl IntoIterator<Item = u64>) -> Self {
        let mut ids = Vec::from_iter(ids);
        ids.sort_unstable();
        // SAFETY: the world lives, and the ids are sorted as flecs demands.
        let table = unsafe { sys::ecs_table_find(world.ptr_mut(), ids.as_ptr(), ids.len() as i32) };
        Self {
            world: world.clone(),
            table,
        }
    }

    /// A new entity, whose values the caller must [fill](Fill).
    #[inline]
    pub fn spawn(&self) -> EntityView<'_> {
        // SAFETY: flecs frees a table only with its world, with one of its components, or in a shrink.
        self.world
            .entity_from_id(unsafe { sys::ecs_new_w_table(self.world.ptr_mut(), self.table) })
    }
}

/// Writes a component that the entity already has, in place. `set` would also enter and leave deferred mode.
pub trait Fill {
    fn fill<T: Data + Copy>(self, value: T) -> Self;
}

impl Fill for EntityView<'_> {
    #[inline]
    fn fill<T: Data + Copy>(self, value: T) -> Self {
        let world = self.world();
        // SAFETY: the world and the entity live.
        let place = unsafe { sys::ecs_get_mut_id(world.ptr_mut(), *self.id(), id_of::<T>(&world)) };
        assert!(!place.is_null(), "the entity's table lacks the component");
        // SAFETY: the place is that of a `T`, which needs no drop.
        unsafe { place.cast::<T>().write(value) };
        self
    }
}
