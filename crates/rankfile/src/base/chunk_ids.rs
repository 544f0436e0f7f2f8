//! Identities for the chunks of a list that grows at its end, by which two copies find what they still share.
//!
//! A chunk gets an id when it is full, and only a copy of the list gets the same id. So if two lists have the same id
//! in one place, they are equal up to the end of that chunk. Ids save work, and never change a result.

use super::Unique;

/// How many items make a chunk.
pub(crate) const CHUNK: usize = 64;

/// The ids of a list's full chunks, or of the first few.
#[derive(Clone, Default)]
pub(crate) struct ChunkIds(Vec<Unique>);

impl ChunkIds {
    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// Gives an id to each full chunk that lacks one, in a list of `len` items.
    #[inline]
    pub fn cover(&mut self, len: usize) {
        while self.0.len() < len / CHUNK {
            self.0.push(Unique::new());
        }
    }

    /// Must come before any change to the list other than adding to its end.
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// Drops the ids that `other` lacks, and returns how many are left.
    pub fn keep_shared(&mut self, other: &Self) -> usize {
        let (mut shared, mut at_most) = (0, self.count().min(other.count()));
        while shared < at_most {
            let middle = shared.midpoint(at_most);
            if self.0[middle] == other.0[middle] {
                shared = middle + 1;
            } else {
                at_most = middle;
            }
        }
        self.0.truncate(shared);
        shared
    }

    /// Takes on the rest of `other`'s ids, after `keep_shared` and once the items have been copied.
    pub fn copy_rest(&mut self, other: &Self) {
        self.0.extend_from_slice(&other.0[self.count()..]);
    }
}
