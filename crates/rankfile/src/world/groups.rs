//! Groups.

use crate::derived::groups;
use crate::error::or_panic;
use crate::{Base, DescriptorId, Entity, Error, Group, World, change};

impl World {
    /// The group of an entity that is alive.
    #[inline]
    pub fn group_of(&self, entity: Entity) -> Option<Group> {
        self.contains(entity)
            .then(|| groups::group_of(self.store(), entity.index()))
    }

    /// The groups that have entities, by name.
    pub fn groups(&self) -> Vec<Group> {
        let mut groups: Vec<_> = groups::occupied(self.store()).collect();
        if !self
            .read::<Entity>()
            .include_disabled()
            .in_group(Group::DEFAULT)
            .is_empty()
        {
            groups.push(Group::DEFAULT);
        }
        groups.sort_unstable();
        groups
    }

    /// Moves an entity to a group and raises `moved`, unless it is there already.
    ///
    /// # Errors
    /// If the entity is dead.
    #[inline(always)]
    pub fn move_to(&mut self, entity: Entity, group: Group) -> Result<(), Error> {
        change::move_to(self, entity, group)
    }

    /// Moves the whole entity, provided that it is a `B`.
    ///
    /// # Errors
    /// If the entity is dead, or its descriptor does not extend `B`.
    pub fn move_as<B: Base>(&mut self, entity: Entity, group: Group) -> Result<(), Error> {
        self.expect_a::<B>(entity, "move")?;
        self.move_to(entity, group)
    }

    /// [`move_as`](Self::move_as), for a base that has no type.
    ///
    /// # Errors
    /// If the entity is dead, or its descriptor does not extend `base`.
    pub fn move_built_from(&mut self, entity: Entity, base: DescriptorId, group: Group) -> Result<(), Error> {
        base.expect_built(self.store(), entity, "move")?;
        self.move_to(entity, group)
    }

    /// Moves every entity of one group to another, ascending, disabled ones too.
    pub fn move_group(&mut self, from: Group, to: Group) {
        let members = self.members(from);
        // Nothing despawns until the queue is drained, so each is still alive at its turn.
        or_panic(self.operation(|world| members.into_iter().try_for_each(|entity| world.move_to(entity, to))));
    }

    /// Despawns every entity of a group, ascending, disabled ones too.
    pub fn despawn_group(&mut self, group: Group) {
        or_panic(self.despawn_batch(&self.members(group)));
    }

    fn members(&self, group: Group) -> Vec<Entity> {
        self.read::<Entity>()
            .include_disabled()
            .in_group(group)
            .into_iter()
            .collect()
    }
}
