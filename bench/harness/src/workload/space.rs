//! The workload of the rows that find points by place.

use crate::rng::Rng;
use crate::{Digest, Job, Plan};

pub type Point = [f64; 2];

/// Points on a plane, one to each unit of area on average.
///
/// A run [steps](Swarm::step) every point. Then it searches around each, and [folds](Swarm::fold) what it finds into
/// a sum, which is digested alone, as `"sum"`. In `space-radius` that is every point within [`Swarm::RADIUS`], itself
/// included; in `space-nearest`, the nearest other point.
pub struct Swarm {
    /// The points start within a square of this side, and stray less than 1 from where they start.
    pub side: f64,
    pub points: Vec<Point>,
    pub velocities: Vec<Point>,
}

impl Swarm {
    /// A circle of this radius has the area 10.
    pub const RADIUS: f64 = 1.784;

    pub(crate) fn even(plan: Plan) -> Self {
        let (mut rng, side) = (Rng::new("swarm"), (plan.size as f64).sqrt());
        let mut in_square = |side: f64| [(); 2].map(|()| f64::from(rng.unit()) * side);
        Self {
            side,
            points: (0..plan.size).map(|_| in_square(side)).collect(),
            velocities: (0..plan.size).map(|_| in_square(0.1).map(|it| it - 0.05)).collect(),
        }
    }

    /// Every other point lies in a clump of 500, within a square of side 2.
    pub(crate) fn clumped(plan: Plan) -> Self {
        let (mut swarm, mut rng) = (Self::even(plan), Rng::new("clumps"));
        let clumps = plan.size / 1000;
        for index in (0..plan.size).step_by(2) {
            let corner = swarm.points[2 * rng.below(clumps) + 1].map(|it| it.min(swarm.side - 2.0));
            swarm.points[index] = corner.map(|it| it + 2.0 * f64::from(rng.unit()));
        }
        swarm
    }

    /// Moves a point. It turns round every eight ticks.
    #[inline(always)]
    pub fn step(point: &mut Point, velocity: &Point, tick: usize) {
        let time = if tick % 16 < 8 { 1.0 } else { -1.0 };
        *point = [point[0] + velocity[0] * time, point[1] + velocity[1] * time];
    }

    /// Adds to `sum` that the search around the point at `index` found that at `found`, in whatever order.
    #[inline(always)]
    pub fn fold(sum: &mut u64, index: u32, found: u32) {
        *sum = sum.wrapping_add(u64::from(index + 1) * u64::from(found + 2));
    }

    /// The job of a library that is given the points as a slice, after each step.
    pub fn job<'w>(&'w self, mut search: impl FnMut(&[Point], &mut u64) + 'w) -> Job<'w> {
        let mut points = self.points.clone();
        Job::new(
            0,
            move |sum, run| {
                for (point, velocity) in points.iter_mut().zip(&self.velocities) {
                    Self::step(point, velocity, run.tick);
                }
                search(&points, sum);
            },
            |sum| Digest::of_number("sum", *sum),
        )
    }
}
