//! An entity as plain data, from which the first value of each of its components follows cheaply.

use crate::rng::Rng;

/// The contents of `Pos`, `Vel` and `Acc`.
pub type Vec3 = [f32; 3];

/// The length of a tick. A power of two, so that it is the same number as an `f64`.
pub const DT: f32 = 1.0 / 64.0;

/// `pos += vel * dt`.
#[inline(always)]
pub fn step(pos: &mut Vec3, vel: &Vec3) {
    pos[0] += vel[0] * DT;
    pos[1] += vel[1] * DT;
    pos[2] += vel[2] * DT;
}

/// One entity to spawn.
#[derive(Clone, Copy, Debug)]
pub struct Seed {
    /// Which components it has, in a way that each workload defines.
    pub kind: usize,
    /// A random number from 1 to 2: the value of any component that is a single `f32`.
    pub value: f32,
}

impl Seed {
    pub(crate) fn new(kind: usize, rng: &mut Rng) -> Self {
        Self {
            kind,
            value: 1.0 + rng.unit(),
        }
    }

    /// `count` seeds, with the kinds that `kind` gives for each index.
    pub(crate) fn many(count: usize, mut kind: impl FnMut(usize) -> usize) -> Vec<Self> {
        let mut rng = Rng::new("values");
        (0..count).map(|index| Self::new(kind(index), &mut rng)).collect()
    }

    #[inline]
    pub fn pos(self) -> Vec3 {
        [self.value, self.value + 1.0, self.value + 2.0]
    }

    #[inline]
    pub fn vel(self) -> Vec3 {
        [self.value + 3.0, self.value + 4.0, self.value + 5.0]
    }

    #[inline]
    pub fn acc(self) -> Vec3 {
        [self.value + 6.0, self.value + 7.0, self.value + 8.0]
    }
}
