//! The targets of a link that can have many. They are a set, so equal sets are equal state however they came about.

use std::collections::{BTreeSet, btree_set};

use serde::{Deserialize, Serialize};

use super::Entity;

/// The targets of a many-to-many [`Link`](crate::Link): a set of entities, ascending.
///
/// To change those of an entity, use [`EntityMut::link`](crate::EntityMut::link) and
/// [`unlink`](crate::EntityMut::unlink), or insert a new value.
///
/// ```
/// # use rankfile::{Links, prelude::*};
/// #[derive(Component, Clone, serde::Serialize, serde::Deserialize)]
/// #[component(link)]
/// struct Allies(Links);
///
/// let mut world = World::new();
/// let (red, green) = (world.spawn(()), world.spawn(()));
/// let blue = world.spawn(Allies(Links::from_iter([green, red])));
///
/// world.despawn(red)?;
/// assert!(world.get::<Allies>(blue).unwrap().0.iter().eq([green]));
/// # Ok::<(), rankfile::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Links(BTreeSet<Entity>);

impl Links {
    /// No targets.
    pub const fn new() -> Self {
        Self(BTreeSet::new())
    }

    /// How many targets there are.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there is none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether the entity is one of them.
    pub fn contains(&self, target: Entity) -> bool {
        self.0.contains(&target)
    }

    /// The targets, ascending.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = Entity> + ExactSizeIterator + Clone {
        self.0.iter().copied()
    }

    pub(crate) fn insert(&mut self, target: Entity) {
        self.0.insert(target);
    }

    pub(crate) fn remove(&mut self, target: Entity) {
        self.0.remove(&target);
    }
}

impl FromIterator<Entity> for Links {
    fn from_iter<I: IntoIterator<Item = Entity>>(targets: I) -> Self {
        Self(targets.into_iter().collect())
    }
}

/// What one link points at, whichever kind it is.
#[derive(Clone, Copy)]
#[allow(missing_debug_implementations, reason = "users cannot name it")]
pub enum Targets<'a> {
    One(Option<Entity>),
    Many(&'a Links),
}

impl<'a> Targets<'a> {
    pub(crate) const NONE: Self = Self::One(None);

    #[inline]
    pub(crate) fn contains(self, target: Entity) -> bool {
        match self {
            Self::One(only) => only == Some(target),
            Self::Many(links) => links.contains(target),
        }
    }

    /// The targets, ascending.
    #[inline]
    pub(crate) fn iter(self) -> TargetIter<'a> {
        match self {
            Self::One(only) => TargetIter::One(only),
            Self::Many(links) => TargetIter::Many(links.0.iter()),
        }
    }
}

pub(crate) enum TargetIter<'a> {
    One(Option<Entity>),
    Many(btree_set::Iter<'a, Entity>),
}

impl Iterator for TargetIter<'_> {
    type Item = Entity;

    #[inline]
    fn next(&mut self) -> Option<Entity> {
        match self {
            Self::One(only) => only.take(),
            Self::Many(rest) => rest.next().copied(),
        }
    }
}
