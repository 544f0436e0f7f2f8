//! Links and trees, by type.

use crate::change::Timing;
use crate::derived::links::walk;
use crate::features::links::{edit, tree};
use crate::registry::column_for;
use crate::{Entity, EntityCommands, EntityMut, Error, Link, OrderedLink, Query, Target, World};

impl World {
    /// The entities whose link `L` points at `target`, ascending. Finding them takes constant time. To get their
    /// components in the same pass, use [`Query::linked`].
    #[inline]
    pub fn linked<L: Link>(&self, target: Entity) -> Query<'_, Entity> {
        self.read().linked::<L>(target)
    }

    /// The entities of [`linked`](Self::linked), in the order in which they were attached or
    /// [rearranged](EntityMut::reorder).
    pub fn linked_in_order<L: OrderedLink>(&self, target: Entity) -> Vec<Entity> {
        self.read::<Entity>().linked_in_order::<L>(target)
    }

    /// The entity's target by the link `L`, that one's target, and so on, disabled ones included.
    ///
    /// Each comes once, and the entity itself never. Where a link has many targets, the walk is depth first.
    pub fn ancestors<L: Link>(&self, entity: Entity) -> impl Iterator<Item = Entity> {
        walk::ancestors(self.store(), self.store().column_of::<L>(), entity)
    }

    /// The entities that link to `root` by `L`, those that link to them, and so on, disabled ones included.
    ///
    /// Each comes once, and `root` never. The walk is depth first: holders ascend, and each is followed by its own.
    pub fn descendants<L: Link>(&self, root: Entity) -> impl Iterator<Item = Entity> {
        walk::descendants(self.store(), self.store().column_of::<L>(), root)
    }
}

impl EntityMut<'_> {
    /// Points the entity's link `L` at `target`: beside its other targets if it has [`Links`](crate::Links), and
    /// otherwise in place of the one it had. The link's data is kept. An entity that lacks the component is given one.
    ///
    /// # Errors
    /// If either entity is dead, or an acyclic link would close a cycle. Also if the entity lacks the component, and
    /// that has data but no `Default`.
    #[inline]
    pub fn link<L: Link>(&mut self, target: Entity) -> Result<&mut Self, Error> {
        edit::link::<L>(self.world, self.entity, target, Timing::Immediate)?;
        Ok(self)
    }

    /// Ends the entity's link `L` to `target`, if there is one. A [`Links`](crate::Links) loses that target, and stays
    /// even if it is then empty. Any other link is removed.
    ///
    /// # Errors
    /// If the entity is dead.
    pub fn unlink<L: Link>(&mut self, target: Entity) -> Result<&mut Self, Error> {
        let column = self.world.store().column_of::<L>();
        edit::unlink(self.world, self.entity, column, target)?;
        Ok(self)
    }

    /// Rearranges the entities that link to this one by `L`: those listed come first, in that order, and the others
    /// follow as they were. No observer fires.
    ///
    /// # Errors
    /// If the entity is dead, or one in the list does not link to it or is listed twice.
    pub fn reorder<L: OrderedLink>(&mut self, first: impl IntoIterator<Item = Entity>) -> Result<&mut Self, Error> {
        let column = column_for::<L>(self.world.store_mut())?;
        edit::reorder(self.world, self.entity, column, first, Timing::Immediate)?;
        Ok(self)
    }

    /// Despawns the entity and its [descendants](World::descendants) by `L`, whatever the link's policy. Each goes
    /// after all that lies below it, and what observers queue is applied after the last.
    ///
    /// # Errors
    /// If the entity is dead.
    pub fn despawn_tree<L: Link>(&mut self) -> Result<(), Error> {
        let column = self.world.store().column_of::<L>();
        tree::despawn(self.world, self.entity, column)
    }

    /// Disables or enables the entity and its present [descendants](World::descendants) by `L`.
    ///
    /// # Errors
    /// If the entity is dead.
    pub fn set_tree_enabled<L: Link>(&mut self, enabled: bool) -> Result<&mut Self, Error> {
        let column = self.world.store().column_of::<L>();
        tree::set_enabled(self.world, self.entity, column, enabled)?;
        Ok(self)
    }
}

impl EntityCommands<'_> {
    /// Queues [`EntityMut::link`]. The target may be a queued spawn. If it is dead by then, the link is made and its
    /// policy follows, as if the target had died just afterwards.
    pub fn link<L: Link>(&mut self, target: impl Into<Target>) -> &mut Self {
        self.commands
            .push_for_pair(self.target, target.into(), |holder, target, world| {
                edit::link::<L>(world, holder, target, Timing::Queued)
            });
        self
    }

    /// Queues [`EntityMut::unlink`].
    pub fn unlink<L: Link>(&mut self, target: impl Into<Target>) -> &mut Self {
        self.commands
            .push_for_pair(self.target, target.into(), |holder, target, world| {
                world.entity(holder)?.unlink::<L>(target).map(drop)
            });
        self
    }

    /// Queues [`EntityMut::reorder`]. Those in the list that do not link to the entity by then are passed over.
    pub fn reorder<L: OrderedLink>(&mut self, first: impl IntoIterator<Item = Entity>) -> &mut Self {
        let first: Vec<_> = first.into_iter().collect();
        self.commands.push_for(self.target, move |target, world| {
            let column = column_for::<L>(world.store_mut())?;
            edit::reorder(world, target, column, first, Timing::Queued)
        });
        self
    }

    /// Queues [`EntityMut::despawn_tree`].
    pub fn despawn_tree<L: Link>(&mut self) {
        self.commands
            .push_uncounted(self.target, |root, world| world.entity(root)?.despawn_tree::<L>());
    }

    /// Queues [`EntityMut::set_tree_enabled`].
    pub fn set_tree_enabled<L: Link>(&mut self, enabled: bool) -> &mut Self {
        self.commands.push_for(self.target, move |root, world| {
            world.entity(root)?.set_tree_enabled::<L>(enabled).map(drop)
        });
        self
    }
}
