//! Group handles. A group is its name, so a handle means the same in every world and process.

use std::{cmp, fmt, hash};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::name::Name;
use super::stored_name::StoredGroup;

/// A named set of entities. Each entity is in exactly one, [`Group::DEFAULT`] unless stated.
///
/// Groups need no registration, and handles with equal names are equal.
///
/// ```
/// # use rankfile::prelude::*;
/// const POOL: Group = Group::new("pool");
///
/// let mut world = World::new();
/// let bullet = world.spawn(());
/// world.move_to(bullet, POOL)?;
/// assert_eq!(world.group_of(bullet), Some(Group::named("pool")));
/// # Ok::<(), rankfile::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Group {
    id: u64,
    name: &'static str,
    clustered: bool,
}

impl Group {
    /// The group of entities that were given no other. Its name is `default`.
    pub const DEFAULT: Self = Self::new("default");

    /// A group named by a constant.
    pub const fn new(name: &'static str) -> Self {
        Self {
            id: xxhash_rust::const_xxh3::xxh3_64(name.as_bytes()),
            name,
            clustered: false,
        }
    }

    /// A group named at run time. The process keeps each distinct name until it ends.
    pub fn named(name: &str) -> Self {
        Self::of(Name::new(name))
    }

    #[inline]
    pub(crate) fn of(name: Name) -> Self {
        Self {
            id: name.id(),
            name: name.as_str(),
            clustered: false,
        }
    }

    /// The same group, through a handle whose spawns get blocks of slots to themselves.
    ///
    /// Iterating such a group is as fast as iterating a whole column. Each kind of entity in it
    /// takes at least 64 slots, so cluster a few large groups, never thousands of small ones.
    ///
    /// ```
    /// # use rankfile::Group;
    /// const RED_ARMY: Group = Group::new("red").clustered();
    /// ```
    #[must_use]
    pub const fn clustered(self) -> Self {
        Self {
            clustered: true,
            ..self
        }
    }

    /// The group's name.
    pub const fn name(self) -> &'static str {
        self.name
    }

    #[inline(always)]
    pub(crate) fn id(self) -> u64 {
        self.id
    }

    #[inline(always)]
    pub(crate) fn is_clustered(self) -> bool {
        self.clustered
    }
}

impl Default for Group {
    fn default() -> Self {
        Self::DEFAULT
    }
}

impl PartialEq for Group {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Eq for Group {}

impl hash::Hash for Group {
    fn hash<H: hash::Hasher>(&self, state: &mut H) {
        self.id.hash(state);
    }
}

impl Ord for Group {
    fn cmp(&self, other: &Self) -> cmp::Ordering {
        self.name.cmp(other.name)
    }
}

impl PartialOrd for Group {
    fn partial_cmp(&self, other: &Self) -> Option<cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Group {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.name.fmt(f)
    }
}

impl fmt::Debug for Group {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Group").field(&self.name).finish()
    }
}

impl Serialize for Group {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let stored = StoredGroup {
            name: self.name,
            clustered: self.clustered,
        };
        if stored.is_plain() {
            serializer.serialize_str(self.name)
        } else {
            serializer.collect_str(&stored)
        }
    }
}

impl<'de> Deserialize<'de> for Group {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        let StoredGroup { name, clustered } = StoredGroup::parse(&text);
        Ok(Self {
            clustered,
            ..Self::named(name)
        })
    }
}
