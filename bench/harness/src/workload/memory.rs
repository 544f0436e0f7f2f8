//! The worlds of the memory rows.

use crate::rng::Rng;
use crate::{Plan, Seed};

/// Entities of many kinds, made of many component types of `WORDS` floats each.
/// Every value is a [`Census::blob`], digested as `"blob"`.
pub struct Census<const WORDS: usize> {
    pub seeds: Vec<Seed>,
    /// The number of component types.
    pub types: usize,
    /// The types that each kind has.
    pub kinds: Vec<Vec<usize>>,
    /// The group of each seed, digested as the number `"group"`; empty in a row without groups.
    /// Peers hold it as a `u32` component.
    pub groups: Vec<u32>,
}

impl<const WORDS: usize> Census<WORDS> {
    /// The value of the component of type `ty`. All entities of a kind have the same.
    pub fn blob(kind: usize, ty: usize) -> [f32; WORDS] {
        [(kind * 1024 + ty) as f32; WORDS]
    }

    /// 256 kinds, spawned in turns, each with one type of its own.
    pub(crate) fn kinds(plan: Plan) -> Self {
        let kinds = (0..256).map(|kind| vec![kind]).collect();
        Self {
            seeds: Seed::many(plan.size, |index| index % 256),
            types: 256,
            kinds,
            groups: Vec::new(),
        }
    }

    /// 362 kinds, the `n`th of them `n` times rarer than the first, each with a random 14 of 348 types.
    pub(crate) fn tail(plan: Plan) -> Self {
        let mut rng = Rng::new("tail");
        let kinds: Vec<_> = (0..362).map(|_| rng.pick(348, 14)).collect();
        let mut total = 0.0;
        let bounds = Vec::from_iter((1..=kinds.len()).map(|rank| {
            total += 1.0 / rank as f32;
            total
        }));
        let seeds = Seed::many(plan.size, |_| {
            let drawn = rng.unit() * total;
            bounds.partition_point(|&bound| bound < drawn)
        });
        Self {
            seeds,
            types: 348,
            kinds,
            groups: Vec::new(),
        }
    }

    /// 50 kinds, each with one type of its own and one that all share, in groups of ten entities of random kinds.
    pub(crate) fn groups(plan: Plan) -> Self {
        let mut rng = Rng::new("groups");
        Self {
            seeds: Seed::many(plan.size, |_| rng.below(50)),
            types: 51,
            kinds: (0..50).map(|kind| vec![kind, 50]).collect(),
            groups: (0..plan.size as u32).map(|index| index / 10).collect(),
        }
    }
}

/// Entities that are spawned with `Pos`. Then `holders`, ascending, gain [`Rare::blob`], digested as `"blob"`.
pub struct Rare {
    pub seeds: Vec<Seed>,
    pub holders: Vec<usize>,
}

impl Rare {
    pub(crate) fn new(plan: Plan) -> Self {
        let mut holders = Rng::new("rare").pick(plan.size, plan.size / 1000);
        holders.sort_unstable();
        Self {
            seeds: Seed::many(plan.size, |_| 0),
            holders,
        }
    }

    /// One kibibyte.
    pub fn blob(index: usize) -> [f32; 256] {
        [index as f32; 256]
    }
}
