//! Taking part of a world out, adding it to one, and cloning a tree.

use std::collections::BTreeMap;

use super::PARTS;
use super::setup::FRAGMENT_PARTS;
use crate::{Dump, Entity, EntityCommands, EntityMut, Error, Fragment, Link, QueuedSpawn, ValueError, World, state};
#[cfg(doc)]
use crate::{LoadFailure, Parent};

impl World {
    /// Copies some entities into a [`Fragment`], with their state components, ancestry, groups, disabled flags and
    /// scripts. Their order does not matter, and one that is listed twice counts once. Children come along only if
    /// they are listed.
    ///
    /// # Errors
    /// If an entity is dead, or has a script that is running, or a value that could not be [saved](Self::save).
    pub fn extract(&self, entities: impl IntoIterator<Item = Entity>) -> Result<Fragment, Error> {
        state::extract(self, &FRAGMENT_PARTS, entities.into_iter().collect())
    }

    /// Spawns a fragment's entities, and returns the map from their old handles to their new ones.
    ///
    /// Every handle in their values is mapped too, and all exist before any observer hears of one. Scripts keep their
    /// fields and start afresh. A handle that points outside the fragment is dead for good, and a link to it acts as if
    /// its target had just died: so an entity whose [`Parent`] was left out is despawned at once. To map such handles,
    /// use [`instantiate_with`](Self::instantiate_with).
    ///
    /// # Errors
    /// If the fragment is malformed, or holds anything that this world has no place for. The error names it and has a
    /// [`LoadFailure`], and the world is untouched.
    pub fn instantiate(&mut self, fragment: &Fragment) -> Result<BTreeMap<Entity, Entity>, Error> {
        self.instantiate_with(fragment, |_| None)
    }

    /// As [`instantiate`](Self::instantiate), where `outside` says what each of [`Fragment::outside`] becomes.
    ///
    /// It is asked once about each, ascending. `None`, or a handle that has never lived here, is dead for good.
    ///
    /// ```
    /// # use rankfile::prelude::*;
    /// let mut world = World::new();
    /// let (ship, other_ship) = (world.spawn(()), world.spawn(()));
    /// let turret = world.spawn(Parent(ship));
    ///
    /// let fragment = world.extract([turret])?;
    /// let new = world.instantiate_with(&fragment, |old| (old == ship).then_some(other_ship))?;
    /// assert_eq!(world.get(new[&turret]), Some(&Parent(other_ship)));
    /// # Ok::<(), rankfile::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for `instantiate`.
    pub fn instantiate_with(
        &mut self,
        fragment: &Fragment,
        mut outside: impl FnMut(Entity) -> Option<Entity>,
    ) -> Result<BTreeMap<Entity, Entity>, Error> {
        let new = state::instantiate(self, &FRAGMENT_PARTS, fragment, &mut outside)?;
        Ok(fragment.entities().iter().copied().zip(new).collect())
    }
}

impl Fragment {
    /// The fragment in readable form, under the old handles.
    ///
    /// # Errors
    /// If it is malformed.
    pub fn dump(&self) -> Result<Dump, Error> {
        self.dump_with(PARTS)
    }
}

impl EntityMut<'_> {
    /// Copies the entity with its [`descendants`](World::descendants) by `L`, and returns the copy of the entity.
    ///
    /// It works as [`World::extract`] and [`World::instantiate`] do, but what points outside the tree stays as it is:
    /// so the copy has the same parent. Local components come along if they are `Clone`.
    ///
    /// ```
    /// # use rankfile::prelude::*;
    /// let mut world = World::new();
    /// let ship = world.spawn(());
    /// world.spawn(Parent(ship));
    ///
    /// let sister = world.entity(ship)?.clone_tree::<Parent>()?;
    /// assert_eq!((world.children(sister).count(), world.len()), (1, 4));
    /// # Ok::<(), rankfile::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the entity is dead, or the tree holds a value that could not be [saved](World::save).
    pub fn clone_tree<L: Link>(&mut self) -> Result<Entity, Error> {
        let descendants = self.world.descendants::<L>(self.entity).collect();
        state::clone_entities(self.world, &FRAGMENT_PARTS, self.entity, descendants)
    }

    /// [`clone_tree`](Self::clone_tree) by name.
    ///
    /// # Errors
    /// As there, and if no link has the name.
    pub fn clone_tree_named(&mut self, link: &str) -> Result<Entity, Error> {
        let descendants = self.world.descendants_named(link, self.entity)?.collect();
        state::clone_entities(self.world, &FRAGMENT_PARTS, self.entity, descendants)
    }
}

impl EntityCommands<'_> {
    /// Queues [`EntityMut::clone_tree`]. The queued spawn is the copy of this entity.
    pub fn clone_tree<L: Link>(&mut self) -> QueuedSpawn<'_> {
        self.commands
            .push_spawn_from(self.target, |world, root| world.entity(root)?.clone_tree::<L>())
    }

    /// [`clone_tree`](Self::clone_tree) by name, for a script language, which must keep a population within bounds.
    ///
    /// When the command applies, `check` is told how many entities the tree has by then. If it returns a reason, the
    /// command fails with that.
    pub fn clone_tree_named(
        &mut self,
        link: impl Into<String>,
        check: impl FnOnce(&World, usize) -> Result<(), String> + Send + Sync + 'static,
    ) -> QueuedSpawn<'_> {
        let link = link.into();
        self.commands.push_spawn_from(self.target, move |world, root| {
            let descendants: Vec<_> = world.descendants_named(&link, root)?.collect();
            check(world, 1 + descendants.len()).map_err(|reason| Error::Value {
                what: format!("cannot clone {root}"),
                cause: ValueError::new(reason),
            })?;
            state::clone_entities(world, &FRAGMENT_PARTS, root, descendants)
        })
    }
}
