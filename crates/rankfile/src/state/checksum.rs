//! The checksum: one hash over the hashes that the parts give. Its encoding is part of the replay format:
//! the tick, the unnamed hashes in the order of the parts, then the named columns and resources, each sorted.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Parts;
use super::part::{AnyCache, commit_changes};
use crate::World;
use crate::base::Version;
use crate::base::name::Name;
use crate::value::HashEncoder;

/// 128 bits that stand for a state. It displays as 32 hex digits.
///
/// It detects accidents, and is no defence against a peer who forges one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Checksum(u128);

impl Checksum {
    /// The checksum of one value. Two values of a type have the same one if a world's checksum cannot tell them apart.
    pub fn of(value: &impl Serialize) -> Self {
        let mut hasher = HashEncoder::small();
        hasher.value(value);
        Self(hasher.finish())
    }
}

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

/// What the parts put their hashes in.
#[derive(Default)]
pub(crate) struct Summary {
    /// For a part to hash with. It must leave it finished.
    pub hasher: HashEncoder,
    unnamed: Vec<u128>,
    columns: Vec<(Name, u128)>,
    resources: Vec<(Name, u128)>,
}

impl Summary {
    /// A hash that every checksum has. Format 1 fixes how many there are, so a new part cannot use this.
    pub fn unnamed(&mut self, hash: u128) {
        self.unnamed.push(hash);
    }

    pub fn column(&mut self, name: Name, hash: u128) {
        self.columns.push((name, hash));
    }

    pub fn resource(&mut self, name: Name, hash: u128) {
        self.resources.push((name, hash));
    }

    fn finish(&mut self, tick: u64) -> Checksum {
        let hasher = &mut self.hasher;
        hasher.word(tick);
        for hash in self.unnamed.drain(..) {
            hasher.value(&hash);
        }
        write_sorted(hasher, &mut self.columns);
        // No name is empty, so this parts the columns from the resources.
        hasher.text("");
        write_sorted(hasher, &mut self.resources);
        Checksum(hasher.finish())
    }
}

fn write_sorted(hasher: &mut HashEncoder, hashes: &mut Vec<(Name, u128)>) {
    hashes.sort_unstable_by_key(|&(name, _)| name);
    for (name, hash) in hashes.drain(..) {
        hasher.text(name.as_str());
        hasher.value(&hash);
    }
}

/// What the last checksum worked out.
#[derive(Default)]
pub(super) struct ChecksumCache {
    version: Option<Version>,
    of_parts: Vec<Box<AnyCache>>,
    summary: Summary,
}

pub(crate) fn checksum(world: &mut World, parts: Parts) -> Checksum {
    let version = commit_changes(world, parts);
    // Taken out, so that after a panic the next checksum starts afresh.
    let mut cache = std::mem::take(world.extension_mut::<ChecksumCache>());
    if cache.version.is_none() {
        cache.of_parts = parts.iter().map(|part| part.blank_cache()).collect();
    }
    for (part, of_part) in parts.iter().zip(&mut cache.of_parts) {
        part.hash(world, &mut **of_part, cache.version, &mut cache.summary);
    }
    let checksum = cache.summary.finish(world.tick());
    cache.version = Some(version);
    *world.extension_mut() = cache;
    checksum
}
