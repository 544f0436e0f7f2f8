//! The workloads of the rows that query, look up, spawn and move.

use crate::rng::Rng;
use crate::{Plan, Seed, Vec3};

/// Entities with `Pos`, and all or some with `Vel`. A run [steps](crate::step) those that have both.
pub struct Motion {
    pub seeds: Vec<Seed>,
    /// If present, all are spawned with `Pos` alone, and then these, ascending, gain `Vel`.
    /// A library that places entities by what they are spawned with thus faces real holes.
    pub gain_vel: Option<Vec<usize>>,
}

impl Motion {
    pub(crate) fn dense(plan: Plan) -> Self {
        Self {
            seeds: Seed::many(plan.size, |_| 0),
            gain_vel: None,
        }
    }

    pub(crate) fn partial(plan: Plan, percent: usize) -> Self {
        let mut holders = Rng::new("holders").pick(plan.size, plan.size * percent / 100);
        holders.sort_unstable();
        Self {
            gain_vel: Some(holders),
            ..Self::dense(plan)
        }
    }
}

/// Entities whose kind is a set of zero-sized tags, one for each bit set. Tags are not digested.
///
/// - `kinds-26x20`: each has `Health`, which a run multiplies by [`Tagged::factor`].
/// - `kinds-1024x100`: each has `Pos` and `Vel`; a run steps all.
/// - `group-100k`: the same, but each has one of four tags, which stands for its group. A run steps those with tag 0.
pub struct Tagged {
    pub seeds: Vec<Seed>,
}

impl Tagged {
    pub const TAGS: usize = 10;

    pub(crate) fn kinds(plan: Plan, kinds: usize) -> Self {
        Self {
            seeds: Seed::many(plan.size, |index| index * kinds / plan.size),
        }
    }

    pub(crate) fn groups(plan: Plan) -> Self {
        Self {
            seeds: Seed::many(plan.size, |index| 1 << (index % 4)),
        }
    }

    /// Two, except that later runs halve every other time: infinities would agree whatever work was skipped.
    #[inline]
    pub fn factor(tick: usize) -> f32 {
        if tick < 64 || tick.is_multiple_of(2) { 2.0 } else { 0.5 }
    }
}

/// Entities with `Pos` and `Vel`, visited by handle in random order.
///
/// - `get`: a run [folds](fold_pos) each `Pos`, in the first order, into a sum that is digested alone, as `"sum"`.
/// - `add-remove`: a run removes `Vel` in the first order, [witnesses](crate::Run::witness) the world,
///   and inserts [`Shuffled::new_vel`] in the second order.
pub struct Shuffled {
    pub seeds: Vec<Seed>,
    orders: [Vec<usize>; 2],
}

impl Shuffled {
    pub(crate) fn new(plan: Plan) -> Self {
        let orders = ["first order", "second order"].map(|purpose| Rng::new(purpose).pick(plan.size, plan.size));
        Self {
            seeds: Seed::many(plan.size, |_| 0),
            orders,
        }
    }

    /// The handles in both orders, so that a run reads its list of them from front to back.
    pub fn orders<H: Copy>(&self, handles: &[H]) -> [Vec<H>; 2] {
        self.orders
            .each_ref()
            .map(|order| order.iter().map(|&index| handles[index]).collect())
    }

    /// The value of a run's `nth` insertion.
    #[inline]
    pub fn new_vel(tick: usize, nth: usize) -> Vec3 {
        [nth as i32 as f32, tick as i32 as f32, 1.0]
    }
}

/// Adds all of `pos` to `sum`, as integers, so that one read need not wait for the last.
#[inline(always)]
pub fn fold_pos(sum: u64, pos: &Vec3) -> u64 {
    sum.wrapping_add((pos[0].to_bits() ^ pos[1].to_bits() ^ pos[2].to_bits()).into())
}

/// Entities of one kind.
///
/// - `spawn`, `spawn-batch`: a run replaces the world, untimed, and spawns all with `Pos`, `Vel`, `Acc` and `Health`.
/// - `spawn-dynamic`: the same, but all take the values of the first seed, from a descriptor composed at run time.
/// - `move`: all have `Pos` and `Vel` and start in group A. Even runs move each to B, odd ones back, in spawn order.
///   The digest holds only each `Pos`, as `"a"` or `"b"`.
/// - `observe`: a run spawns all with `Pos` and `Vel`, then despawns them in that order. Two observers of `Pos`
///   bump a [`Tally`](crate::Tally) each. The digest holds the counts, as `"added"` and `"removed"`.
/// - `insert-descending`: untimed, a run replaces the world and spawns all with `Pos`. Then it inserts `Vel`, last first.
pub struct Crowd {
    pub seeds: Vec<Seed>,
}

impl Crowd {
    pub(crate) fn new(plan: Plan) -> Self {
        Self {
            seeds: Seed::many(plan.size, |_| 0),
        }
    }
}
