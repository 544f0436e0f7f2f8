//! A hash that is the wrapping sum of its blocks' hashes, so that a changed block is exchanged alone.
//! Each block is hashed with its number, and an absent one counts as zero.

use crate::base::bits::BLOCK;

#[derive(Default)]
pub(crate) struct BlockSum {
    total: u128,
    pages: Vec<Option<Box<[u128; BLOCK]>>>,
}

impl BlockSum {
    pub fn total(&self) -> u128 {
        self.total
    }

    pub fn set(&mut self, block: usize, hash: u128) {
        if self.pages.len() <= block / BLOCK {
            self.pages.resize(block / BLOCK + 1, None);
        }
        let page = self.pages[block / BLOCK].get_or_insert_with(|| Box::new([0; BLOCK]));
        let old = std::mem::replace(&mut page[block % BLOCK], hash);
        self.total = self.total.wrapping_sub(old).wrapping_add(hash);
    }
}
