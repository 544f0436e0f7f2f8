//! Finding entities by place, and the shape of the space that they lie in.

use crate::by_name::components;
use crate::derived::space::torus;
use crate::registry::column_for;
use crate::{Component, Error, Space, Spatial, World};

impl World {
    /// Finds the holders of `P` by place. The index catches up here with all that has been written.
    ///
    /// # Panics
    /// If `P` implements [`Spatial`] by hand, and its spec does not call [`spatial`](crate::ComponentSpec::spatial).
    #[track_caller]
    pub fn space<P: Spatial + Component>(&self) -> Space<'_, P> {
        Space::of_type(self.store())
    }

    /// [`space`](Self::space) by name. Points have three coordinates, of which a component with two ignores the last.
    ///
    /// # Errors
    /// If no component has the name, or it is not indexed by place.
    pub fn space_named(&self, component: &str) -> Result<Space<'_>, Error> {
        let store = self.store();
        Space::new(store, components::column(store, component)?, || {
            components::state_info(store, component)
        })
    }

    /// Makes the space of `P` wrap round, with a length for each axis. An infinite one does not wrap, so all of them
    /// infinite is the plane that a world starts with. The size is state, and no value of `P` changes.
    ///
    /// ```
    /// # use rankfile::prelude::*;
    /// # #[derive(Component, Clone, serde::Serialize, serde::Deserialize)] #[component(space(0, 1))] struct Pos(f32, f32);
    /// let mut world = World::new();
    /// let east = world.spawn(Pos(99.0, 50.0));
    /// world.set_torus::<Pos>([100.0, 100.0])?;
    /// assert!(world.space::<Pos>().within([1.0, 50.0], 2.0).eq([east]));
    /// # Ok::<(), rankfile::Error>(())
    /// ```
    ///
    /// # Errors
    /// If a length is NaN, not above 0, or finite and above 1e300.
    pub fn set_torus<P: Spatial + Component>(&mut self, size: P::Point) -> Result<(), Error> {
        let column = column_for::<P>(self.store_mut())?;
        let name = self.store().info(column).name.as_str();
        self.space_named(name)?;
        torus::set(self.store_mut(), name, size.as_ref())
    }
}
