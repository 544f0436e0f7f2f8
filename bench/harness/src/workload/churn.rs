//! Populations of constant size in which entities are replaced.

use super::frame::KINDS;
use crate::rng::Rng;
use crate::{Plan, Seed};

/// The entity at `index` is despawned, and one spawned from `seed` takes that index.
/// A tick does all of its despawns before its first spawn.
#[derive(Clone, Copy)]
pub struct Replacement {
    pub index: usize,
    pub seed: Seed,
}

/// Entities, and those to replace in each tick.
///
/// - `churn-100k`: all have `Pos`, `Vel`, `Acc` and `Health`. A run is one tick.
/// - `ordered-100k`: see [`ordered`](super::frame::ordered).
pub struct Churn {
    pub seeds: Vec<Seed>,
    pub ticks: Vec<Vec<Replacement>>,
}

impl Churn {
    pub(crate) fn new(size: usize, kinds: usize, ticks: usize, per_tick: usize) -> Self {
        let mut rng = Rng::new("churn");
        let seeds = Seed::many(size, |_| rng.below(kinds));
        let mut pool = Vec::from_iter(0..size);
        let tick = |_| {
            let picks = rng.draw(&mut pool, per_tick);
            picks
                .iter()
                .map(|&index| Replacement {
                    index,
                    seed: Seed::new(rng.below(kinds), &mut rng),
                })
                .collect()
        };
        Self {
            seeds,
            ticks: (0..ticks).map(tick).collect(),
        }
    }

    pub(crate) fn of_one_kind(plan: Plan) -> Self {
        Self::new(plan.size, 1, plan.runs(), plan.size / 10)
    }

    pub(crate) fn before_ordered_pass(plan: Plan) -> Self {
        Self::new(plan.size, KINDS, 100, plan.size / 100)
    }
}
