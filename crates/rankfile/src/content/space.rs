//! A project's `[space]`. If it wraps, the torus follows the parameters that give its size.

use crate::derived::space::torus;
use crate::error::or_panic;
use crate::features::settings;
use crate::{Content, World};

#[cfg_attr(
    not(feature = "files"),
    allow(dead_code, reason = "only the loader declares a space")
)]
pub(super) enum Length {
    Fixed(f64),
    Param(&'static str),
}

pub(super) struct SpaceTable {
    pub component: &'static str,
    /// One for each axis, or none.
    pub size: Vec<Length>,
    pub wraps: bool,
}

/// A project's `[space]`, under the present parameters. See [`World::declared_space`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DeclaredSpace {
    component: &'static str,
    size: [f64; 3],
    axes: usize,
    wraps: bool,
}

impl DeclaredSpace {
    /// The component that says where an entity is, for [`World::space_named`].
    pub fn component(&self) -> &'static str {
        self.component
    }

    /// The length of each axis, if the project gives a size.
    pub fn size(&self) -> Option<&[f64]> {
        (self.axes > 0).then(|| &self.size[..self.axes])
    }

    /// Whether it is a torus.
    pub fn wraps(&self) -> bool {
        self.wraps
    }
}

pub(crate) fn declared_space(world: &World) -> Option<DeclaredSpace> {
    let table = super::content(world)?.0.space.as_ref()?;
    let mut size = [0.0; 3];
    for (resolved, length) in size.iter_mut().zip(&table.size) {
        *resolved = match *length {
            Length::Fixed(length) => length,
            Length::Param(name) => settings::param(world, name).ok()?.as_float()?,
        };
    }
    Some(DeclaredSpace {
        component: table.component,
        size,
        axes: table.size.len(),
        wraps: table.wraps,
    })
}

/// Gives the torus its size, if the space wraps. The parameters' constraints make that a valid one.
pub(super) fn wrap(world: &mut World) {
    if let Some(space) = declared_space(world).filter(DeclaredSpace::wraps) {
        or_panic(torus::set(
            world.store_mut(),
            space.component,
            &space.size[..space.axes],
        ));
    }
}

/// Takes away the torus of content that is being replaced.
pub(super) fn flatten(world: &mut World, old: &Content) {
    if let Some(table) = old.0.space.as_ref().filter(|table| table.wraps) {
        or_panic(torus::set(world.store_mut(), table.component, &[]));
    }
}

/// Only the files can make a declared component's space wrap, so a torus that they lack came from earlier files.
pub(super) fn forget_saved_torus(world: &mut World) {
    if let Some(space) = declared_space(world).filter(|space| !space.wraps)
        && world
            .descriptor_table()
            .declared()
            .schemas
            .contains_key(space.component)
    {
        or_panic(torus::set(world.store_mut(), space.component, &[]));
    }
}
