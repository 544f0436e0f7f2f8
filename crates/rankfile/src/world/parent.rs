//! The hierarchy. Following parents upward always ends.

use serde::{Deserialize, Serialize};

use crate::{Component, Entity, Error, Query, World};

/// Makes an entity the child of another, with which it is despawned.
///
/// ```
/// # use rankfile::prelude::*;
/// let mut world = World::new();
/// let ship = world.spawn(());
/// let turret = world.spawn(Parent(ship));
/// assert!(world.children(ship).into_iter().eq([turret]));
/// assert!(world.insert(ship, Parent(turret)).is_err());
///
/// world.despawn(ship)?;
/// assert!(!world.contains(turret));
/// # Ok::<(), rankfile::Error>(())
/// ```
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[component(index)]
pub struct Parent(pub Entity);

/// Every world registers `Parent` first.
pub(super) const COLUMN: usize = crate::storage::GROUP + 1;

impl World {
    /// The entity's children, ascending.
    pub fn children(&self, parent: Entity) -> Query<'_, Entity> {
        self.find(&Parent(parent))
    }

    #[inline]
    pub(super) fn has_parents(&self) -> bool {
        !self.store.columns[COLUMN].column.table().is_empty()
    }

    pub(super) fn check_parent(&self, child: Entity, parent: Entity) -> Result<(), Error> {
        if !self.contains(parent) {
            return Err(Error::DeadParent { parent });
        }
        // A childless entity closes no cycle, so building a chain downward never walks it.
        let depth = if self.store.is_indexed(&Parent(child)) {
            usize::MAX
        } else {
            1
        };
        let upward = std::iter::successors(Some(parent), |&entity| {
            self.get::<Parent>(entity).map(|parent| parent.0)
        });
        if upward.take(depth).any(|ancestor| ancestor == child) {
            return Err(Error::ParentCycle { child, parent });
        }
        Ok(())
    }
}
