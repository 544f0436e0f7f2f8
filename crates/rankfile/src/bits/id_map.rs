//! A map from well-mixed 64-bit keys to indices. It cannot be iterated, so its order never shows.

use std::any::TypeId;
use std::hash::{Hash, Hasher};

const VACANT: u32 = u32::MAX;

/// Open addressing with no hashing of its own: for a constant key, a hit is one load and compare.
/// Beside each index lies an `X`, for what a caller would otherwise have to load through the index.
#[derive(Clone, Default)]
pub(crate) struct IdMap<X = ()> {
    buckets: Vec<(u64, u32, X)>,
    len: usize,
}

impl<X: Copy + Default> IdMap<X> {
    #[inline(always)]
    pub fn get(&self, key: u64) -> Option<usize> {
        self.get_with(key).map(|found| found.0)
    }

    #[inline(always)]
    pub fn get_with(&self, key: u64) -> Option<(usize, X)> {
        let mask = self.buckets.len().wrapping_sub(1);
        let mut at = key as usize;
        loop {
            let &(found, index, extra) = self.buckets.get(at & mask)?;
            if index == VACANT {
                return None;
            }
            if found == key {
                return Some((index as usize, extra));
            }
            at = at.wrapping_add(1);
        }
    }

    /// Adds a key that is not in the map.
    pub fn insert(&mut self, key: u64, index: usize) {
        self.insert_with(key, index, X::default());
    }

    pub fn insert_with(&mut self, key: u64, index: usize, extra: X) {
        self.len += 1;
        if self.len * 2 > self.buckets.len() {
            let grown = vec![(0, VACANT, X::default()); (self.buckets.len() * 2).max(16)];
            for bucket in std::mem::replace(&mut self.buckets, grown) {
                if bucket.1 != VACANT {
                    self.place(bucket);
                }
            }
        }
        self.place((key, index as u32, extra));
    }

    fn place(&mut self, bucket: (u64, u32, X)) {
        let mask = self.buckets.len() - 1;
        let mut at = bucket.0 as usize & mask;
        while self.buckets[at].1 != VACANT {
            at = (at + 1) & mask;
        }
        self.buckets[at] = bucket;
    }
}

/// Folds `next` into a key, so that order matters.
#[inline(always)]
pub(crate) const fn mix(key: u64, next: u64) -> u64 {
    let product = (key ^ next).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    product ^ (product >> 29)
}

/// A key for a type. It folds to a constant, and differs between builds: never let it show.
#[inline(always)]
pub(crate) fn type_key<T: 'static + ?Sized>() -> u64 {
    struct Keep(u64);
    impl Hasher for Keep {
        #[inline(always)]
        fn finish(&self) -> u64 {
            self.0
        }
        fn write(&mut self, bytes: &[u8]) {
            self.0 = bytes.iter().fold(self.0, |key, &byte| mix(key, byte.into()));
        }
        #[inline(always)]
        fn write_u64(&mut self, value: u64) {
            self.0 ^= value;
        }
    }
    let mut keep = Keep(0);
    TypeId::of::<T>().hash(&mut keep);
    keep.0
}
