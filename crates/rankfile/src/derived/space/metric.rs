//! Distances on a plane or a torus. `Size::distance_squared` is the definition. Every bound here errs on the wide
//! side, so that rounding can make a search look at more points, and never at fewer.

use std::array::from_fn;

/// Widens a bound by far more than a few operations can round.
const MARGIN: f64 = 1e-12;
/// The square of a distance below this may round to zero.
const TINY: f64 = 1e-150;

/// The points from `min` to `max`, both included.
#[derive(Clone, Copy)]
pub(super) struct Bounds<const D: usize> {
    pub min: [f64; D],
    pub max: [f64; D],
}

impl<const D: usize> Bounds<D> {
    pub fn around(points: impl Iterator<Item = [f64; D]>) -> Self {
        let (mut min, mut max) = ([f64::INFINITY; D], [f64::NEG_INFINITY; D]);
        for point in points {
            min = from_fn(|axis| lesser(point[axis], min[axis]));
            max = from_fn(|axis| greater(point[axis], max[axis]));
        }
        Self { min, max }
    }

    #[inline]
    pub fn contains(&self, point: &[f64; D]) -> bool {
        (0..D).fold(true, |inside, axis| {
            inside & (self.min[axis] <= point[axis]) & (point[axis] <= self.max[axis])
        })
    }

    #[inline]
    pub fn meets(&self, other: &Self) -> bool {
        (0..D).all(|axis| self.min[axis] <= other.max[axis] && other.min[axis] <= self.max[axis])
    }
}

/// One instruction, where `f64::min` takes several. It gives `b` if either is NaN.
#[inline(always)]
fn lesser(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

#[inline(always)]
fn greater(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

#[inline(always)]
fn sum_of_squares<const D: usize>(parts: [f64; D]) -> f64 {
    (1..D).fold(parts[0] * parts[0], |sum, axis| sum + parts[axis] * parts[axis])
}

/// The length of each axis. It is infinite for one that does not wrap.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Size<const D: usize>(pub [f64; D]);

impl<const D: usize> Size<D> {
    #[inline]
    pub fn is_plane(&self) -> bool {
        self.0 == [f64::INFINITY; D]
    }

    #[inline]
    fn wrap_along(&self, axis: usize, at: f64) -> f64 {
        let length = self.0[axis];
        if length == f64::INFINITY || (0.0..length).contains(&at) {
            return at;
        }
        // Just below zero, the remainder rounds up to the length.
        let wrapped = at.rem_euclid(length);
        if wrapped == length { 0.0 } else { wrapped }
    }

    /// The same place, with each coordinate that wraps at least 0 and less than its length.
    #[inline]
    pub fn wrap(&self, point: [f64; D]) -> [f64; D] {
        from_fn(|axis| self.wrap_along(axis, point[axis]))
    }

    /// As `wrap`, but `None` for a point that is nowhere.
    #[inline]
    pub fn place(&self, point: [f64; D]) -> Option<[f64; D]> {
        point.iter().all(|at| at.is_finite()).then(|| self.wrap(point))
    }

    /// The shortest way between two points.
    #[inline]
    pub fn offset(&self, from: [f64; D], to: [f64; D]) -> [f64; D] {
        let (from, to) = (self.wrap(from), self.wrap(to));
        from_fn(|axis| {
            let direct = to[axis] - from[axis];
            let around = self.0[axis] - direct.abs();
            if around < direct.abs() {
                around.copysign(-direct)
            } else {
                direct
            }
        })
    }

    #[inline]
    pub fn distance_squared(&self, from: [f64; D], to: [f64; D]) -> f64 {
        sum_of_squares(self.offset(from, to))
    }

    /// Visits the boxes, which share no point, that a box comes to once it is wrapped.
    pub(super) fn for_each_piece(&self, whole: Bounds<D>, mut visit: impl FnMut(Bounds<D>)) {
        if !(0..D).all(|axis| whole.min[axis] <= whole.max[axis]) {
            return;
        }
        let mut wrapped = whole;
        let mut cut_axes = 0;
        for axis in (0..D).filter(|&axis| self.0[axis].is_finite()) {
            let (length, width) = (self.0[axis], whole.max[axis] - whole.min[axis]);
            let (min, max) = (
                self.wrap_along(axis, whole.min[axis]),
                self.wrap_along(axis, whole.max[axis]),
            );
            // The ends of a box that lacks only a rounding error to go all the way round may meet.
            let ends_meet = min <= max && width - (max - min) > length / 2.0;
            (wrapped.min[axis], wrapped.max[axis]) = if width >= length || ends_meet {
                (0.0, length)
            } else {
                (min, max)
            };
            cut_axes |= usize::from(wrapped.min[axis] > wrapped.max[axis]) << axis;
        }
        for lower_axes in subsets(cut_axes) {
            let mut piece = wrapped;
            for axis in (0..D).filter(|axis| cut_axes >> axis & 1 != 0) {
                if lower_axes >> axis & 1 != 0 {
                    piece.min[axis] = 0.0;
                } else {
                    piece.max[axis] = self.0[axis];
                }
            }
            visit(piece);
        }
    }
}

/// The sets of axes within `axes`, the empty one first.
#[inline]
pub(super) fn subsets(axes: usize) -> impl Iterator<Item = usize> {
    (0..=axes).filter(move |subset| subset & !axes == 0)
}

/// How far along one axis a point may lie, if its squared distance is at most `limit`, of which other axes take `spent`.
#[inline]
pub(super) fn reach(limit: f64, spent: f64) -> f64 {
    if limit == f64::INFINITY {
        return limit;
    }
    greater(limit * (1.0 + MARGIN) - spent, 0.0).sqrt() + TINY
}

/// Whether `distance` is at least the `reach` of a limit, without taking a root.
#[inline]
pub(super) fn lies_within(limit: f64, distance: f64) -> bool {
    limit * (1.0 + MARGIN) + TINY * TINY < distance * distance
}

/// A centre, from which a search looks across the nearer edges of some axes. Each point is seen by just one choice of
/// those axes: that of its shortest way.
#[derive(Clone, Copy)]
pub(super) struct Probe<const D: usize> {
    size: Size<D>,
    centre: [f64; D],
    crosses: [bool; D],
    pub is_on_plane: bool,
    /// Where the centre appears, seen from the other side of those edges.
    pub image: [f64; D],
    /// Covers the rounding of `image`.
    slack: [f64; D],
}

impl<const D: usize> Probe<D> {
    /// `centre` is wrapped, and `crossed_axes` has a bit for each axis.
    #[inline]
    pub fn new(size: Size<D>, centre: [f64; D], crossed_axes: usize) -> Self {
        let crosses: [bool; D] = from_fn(|axis| crossed_axes >> axis & 1 != 0);
        let (mut image, mut slack) = (centre, [0.0; D]);
        for axis in (0..D).filter(|&axis| crosses[axis]) {
            let length = size.0[axis];
            image[axis] += if centre[axis] < length / 2.0 { length } else { -length };
            slack[axis] = length * MARGIN;
        }
        Self {
            size,
            centre,
            crosses,
            is_on_plane: size.is_plane(),
            image,
            slack,
        }
    }

    /// The axes on which a point within `reach` of `centre` may lie across an edge.
    #[inline]
    pub fn axes_in_reach(size: Size<D>, centre: [f64; D], reach: f64) -> usize {
        (0..D).fold(0, |axes, axis| {
            let length = size.0[axis];
            let to_edge = lesser(centre[axis], length - centre[axis]);
            axes | usize::from(length.is_finite() && to_edge <= reach + length * MARGIN) << axis
        })
    }

    /// The squared distance of a wrapped point. It is NaN if the shortest way crosses other edges.
    #[inline(always)]
    pub fn distance_squared(&self, point: &[f64; D]) -> f64 {
        sum_of_squares::<D>(from_fn(|axis| {
            let direct = (point[axis] - self.centre[axis]).abs();
            let around = self.size.0[axis] - direct;
            if (around < direct) == self.crosses[axis] {
                lesser(around, direct)
            } else {
                f64::NAN
            }
        }))
    }

    /// For each axis, no more than the squared distance along it to any point of `bounds`.
    #[inline]
    pub fn gaps(&self, bounds: &Bounds<D>) -> [f64; D] {
        from_fn(|axis| {
            let at = self.image[axis];
            let gap = greater(bounds.min[axis] - at, at - bounds.max[axis]) - self.slack[axis];
            let gap = greater(gap, 0.0);
            gap * gap
        })
    }

    #[inline]
    pub fn bounds(&self, reach: [f64; D]) -> Bounds<D> {
        Bounds {
            min: from_fn(|axis| self.image[axis] - (reach[axis] + self.slack[axis])),
            max: from_fn(|axis| self.image[axis] + (reach[axis] + self.slack[axis])),
        }
    }
}

/// The squared distance where no edge is in the way.
#[inline(always)]
pub(super) fn direct_distance_squared<const D: usize>(from: &[f64; D], to: &[f64; D]) -> f64 {
    sum_of_squares::<D>(from_fn(|axis| to[axis] - from[axis]))
}
