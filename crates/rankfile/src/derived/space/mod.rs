//! The index of a column's points by place. It catches up with the column when it is asked for, and knows the type of
//! the values only through a [`PointReader`]. How its grids came to be laid out never shows in a result.

mod grid;
mod hits;
mod metric;
mod nearest;
mod points;
pub(crate) mod torus;

use std::sync::{Arc, Mutex, PoisonError};

pub(crate) use hits::Hits;
use metric::Size;
pub(crate) use nearest::Nearest;
use points::Points;

use crate::base::bits::{BLOCK, bit};
use crate::base::name::Name;
use crate::storage::{AnyBox, Column, ColumnId, LazyDerived, Store};

/// The points of one block, by offset. One of two dimensions leaves out the last coordinate.
pub(crate) type BlockPoints = [[f64; 3]; BLOCK];

/// How to get points from a column.
pub(crate) struct PointReader {
    /// 2 or 3.
    pub dimensions: usize,
    /// Gives the points of some slots of a block, which all have a value.
    pub read: Box<dyn Fn(&Column, usize, u64, &mut BlockPoints) + Send + Sync>,
}

/// An index that is up to date.
pub(crate) enum Index {
    Flat(Points<2>),
    Solid(Points<3>),
}

/// Runs the same code on either kind of index.
macro_rules! with_points {
    ($index:expr, $points:ident => $body:expr) => {
        match $index {
            Index::Flat($points) => $body,
            Index::Solid($points) => $body,
        }
    };
}

/// The first coordinates, and zeros after them.
#[inline(always)]
pub(crate) fn resized<const D: usize>(point: &[f64]) -> [f64; D] {
    std::array::from_fn(|axis| point.get(axis).copied().unwrap_or(0.0))
}

impl Index {
    fn new(size: [f64; 3], column: &Column, reader: &PointReader) -> Self {
        match reader.dimensions {
            2 => Self::Flat(Points::new(Size(resized(&size)), column, reader)),
            _ => Self::Solid(Points::new(Size(size), column, reader)),
        }
    }

    /// The length of each axis.
    pub fn size(&self) -> &[f64] {
        with_points!(self, points => &points.size.0)
    }

    #[inline]
    pub fn within(&self, centre: [f64; 3], radius: f64, hits: &mut Hits) {
        with_points!(self, points => points.within(resized(&centre), radius, hits));
    }

    #[inline]
    pub fn in_box(&self, min: [f64; 3], max: [f64; 3], hits: &mut Hits, keep: impl Fn([f64; 3]) -> bool) {
        with_points!(self, points => points.in_box(resized(&min), resized(&max), hits, keep));
    }

    #[inline]
    pub fn nearest(&self, centre: [f64; 3], nearest: &mut Nearest<'_>) {
        with_points!(self, points => points.nearest(resized(&centre), nearest));
    }

    #[inline]
    pub fn wrap(&self, point: [f64; 3]) -> [f64; 3] {
        with_points!(self, points => resized(&points.size.wrap(resized(&point))))
    }

    #[inline]
    pub fn offset(&self, from: [f64; 3], to: [f64; 3]) -> [f64; 3] {
        with_points!(self, points => resized(&points.size.offset(resized(&from), resized(&to))))
    }

    #[inline]
    pub fn distance_squared(&self, from: [f64; 3], to: [f64; 3]) -> f64 {
        with_points!(self, points => points.size.distance_squared(resized(&from), resized(&to)))
    }
}

/// What a column of points keeps.
pub(crate) struct SpatialIndex {
    reader: PointReader,
    /// The name of the resource that holds the size.
    torus: Name,
    cache: Mutex<Cache>,
}

#[derive(Default)]
struct Cache {
    /// `None` before the first search, and after a panic in the reader.
    index: Option<Arc<Index>>,
    /// Kept for its memory.
    changed: Vec<usize>,
}

impl SpatialIndex {
    pub fn new(component: Name, reader: PointReader) -> Self {
        Self {
            reader,
            torus: torus::name(component.as_str()),
            cache: Mutex::default(),
        }
    }

    #[cfg(feature = "files")]
    pub fn dimensions(&self) -> usize {
        self.reader.dimensions
    }

    pub fn boxed(self) -> AnyBox<dyn LazyDerived> {
        AnyBox::lazy(self)
    }

    pub fn of(store: &Store, column: ColumnId) -> Option<&Self> {
        store.lazy_derived(column)
    }

    /// The point of a slot, as its value gives it.
    pub fn point(&self, column: &Column, slot: usize) -> Option<[f64; 3]> {
        column.table().contains(slot).then(|| {
            let mut points = [[0.0; 3]; BLOCK];
            (self.reader.read)(column, slot / BLOCK, bit(slot), &mut points);
            points[slot % BLOCK]
        })
    }

    /// The index of the column as it is now. It reads values, so nobody may be writing any.
    pub fn current(&self, store: &Store, column: &Column) -> Arc<Index> {
        let size = torus::size(store, self.torus);
        let cache = &mut *self.cache.lock().unwrap_or_else(PoisonError::into_inner);
        column.journal().catch_up(&mut cache.changed);
        let known = cache.index.take().filter(|index| size.starts_with(index.size()));
        let updated = known.and_then(|mut index| {
            if !cache.changed.is_empty() {
                // It is shared only if a reader was leaked.
                with_points!(Arc::get_mut(&mut index)?, points => points.update(column, &self.reader, &cache.changed));
            }
            Some(index)
        });
        let index = updated.unwrap_or_else(|| Arc::new(Index::new(size, column, &self.reader)));
        cache.index.insert(index).clone()
    }
}

impl LazyDerived for SpatialIndex {
    fn check(&self, column: &Column) {
        let cache = self.cache.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(index) = &cache.index {
            let changed = column.journal().ahead_of_follower();
            with_points!(&**index, points => points.check(column, &self.reader, &changed));
        }
    }

    fn shrink_to_fit(&mut self) {
        self.cache = Mutex::default();
    }
}
