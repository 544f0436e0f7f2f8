//! Hashing a growing list again and again, while serialising only what is new. The hashed bytes are the usual ones.

use serde::Serialize;

use super::HashEncoder;
use super::block_sums::BlockSums;
use crate::base::chunk_ids::{CHUNK, ChunkIds};

/// What is kept of the list that was hashed last.
#[derive(Default)]
pub(crate) struct ListHasher {
    /// Its bytes. It is never finished, only cut back.
    encoder: HashEncoder,
    chunks: ChunkIds,
    /// Where in the bytes each of `chunks` ends.
    chunk_ends: Vec<usize>,
    sums: BlockSums,
}

impl ListHasher {
    /// The hash of `(items, trailer)`, where `chunks` are those of `items`. `None` if the list is too short to gain
    /// anything, or a `Serialize` fails: the caller then hashes it whole.
    pub fn hash<T: Serialize>(&mut self, items: &[T], chunks: &ChunkIds, trailer: &impl Serialize) -> Option<u128> {
        if chunks.count() == 0 {
            return None;
        }
        // Taken out, so that after a failure the next call starts afresh.
        let mut hashed = std::mem::take(&mut self.chunks);
        let shared = hashed.keep_shared(chunks);
        self.chunk_ends.truncate(shared);
        let unchanged = self.chunk_ends.last().copied().unwrap_or(0);

        // The bytes start with the count, which takes the place of the old one.
        self.encoder.len = 0;
        self.encoder.word(items.len() as u64);
        self.encoder.len = self.encoder.len.max(unchanged);

        for chunk in items[shared * CHUNK..chunks.count() * CHUNK].chunks(CHUNK) {
            self.write(chunk)?;
            self.chunk_ends.push(self.encoder.len);
        }
        self.write(&items[chunks.count() * CHUNK..])?;
        self.encoder.try_value(trailer).ok()?;

        hashed.copy_rest(chunks);
        self.chunks = hashed;
        Some(self.sums.hash(&self.encoder.buffer[..self.encoder.len], unchanged))
    }

    fn write<T: Serialize>(&mut self, items: &[T]) -> Option<()> {
        let encoder = &mut self.encoder;
        let done = super::write_small(&mut encoder.buffer, &mut encoder.len, items);
        items[done..].iter().try_for_each(|item| encoder.try_value(item).ok())
    }
}
