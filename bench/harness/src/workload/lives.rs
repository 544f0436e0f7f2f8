//! A tick as a game would write it: three systems with `for` loops, which decide on changes and queue them.
//!
//! Every entity has `Pos`, `Vel`, `Health` and `Life`, which holds its age and its seed's value.
//!
//! | System | Visits | Does |
//! |---|---|---|
//! | advance | `Pos`, `Vel` | [`step`](crate::step) |
//! | age | `Life` | [`grow`], and queues what that returns |
//! | burn | `Health`, `Burning` | [`burn_down`], and queues the removal of a `Burning` that is spent |
//!
//! A run is one tick, on one thread. All of its changes apply after the third system, through the library's commands.
//! A library that has none keeps them in [`Pending`]. The digest holds `Life` as [`digest_life`] gives it.

use super::frame::burn;
use crate::rng::Rng;
use crate::{Digest, Plan, Seed};

/// The ticks that an entity lives. Ages are spread evenly, so each event of a life befalls 1% in every tick.
const LIFESPAN: u32 = 100;
const IGNITION_AGE: u32 = 50;

/// The first value of `Burning`: the ticks for which it lasts.
pub const FUEL: f32 = 10.0;

/// The workload of `frame-commands` and `frame-observed`.
pub struct Lives {
    /// Each entity's seed and first age.
    pub entities: Vec<(Seed, u32)>,
    /// If present, these are spawned last, with `Pos` alone, as the children of one entity that has nothing else, and
    /// an observer bumps a [`Tally`](crate::Tally) whenever `Burning` is added. See [`digest_observed`].
    pub children: Option<Vec<Seed>>,
}

impl Lives {
    pub(crate) fn new(plan: Plan) -> Self {
        let order = Rng::new("ages").pick(plan.size, plan.size);
        let ages = order.into_iter().map(|place| place as u32 % LIFESPAN);
        Self {
            entities: Seed::many(plan.size, |_| 0).into_iter().zip(ages).collect(),
            children: None,
        }
    }

    pub(crate) fn observed(plan: Plan) -> Self {
        Self {
            children: Some(Seed::many(plan.size / 100, |_| 0)),
            ..Self::new(plan)
        }
    }
}

/// What befalls an entity at some age.
pub enum Turn {
    /// It gains `Burning`, with [`FUEL`].
    Ignite,
    /// It is despawned, and one of age 0 is spawned from this seed.
    Replace(Seed),
}

/// The changes of one tick, for a library that has no commands.
pub struct Pending<H> {
    pub replace: Vec<(H, Seed)>,
    pub ignite: Vec<H>,
    pub put_out: Vec<H>,
}

// A derive would demand `H: Default`.
impl<H> Default for Pending<H> {
    fn default() -> Self {
        Self {
            replace: Vec::new(),
            ignite: Vec::new(),
            put_out: Vec::new(),
        }
    }
}

/// Ages a `Life` by one tick.
#[inline(always)]
pub fn grow(age: &mut u32, value: f32) -> Option<Turn> {
    *age += 1;
    match *age {
        IGNITION_AGE => Some(Turn::Ignite),
        LIFESPAN => Some(Turn::Replace(Seed {
            kind: 0,
            value: 3.0 - value,
        })),
        _ => None,
    }
}

/// Burns for one tick, and returns whether the fuel is spent.
#[inline(always)]
pub fn burn_down(health: &mut f32, fuel: &mut f32) -> bool {
    burn(health, *fuel);
    *fuel -= 1.0;
    *fuel <= 0.0
}

pub fn digest_life(digest: &mut Digest, age: u32, value: f32) {
    digest.floats("life", &[age as f32, value]);
}

/// Adds the observer's count, and the number of children that the library lists for the parent.
pub fn digest_observed(digest: &mut Digest, ignitions: u64, children: usize) {
    digest.number("ignitions", ignitions);
    digest.number("children", children as u64);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Scale, rows};

    #[test]
    fn each_tick_replaces_ignites_and_puts_out_one_in_a_hundred() {
        let lives = Lives::new(rows::FRAME_COMMANDS.spec.plan(Scale::Check));
        let mut entities: Vec<_> = lives.entities.iter().map(|&(_, age)| (age, None)).collect();
        let share = entities.len() / 100;
        for tick in 0..3 * LIFESPAN {
            let (mut replaced, mut ignited, mut put_out) = (0, 0, 0);
            for (age, burning) in &mut entities {
                if burning.take_if(|fuel| burn_down(&mut 1.0, fuel)).is_some() {
                    put_out += 1;
                }
                match grow(age, 1.0) {
                    Some(Turn::Ignite) => {
                        *burning = Some(FUEL);
                        ignited += 1;
                    }
                    Some(Turn::Replace(_)) => {
                        (*age, *burning) = (0, None);
                        replaced += 1;
                    }
                    None => {}
                }
            }
            let first_fires_are_spent = tick >= FUEL as u32;
            let expected = (share, share, if first_fires_are_spent { share } else { 0 });
            assert_eq!((replaced, ignited, put_out), expected, "tick {tick}");
        }
    }
}
