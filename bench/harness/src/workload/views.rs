//! The workload of the row that keeps a view for each entity through rollbacks.

use crate::rng::Rng;
use crate::{Plan, Seed};

/// Moving entities, of which 1% come or go in each tick: half of that are despawned, and then as many spawned.
///
/// Untimed, a run takes the last tick back by a restore, runs it again, and runs its own. What is timed is to bring
/// the views into agreement with the entities. A view is a number that counts the views made before it, and views are
/// made in the order of the entities. The digest holds each as `"view"`, and the sum of those removed as `"gone"`.
pub struct Rollbacks {
    pub seeds: Vec<Seed>,
    /// The indexes of the entities that each tick replaces.
    pub ticks: Vec<Vec<usize>>,
}

impl Rollbacks {
    pub(crate) fn new(plan: Plan) -> Self {
        let mut rng = Rng::new("rollbacks");
        let mut pool = Vec::from_iter(0..plan.size);
        let tick = |_| rng.draw(&mut pool, plan.size.div_ceil(200)).to_vec();
        Self {
            seeds: Seed::many(plan.size, |_| 0),
            ticks: (0..=plan.runs()).map(tick).collect(),
        }
    }
}
