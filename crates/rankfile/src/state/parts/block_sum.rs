//! A hash that is the wrapping sum of its blocks' hashes, so that a changed block is exchanged alone.
//! Each block is hashed with its number, and an absent one counts as zero.

use crate::base::bits::BLOCK;
use crate::value::HashEncoder;

const BATCH: usize = 16;
/// A batch ends early past this, to stay in the nearest cache.
const BATCH_BYTES: usize = 6 << 10;

#[derive(Default)]
pub(crate) struct BlockSum {
    total: u128,
    pages: Vec<Option<Box<[u128; BLOCK]>>>,
}

impl BlockSum {
    pub fn total(&self) -> u128 {
        self.total
    }

    /// Hashes these blocks anew. `write` writes a block's bytes, or none if it is absent.
    pub fn update(
        &mut self,
        mut blocks: impl Iterator<Item = usize>,
        hasher: &mut HashEncoder,
        write: impl Fn(usize, &mut HashEncoder),
    ) {
        // A few blocks are written before any is hashed: reading bytes that were just stored stalls the processor.
        let (mut numbers, mut ends) = ([0; BATCH], [0; BATCH]);
        loop {
            let mut count = 0;
            while count < BATCH
                && hasher.position() < BATCH_BYTES
                && let Some(block) = blocks.next()
            {
                let start = hasher.position();
                write(block, hasher);
                if hasher.position() == start {
                    self.set(block, 0);
                } else {
                    (numbers[count], ends[count]) = (block, hasher.position());
                    count += 1;
                }
            }
            if count == 0 {
                return;
            }
            for (block, hash) in numbers.into_iter().zip(hasher.finish_parts(&ends[..count])) {
                self.set(block, hash);
            }
        }
    }

    #[inline]
    fn set(&mut self, block: usize, hash: u128) {
        if self.pages.len() <= block / BLOCK {
            self.pages.resize(block / BLOCK + 1, None);
        }
        let page = self.pages[block / BLOCK].get_or_insert_with(|| Box::new([0; BLOCK]));
        let old = std::mem::replace(&mut page[block % BLOCK], hash);
        self.total = self.total.wrapping_sub(old).wrapping_add(hash);
    }
}
