//! The parameter that gives a queued spawn its handle at once.

use std::fmt;
use std::sync::MutexGuard;

use super::{Param, ParamBuilder, WorldAccess};
use crate::descriptor::reserve::{self, Reservations};
use crate::{Descriptor, Entity, Error, Group, World};

/// A system's way to spawn an entity and have its handle at once, to store in a component, a resource or an event.
///
/// The entity is not alive until the end of the stage. There these spawns apply first, in the order made, and all
/// exist before any observer or command runs. If one fails, or a panic discards it, its handle is dead for good.
///
/// Systems that take a `Spawner` run in the order declared, and none can also take `&World`.
///
/// ```
/// # use rankfile::{prelude::*, Spawner};
/// # use serde::{Deserialize, Serialize};
/// #[derive(Component, Clone, Serialize, Deserialize)]
/// struct Launcher { missile: Option<Entity> }
/// #[derive(Component, Clone, Serialize, Deserialize)]
/// struct Missile;
///
/// fn launch(mut launchers: Query<&mut Launcher>, mut spawner: Spawner) {
///     launchers.for_each(|launcher| launcher.missile = Some(spawner.spawn(Missile)));
/// }
///
/// let (mut world, mut schedule) = (World::new(), Schedule::new());
/// let launcher = world.spawn(Launcher { missile: None });
/// schedule.add(&mut world, launch)?;
/// schedule.run(&mut world)?;
/// assert!(world.has::<Missile>(world.get::<Launcher>(launcher).unwrap().missile.unwrap()));
/// # Ok::<(), rankfile::Error>(())
/// ```
pub struct Spawner<'w> {
    /// Only its slots and descriptors are read, which no system of a wave changes.
    world: &'w World,
    reservations: MutexGuard<'w, Reservations>,
}

impl Spawner<'_> {
    /// Queues a spawn, and returns the handle that the entity will have.
    #[inline]
    pub fn spawn(&mut self, descriptor: impl Descriptor) -> Entity {
        self.reservations.reserve(self.world, None, descriptor)
    }

    /// As [`spawn`](Self::spawn), in a group.
    #[inline]
    pub fn spawn_in(&mut self, group: Group, descriptor: impl Descriptor) -> Entity {
        self.reservations.reserve(self.world, Some(group), descriptor)
    }
}

impl fmt::Debug for Spawner<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Spawner").finish_non_exhaustive()
    }
}

impl Param for Spawner<'_> {
    type Kept = ();
    type Item<'w> = Spawner<'w>;

    fn bind(builder: &mut ParamBuilder<'_>) -> Result<(), Error> {
        builder.writes_state::<Self>("the world")?;
        builder.access.add_handles()
    }

    fn fetch<'w>((): &'w mut (), share: &mut WorldAccess<'w>) -> Self::Item<'w> {
        let world = share.handles();
        Spawner {
            world,
            reservations: reserve::lock(world),
        }
    }
}
