//! The seeded generator. Its output for a seed is part of the replay format, and never changes.

use std::ops::Range;

use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng as _, SeedableRng};
use serde::{Deserialize, Serialize};

use crate::{Entity, Resource, ResourceSpec};

/// A random generator that is part of the state: xoshiro256++, seeded through SplitMix64.
///
/// Every world has one as a resource; insert another to set the seed. It is not for secrets.
///
/// ```
/// # use rankfile::prelude::*;
/// # #[derive(Component, Clone, serde::Serialize, serde::Deserialize)] struct Pos(f32);
/// fn wander(mut rng: ResMut<Rng>, walkers: Query<(Entity, &mut Pos)>) {
///     let draw = rng.fork();
///     walkers.par_for_each(|(entity, pos)| pos.0 += draw.for_entity(entity).range(-1.0..1.0));
/// }
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "Words", into = "Words")]
pub struct Rng(Xoshiro256PlusPlus);

impl Resource for Rng {
    fn spec() -> ResourceSpec<Self> {
        ResourceSpec::state("Rng", None)
    }
}

/// The stored form, which is ours and not the generator crate's.
#[derive(Serialize, Deserialize)]
struct Words([u64; 4]);

impl From<Rng> for Words {
    fn from(rng: Rng) -> Self {
        let state = rng.0.state();
        Self(std::array::from_fn(|i| u64::from_le_bytes(state.as_chunks().0[i])))
    }
}

impl From<Words> for Rng {
    fn from(Words(words): Words) -> Self {
        Self(Xoshiro256PlusPlus::from_seed(std::array::from_fn(|i| {
            words[i / 8].to_le_bytes()[i % 8]
        })))
    }
}

impl Rng {
    /// A generator whose output is decided by `seed`.
    #[inline]
    pub fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    /// Draws a new, independent generator.
    #[must_use]
    pub fn fork(&mut self) -> Self {
        Self::new(self.next_u64())
    }

    /// A generator for one entity, for parallel code. It leaves this one as it is, and so gives the
    /// same numbers until this one moves on: call it on a [`fork`](Self::fork) made for the pass.
    #[inline]
    #[must_use]
    pub fn for_entity(&self, entity: Entity) -> Self {
        let seed = self.clone().next_u64();
        Self::new(xxhash_rust::xxh3::xxh3_64(
            &(u128::from(seed) << 64 | u128::from(entity.to_bits())).to_le_bytes(),
        ))
    }

    /// 64 random bits.
    #[inline]
    pub fn next_u64(&mut self) -> u64 {
        self.0.next_u64()
    }

    /// A number from 0 up to, and not including, `bound`. It is 0 if `bound` is.
    #[inline]
    pub fn below(&mut self, bound: u64) -> u64 {
        // Redrawing the few low products removes the bias of the plain multiplication.
        loop {
            let product = u128::from(self.next_u64()) * u128::from(bound);
            if product as u64 >= bound || product as u64 >= bound.wrapping_neg() % bound {
                return (product >> 64) as u64;
            }
        }
    }

    /// A number in `range`. Integers of every width give the same numbers, and the start of an empty
    /// range. With floats, rounding can give the upper end.
    ///
    /// ```
    /// let (mut narrow, mut wide) = (rankfile::Rng::new(7), rankfile::Rng::new(7));
    /// assert_eq!(i64::from(narrow.range(-100..100_i8)), wide.range(-100..100));
    /// assert!((0.5..=2.0).contains(&wide.range(0.5..2.0)));
    /// ```
    #[inline]
    pub fn range<T: Uniform>(&mut self, range: Range<T>) -> T {
        T::draw(self, range)
    }

    /// A float from 0 up to, and not including, 1.
    #[inline]
    pub fn next_f32(&mut self) -> f32 {
        (self.next_u64() >> 40) as f32 / (1u32 << 24) as f32
    }

    /// A float from 0 up to, and not including, 1.
    #[inline]
    pub fn next_f64(&mut self) -> f64 {
        (self.next_u64() >> 11) as f64 / (1u64 << 53) as f64
    }

    /// True with the given probability.
    #[inline]
    pub fn chance(&mut self, probability: f64) -> bool {
        self.next_f64() < probability
    }

    /// One of `items`, unless there are none.
    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> Option<&'a T> {
        items.get(self.below(items.len() as u64) as usize)
    }
}

/// A number that [`Rng::range`] can draw: a float, or an integer of up to 64 bits.
pub trait Uniform: sealed::Draw {}

mod sealed {
    pub trait Draw: Sized {
        fn draw(rng: &mut super::Rng, range: std::ops::Range<Self>) -> Self;
    }
}

macro_rules! uniform {
    ($($number:ty),* => |$rng:ident, $start:ident, $end:ident| $draw:expr) => {$(
        impl Uniform for $number {}

        impl sealed::Draw for $number {
            #[inline]
            #[allow(clippy::unnecessary_cast, reason = "one body serves every width")]
            fn draw($rng: &mut Rng, Range { start: $start, end: $end }: Range<Self>) -> Self {
                $draw
            }
        }
    )*};
}

uniform!(i8, i16, i32, i64, isize, u8, u16, u32, u64, usize => |rng, start, end| {
    start.wrapping_add(rng.below(end.max(start).abs_diff(start) as u64) as Self)
});
uniform!(f32 => |rng, start, end| start + (end - start) * rng.next_f32());
uniform!(f64 => |rng, start, end| start + (end - start) * rng.next_f64());
