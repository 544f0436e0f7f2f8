//! The result of an index look-up: ascending blocks, each once. A few need no allocation.
#![forbid(unsafe_code)]

use std::sync::Arc;

use crate::bits::{BLOCK, NO_PAGE, bit, ones};

const FEW: usize = 4;

#[derive(Clone)]
pub(crate) enum Found {
    Few([(usize, u64); FEW], usize),
    Many(Arc<Vec<(usize, u64)>>),
}

impl Found {
    /// Unites words, which may come in any order and name a block several times.
    pub fn of(mut words: impl Iterator<Item = (usize, u64)>) -> Self {
        let (mut few, mut len) = ([(0, 0); FEW], 0);
        while let Some(next) = words.next() {
            if len == FEW || few[..len].last().is_some_and(|last| last.0 >= next.0) {
                let mut all: Vec<_> = few[..len].iter().copied().chain([next]).chain(words).collect();
                all.sort_unstable_by_key(|entry| entry.0);
                all.dedup_by(|next, kept| (next.0 == kept.0).then(|| kept.1 |= next.1).is_some());
                return Self::Many(Arc::new(all));
            }
            (few[len], len) = (next, len + 1);
        }
        Self::Few(few, len)
    }

    /// The entries from `block` on.
    fn from(&self, block: usize) -> &[(usize, u64)] {
        let all = match self {
            Self::Few(few, len) => &few[..*len],
            Self::Many(all) => all,
        };
        &all[all.partition_point(|entry| entry.0 < block)..]
    }

    pub fn next_page(&self, page: usize) -> usize {
        self.from(page * BLOCK).first().map_or(NO_PAGE, |entry| entry.0 / BLOCK)
    }

    pub fn summary(&self, page: usize) -> u64 {
        let blocks = self
            .from(page * BLOCK)
            .iter()
            .take_while(|entry| entry.0 / BLOCK == page);
        blocks.fold(0, |summary, entry| summary | bit(entry.0))
    }

    pub fn word(&self, block: usize) -> u64 {
        self.from(block)
            .first()
            .filter(|entry| entry.0 == block)
            .map_or(0, |entry| entry.1)
    }

    pub fn slots(&self) -> impl Iterator<Item = usize> {
        self.from(0).iter().flat_map(|&(block, word)| ones(block, word))
    }
}
