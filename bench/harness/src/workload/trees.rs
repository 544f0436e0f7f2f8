//! The workloads of the rows in which entities point at each other.

use super::Replacement;
use crate::rng::Rng;
use crate::{Digest, Plan, Seed, Vec3};

/// Trees whose entities have `Pos`, which is relative to the parent's, and `Global`, which starts at zero.
/// The digest holds `"pos"`, `"global"`, and each child's [link](digest_link) to its parent.
///
/// - `tree-propagate`: a run sets each `Global` to the [sum](add) of its `Pos` and its parent's `Global`.
/// - `tree-spawn`: a run spawns the forest entity by entity, has it witnessed, and despawns the roots. The world is
///   kept between runs. What is left is digested as a count, `"left"`.
/// - `tree-prefab`: the same, but each tree is a copy of the first, and is spawned in one call.
pub struct Forest {
    pub trees: Vec<Tree>,
}

/// A root with three children and six grandchildren. It is spawned depth first.
pub struct Tree {
    pub root: Seed,
    pub branches: [Branch; 3],
}

pub struct Branch {
    pub child: Seed,
    pub leaves: [Seed; 2],
}

impl Forest {
    pub(crate) fn new(plan: Plan) -> Self {
        let mut rng = Rng::new("forest");
        let mut seed = || Seed::new(0, &mut rng);
        let tree = |_| Tree {
            root: seed(),
            branches: std::array::from_fn(|_| Branch {
                child: seed(),
                leaves: [seed(), seed()],
            }),
        };
        Self {
            trees: (0..plan.size / 10).map(tree).collect(),
        }
    }
}

/// Entities with `Pos`, each with a link to one other. A link is removed when its target dies.
///
/// All are spawned before the first is linked. A run is one tick. The digest holds `"pos"` and each [link](digest_link).
pub struct Pursuit {
    pub seeds: Vec<Seed>,
    /// Each entity's first target.
    pub targets: Vec<usize>,
    pub ticks: Vec<PursuitTick>,
}

pub struct PursuitTick {
    /// First, a random tenth of the entities each get a new target.
    pub retargeted: Vec<(usize, usize)>,
    /// Then a random hundredth are replaced. Each new entity has a target, which is one of the survivors.
    pub replaced: Vec<(Replacement, usize)>,
}

impl Pursuit {
    pub(crate) fn new(plan: Plan) -> Self {
        let size = plan.size;
        let mut rng = Rng::new("pursuit");
        let other_than = |index: usize, rng: &mut Rng| (index + 1 + rng.below(size - 1)) % size;
        let targets = (0..size).map(|index| other_than(index, &mut rng)).collect();
        let mut pool = Vec::from_iter(0..size);
        let tick = |_| {
            let picks = rng.draw(&mut pool, size / 10).iter();
            let retargeted = picks.map(|&index| (index, other_than(index, &mut rng))).collect();
            rng.draw(&mut pool, size / 100);
            let (dying, survivors) = pool.split_at(size / 100);
            let replace = |&index| {
                let seed = Seed::new(0, &mut rng);
                (Replacement { index, seed }, survivors[rng.below(survivors.len())])
            };
            PursuitTick {
                retargeted,
                replaced: dying.iter().map(replace).collect(),
            }
        };
        Self {
            seeds: Seed::many(size, |_| 0),
            targets,
            ticks: (0..plan.runs()).map(tick).collect(),
        }
    }
}

#[inline(always)]
pub fn add(pos: &Vec3, above: &Vec3) -> Vec3 {
    [pos[0] + above[0], pos[1] + above[1], pos[2] + above[2]]
}

/// Adds a link to `digest`, as the `Pos` of both of its ends.
pub fn digest_link(digest: &mut Digest, holder: &Vec3, target: &Vec3) {
    digest.floats("link", [*holder, *target].as_flattened());
}
