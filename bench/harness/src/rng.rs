//! SplitMix64, so that the data is the same on every machine and with every version of every dependency.

pub(crate) fn mix(word: u64) -> u64 {
    let word = (word ^ (word >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let word = (word ^ (word >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    word ^ (word >> 31)
}

pub(crate) struct Rng(u64);

impl Rng {
    /// Each purpose has a stream of its own, so that no pick follows the order of another.
    pub fn new(purpose: &str) -> Self {
        Self(purpose.bytes().fold(0, |hash, byte| mix(hash ^ u64::from(byte))))
    }

    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        mix(self.0)
    }

    pub fn below(&mut self, bound: usize) -> usize {
        ((u128::from(self.next()) * bound as u128) >> 64) as usize
    }

    /// A float in `0.0..1.0`.
    pub fn unit(&mut self) -> f32 {
        (self.next() >> 40) as f32 / (1 << 24) as f32
    }

    /// Moves `count` random members of `pool` to its front, in random order, and returns them.
    pub fn draw<'p>(&mut self, pool: &'p mut [usize], count: usize) -> &'p [usize] {
        for front in 0..count {
            pool.swap(front, front + self.below(pool.len() - front));
        }
        &pool[..count]
    }

    /// `count` different numbers below `bound`, in random order.
    pub fn pick(&mut self, bound: usize, count: usize) -> Vec<usize> {
        self.draw(&mut Vec::from_iter(0..bound), count).to_vec()
    }
}
