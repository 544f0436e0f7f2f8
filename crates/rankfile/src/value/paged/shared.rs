//! A slice that its clones share until one of them writes, with the hash of its items. A write forgets the hash.

use std::cell::RefCell;
use std::sync::{Arc, OnceLock};

use serde::{Serialize, Serializer};

use crate::value::HashEncoder;

pub(super) struct Shared<T> {
    items: Arc<[T]>,
    hash: OnceLock<u128>,
}

impl<T> Shared<T> {
    /// Cuts a sequence into slices of `size`, and a shorter one for the rest.
    pub fn chunks(items: impl Iterator<Item = T>, size: usize) -> impl Iterator<Item = Self> {
        let mut items = items.fuse();
        std::iter::repeat_with(move || Self::from_iter(items.by_ref().take(size)))
            .take_while(|chunk| !chunk.items.is_empty())
    }

    #[inline]
    pub fn items(&self) -> &[T] {
        &self.items
    }

    #[inline]
    pub fn items_mut(&mut self) -> &mut [T]
    where
        T: Clone,
    {
        self.hash.take();
        Arc::make_mut(&mut self.items)
    }
}

impl<T> FromIterator<T> for Shared<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self {
            items: Arc::from_iter(items),
            hash: OnceLock::new(),
        }
    }
}

impl<T> Clone for Shared<T> {
    fn clone(&self) -> Self {
        Self {
            items: self.items.clone(),
            hash: self.hash.clone(),
        }
    }
}

/// For checksums alone: the XXH3-128 of the count of items and then the items, as a `u128`.
impl<T: Serialize> Serialize for Shared<T> {
    #[inline]
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_u128(*self.hash.get_or_init(|| hash_of(&self.items)))
    }
}

fn hash_of<T: Serialize>(items: &[T]) -> u128 {
    thread_local! {
        /// One for each level that has been hashed at once, kept for their buffers.
        static SPARES: RefCell<Vec<HashEncoder>> = const { RefCell::new(Vec::new()) };
    }
    let mut hasher = SPARES.with_borrow_mut(Vec::pop).unwrap_or_default();
    hasher.word(items.len() as u64);
    hasher.values(items);
    let hash = hasher.finish();
    SPARES.with_borrow_mut(|spares| spares.push(hasher));
    hash
}
