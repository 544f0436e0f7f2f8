//! Links and trees by name, for tools, languages and links that are declared in files.

use crate::base::Targets;
use crate::base::bits::Found;
use crate::change::Timing;
use crate::derived::links::{self, order, walk};
use crate::features::links::{by_name, edit, tree};
use crate::{Entity, EntityCommands, EntityMut, Error, Filter, Query, Target, View, World};

impl World {
    /// The names of the links that some entity holds: `Parent` first, then sorted.
    pub fn link_names(&self) -> Vec<&'static str> {
        by_name::in_use(self.store())
    }

    /// All that an entity points at, as the name of a link and a target: `Parent` first, then sorted. Empty if the
    /// entity is dead.
    ///
    /// ```
    /// # use rankfile::prelude::*;
    /// let mut world = World::new();
    /// let ship = world.spawn(());
    /// let turret = world.spawn(Parent(ship));
    /// assert_eq!(world.links_of(turret), [("Parent", ship)]);
    /// assert!(world.linked_named("Parent", ship)?.into_iter().eq([turret]));
    /// # Ok::<(), rankfile::Error>(())
    /// ```
    pub fn links_of(&self, entity: Entity) -> Vec<(&'static str, Entity)> {
        by_name::links_of(self.store(), entity)
    }

    /// What an entity points at by one link, ascending. Nothing, if the entity is dead.
    ///
    /// # Errors
    /// If no link has the name.
    pub fn targets_named(&self, link: &str, holder: Entity) -> Result<impl Iterator<Item = Entity> + use<'_>, Error> {
        let column = by_name::column(self.store(), link)?.filter(|_| self.contains(holder));
        let targets = column.map(|column| links::targets(self.store(), column, holder.index()));
        Ok(targets.unwrap_or(Targets::NONE).iter())
    }

    /// [`linked`](Self::linked) by name.
    ///
    /// # Errors
    /// If no link has the name.
    pub fn linked_named(&self, link: &str, target: Entity) -> Result<Query<'_, Entity>, Error> {
        self.read().linked_named(link, target)
    }

    /// [`linked_in_order`](Self::linked_in_order) by name.
    ///
    /// # Errors
    /// If no ordered link has the name.
    pub fn linked_in_order_named(&self, link: &str, target: Entity) -> Result<Vec<Entity>, Error> {
        let holders = order::holders(self.store(), by_name::ordered_column(self.store(), link)?, target);
        Ok(holders.filter(|&holder| self.is_enabled(holder)).collect())
    }

    /// [`ancestors`](Self::ancestors) by name.
    ///
    /// # Errors
    /// If no link has the name.
    pub fn ancestors_named(&self, link: &str, entity: Entity) -> Result<impl Iterator<Item = Entity> + use<'_>, Error> {
        Ok(walk::ancestors(
            self.store(),
            by_name::column(self.store(), link)?,
            entity,
        ))
    }

    /// [`descendants`](Self::descendants) by name.
    ///
    /// # Errors
    /// If no link has the name.
    pub fn descendants_named(&self, link: &str, root: Entity) -> Result<impl Iterator<Item = Entity> + use<'_>, Error> {
        Ok(walk::descendants(
            self.store(),
            by_name::column(self.store(), link)?,
            root,
        ))
    }
}

impl<V: View, F: Filter> Query<'_, V, F> {
    /// [`linked`](Self::linked) by name.
    ///
    /// # Errors
    /// If no link has the name.
    pub fn linked_named(self, link: &str, target: Entity) -> Result<Self, Error> {
        let index = by_name::column(self.store(), link)?.and_then(|column| links::index(self.store(), column));
        Ok(self.among(index.map_or(Found::NOBODY, |index| index.found(target))))
    }
}

impl EntityMut<'_> {
    /// [`link`](Self::link) by name.
    ///
    /// # Errors
    /// If no link has the name, and where `link` fails.
    pub fn link_named(&mut self, link: &str, target: Entity) -> Result<&mut Self, Error> {
        by_name::link(self.world, self.entity, link, target, Timing::Immediate)?;
        Ok(self)
    }

    /// [`unlink`](Self::unlink) by name.
    ///
    /// # Errors
    /// If no link has the name, or the entity is dead.
    pub fn unlink_named(&mut self, link: &str, target: Entity) -> Result<&mut Self, Error> {
        let column = by_name::column(self.world.store(), link)?;
        edit::unlink(self.world, self.entity, column, target)?;
        Ok(self)
    }

    /// [`reorder`](Self::reorder) by name.
    ///
    /// # Errors
    /// If no ordered link has the name, and where `reorder` fails.
    pub fn reorder_named(&mut self, link: &str, first: impl IntoIterator<Item = Entity>) -> Result<&mut Self, Error> {
        by_name::reorder(self.world, self.entity, link, first, Timing::Immediate)?;
        Ok(self)
    }

    /// [`despawn_tree`](Self::despawn_tree) by name.
    ///
    /// # Errors
    /// If no link has the name, or the entity is dead.
    pub fn despawn_tree_named(&mut self, link: &str) -> Result<(), Error> {
        let column = by_name::column(self.world.store(), link)?;
        tree::despawn(self.world, self.entity, column)
    }

    /// [`set_tree_enabled`](Self::set_tree_enabled) by name.
    ///
    /// # Errors
    /// If no link has the name, or the entity is dead.
    pub fn set_tree_enabled_named(&mut self, link: &str, enabled: bool) -> Result<&mut Self, Error> {
        let column = by_name::column(self.world.store(), link)?;
        tree::set_enabled(self.world, self.entity, column, enabled)?;
        Ok(self)
    }
}

impl EntityCommands<'_> {
    /// [`link`](Self::link) by name.
    pub fn link_named(&mut self, link: impl Into<String>, target: impl Into<Target>) -> &mut Self {
        let link = link.into();
        self.commands
            .push_for_pair(self.target, target.into(), move |holder, target, world| {
                by_name::link(world, holder, &link, target, Timing::Queued)
            });
        self
    }

    /// [`unlink`](Self::unlink) by name.
    pub fn unlink_named(&mut self, link: impl Into<String>, target: impl Into<Target>) -> &mut Self {
        let link = link.into();
        self.commands
            .push_for_pair(self.target, target.into(), move |holder, target, world| {
                world.entity(holder)?.unlink_named(&link, target).map(drop)
            });
        self
    }

    /// [`reorder`](Self::reorder) by name.
    pub fn reorder_named(&mut self, link: impl Into<String>, first: impl IntoIterator<Item = Entity>) -> &mut Self {
        let (link, first) = (link.into(), Vec::from_iter(first));
        self.commands.push_for(self.target, move |target, world| {
            by_name::reorder(world, target, &link, first, Timing::Queued)
        });
        self
    }

    /// [`despawn_tree`](Self::despawn_tree) by name.
    pub fn despawn_tree_named(&mut self, link: impl Into<String>) {
        let link = link.into();
        self.commands.push_uncounted(self.target, move |root, world| {
            world.entity(root)?.despawn_tree_named(&link)
        });
    }

    /// [`set_tree_enabled`](Self::set_tree_enabled) by name.
    pub fn set_tree_enabled_named(&mut self, link: impl Into<String>, enabled: bool) -> &mut Self {
        let link = link.into();
        self.commands.push_for(self.target, move |root, world| {
            world.entity(root)?.set_tree_enabled_named(&link, enabled).map(drop)
        });
        self
    }
}
