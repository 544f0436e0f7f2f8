//! The workloads of the script rows.

use super::Churn;
use crate::rng::Rng;
use crate::{Digest, Plan, Seed};

/// One Rust script for each seed, of the type that its kind names, from 0 to 3. A script's fields are two `f32`,
/// which start as [`Scripts::fields`] and are digested as `"script"`.
///
/// A run applies its tick's replacements, which only `scripts-churn` has, and then [updates](update) every script.
pub struct Scripts {
    pub churn: Churn,
    /// The scripts to remove before the first run.
    pub removed: Vec<usize>,
}

impl Scripts {
    fn new(plan: Plan, replaced: usize, removed: usize) -> Self {
        Self {
            churn: Churn::new(plan.size, 4, plan.runs(), replaced),
            removed: Rng::new("removed").pick(plan.size, removed),
        }
    }

    pub(crate) fn tight(plan: Plan) -> Self {
        Self::new(plan, 0, 0)
    }

    pub(crate) fn holes(plan: Plan) -> Self {
        Self::new(plan, 0, plan.size / 2)
    }

    pub(crate) fn churn(plan: Plan) -> Self {
        Self::new(plan, plan.size / 100, 0)
    }

    #[inline]
    pub fn fields(seed: Seed) -> [f32; 2] {
        [seed.value, seed.value + 1.0]
    }
}

/// The `update` of the script type `KIND`.
#[inline(always)]
pub fn update<const KIND: usize>([a, b]: &mut [f32; 2], dt: f32) {
    match KIND {
        0 => *a += *b * dt,
        1 => *a -= *b * dt,
        2 => *b += *a * dt,
        _ => *b -= *a * dt,
    }
}

/// `count` instances of one Rhai script, all started before the first run. A run updates each with [`DT`](crate::DT).
pub struct RhaiScripts {
    pub count: usize,
}

impl RhaiScripts {
    pub const SOURCE: &str = "
        fn start() { this.age = 0.0; this.turns = 0; }
        fn update(dt) { this.age += dt; this.turns += 1; }
    ";

    pub(crate) fn new(plan: Plan) -> Self {
        Self { count: plan.size }
    }

    /// Adds one instance's fields to a digest.
    pub fn digest_fields(digest: &mut Digest, age: f64, turns: i64) {
        digest.number("age", age.to_bits());
        digest.number("turns", turns as u64);
    }
}
