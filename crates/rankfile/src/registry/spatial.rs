//! The trait of components that give a point, and the spec that indexes them by place.

use crate::base::bits::BLOCK;
use crate::derived::space::{PointReader, SpatialIndex, resized};
use crate::{ComponentSpec, State};

/// A component that gives a point, so that a [`Space`](crate::Space) can find its holders by place.
///
/// Derive it by naming two or three coordinates: `#[component(space(x, y))]`. Each is what would follow `self.`, and
/// must convert to `f64` without loss: `space(0, 1)`, `space(0.x, 0.y, 0.z)`, `space(at[0], at[1])` and
/// `space(x as f64, y as f64)` all work. The component is written like any other.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not indexed by place",
    note = "add `#[component(space(x, y))]`, with the fields that hold its coordinates"
)]
pub trait Spatial: 'static {
    /// `[f64; 2]` or `[f64; 3]`.
    type Point: Point;

    /// Where it is. This must follow from the value alone.
    fn point(&self) -> Self::Point;
}

/// Stands for a component that is known only [by name](crate::World::space_named).
impl Spatial for [f64; 3] {
    type Point = Self;

    fn point(&self) -> Self {
        *self
    }
}

#[diagnostic::on_unimplemented(message = "a point is `[f64; 2]` or `[f64; 3]`, and not `{Self}`")]
pub trait Point: Copy + AsRef<[f64]> {
    const DIMENSIONS: usize;

    fn from_solid(point: [f64; 3]) -> Self;

    #[inline(always)]
    fn solid(self) -> [f64; 3] {
        resized(self.as_ref())
    }
}

impl Point for [f64; 2] {
    const DIMENSIONS: usize = 2;

    #[inline(always)]
    fn from_solid([x, y, _]: [f64; 3]) -> Self {
        [x, y]
    }
}

impl Point for [f64; 3] {
    const DIMENSIONS: usize = 3;

    #[inline(always)]
    fn from_solid(point: Self) -> Self {
        point
    }
}

impl<T: Spatial + State> ComponentSpec<T> {
    /// Keeps an index of the values by place.
    #[must_use]
    pub fn spatial(mut self) -> Self {
        self.info_mut().lazy_derived = Some(Box::new(|name| {
            let reader = PointReader {
                dimensions: T::Point::DIMENSIONS,
                read: Box::new(|column, block, slots, points| {
                    for (slot, value) in column.values_among::<T>(block, slots) {
                        points[slot % BLOCK] = value.point().solid();
                    }
                }),
            };
            SpatialIndex::new(name, reader).boxed()
        }));
        self
    }
}
