//! The checksum. Each block is hashed with its number, and a column is the wrapping sum of its
//! blocks, so a changed block is exchanged without touching the others. The encoding is part of
//! the replay format.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::changed_blocks;
use crate::World;
use crate::bits::BLOCK;
use crate::value::HashEncoder;

/// 128 bits that stand for a state. It displays as 32 hex digits.
///
/// It detects accidents, and is no defence against a peer who forges one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Checksum(u128);

impl From<Checksum> for u128 {
    fn from(checksum: Checksum) -> Self {
        checksum.0
    }
}

impl From<u128> for Checksum {
    fn from(bits: u128) -> Self {
        Self(bits)
    }
}

impl fmt::Display for Checksum {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", self.0)
    }
}

impl fmt::Debug for Checksum {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// The hashes of a column's blocks, and their sum. An absent block's is zero.
#[derive(Default)]
struct Sum {
    total: u128,
    pages: Vec<Option<Box<[u128; BLOCK]>>>,
}

impl Sum {
    fn set(&mut self, block: usize, hash: u128) {
        if self.pages.len() <= block / BLOCK {
            self.pages.resize(block / BLOCK + 1, None);
        }
        let old = &mut self.pages[block / BLOCK].get_or_insert_with(|| Box::new([0; BLOCK]))[block % BLOCK];
        self.total = self.total.wrapping_sub(std::mem::replace(old, hash)).wrapping_add(hash);
    }
}

/// What the last checksum worked out.
#[derive(Default)]
pub(crate) struct Sums {
    /// `None` before the first, and after one that panicked.
    epoch: Option<u64>,
    slots: Sum,
    columns: Vec<Sum>,
    resources: Vec<u128>,
    scripts: u128,
    hasher: HashEncoder,
}

impl World {
    /// A hash of all state. Equal states give equal checksums, in any process on any platform.
    ///
    /// It rehashes only the blocks changed since the last call. It cannot see a write through
    /// interior mutability, such as a `Mutex` in a component: keep those out of the state.
    pub fn checksum(&mut self) -> Checksum {
        let epoch = self.seal();
        let Self {
            store, scripts, sums, ..
        } = self;
        let since = sums.epoch.take();
        if since.is_none() {
            *sums = Sums::default();
        }
        let is_new = |stamp: u64| since.is_none_or(|since| stamp > since);
        let hasher = &mut sums.hasher;

        let mut hash_slots = |block: usize| {
            let hash = store
                .slots
                .generations()
                .get(block * BLOCK..(block + 1) * BLOCK)
                .map_or(0, |generations| {
                    hasher.word(block as u64);
                    hasher.word(store.slots.key(block).map_or(0, |key| key.id));
                    hasher.values(generations);
                    hasher.finish()
                });
            sums.slots.set(block, hash);
        };
        match since {
            Some(since) => changed_blocks(&store.slots.journal, since).for_each(hash_slots),
            None => (0..store.slots.blocks()).for_each(&mut hash_slots),
        }

        sums.columns.resize_with(store.columns.len(), Sum::default);
        for (stored, sum) in store.columns.iter().zip(&mut sums.columns) {
            let Some(codec) = &stored.info.codec else { continue };
            let mut hash_block = |block: usize| match stored.column.table().word(block) {
                0 => sum.set(block, 0),
                word => {
                    hasher.word(block as u64);
                    hasher.word(word);
                    codec.hash_block(&stored.column, block, hasher);
                    sum.set(block, hasher.finish());
                }
            };
            match since {
                Some(since) => changed_blocks(&stored.column.journal, since).for_each(hash_block),
                None => stored.column.table().entries().for_each(|(block, _)| hash_block(block)),
            }
        }

        sums.resources.resize(store.resources.all.len(), 0);
        for (single, hash) in store.resources.all.iter().zip(&mut sums.resources) {
            if let Some((codec, value)) = single
                .info
                .codec
                .as_ref()
                .zip(single.value())
                .filter(|_| is_new(single.stamp))
            {
                codec.hash(value, hasher);
                *hash = hasher.finish();
            }
        }

        if is_new(scripts.stamp) {
            hasher.word(scripts.generations().len() as u64);
            scripts.generations().for_each(|generation| hasher.value(&generation));
            for entry in scripts.entries() {
                hasher.value(&(entry.entity, entry.slot, entry.started(), scripts.kind(entry.slot).id()));
                entry.script.hash(hasher);
            }
            sums.scripts = hasher.finish();
        }

        let content = self.content.as_ref().map_or(0, |content| content.hash().0);
        hasher.value(&(self.tick, sums.slots.total, sums.scripts, content));
        for &id in &store.sorted {
            let stored = &store.columns[id];
            if stored.info.is_state() && !stored.column.table().is_empty() {
                hasher.text(stored.info.name.as_str());
                hasher.value(&sums.columns[id].total);
            }
        }
        // No name is empty, so this parts the columns from the resources.
        hasher.text("");
        for &id in &store.resources.sorted {
            let single = &store.resources.all[id];
            if single.info.codec.is_some() && single.value().is_some() {
                hasher.text(single.info.name.as_str());
                hasher.value(&sums.resources[id]);
            }
        }
        sums.epoch = Some(epoch);
        Checksum(hasher.finish())
    }
}
