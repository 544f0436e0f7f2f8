//! A map from well-mixed 64-bit keys to ids. It cannot be iterated, so its order never shows.

use std::any::TypeId;
use std::hash::{Hash, Hasher};

/// Open addressing with no hashing of its own: for a constant key, a hit is one load and compare.
#[derive(Clone)]
pub(crate) struct IdMap<Id> {
    buckets: Vec<(u64, Option<Id>)>,
    len: usize,
}

impl<Id> Default for IdMap<Id> {
    fn default() -> Self {
        Self {
            buckets: Vec::new(),
            len: 0,
        }
    }
}

impl<Id: Copy> IdMap<Id> {
    #[inline(always)]
    pub fn get(&self, key: u64) -> Option<Id> {
        let mask = self.buckets.len().wrapping_sub(1);
        let mut at = key as usize;
        loop {
            let &(found, id) = self.buckets.get(at & mask)?;
            if found == key || id.is_none() {
                return id;
            }
            at = at.wrapping_add(1);
        }
    }

    /// Adds a key that is not in the map.
    pub fn insert(&mut self, key: u64, id: Id) {
        self.len += 1;
        if self.len * 2 > self.buckets.len() {
            let grown = vec![(0, None); (self.buckets.len() * 2).max(16)];
            for (key, id) in std::mem::replace(&mut self.buckets, grown) {
                if let Some(id) = id {
                    self.place(key, id);
                }
            }
        }
        self.place(key, id);
    }

    fn place(&mut self, key: u64, id: Id) {
        let mask = self.buckets.len() - 1;
        let mut at = key as usize & mask;
        while self.buckets[at].1.is_some() {
            at = (at + 1) & mask;
        }
        self.buckets[at] = (key, Some(id));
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
