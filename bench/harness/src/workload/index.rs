//! The workload of the row that finds entities by a component's value.

use crate::Plan;
use crate::rng::Rng;

/// Entities that each hold one key, a `u32`, with ten entities to a key on average.
///
/// A run gives its tick's entities their new keys. Then it finds the holders of every key and
/// [folds](Lookups::fold) each into a sum, which is digested alone, as `"sum"`.
pub struct Lookups {
    /// Every key is below this.
    pub keys: u32,
    /// Each entity's first key.
    pub first: Vec<u32>,
    /// A random tenth of the entities, each with its new key.
    pub ticks: Vec<Vec<(usize, u32)>>,
}

impl Lookups {
    pub(crate) fn new(plan: Plan) -> Self {
        let keys = plan.size / 10;
        let mut rng = Rng::new("lookups");
        let first = (0..plan.size).map(|_| rng.below(keys) as u32).collect();
        let mut pool = Vec::from_iter(0..plan.size);
        let tick = |_| {
            let picks = rng.draw(&mut pool, plan.size / 10);
            picks.iter().map(|&index| (index, rng.below(keys) as u32)).collect()
        };
        Self {
            keys: keys as u32,
            first,
            ticks: (0..plan.runs()).map(tick).collect(),
        }
    }

    /// Adds to `sum` that the entity at `index` was found under `key`. The order of the finds does not matter.
    #[inline(always)]
    pub fn fold(sum: u64, key: u32, index: u32) -> u64 {
        sum.wrapping_add(u64::from(key + 1) * u64::from(index + 1))
    }
}
