//! Groups and the disabled flag. Neither moves an entity's slot or any of its components.

use super::observers::Signal;
use crate::storage::DISABLED;
use crate::{Base, DescriptorId, Entity, Error, Group, World};

impl World {
    /// The group of an entity that is alive.
    #[inline]
    pub fn group_of(&self, entity: Entity) -> Option<Group> {
        self.contains(entity).then(|| self.store.group_of(entity.index()))
    }

    /// The groups that have entities, by name.
    pub fn groups(&self) -> Vec<Group> {
        let mut groups: Vec<_> = self.store.groups.names().map(Group::of).collect();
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
    #[inline]
    pub fn move_to(&mut self, entity: Entity, group: Group) -> Result<(), Error> {
        let slot = self.slot_of(entity, "move")?;
        if self.observers.watch_moves() {
            // Wrapping makes a copy, so that the other path need not store the group.
            self.move_eventfully(entity, &Some(group));
        } else {
            self.store.set_group(slot, group);
        }
        Ok(())
    }

    #[inline(never)]
    fn move_eventfully(&mut self, entity: Entity, to: &Option<Group>) {
        let from = self.store.group_of(entity.index());
        if let Some(to) = to.filter(|&to| to != from) {
            self.store.set_group(entity.index(), to);
            self.operation(|world| world.notify_entity(entity, Signal::Moved { from, to }));
        }
    }

    /// Moves the whole entity, provided that it is a `B`.
    ///
    /// # Errors
    /// If the entity is dead, or its descriptor does not extend `B`.
    pub fn move_as<B: Base>(&mut self, entity: Entity, group: Group) -> Result<(), Error> {
        self.expect_typed_base::<B>(entity, "move")?;
        self.move_to(entity, group)
    }

    /// [`move_as`](Self::move_as), for a base that has no type.
    ///
    /// # Errors
    /// If the entity is dead, or its descriptor does not extend `base`.
    pub fn move_built_from(&mut self, entity: Entity, base: DescriptorId, group: Group) -> Result<(), Error> {
        self.expect_base(entity, base, "move")?;
        self.move_to(entity, group)
    }

    /// Moves every entity of one group to another, ascending, disabled ones too.
    pub fn move_group(&mut self, from: Group, to: Group) {
        let members = self.members(from);
        // Nothing despawns until the queue is drained, so each is still alive.
        self.operation(|world| members.into_iter().for_each(|entity| _ = world.move_to(entity, to)));
    }

    pub(super) fn members(&self, group: Group) -> Vec<Entity> {
        self.read::<Entity>()
            .include_disabled()
            .in_group(group)
            .into_iter()
            .collect()
    }

    /// Whether the entity is alive and not disabled.
    pub fn is_enabled(&self, entity: Entity) -> bool {
        self.contains(entity) && !self.store.has(DISABLED, entity.index())
    }

    /// Disables an entity or enables it again. A disabled entity keeps its data, but queries and
    /// scripts pass over it. No observer fires.
    ///
    /// # Errors
    /// If the entity is dead.
    pub fn set_enabled(&mut self, entity: Entity, enabled: bool) -> Result<(), Error> {
        let slot = self.slot_of(entity, if enabled { "enable" } else { "disable" })?;
        let was_disabled = if enabled {
            self.store.take(DISABLED, slot)
        } else {
            self.store.put(DISABLED, slot, ())
        };
        if was_disabled.is_some() == enabled {
            self.scripts.set_parked(slot, !enabled);
        }
        Ok(())
    }
}
